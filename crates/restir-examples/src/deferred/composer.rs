use super::{HALF, Rasteriser, bind, compute_pipeline, download, pixel_buffer, target};
use restir::{Picture, glam::Vec4, wgpu};

/// Multiplies light by the surfaces' colours. It averages frames, where an engine would have temporal anti-aliasing.
pub struct Composer {
    /// The target for [`restir::Output::Diffuse`].
    pub diffuse: wgpu::TextureView,
    /// The target for [`restir::Output::Specular`].
    pub specular: wgpu::TextureView,
    device: wgpu::Device,
    size: [u32; 2],
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    sums: wgpu::Buffer,
}

impl Composer {
    /// Allocates targets to suit the rasteriser's.
    pub fn new(device: &wgpu::Device, rasteriser: &Rasteriser) -> Self {
        let size = rasteriser.size;
        let [diffuse, specular] = [(); 2].map(|()| target(device, size, HALF));
        let sums = pixel_buffer(device, size);
        let pipeline = compute_pipeline(device, wgpu::include_wgsl!("compose.wgsl"));
        let textures = [&rasteriser.roughness_and_color, &rasteriser.f0, &diffuse, &specular];
        let resources = [&textures.map(wgpu::BindingResource::TextureView)[..], &[sums.as_entire_binding()]].concat();
        let bindings = bind(device, &pipeline.get_bind_group_layout(0), &resources);
        Self { diffuse, specular, device: device.clone(), size, pipeline, bindings, sums }
    }

    /// Adds what the targets hold to the mean.
    pub fn add_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.size[0].div_ceil(8), self.size[1].div_ceil(8), 1);
    }

    /// Reads the mean of frames that were pre-exposed by `exposure_stops`.
    pub fn read(&self, queue: &wgpu::Queue, exposure_stops: f32) -> Result<Picture, Box<dyn std::error::Error>> {
        let mut picture = Picture::default();
        picture.size = self.size;
        for sum in download(&self.device, queue, &self.sums)?.into_iter().map(Vec4::from) {
            let exposed = sum.truncate() / sum.w;
            picture.linear.push((exposed / exposure_stops.exp2()).extend(1.0).into());
            let tone_mapped = (exposed / (1.0 + exposed)).powf(1.0 / 2.2);
            picture.display.push((255.0 * tone_mapped.extend(1.0)).round().as_u8vec4().into());
        }
        Ok(picture)
    }
}
