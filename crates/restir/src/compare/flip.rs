//! LDR-FLIP: Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020.
//!
//! It predicts how much a viewer notices each pixel change when two pictures are flipped back and forth. Colours are
//! blurred as the eye blurs them and compared in a perceptual space. That difference is then raised toward 1 wherever
//! edges or points differ.

use super::plane::Plane;
use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;
use std::f32::consts::{PI, SQRT_2};

/// The paper's observer: 0.7 m from a 4K monitor that is 0.7 m wide.
const PIXELS_PER_DEGREE: f32 = 3840.0 * PI / 180.0;

/// The eye's blur for Y, Cx and Cz, as the amplitude and spread of each Gaussian in the frequency domain.
const CONTRAST_SENSITIVITY: [&[(f32, f32)]; 3] = [&[(1.0, 0.0047)], &[(1.0, 0.0053)], &[(34.1, 0.04), (13.5, 0.025)]];
const WIDEST_SPREAD: f32 = 0.04;
const COLOR_EXPONENT: f32 = 0.7;
/// The first 40% of the range of colour distances takes 95% of the range of errors.
const KNEE: Vec2 = Vec2::new(0.4, 0.95);
/// The width of the eye's edge detector.
const FEATURE_WIDTH_DEGREES: f32 = 0.082;

const XYZ_FROM_RGB: Mat3 = Mat3::from_cols(
    Vec3::new(0.412_386_56, 0.212_636_82, 0.019_330_62),
    Vec3::new(0.357_591_5, 0.715_183, 0.119_197_16),
    Vec3::new(0.180_450_5, 0.072_180_2, 0.950_372_6),
);

/// The error of each pixel, from 0 to 1, between two pictures of linear sRGB colours from 0 to 1.
pub fn flip(a: &Plane<Vec3>, b: &Plane<Vec3>) -> Plane<f32> {
    let (seen_a, seen_b) = rayon::join(|| Seen::new(a), || Seen::new(b));
    let largest = color_distance(hunt_lab(Vec3::Y), hunt_lab(Vec3::Z));
    let knee = KNEE.x * largest;
    let error = |index: usize| {
        let distance = color_distance(seen_a.colors.values[index], seen_b.colors.values[index]);
        let color = if distance < knee {
            KNEE.y * distance / knee
        } else {
            KNEE.y + (1.0 - KNEE.y) * (distance - knee) / (largest - knee)
        };
        let feature = (seen_a.features.values[index] - seen_b.features.values[index]).abs().max_element();
        color.powf(1.0 - (feature / SQRT_2).sqrt()).min(1.0)
    };
    Plane { size: a.size, values: (0..a.values.len()).into_par_iter().map(error).collect() }
}

/// One picture, as the eye takes it in.
struct Seen {
    colors: Plane<Vec3>,
    /// The strength of edges, and of points.
    features: Plane<Vec2>,
}

impl Seen {
    fn new(picture: &Plane<Vec3>) -> Self {
        let (opponent_from_rgb, rgb_from_opponent) = (opponent_from_rgb(), opponent_from_rgb().inverse());
        let [y, cx, cz] = [0, 1, 2].map(|channel| picture.map(|rgb| opponent_from_rgb.row(channel).dot(rgb)));
        let features = features(&y);
        let [y, cx, cz] =
            [(y, 0), (cx, 1), (cz, 2)].map(|(plane, channel)| blur(&plane, CONTRAST_SENSITIVITY[channel]));
        let color = |index: usize| {
            let rgb = rgb_from_opponent * Vec3::new(y.values[index], cx.values[index], cz.values[index]);
            hunt_lab(rgb.clamp(Vec3::ZERO, Vec3::ONE))
        };
        let values = (0..y.values.len()).into_par_iter().map(color).collect();
        Self { colors: Plane { size: picture.size, values }, features }
    }
}

