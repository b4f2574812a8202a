//! The choice between the two ray back ends.

use super::{hardware_bvh::HardwareBvh, instances::Placement, software_bvh::SoftwareBvh};
use crate::{Error, Gpu, Rays, pipelines::Resources};
use restir_scene::Scene;

pub enum Tracer {
    Software(Box<SoftwareBvh>),
    Hardware(HardwareBvh),
}

impl Tracer {
    pub fn new(gpu: &Gpu, rays: Rays) -> Result<Self, Error> {
        let (offered, adapter) =
            (gpu.device().features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY), gpu.device().adapter_info());
        match (rays.wants_hardware(&adapter), offered) {
            (true, true) => Ok(Self::Hardware(HardwareBvh::default())),
            (true, false) if rays == Rays::Hardware => Err(Error::Device(format!(
                "{} has no ray queries, which hardware rays need; use software rays",
                adapter.name
            ))),
            _ => Ok(Self::Software(Box::new(SoftwareBvh::new(gpu)))),
        }
    }

    /// What was current becomes the past.
    pub fn begin_update(&mut self) {
        match self {
            Self::Software(bvh) => bvh.begin_update(),
            Self::Hardware(bvh) => bvh.begin_update(),
        }
    }

    pub fn update_meshes(&mut self, gpu: &Gpu, scene: &Scene, slots: &[usize]) -> Result<(), Error> {
        match self {
            Self::Software(bvh) => bvh.update_meshes(gpu, scene, slots),
            Self::Hardware(bvh) => bvh.update_meshes(gpu, scene, slots),
        }
    }

    pub fn update_top(&mut self, gpu: &Gpu, placements: &[Placement]) -> Result<(), Error> {
        match self {
            Self::Software(bvh) => bvh.update_top(gpu, placements),
            Self::Hardware(bvh) => bvh.update_top(gpu, placements),
        }
    }

    /// The software tracer's top-level roots: now, and before the last update.
    pub fn roots(&self) -> [u32; 2] {
        if let Self::Software(bvh) = self { bvh.roots() } else { [0; 2] }
    }

    /// Drivers do not say how large their acceleration structures are.
    pub fn gpu_bytes(&self) -> u64 {
        if let Self::Software(bvh) = self { bvh.named().iter().map(|(_, buffer)| buffer.size()).sum() } else { 0 }
    }

    pub fn resources(&self) -> Resources<'_> {
        match self {
            Self::Software(bvh) => bvh.named().map(|(name, buffer)| (name, buffer.as_entire_binding())).into(),
            Self::Hardware(bvh) => bvh.resources(),
        }
    }
}
