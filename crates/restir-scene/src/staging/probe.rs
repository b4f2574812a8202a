//! Casting a few rays on the CPU, to learn how a model is built.

use super::surface::{self, Bounds};
use crate::{Coverage, Material, Scene, ties::loosened};
use glam::Vec3;
use obvhs::{
    BvhBuildParams,
    bvh2::{Bvh2, builder::build_bvh2},
    ray::{Ray, RayHit},
    triangle::Triangle,
};
use std::time::Duration;

/// A ray that meets the boxes of more triangles than this is lost in a heap, and counts as blocked at once.
const MOST_TESTS: u32 = 1024;
/// A tree over more placed triangles than this would take longer than the rest of loading.
const MAX_TRIANGLES: u64 = 1 << 21;
/// How far a ray travels before it can hit, as a share of the scene's diagonal.
const HEAD_START: f32 = 1e-6;

/// A placed triangle that stops light.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub center: Vec3,
    /// Toward its front.
    pub normal: Vec3,
    pub double_sided: bool,
}

impl Face {
    /// Whether a camera that looks along `direction` sees it, rather than through it.
    pub fn shows(&self, direction: Vec3) -> bool {
        self.double_sided || self.normal.dot(direction) < 0.0
    }
}

/// The faces of a scene. Its tree has a diagonal of one, so that any scale works.
pub(super) struct Probe {
    pub faces: Vec<Face>,
    triangles: Vec<Triangle>,
    tree: Bvh2,
    low: Vec3,
    diagonal: f32,
}

impl Probe {
    /// Leaves out glass. There is no probe of a scene that is huge, or has nothing else.
    pub fn new(scene: &Scene, (low, high): Bounds) -> Option<Self> {
        if scene.triangle_count() > MAX_TRIANGLES {
            return None;
        }
        let diagonal = low.distance(high);
        let (mut faces, mut triangles) = (Vec::new(), Vec::new());
        for (instance, mesh) in surface::placed_meshes(scene) {
            let place = instance.world_from_mesh;
            let area_transform = surface::area_transform(place);
            for part in &mesh.parts {
                let Some(material) = scene.materials.get(part.material).filter(|material| !is_glass(material)) else {
                    continue;
                };
                for &triangle in &part.triangles {
                    // A triangle with a broken index has no area.
                    let Some(normal) = (area_transform * surface::area_vector(mesh, triangle)).try_normalize() else {
                        continue;
                    };
                    let corners = triangle.map(|index| place.transform_point3(mesh.positions[index as usize]));
                    let [v0, v1, v2] = corners.map(|corner| ((corner - low) / diagonal).to_vec3a());
                    if (v0 + v1 + v2).is_finite() {
                        let center = corners.iter().sum::<Vec3>() / 3.0;
                        faces.push(Face { center, normal, double_sided: material.double_sided });
                        triangles.push(Triangle { v0, v1, v2 });
                    }
                }
            }
        }
        if faces.is_empty() {
            return None;
        }
        let tree = build_bvh2(
            &loosened(triangles.iter().map(Triangle::aabb)),
            BvhBuildParams::fastest_build(),
            &mut Duration::default(),
        );
        Some(Self { faces, triangles, tree, low, diagonal })
    }

    /// The nearest face that `counts` along a unit direction, and how far away it is.
    pub fn hit(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        counts: impl Fn(&Face) -> bool,
    ) -> Option<(Face, f32)> {
        let origin = (origin - self.low) / self.diagonal;
        if !(origin + direction).is_finite() {
            return None;
        }
        let ray = Ray::new(origin.into(), direction.into(), HEAD_START, reach / self.diagonal);
        let index = |leaf: usize| self.tree.primitive_indices[leaf] as usize;
        let mut tests = 0;
        let distance = |ray: &Ray, leaf| {
            tests += 1;
            if tests > MOST_TESTS {
                return 0.0;
            }
            if counts(&self.faces[index(leaf)]) { self.triangles[index(leaf)].intersect(ray) } else { f32::INFINITY }
        };
        let mut hit = RayHit::none();
        let found = self.tree.ray_traverse(ray, &mut hit, distance);
        found.then(|| (self.faces[index(hit.primitive_id as usize)], hit.t * self.diagonal))
    }
}

fn is_glass(material: &Material) -> bool {
    material.transmission > 0.5 || material.coverage == Coverage::Blend && material.base_color.w < 0.9
}
