//! The engine's half of the `deferred` example: a pass that fills a G-buffer, and one that multiplies restir's light by
//! the surfaces' colours.

mod composer;
mod rasteriser;

pub use composer::Composer;
pub use rasteriser::{Depth, Eye, Rasteriser};
use restir::wgpu;

/// The format of every colour target.
pub const HALF: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// A texture that can be drawn to, and then read by a shader.
pub fn target(device: &wgpu::Device, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// Binds resources in order, from binding 0.
pub fn bind(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, all: &[wgpu::BindingResource]) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(all.iter().cloned()).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Compiles a shader that has one compute entry point.
pub fn compute_pipeline(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: shader.label,
        layout: None,
        module: &device.create_shader_module(shader),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Waits for the device, and reads a buffer of pixels.
pub fn download(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    pixels: &wgpu::Buffer,
) -> Result<Vec<[f32; 4]>, Box<dyn std::error::Error>> {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let copy = buffer(device, pixels.size(), usage);
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(pixels, 0, &copy, 0, None);
    let (sender, receiver) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
    device.poll(wgpu::PollType::Wait { submission_index: Some(queue.submit([encoder.finish()])), timeout: None })?;
    receiver.recv()??;
    Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
}

/// Room for a shader to write four floats for each pixel, and for [`download`] to read them.
pub fn pixel_buffer(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    buffer(device, 16 * u64::from(width) * u64::from(height), usage)
}

fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}
