//! Tidying and joining meshes.

use crate::{Mesh, limits};
use glam::{DVec3, Vec2, Vec3};

/// Renumbers the vertices that triangles use from zero, in their old order, and returns their old numbers.
pub(super) fn compact(triangles: &mut [[u32; 3]], vertex_count: usize) -> Vec<u32> {
    let corners = triangles.as_flattened_mut();
    // Many small meshes may index one huge array of vertices, and must not each pay for all of it.
    if vertex_count > 8 * corners.len() {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
        return used;
    }
    let mut renumbered = vec![0; vertex_count];
    corners.iter().for_each(|&corner| renumbered[corner as usize] = 1);
    let used: Vec<u32> = (0..vertex_count).filter(|&vertex| renumbered[vertex] == 1).map(|v| v as u32).collect();
    if used.len() < vertex_count {
        used.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
        corners.iter_mut().for_each(|corner| *corner = renumbered[*corner as usize]);
    }
    used
}

/// The values at these indices, or nothing for an attribute that is absent.
pub(super) fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { indices.iter().map(|&index| values[index as usize]).collect() }
}

/// Twice a triangle's area, along its normal. It neither overflows nor vanishes at any single-precision scale.
pub(super) fn double_area_vector(positions: &[Vec3], triangle: [u32; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3());
    (b - a).cross(c - a)
}

/// Drops triangles that can never be seen, and says how many. One of no area may open up if its mesh `deforms`.
pub(super) fn drop_degenerate(triangles: &mut Vec<[u32; 3]>, positions: &[Vec3], deforms: bool) -> u64 {
    let before = triangles.len();
    // What is not a number fails this too.
    let in_range = |vertex: u32| positions[vertex as usize].abs().cmple(Vec3::splat(limits::COORDINATE)).all();
    triangles.retain(|&[a, b, c]| {
        let area = double_area_vector(positions, [a, b, c]);
        [a, b, c].into_iter().all(in_range) && (area != DVec3::ZERO || deforms && a != b && b != c && c != a)
    });
    (before - triangles.len()) as u64
}

pub(super) fn finite_or_zero(uv: Vec2) -> Vec2 {
    if uv.is_finite() { uv } else { Vec2::ZERO }
}

/// Extends an attribute of `count` vertices by that of `more_count`. If just one has it, the other gets `neutral`.
pub(super) fn join_attribute<T: Copy>(values: &mut Vec<T>, count: usize, more: &[T], more_count: usize, neutral: T) {
    if !values.is_empty() || !more.is_empty() {
        values.resize(count, neutral);
        values.extend_from_slice(more);
        values.resize(count + more_count, neutral);
    }
}

/// Adds the vertices and triangles of `more` after a mesh's own.
pub(super) fn join(mesh: &mut Mesh, more: Mesh) {
    let (count, more_count) = (mesh.positions.len(), more.positions.len());
    if count == 0 {
        *mesh = more;
        return;
    }
    mesh.positions.extend(more.positions);
    join_attribute(&mut mesh.normals, count, &more.normals, more_count, Vec3::ZERO);
    join_attribute(&mut mesh.tangents, count, &more.tangents, more_count, [1.0, 0.0, 0.0, 1.0]);
    join_attribute(&mut mesh.colors, count, &more.colors, more_count, [1.0; 4]);
    for (uvs, more) in mesh.uvs.iter_mut().zip(&more.uvs) {
        join_attribute(uvs, count, more, more_count, Vec2::ZERO);
    }
    for mut part in more.parts {
        part.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner += count as u32);
        match mesh.parts.last_mut() {
            Some(last) if last.material == part.material => last.triangles.extend(part.triangles),
            _ => mesh.parts.push(part),
        }
    }
}
