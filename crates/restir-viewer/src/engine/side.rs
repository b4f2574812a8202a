//! One side of the split: a view, and the means to bring its picture to the host.

use egui::ColorImage;
use restir::{Camera, Error, Gpu, GpuScene, Output, Settings, View, wgpu};

pub struct Side {
    pub view: View,
    gpu: Gpu,
    target: Option<(wgpu::Texture, wgpu::Buffer)>,
}

impl Side {
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self, Error> {
        Ok(Self { view: View::new(gpu, settings)?, gpu: gpu.clone(), target: None })
    }

    /// Runs one frame to its end.
    pub fn render(&mut self, scene: &GpuScene, camera: &Camera) -> Result<(), Error> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.view.record(&mut encoder, scene, camera)?;
        finish(&self.gpu, encoder)
    }

    /// The picture as it is displayed. [`View::read_picture`] would bring five times the bytes.
    pub fn read(&mut self) -> Result<ColorImage, Error> {
        let [width, height] = self.view.settings().size;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        self.target.take_if(|(texture, _)| texture.size() != size);
        let (texture, buffer) = self.target.get_or_insert_with(|| new_target(self.gpu.device(), size, pitch));

        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.view.present(&mut encoder, &texture.create_view(&Default::default()), Output::Display)?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer, layout }, size);
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        finish(&self.gpu, encoder)?;

        let bytes = buffer.get_mapped_range(..).map_err(|error| Error::Device(error.to_string()))?;
        let mut pixels = Vec::with_capacity((width * height) as usize);
        for row in bytes.chunks(pitch as usize) {
            let row = &row.as_chunks().0[..width as usize];
            pixels.extend(row.iter().map(|&[r, g, b, a]| egui::Color32::from_rgba_unmultiplied(r, g, b, a)));
        }
        drop(bytes);
        buffer.unmap();
        Ok(ColorImage::new([width as usize, height as usize], pixels))
    }
}

fn finish(gpu: &Gpu, encoder: wgpu::CommandEncoder) -> Result<(), Error> {
    gpu.queue().submit([encoder.finish()]);
    let waited = gpu.device().poll(wgpu::PollType::wait_indefinitely());
    waited.map(drop).map_err(|error| Error::Device(error.to_string()))
}

fn new_target(device: &wgpu::Device, size: wgpu::Extent3d, pitch: u32) -> (wgpu::Texture, wgpu::Buffer) {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("displayed"),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("displayed"),
        size: u64::from(pitch) * u64::from(size.height),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    (texture, buffer)
}
