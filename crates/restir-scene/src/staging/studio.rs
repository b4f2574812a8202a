//! Environments that need no file.

use crate::{Environment, EnvironmentMap, light::aim};
use glam::{Affine3A, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// The backdrop's radiance from the zenith to the nadir, in cd/m².
///
/// Where a camera sees it, it is well below the 0.3 that glTF's default material, a rough metal, shows here.
const BACKDROP: [f32; 9] = [0.6, 0.58, 0.48, 0.14, 0.085, 0.075, 0.07, 0.07, 0.07];

/// The added radiance straight behind the usual camera, which is what metals show. It has no edge, since a camera on
/// another side sees it.
const FRONT_GLOW: f32 = 0.5;

/// They stay above what a framing camera sees, so that they show only as reflections.
const SOFT_BOXES: [SoftBox; 3] = [
    // Key, from the front left.
    SoftBox { azimuth_degrees: -25.0, elevation_degrees: 42.0, half_size: Vec2::new(0.34, 0.26), radiance: 8.0 },
    // Fill, from the right.
    SoftBox { azimuth_degrees: 85.0, elevation_degrees: 36.0, half_size: Vec2::new(0.34, 0.28), radiance: 2.2 },
    // Rim, from high behind.
    SoftBox { azimuth_degrees: 170.0, elevation_degrees: 52.0, half_size: Vec2::new(0.5, 0.12), radiance: 5.0 },
];

struct SoftBox {
    azimuth_degrees: f32,
    elevation_degrees: f32,
    /// At a distance of one.
    half_size: Vec2,
    radiance: f32,
}

impl SoftBox {
    const EDGE_WIDTH: f32 = 0.08;

    fn box_from_world(&self) -> Affine3A {
        aim(Vec3::ZERO, direction_at(self.azimuth_degrees, self.elevation_degrees)).inverse()
    }

    fn radiance(&self, local_direction: Vec3) -> f32 {
        if local_direction.z >= 0.0 {
            return 0.0;
        }
        let inset = self.half_size - (local_direction.truncate() / local_direction.z).abs();
        let fade = (inset / Self::EDGE_WIDTH + 0.5).clamp(Vec2::ZERO, Vec2::ONE);
        self.radiance * (fade * fade * (3.0 - 2.0 * fade)).element_product()
    }
}

impl Environment {
    /// A dark grey room with soft boxes, in which a white surface shows at about 1 cd/m².
    pub fn studio() -> Self {
        let boxes = SOFT_BOXES.map(|soft_box| (soft_box.box_from_world(), soft_box));
        let backdrop = BACKDROP.map(Vec3::splat);
        Self::new(paint(256, 128, |direction| {
            let lamps = boxes.iter().map(|(frame, soft_box)| soft_box.radiance(frame.transform_vector3(direction)));
            blend_down(&backdrop, direction) + FRONT_GLOW * direction.z.max(0.0).powi(2) + lamps.sum::<f32>()
        }))
    }

    /// A sky that fades through evenly spaced colours, from straight up to straight down.
    pub fn gradient(colors: &[Vec3]) -> Self {
        Self::new(paint(4, 256, |direction| blend_down(colors, direction)))
    }
}

/// The direction that is turned from +Z toward +X, and then raised.
pub(super) fn direction_at(azimuth_degrees: f32, elevation_degrees: f32) -> Vec3 {
    let (azimuth, elevation) = (azimuth_degrees.to_radians(), elevation_degrees.to_radians());
    Vec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos())
}

fn blend_down(colors: &[Vec3], direction: Vec3) -> Vec3 {
    let Some(last) = colors.len().checked_sub(1) else { return Vec3::ZERO };
    let position = direction.y.acos() / PI * last as f32;
    let [above, below] = [0, 1].map(|step| colors[(position as usize + step).min(last)]);
    above.lerp(below, position.fract())
}

fn paint(width: u32, height: u32, radiance: impl Fn(Vec3) -> Vec3) -> EnvironmentMap {
    let texels = (0..width * height).map(|index| {
        let azimuth = TAU * (((index % width) as f32 + 0.5) / width as f32 - 0.5);
        let polar = PI * ((index / width) as f32 + 0.5) / height as f32;
        radiance(Vec3::new(azimuth.cos() * polar.sin(), polar.cos(), azimuth.sin() * polar.sin())).to_array()
    });
    EnvironmentMap { width, height, texels: texels.collect() }
}
