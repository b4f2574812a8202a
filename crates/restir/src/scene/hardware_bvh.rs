//! Builds the acceleration structures that ray queries walk.

use super::{instances::Placement, materials::triangle_flags, storage::ADVICE};
use crate::{Error, Gpu, layout};
use restir_scene::{Mesh, Scene};
use wgpu::{
    AccelerationStructureFlags as Flags, AccelerationStructureGeometryFlags as GeometryFlags,
    AccelerationStructureUpdateMode as UpdateMode, util::DeviceExt,
};

/// Keeps each submission of builds short.
const MOST_TRIANGLES_AT_ONCE: usize = 1_000_000;

#[derive(Default)]
pub struct HardwareBvh {
    meshes: Vec<Option<wgpu::Blas>>,
    top: Option<wgpu::Tlas>,
    /// It keeps the meshes that it was built over alive.
    past_top: Option<wgpu::Tlas>,
}

impl HardwareBvh {
    pub fn begin_update(&mut self) {
        self.past_top = self.top.clone();
    }

    pub fn update_meshes(&mut self, gpu: &Gpu, scene: &Scene, slots: &[usize]) -> Result<(), Error> {
        self.meshes.resize(self.meshes.len().max(scene.meshes.slot_count()), None);
        gpu.allocate("the triangles", ADVICE, || {
            let begin = || (gpu.device().create_command_encoder(&Default::default()), 0);
            let (mut encoder, mut triangles) = begin();
            for &slot in slots {
                if triangles > MOST_TRIANGLES_AT_ONCE {
                    gpu.queue().submit([encoder.finish()]);
                    (encoder, triangles) = begin();
                }
                let flags =
                    if self.meshes[slot].is_some() { Flags::PREFER_FAST_BUILD } else { Flags::PREFER_FAST_TRACE };
                let mesh = scene.meshes.at(slot).map(|(_, mesh)| mesh).filter(|mesh| mesh.triangle_count() > 0);
                triangles += mesh.map_or(0, Mesh::triangle_count);
                self.meshes[slot] = mesh.map(|mesh| build_mesh(gpu.device(), &mut encoder, mesh, scene, flags));
            }
            gpu.queue().submit([encoder.finish()]);
        })
    }

    pub fn update_top(&mut self, gpu: &Gpu, placements: &[Placement]) -> Result<(), Error> {
        let top = gpu.allocate("the instances", ADVICE, || {
            let mut top = gpu.device().create_tlas(&wgpu::CreateTlasDescriptor {
                label: Some("instances"),
                max_instances: placements.len().max(1) as u32,
                flags: Flags::PREFER_FAST_TRACE,
                update_mode: UpdateMode::Build,
            });
            for (index, placement) in placements.iter().enumerate() {
                let transform = bytemuck::cast(layout::rows(placement.world_from_mesh));
                let place = |mesh| wgpu::TlasInstance::new(mesh, transform, placement.record, placement.mask as u8);
                top[index] = self.meshes[placement.mesh].as_ref().map(place);
            }
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            encoder.build_acceleration_structures([], [&top]);
            gpu.queue().submit([encoder.finish()]);
            top
        })?;
        self.top = Some(top);
        Ok(())
    }

    pub fn resources(&self) -> crate::pipelines::Resources<'_> {
        let named = [
            ("top_structure", self.top.as_ref()),
            ("past_top_structure", self.past_top.as_ref().or(self.top.as_ref())),
        ];
        named.into_iter().filter_map(|(name, top)| Some((name, top?.as_binding()))).collect()
    }
}

/// One geometry for the whole mesh, so that a hit's primitive index is the face's.
fn build_mesh(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    mesh: &Mesh,
    scene: &Scene,
    flags: Flags,
) -> wgpu::Blas {
    let input = |contents: &[u8]| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: wgpu::BufferUsages::BLAS_INPUT,
        })
    };
    let indices: Vec<[u32; 3]> = mesh.parts.iter().flat_map(|part| &part.triangles).copied().collect();
    let mut materials = mesh.parts.iter().filter_map(|part| scene.materials.get(part.material));
    let translucent = materials.any(|material| triangle_flags(material) & layout::TRIANGLE_TRANSLUCENT != 0);
    let size = wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: mesh.positions.len() as u32,
        index_format: Some(wgpu::IndexFormat::Uint32),
        index_count: Some(3 * indices.len() as u32),
        // A triangle that was met twice would thin a ray twice.
        flags: if translucent { GeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION } else { GeometryFlags::OPAQUE },
    };
    let blas = device.create_blas(
        &wgpu::CreateBlasDescriptor { label: Some("mesh"), flags, update_mode: UpdateMode::Build },
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
    );
    let (vertex_buffer, index_buffer) =
        (input(bytemuck::cast_slice(&mesh.positions)), input(bytemuck::cast_slice(&indices)));
    let geometry = wgpu::BlasTriangleGeometry {
        size: &size,
        vertex_buffer: &vertex_buffer,
        first_vertex: 0,
        vertex_stride: size_of::<glam::Vec3>() as u64,
        index_buffer: Some(&index_buffer),
        first_index: Some(0),
        transform_buffer: None,
        transform_buffer_offset: None,
    };
    let entry =
        wgpu::BlasBuildEntry { blas: &blas, geometry: wgpu::BlasGeometries::TriangleGeometries(vec![geometry]) };
    encoder.build_acceleration_structures([&entry], []);
    blas
}
