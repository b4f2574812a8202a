//! A picture of the errors.

use super::plane::Plane;
use crate::{Picture, Region};
use glam::Vec3;

/// sRGB colours of evenly rising lightness, for errors from 0 to 1.
const RAMP: [Vec3; 5] = [
    Vec3::ZERO,
    Vec3::new(80.0, 20.0, 120.0),
    Vec3::new(190.0, 50.0, 100.0),
    Vec3::new(250.0, 140.0, 60.0),
    Vec3::new(255.0, 250.0, 190.0),
];
const OUTLINE: [u8; 4] = [0, 255, 255, 255];

pub fn draw(errors: &Plane<f32>, outlined: Region) -> Picture {
    let mut display = errors.map(color).values;
    let [left, top] = outlined.origin.map(|pixels| pixels as usize);
    let (right, bottom) = (left + outlined.size[0] as usize - 1, top + outlined.size[1] as usize - 1);
    let rows = (left..=right).flat_map(|x| [(x, top), (x, bottom)]);
    for (x, y) in rows.chain((top..=bottom).flat_map(|y| [(left, y), (right, y)])) {
        display[y * errors.size[0] + x] = OUTLINE;
    }
    let linear = errors.map(|error| [error, error, error, 1.0]).values;
    Picture { size: errors.size.map(|side| side as u32), linear, display, ..Picture::default() }
}

fn color(error: f32) -> [u8; 4] {
    let position = error * (RAMP.len() - 1) as f32;
    let below = (position as usize).min(RAMP.len() - 2);
    RAMP[below].lerp(RAMP[below + 1], position - below as f32).round().extend(255.0).to_array().map(|value| value as u8)
}
