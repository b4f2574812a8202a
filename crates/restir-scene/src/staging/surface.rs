//! Measures of a scene's surface.

use crate::{Instance, Mesh, Scene};
use glam::{Affine3A, Mat3, Vec3, Vec3Swizzles};

/// The lowest and highest corners of a box.
pub(super) type Bounds = (Vec3, Vec3);

pub(super) fn bounds_of(points: impl Iterator<Item = Vec3>) -> Option<Bounds> {
    points.map(|point| (point, point)).reduce(|(low, high), (point, _)| (low.min(point), high.max(point)))
}

/// Whether a point is in the outer tenth of a box, seen from above.
pub(super) fn is_on_rim(point: Vec3, (low, high): Bounds) -> bool {
    (point - low.midpoint(high)).xz().abs().cmpge(0.4 * (high - low).xz()).any()
}

/// Every instance whose mesh exists, with that mesh.
pub(super) fn placed_meshes(scene: &Scene) -> impl Iterator<Item = (&Instance, &Mesh)> {
    scene.instances.iter().filter_map(|(_, instance)| Some((instance, scene.meshes.get(instance.mesh)?)))
}

/// A triangle's normal times its area. It is zero for a broken triangle.
pub(super) fn area_vector(mesh: &Mesh, triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|index| mesh.positions.get(index as usize).copied().unwrap_or(Vec3::NAN));
    let vector = (b - a).cross(c - a) / 2.0;
    if vector.is_finite() { vector } else { Vec3::ZERO }
}

/// Takes area vectors to the world. They keep pointing to the front under a mirror.
pub(super) fn area_transform(world_from_mesh: Affine3A) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = world_from_mesh.matrix3.into();
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * world_from_mesh.matrix3.determinant().signum()
}

/// The mean normal, by area: of unit length for a flat scene, and zero for a closed one.
pub(super) fn facing(scene: &Scene) -> Vec3 {
    // For each mesh, the sum of its area vectors, and the area that faces along each axis.
    let mut sums = vec![(Vec3::ZERO, Vec3::ZERO); scene.meshes.slot_count()];
    for (id, mesh) in scene.meshes.iter() {
        let vectors = mesh.parts.iter().flat_map(|part| &part.triangles).map(|&triangle| area_vector(mesh, triangle));
        sums[id.index()] = vectors.fold((Vec3::ZERO, Vec3::ZERO), |(sum, areas), vector| {
            (sum + vector, areas + vector * vector.normalize_or_zero())
        });
    }
    let (mut total_vector, mut total_area) = (Vec3::ZERO, 0.0);
    for (instance, _) in placed_meshes(scene) {
        let (transform, (sum, areas)) = (area_transform(instance.world_from_mesh), sums[instance.mesh.index()]);
        total_vector += transform * sum;
        total_area += areas.dot(Vec3::from([0, 1, 2].map(|axis| transform.col(axis).length())));
    }
    if total_area > 0.0 { total_vector / total_area } else { Vec3::ZERO }
}
