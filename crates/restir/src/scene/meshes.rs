//! Keeps every mesh's vertices, faces and lights on the device, rebuilding only what an edit touches.

use super::{
    buffers::Buffers,
    instances::Placement,
    light_set::LightSet,
    light_tree::{Emitter, keep_positive, transform_bounds},
    materials::{emission, triangle_flags},
    texture_integral::SummedArea,
};
use crate::{Error, Gpu, layout};
use glam::{Vec2, Vec3};
use obvhs::{aabb::Aabb, triangle::Triangle};
use rayon::prelude::*;
use restir_scene::{Id, Image, Material, Mesh, MeshPart, Scene};
use std::{collections::HashMap, ops::Range};

#[derive(Default)]
pub struct ResidentMesh {
    pub faces: Range<u32>,
    pub vertices: Range<u32>,
    pub lights: LightSet,
    bounds: Aabb,
}

/// The meshes, by slot.
#[derive(Default)]
pub struct Meshes {
    pub slots: Vec<ResidentMesh>,
    summed_areas: HashMap<Id<Image>, SummedArea>,
}

/// The slots of the meshes that an edit touches.
pub struct StaleMeshes {
    /// Those whose triangles look different to a ray.
    pub shapes: Vec<usize>,
    /// Those, and the ones whose emission changed.
    pub lights: Vec<usize>,
}

impl StaleMeshes {
    pub fn find(scene: &Scene, earlier: &Scene, edited_images: &[usize]) -> Self {
        let mut shapes = scene.meshes.changed_since(&earlier.meshes);
        let mut lights = Vec::new();
        let repainted = |material: &Material| {
            material.textures.emission.is_some_and(|map| edited_images.binary_search(&map.image.index()).is_ok())
        };
        if !edited_images.is_empty() || !scene.materials.changed_since(&earlier.materials).is_empty() {
            for (id, mesh) in scene.meshes.iter() {
                for part in &mesh.parts {
                    let [now, before] = [scene, earlier].map(|scene| scene.materials.get(part.material));
                    let glow = |material: &Material| (emission(material), material.textures.emission);
                    if now.map(triangle_flags) != before.map(triangle_flags) {
                        shapes.push(id.index());
                    } else if now.is_some_and(repainted) || now.map(glow) != before.map(glow) {
                        lights.push(id.index());
                    }
                }
            }
        }
        lights.extend(&shapes);
        for list in [&mut shapes, &mut lights] {
            list.sort_unstable();
            list.dedup();
        }
        Self { shapes, lights }
    }
}

/// A triangle of a mesh.
pub struct MeshTriangle<'a> {
    pub primitive: u32,
    pub vertices: [u32; 3],
    pub corners: Triangle,
    /// Perpendicular to it, and as long as its area.
    pub area_vector: Vec3,
    pub material: &'a Material,
}

fn parts<'a>(mesh: &'a Mesh, scene: &'a Scene) -> impl Iterator<Item = (u32, &'a MeshPart, &'a Material)> {
    let firsts =
        mesh.parts.iter().scan(0, |next, part| Some(std::mem::replace(next, *next + part.triangles.len() as u32)));
    firsts.zip(&mesh.parts).filter_map(|(first, part)| Some((first, part, scene.materials.get(part.material)?)))
}

/// The triangles that have an area, and whose material passes a test.
pub fn triangles<'a>(
    mesh: &'a Mesh,
    scene: &'a Scene,
    wanted: impl Fn(&Material) -> bool,
) -> impl Iterator<Item = MeshTriangle<'a>> {
    parts(mesh, scene).filter(move |(_, _, material)| wanted(material)).flat_map(move |(first, part, material)| {
        (first..).zip(&part.triangles).filter_map(move |(primitive, &vertices)| {
            let [v0, v1, v2] = vertices.map(|vertex| mesh.positions[vertex as usize].into());
            let corners = Triangle { v0, v1, v2 };
            let area_vector = Vec3::from(0.5 * (v1 - v0).cross(v2 - v0));
            let sound = area_vector != Vec3::ZERO && area_vector.length().is_finite();
            sound.then_some(MeshTriangle { primitive, vertices, corners, area_vector, material })
        })
    })
}

impl Meshes {
    pub fn forget_images(&mut self, slots: &[usize]) {
        self.summed_areas.retain(|image, _| slots.binary_search(&image.index()).is_err());
    }

    /// Half the diagonal of the box around some instances.
    pub fn radius_of(&self, placements: &[Placement]) -> f32 {
        let solid = placements.iter().filter(|placement| !self.slots[placement.mesh].faces.is_empty());
        let boxes =
            solid.map(|placement| transform_bounds(self.slots[placement.mesh].bounds, placement.world_from_mesh));
        boxes.reduce(|a, b| a.union(&b)).map_or(0.0, |all| (0.5 * all.diagonal().length()).min(1e18))
    }

    pub fn update(
        &mut self,
        gpu: &Gpu,
        buffers: &mut Buffers,
        scene: &Scene,
        stale: &StaleMeshes,
    ) -> Result<(), Error> {
        self.slots.resize_with(self.slots.len().max(scene.meshes.slot_count()), Default::default);
        self.reshape(gpu, buffers, scene, &stale.shapes)?;
        self.relight(gpu, buffers, scene, &stale.lights)
    }

