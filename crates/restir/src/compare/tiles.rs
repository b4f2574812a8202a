//! Finds the tile that differs most.
//!
//! A changed object moves neighbouring pixels the same way, and noise does not. So a tile's mean error is scaled by how
//! well the signed difference correlates with itself one pixel over.

use super::plane::Plane;
use crate::Region;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

const SHARE_OF_PICTURE: f32 = 0.01;
const SMALLEST_SIDE: usize = 8;
/// Tiles overlap, so that an object scores the same wherever it lies.
const STEPS_PER_SIDE: usize = 4;
/// What pure noise counts for. It is not zero, so that a picture that is far noisier still fails.
const NOISE_WEIGHT: f32 = 0.25;

/// The highest score, and where it is.
pub fn worst(errors: &Plane<f32>, a: &Plane<Vec4>, b: &Plane<Vec4>) -> (f32, Region) {
    let [width, height] = errors.size;
    let lightness = |pixel: Vec4| pixel.truncate().map(f32::sqrt).extend(pixel.w);
    let difference = a.zip(b, |a, b| lightness(a) - lightness(b));
    let terms = |index: usize| {
        let (x, y) = (index % width, index / width);
        let at = |x: usize, y: usize| difference.values[y.min(height - 1) * width + x.min(width - 1)];
        Vec3::new(errors.values[index], at(x, y).dot(at(x + 1, y).midpoint(at(x, y + 1))), at(x, y).length_squared())
    };
    let terms = Plane { size: errors.size, values: (0..width * height).into_par_iter().map(terms).collect() };

    let side = ((SHARE_OF_PICTURE * (width * height) as f32).sqrt().round() as usize).max(SMALLEST_SIDE);
    let size = errors.size.map(|whole| whole.min(side));
    let starts = |axis: usize| {
        let last = errors.size[axis] - size[axis];
        (0..last).step_by(side / STEPS_PER_SIDE).chain([last])
    };
    let origins: Vec<_> = starts(1).flat_map(|y| starts(0).map(move |x| [x, y])).collect();
    let score = |origin| {
        let Vec3 { x: error, y: covariance, z: variance } = terms.mean_of(origin, size);
        let correlation = if variance > 0.0 { (covariance / variance).clamp(0.0, 1.0) } else { 0.0 };
        (error * (NOISE_WEIGHT + (1.0 - NOISE_WEIGHT) * correlation), origin)
    };
    let higher = |first: (f32, _), second: (f32, _)| if second.0 > first.0 { second } else { first };
    let (score, origin) = origins.into_par_iter().map(score).reduce(|| (0.0, [0, 0]), higher);
    (score, Region { origin: origin.map(|pixels| pixels as u32), size: size.map(|pixels| pixels as u32) })
}
