//! Random numbers that depend only on their arguments. Scene files keep their look only as long as these stay the same.

/// The upper half of SplitMix64's output.
pub(crate) fn hash(seed: u32, index: u32) -> u32 {
    let mut bits = (u64::from(seed) << 32 | u64::from(index)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 32) as u32
}

/// A number from 0 up to 1.
pub(crate) fn unit(seed: u32, index: u32) -> f32 {
    (hash(seed, index) >> 8) as f32 / (1 << 24) as f32
}
