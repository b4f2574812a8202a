//! Telling a subject from the wide ground that it stands on.

use super::{
    patches::SurfaceSampler,
    surface::{Bounds, bounds_of, is_on_rim},
};
use crate::Scene;
use glam::{Vec3, Vec3Swizzles};

/// The thickest ground, and the thickest that is a mere sheet, as shares of its width.
const THICKEST_SLAB: f32 = 0.05;
const THICKEST_SHEET: f32 = 1e-4;
/// A subject wider than this share of its ground is framed with it, as a diorama is.
const WIDEST_SUBJECT: f32 = 0.5;
/// How much ground shows round the subject, as a share of its size.
const MARGIN: f32 = 0.1;

/// Points round what stands on a wide, level ground, if the scene is like that. `points` are its vertices.
pub(super) fn subject_on_ground<Points: Iterator<Item = Vec3>>(
    scene: &Scene,
    points: impl Fn() -> Points,
    (low, high): Bounds,
) -> Option<Vec<Vec3>> {
    let size = (high - low).xz();
    let (rim_low, rim_high) = bounds_of(points().filter(|&point| is_on_rim(point, (low, high))))?;
    let thickness = (rim_high.y - rim_low.y) / size.min_element();
    if thickness.is_nan() || thickness > THICKEST_SLAB {
        return None;
    }
    let level = rim_high.y + THICKEST_SHEET * size.min_element();
    let standing = || points().filter(|point| point.y > level);
    let (subject_low, subject_high) = bounds_of(standing())?;
    let is_small = (subject_high - subject_low).xz().cmplt(WIDEST_SUBJECT * size).all();
    // A slab that has most of the detail is the subject itself: a phone with a lens, say.
    let is_plain = || thickness <= THICKEST_SHEET || 4 * standing().count() >= points().count();
    if !is_small || !is_plain() {
        return None;
    }
    // Wings and splayed legs also reach the rim at one height, but leave most of the footprint empty.
    let patches = SurfaceSampler::new(scene).sample(256, |_| 1.0);
    let low_patches = patches.iter().filter(|patch| patch.position.y <= level + THICKEST_SLAB * size.min_element());
    let covered: f32 = low_patches.map(|patch| patch.area * patch.normal.y.abs()).sum();
    if covered < 0.7 * size.element_product() {
        return None;
    }
    let foot = subject_low.midpoint(subject_high).with_y(rim_high.y);
    let with_margin = |point: Vec3| point + MARGIN * (point - foot);
    Some(standing().flat_map(|point| [point, point.with_y(foot.y)]).map(with_margin).collect())
}
