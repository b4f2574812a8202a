//! Uniform sampling when the length is known.
//!
//! Unless most indices are wanted, this draws again on a repeat. Only the set that finds the repeats varies, and each
//! is much faster than a `HashSet`.

use std::mem;

use rand_core::Rng;

use crate::random;

/// Up to this many indices, searching those already drawn is cheaper than allocating a set.
const FEW: usize = 16;
/// The words of memory that a set may take for each index wanted.
const WORDS_PER_INDEX: usize = 8;

/// Draws `k` distinct indices from `0..len`, or all of them if there are fewer, in random order and O(k) time.
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// let winners = restir_sampling::sample_indices(1_000_000_000, 2, &mut rng);
/// assert_ne!(winners[0], winners[1]);
/// ```
pub fn sample_indices<R: Rng + ?Sized>(len: usize, k: usize, rng: &mut R) -> Vec<usize> {
    if k > len / 2 {
        shuffle_prefix(len, k.min(len), rng)
    } else if k <= FEW {
        // A filter on the low bits spares nearly every search.
        let mut filter = [0; FEW];
        reject_repeats(len, k, rng, |drawn, index| {
            insert_bit(&mut filter, index % (64 * FEW)) || !drawn.contains(&index)
        })
    } else if len / 64 / WORDS_PER_INDEX <= k {
        let mut bits = vec![0; len.div_ceil(64)];
        reject_repeats(len, k, rng, |_, index| insert_bit(&mut bits, index))
    } else {
        let mut buckets = vec![VACANT; (k * WORDS_PER_INDEX).next_power_of_two()];
        reject_repeats(len, k, rng, |_, index| insert_hashed(&mut buckets, index))
    }
}

fn shuffle_prefix<R: Rng + ?Sized>(len: usize, k: usize, rng: &mut R) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    for position in 0..k {
        indices.swap(position, position + random::index(len - position, rng));
    }
    indices.truncate(k);
    indices
}

fn reject_repeats<R: Rng + ?Sized>(
    len: usize,
    k: usize,
    rng: &mut R,
    mut is_new: impl FnMut(&[usize], usize) -> bool,
) -> Vec<usize> {
    let mut indices = vec![VACANT; k];
    let mut drawn = 0;
    while drawn < k {
        // A repeat is overwritten by the next draw, which saves an unpredictable branch.
        let index = random::index(len, rng);
        indices[drawn] = index;
        drawn += usize::from(is_new(&indices[..drawn], index));
    }
    indices
}

/// No index, since `len` is at most this.
const VACANT: usize = usize::MAX;

#[inline]
fn insert_bit(bits: &mut [u64], index: usize) -> bool {
    let (word, bit) = (&mut bits[index / 64], 1 << (index % 64));
    mem::replace(word, *word | bit) & bit == 0
}

/// Open addressing in a power of two of buckets. A random index is its own hash.
#[inline]
fn insert_hashed(buckets: &mut [usize], index: usize) -> bool {
    let mask = buckets.len() - 1;
    let mut probe = index & mask;
    while buckets[probe] != VACANT && buckets[probe] != index {
        probe = (probe + 1) & mask;
    }
    mem::replace(&mut buckets[probe], index) == VACANT
}
