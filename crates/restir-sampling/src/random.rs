//! The three distributions that the samplers draw from.

use rand_core::Rng;

/// Uniform on the open interval (0, 1), so that its logarithm and its reciprocal are finite.
#[inline]
pub(crate) fn uniform<R: Rng + ?Sized>(rng: &mut R) -> f64 {
    ((rng.next_u64() >> 11) | 1) as f64 * (f64::EPSILON / 2.0)
}

/// Exponential with mean 1. It is positive and finite.
#[inline]
pub(crate) fn exponential<R: Rng + ?Sized>(rng: &mut R) -> f64 {
    -uniform(rng).ln()
}

/// Exactly uniform on `0..bound`, for a positive bound (Lemire 2019).
#[inline]
pub(crate) fn below<R: Rng + ?Sized>(bound: u64, rng: &mut R) -> u64 {
    loop {
        let product = u128::from(rng.next_u64()) * u128::from(bound);
        let fraction = product as u64;
        // The first test almost always saves the division in the second.
        if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
            return (product >> 64) as u64;
        }
    }
}

/// A uniform index into `len` items, of which there is at least one.
#[inline]
pub(crate) fn index<R: Rng + ?Sized>(len: usize, rng: &mut R) -> usize {
    below(len as u64, rng) as usize
}
