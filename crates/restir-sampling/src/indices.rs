//! Uniform sampling when the length is known.

use rand_core::Rng;

use crate::random;

/// Up to this many indices for each one wanted, listing them all is cheaper than hashing.
const DENSE_RATIO: usize = 8;

/// Draws `k` distinct indices from `0..len`, or all of them if there are fewer, in random order and O(k) time.
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// let winners = restir_sampling::sample_indices(1_000_000_000, 2, &mut rng);
/// assert_ne!(winners[0], winners[1]);
/// ```
pub fn sample_indices<R: Rng + ?Sized>(len: usize, k: usize, rng: &mut R) -> Vec<usize> {
    if len / DENSE_RATIO < k { shuffle_prefix(len, k.min(len), rng) } else { reject_repeats(len, k, rng) }
}

fn shuffle_prefix<R: Rng + ?Sized>(len: usize, k: usize, rng: &mut R) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    for position in 0..k {
        indices.swap(position, position + random::index(len - position, rng));
    }
    indices.truncate(k);
    indices
}

fn reject_repeats<R: Rng + ?Sized>(len: usize, k: usize, rng: &mut R) -> Vec<usize> {
    const VACANT: usize = usize::MAX;
    // An open-addressed set. Random indices are their own hashes, which makes it much faster than a `HashSet`.
    let mut taken = vec![VACANT; (k * DENSE_RATIO).next_power_of_two()];
    let mask = taken.len() - 1;
    let draw = |_| loop {
        let index = random::index(len, rng);
        let mut probe = index & mask;
        while taken[probe] != VACANT && taken[probe] != index {
            probe = (probe + 1) & mask;
        }
        if taken[probe] == VACANT {
            taken[probe] = index;
            return index;
        }
    };
    (0..k).map(draw).collect()
}