    /// Uploads the vertices of some meshes, and makes room for their faces.
    fn reshape(&mut self, gpu: &Gpu, buffers: &mut Buffers, scene: &Scene, slots: &[usize]) -> Result<(), Error> {
        for &slot in slots {
            buffers.faces.retire(std::mem::take(&mut self.slots[slot].faces));
            buffers.vertices.retire(std::mem::take(&mut self.slots[slot].vertices));
        }
        let meshes: Vec<_> = slots.iter().filter_map(|&slot| Some((slot, scene.meshes.at(slot)?.1))).collect();
        buffers.faces.reserve(gpu, meshes.iter().map(|(_, mesh)| mesh.triangle_count()).sum())?;
        buffers.vertices.check_fits(gpu, meshes.iter().map(|(_, mesh)| mesh.positions.len()).sum())?;
        let vertices: Vec<_> = meshes.par_iter().map(|(_, mesh)| vertices(mesh)).collect();
        let ranges = buffers.vertices.add_all(gpu, vertices.iter().map(Vec::as_slice))?;
        for ((slot, mesh), range) in meshes.into_iter().zip(ranges) {
            let resident = &mut self.slots[slot];
            resident.bounds =
                mesh.positions.iter().fold(Aabb::empty(), |mut bounds, &point| *bounds.extend(point.into()));
            resident.faces = buffers.faces.allocate(gpu, mesh.triangle_count())?;
            resident.vertices = range;
        }
        Ok(())
    }

    /// Uploads the lights of some meshes, and their faces, which hold the lights' odds.
    fn relight(&mut self, gpu: &Gpu, buffers: &mut Buffers, scene: &Scene, slots: &[usize]) -> Result<(), Error> {
        for (_, material) in scene.materials.iter().filter(|(_, material)| emission(material) != Vec3::ZERO) {
            if let Some((id, image)) =
                material.textures.emission.and_then(|t| Some((t.image, scene.images.get(t.image)?)))
            {
                self.summed_areas.entry(id).or_insert_with(|| SummedArea::new(image));
            }
        }
        let is_stale = |slot: &usize| slots.binary_search(slot).is_ok();
        let mut work: Vec<_> = self.slots.iter_mut().enumerate().filter(|(slot, _)| is_stale(slot)).collect();
        work.iter_mut().for_each(|(_, resident)| resident.lights.free(buffers));
        let rebuild = |(slot, resident): &mut (usize, &mut ResidentMesh)| {
            let Some((_, mesh)) = scene.meshes.at(*slot) else {
                resident.lights = LightSet::default();
                return None;
            };
            let mut faces = faces(mesh);
            resident.lights.rebuild(&lights(mesh, scene, &self.summed_areas), &mut faces);
            Some((resident.faces.start, faces))
        };
        let faces: Vec<_> = work.par_iter_mut().filter_map(rebuild).collect();
        buffers.faces.write_all(gpu, &faces.iter().map(|(first, faces)| (*first, &faces[..])).collect::<Vec<_>>());
        drop(faces);
        LightSet::upload_all(gpu, buffers, work.into_iter().map(|(_, resident)| &mut resident.lights).collect())
    }
}

fn vertices(mesh: &Mesh) -> Vec<layout::Vertex> {
    let vertex = |(index, &position)| {
        let [x, y, z, bitangent_sign] = mesh.tangents.get::<usize>(index).copied().unwrap_or_default();
        layout::Vertex {
            position,
            normal: mesh.normals.get::<usize>(index).map_or(0, |&normal| layout::pack_direction(normal)),
            uvs: [0, 1].map(|set| uv(mesh, set, index)),
            color: mesh
                .colors
                .get::<usize>(index)
                .map_or([u16::MAX; 4], |color| color.map(|v| (v * 65535.0 + 0.5) as u16)),
            tangent: layout::pack_direction(Vec3::new(x, y, z)),
            bitangent_sign: if bitangent_sign.abs() > 0.0 { bitangent_sign.signum() } else { 0.0 },
        }
    };
    mesh.positions.par_iter().with_min_len(4096).enumerate().map(vertex).collect()
}

fn uv(mesh: &Mesh, set: usize, vertex: usize) -> Vec2 {
    mesh.uvs[set].get(vertex).copied().filter(|uv| uv.is_finite()).unwrap_or_default()
}

fn faces(mesh: &Mesh) -> Vec<layout::Face> {
    let mut faces = Vec::with_capacity(mesh.triangle_count());
    for part in &mesh.parts {
        let material = part.material.index() as u32;
        faces.extend(part.triangles.iter().map(|&vertices| layout::Face { vertices, material, ..Default::default() }));
    }
    faces
}

/// The triangles that give light, by primitive.
fn lights(mesh: &Mesh, scene: &Scene, summed_areas: &HashMap<Id<Image>, SummedArea>) -> Vec<(u32, Emitter)> {
    let light = |triangle: MeshTriangle| {
        let material = triangle.material;
        let mut brightness = emission(material).element_sum() / 3.0;
        if let Some(texture) = &material.textures.emission {
            let uvs = triangle.vertices.map(|vertex| uv(mesh, usize::from(texture.uv_set != 0), vertex as usize));
            brightness *= summed_areas.get(&texture.image)?.mean_over(texture, uvs);
        }
        let area = triangle.area_vector.length() * if material.double_sided { 2.0 } else { 1.0 };
        let Triangle { v0, v1, v2 } = triangle.corners;
        let emitter = Emitter {
            bounds: triangle.corners.aabb(),
            centre: ((v0 + v1 + v2) / 3.0).into(),
            facing: if material.double_sided { Vec3::ZERO } else { triangle.area_vector.normalize_or_zero() },
            power: keep_positive(brightness * area, true),
            area,
            flags: 0,
        };
        (brightness > 0.0).then_some((triangle.primitive, emitter))
    };
    triangles(mesh, scene, |material| emission(material) != Vec3::ZERO).filter_map(light).collect()
}
