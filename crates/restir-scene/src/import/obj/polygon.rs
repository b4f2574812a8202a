use crate::import::contained;
use glam::{DVec3, Vec3};

/// Cuts a polygon into triangles that keep its winding. They index its corners.
pub fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let fan = || (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    if corners.len() <= 3 {
        return fan();
    }
    let point = |index: usize| corners[index % corners.len()].as_dvec3() - corners[0].as_dvec3();
    let turn = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let area: DVec3 = (2..corners.len()).map(|last| turn([0, last - 1, last])).sum();
    let Some(normal) = area.try_normalize() else { return fan() };
    if (0..corners.len()).all(|first| turn([first, first + 1, first + 2]).dot(normal) > 0.0) {
        return fan();
    }

    // Dropping an axis is exact, so that corners which are in line stay in line.
    let dropped = normal.abs().max_position();
    let flat: Vec<_> =
        (0..corners.len()).flat_map(|index| [1, 2].map(|axis| point(index)[(dropped + axis) % 3])).collect();
    let Ok(indices) = contained(|| earcutr::earcut(&flat, &[], 2).map_err(|error| error.to_string())) else {
        return fan();
    };
    let facing = |&[a, b, c]: &[usize; 3]| {
        if turn([a, b, c])[dropped] * normal[dropped] < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    if indices.is_empty() { fan() } else { indices.as_chunks().0.iter().map(facing).collect() }
}
