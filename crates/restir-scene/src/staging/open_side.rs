//! Finding the missing wall of a room whose walls are solid, so that its normals add up to nothing.

use super::surface;
use crate::Scene;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Where lines cross the scene's unit box. They avoid its diagonals, along which walls are split into triangles.
const PROBES: [Vec2; 5] =
    [Vec2::new(0.52, 0.55), Vec2::new(0.3, 0.37), Vec2::new(0.71, 0.35), Vec2::new(0.31, 0.73), Vec2::new(0.68, 0.74)];
/// A side is a wall if lines get no deeper than this share of the box, and open if they get twice as deep.
const WALL_DEPTH: f32 = 0.2;
/// Larger scenes are not worth a pass over every placed triangle.
const MAX_TRIANGLES: u64 = 1 << 21;

/// The direction of the one open side, if the other three sides are walls. It leans up if there is no ceiling.
pub(super) fn open_side(scene: &Scene, low: Vec3, high: Vec3) -> Option<Vec3> {
    if scene.triangle_count() > MAX_TRIANGLES || (high - low).min_element() <= 0.0 {
        return None;
    }
    let sides = [Vec3::NEG_X, Vec3::X, Vec3::NEG_Z, Vec3::Z];
    let mut depths = [[1.0_f32; PROBES.len()]; 6];
    for (instance, mesh) in surface::placed_meshes(scene) {
        let to_unit_box = |&position| (instance.world_from_mesh.transform_point3(position) - low) / (high - low);
        let positions: Vec<Vec3> = mesh.positions.iter().map(to_unit_box).collect();
        for triangle in mesh.parts.iter().flat_map(|part| &part.triangles) {
            let corners = triangle.map(|index| positions.get(index as usize).copied().unwrap_or(Vec3::NAN));
            for (axis, turned) in [corners.map(Vec3::zyx), corners, corners.map(Vec3::xzy)].into_iter().enumerate() {
                for (probe, &point) in PROBES.iter().enumerate() {
                    let Some(along) = crossing(turned, point) else { continue };
                    depths[2 * axis][probe] = depths[2 * axis][probe].min(along);
                    depths[2 * axis + 1][probe] = depths[2 * axis + 1][probe].min(1.0 - along);
                }
            }
        }
    }
    // The median lets a line pass through a window, or stop at furniture.
    let medians = depths.map(|mut depths| *depths.select_nth_unstable_by(PROBES.len() / 2, f32::total_cmp).1);
    let [.., from_above] = medians;
    let lean = if from_above > 2.0 * WALL_DEPTH { Vec3::Y } else { Vec3::ZERO };
    let mut gaps = sides.into_iter().zip(medians).filter(|&(_, depth)| depth > WALL_DEPTH);
    match (gaps.next(), gaps.next()) {
        (Some((side, depth)), None) if depth > 2.0 * WALL_DEPTH => Some(side + lean),
        _ => None,
    }
}

/// The z at which the line through `point` along Z crosses a triangle.
fn crossing(corners: [Vec3; 3], point: Vec2) -> Option<f32> {
    let [a, b, c] = corners.map(|corner| corner.truncate() - point);
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let inside = areas.cmpgt(Vec3::ZERO).all() || areas.cmplt(Vec3::ZERO).all();
    inside.then(|| areas.dot(corners.map(|corner| corner.z).into()) / areas.element_sum())
}
