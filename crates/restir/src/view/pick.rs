//! What lies under a pixel.

use super::{View, readback::download};
use crate::{Error, GpuScene, Rays, layout, pipelines::PipelineKey};
use glam::Vec3;
use restir_scene::{Id, Instance, Material};
use restir_shaders::Variant;

/// The surface that a pixel shows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Picked {
    /// Where it is in the world.
    pub position: Vec3,
    /// What it belongs to.
    pub instance: Id<Instance>,
    /// What it is made of.
    pub material: Id<Material>,
}

impl View {
    /// What the last frame's camera sees at a pixel of the picture. This waits for the device.
    pub fn pick(&self, scene: &GpuScene, pixel: [u32; 2]) -> Result<Option<Picked>, Error> {
        use wgpu::BufferUsages as Usage;
        if (0..2).any(|axis| pixel[axis] >= self.frame.image_size[axis]) {
            return Ok(None);
        }
        let gpu = &self.gpu;
        let variant = Variant { pooled: false, hardware_rays: scene.rays() == Rays::Hardware };
        let pipeline = gpu
            .pipelines
            .get(gpu, PipelineKey { pass: "pick", variant, switches: scene.switches().into(), target: None })?;
        let frame = gpu.uniform(&layout::Frame { origin: pixel, jitter: 0, scene: scene.layout(false), ..self.frame });
        let answer = gpu.buffer("pick", size_of::<layout::Pick>() as u64, Usage::STORAGE | Usage::COPY_SRC);
        let own = vec![("frame", frame.as_entire_binding()), ("pick_out", answer.as_entire_binding())];
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        pipeline.dispatch(
            gpu,
            &mut encoder,
            &[scene.resources(), self.targets.resources(), own].concat(),
            [1; 3],
            None,
        );
        let found: layout::Pick = download(gpu, encoder, &answer)?;
        let handles = scene.handles(found.instance, found.material);
        Ok(handles.map(|(instance, material)| Picked { position: found.position, instance, material }))
    }
}