/// XYZ with white at (1, 1, 1).
fn relative_xyz_from_rgb() -> Mat3 {
    Mat3::from_diagonal((XYZ_FROM_RGB * Vec3::ONE).recip()) * XYZ_FROM_RGB
}

/// The paper's YyCxCz without its scales and offset, which a blur passes through unchanged.
fn opponent_from_rgb() -> Mat3 {
    let rows = Mat3::from_cols(Vec3::Y, Vec3::X - Vec3::Y, Vec3::Y - Vec3::Z);
    rows.transpose() * relative_xyz_from_rgb()
}

/// CIELAB, with less chroma in the dark, where differences of hue are harder to see.
fn hunt_lab(rgb: Vec3) -> Vec3 {
    const TOE: f32 = 6.0 / 29.0;
    let curve = |value: f32| if value > TOE.powi(3) { value.cbrt() } else { value / (3.0 * TOE * TOE) + 4.0 / 29.0 };
    let Vec3 { x, y, z } = (relative_xyz_from_rgb() * rgb).map(curve);
    let lightness = 116.0 * y - 16.0;
    Vec3::new(lightness, 5.0 * (x - y) * lightness, 2.0 * (y - z) * lightness)
}

/// The HyAB distance, compressed.
fn color_distance(a: Vec3, b: Vec3) -> f32 {
    let Vec3 { x: lightness, y: green_red, z: blue_yellow } = a - b;
    (lightness.abs() + Vec2::new(green_red, blue_yellow).length()).powf(COLOR_EXPONENT)
}

/// A function's values at whole pixels, out to `reach` either side.
fn sampled(reach: f32, function: impl Fn(f32) -> f32) -> Vec<f32> {
    let radius = reach.ceil() as i32;
    (-radius..=radius).map(|pixel| function(pixel as f32)).collect()
}

/// Convolves with a sum of Gaussians. The sum does not separate into rows and columns, but each term does.
fn blur(plane: &Plane<f32>, gaussians: &[(f32, f32)]) -> Plane<f32> {
    let reach = 3.0 * (WIDEST_SPREAD / (2.0 * PI * PI)).sqrt() * PIXELS_PER_DEGREE;
    let (mut sum, mut total_weight) = (plane.map(|_| 0.0), 0.0);
    for &(amplitude, spread) in gaussians {
        let kernel = sampled(reach, |pixels| (-(PI * pixels / PIXELS_PER_DEGREE).powi(2) / spread).exp());
        let weight = amplitude * (PI / spread).sqrt();
        total_weight += weight * kernel.iter().sum::<f32>().powi(2);
        sum = sum.zip(&plane.convolved(&kernel, &kernel), |sum, term| sum + weight * term);
    }
    sum.map(|sum| sum / total_weight)
}

/// Responses to the first and second derivatives of a Gaussian.
fn features(luminance: &Plane<f32>) -> Plane<Vec2> {
    let sigma = 0.5 * FEATURE_WIDTH_DEGREES * PIXELS_PER_DEGREE;
    let kernel = |factor: fn(f32) -> f32| {
        let taps = sampled(3.0 * sigma, |pixels| factor(pixels / sigma) * (-0.5 * (pixels / sigma).powi(2)).exp());
        // The positive taps sum to 1, and the negative ones to -1.
        let same_sign = |tap: f32| taps.iter().filter(|&&other| (other < 0.0) == (tap < 0.0)).sum::<f32>().abs();
        taps.iter().map(|&tap| tap / same_sign(tap)).collect::<Vec<_>>()
    };
    let smooth = kernel(|_| 1.0);
    let strength = |derivative: Vec<f32>| {
        let (across, down) = (luminance.convolved(&derivative, &smooth), luminance.convolved(&smooth, &derivative));
        across.zip(&down, |x, y| Vec2::new(x, y).length())
    };
    strength(kernel(|x| -x)).zip(&strength(kernel(|x| x * x - 1.0)), Vec2::new)
}
