//! Brings a view's picture to the host.

use super::{Output, View};
use crate::{Error, Gpu, Layers, Picture};

impl View {
    /// The exposure, in stops, of what was last presented for display. This waits for the device.
    pub fn read_exposure(&self) -> Result<f32, Error> {
        download(&self.gpu, self.gpu.device().create_command_encoder(&Default::default()), &self.exposure)
    }

    /// Reads the picture so far. This waits for the device, so submit what was recorded first.
    pub fn read_picture(&mut self) -> Result<Picture, Error> {
        use wgpu::TextureUsages as Usage;
        let (gpu, size) = (self.gpu.clone(), self.targets.shape.size);
        let display = gpu.texture(
            "display",
            size,
            None,
            wgpu::TextureFormat::Rgba8Unorm,
            Usage::RENDER_ATTACHMENT | Usage::COPY_SRC,
        );
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.present(&mut encoder, &display, Output::Display)?;
        gpu.queue().submit([encoder.finish()]);
        let exposure_stops = self.read_exposure()?;
        self.check_rays()?;

        let layer = |index| read_layer::<[f32; 4]>(&gpu, self.targets.picture[0].texture(), index);
        let color = |texels: &[[f32; 4]]| texels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        let layers = || -> Result<_, Error> {
            let geometry = layer(2)?;
            Ok(Layers {
                albedo: color(&layer(1)?),
                normal: color(&geometry),
                depth: geometry.iter().map(|texel| texel[3]).collect(),
                diffuse: color(&layer(3)?),
                specular: color(&layer(4)?),
            })
        };
        let mut linear = read_layer::<[f32; 4]>(&gpu, self.targets.result().texture(), 0)?;
        // Noise can take the alpha of clear glass below zero.
        linear.iter_mut().for_each(|pixel| pixel[3] = pixel[3].clamp(0.0, 1.0));
        Ok(Picture {
            size,
            linear,
            display: read_layer(&gpu, display.texture(), 0)?,
            exposure_stops,
            layers: self.settings.layers.then(layers).transpose()?,
        })
    }
}

/// Submits `encoder`, and then reads the start of a buffer.
pub fn download<T: bytemuck::Pod>(
    gpu: &Gpu,
    mut encoder: wgpu::CommandEncoder,
    source: &wgpu::Buffer,
) -> Result<T, Error> {
    let buffer =
        gpu.buffer("readback", size_of::<T>() as u64, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, buffer.size());
    Ok(bytemuck::pod_read_unaligned(&submit_and_map(gpu, encoder, &buffer)?))
}

fn submit_and_map(gpu: &Gpu, encoder: wgpu::CommandEncoder, buffer: &wgpu::Buffer) -> Result<wgpu::BufferView, Error> {
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    gpu.wait(Some(gpu.queue().submit([encoder.finish()])))?;
    buffer.get_mapped_range(..).map_err(|error| Error::Device(format!("the picture could not be read back: {error}")))
}

fn read_layer<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture, layer: u32) -> Result<Vec<T>, Error> {
    /// A buffer of this many of the widest rows is within every device's limit.
    const BAND_ROWS: u32 = 512;
    let row_bytes = texture.width() as usize * size_of::<T>();
    let pitch = (row_bytes as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let mut texels = Vec::with_capacity((texture.width() * texture.height()) as usize);
    for y in (0..texture.height()).step_by(BAND_ROWS as usize) {
        let height = BAND_ROWS.min(texture.height() - y);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer =
            gpu.allocate("the picture", "Lower its size", || gpu.buffer("readback", (pitch * height).into(), usage))?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: layer }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() },
            },
            wgpu::Extent3d { width: texture.width(), height, depth_or_array_layers: 1 },
        );
        for row in submit_and_map(gpu, encoder, &buffer)?.chunks(pitch as usize) {
            texels.extend_from_slice(bytemuck::cast_slice(&row[..row_bytes]));
        }
    }
    Ok(texels)
}
