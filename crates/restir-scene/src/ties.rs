//! Keeps obvhs's builder from stalling on regular geometry. It is shared with the renderer, and is not public API.

use glam::Vec3A;
use obvhs::aabb::Aabb;

/// Moves a box a little, at random. Where distances tie, as in a row or a heap, grouping would otherwise join
/// one pair a round: that takes quadratic time, and can make a chain of the tree.
pub fn nudged(bounds: Aabb, seed: u32) -> Aabb {
    let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = mix(mix(mix(seed.into())));
    let direction = Vec3A::from([16, 32, 48].map(|shift| f32::from((bits >> shift) as i16) / 32768.0));
    let reach = 1e-3 * bounds.diagonal().max_element() + 4e-6 * bounds.center().abs().max_element() + 1e-12;
    Aabb::new(bounds.min + reach * direction, bounds.max + reach * direction)
}

/// Each box, grown to hold its [`nudged`] self.
pub fn loosened(boxes: impl IntoIterator<Item = Aabb>) -> Vec<Aabb> {
    boxes.into_iter().zip(0..).map(|(bounds, seed)| bounds.union(&nudged(bounds, seed))).collect()
}
