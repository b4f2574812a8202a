//! Weighted sampling without replacement, as a race.
//!
//! An item of weight w finishes at time E/w, for an exponential E, and the first k to finish are the sample. The
//! paper's key u^(1/w) is exp(−time): the same order, but it rounds to 0 or 1 unless weights are near 1.

use rand_core::Rng;

use super::KeyedReservoir;
use crate::random;
use crate::weight::{self, WeightError};

/// Draws k items one after another, each in proportion to its weight among those left (Efraimidis and Spirakis 2006).
///
/// This is what "weighted sampling without replacement" usually means. An item's chance of being *in the sample* is
/// not in proportion to its weight; for that, see [`ProportionalReservoir`](crate::ProportionalReservoir).
///
/// Keys are kept as logarithms, so every finite weight works, from the least subnormal to `f64::MAX`.
///
/// Shards of a stream can be sampled apart, each with its own generator, and merged:
///
/// ```
/// use rand::{SeedableRng, rngs::SmallRng};
/// use rayon::prelude::*;
/// use restir_sampling::{SuccessiveReservoir, WeightError};
///
/// let sizes: Vec<u32> = (0..100_000).collect();
/// let sample = (sizes.par_chunks(10_000).enumerate())
///     .map(|(shard, sizes)| {
///         let mut rng = SmallRng::seed_from_u64(shard as u64);
///         let mut reservoir = SuccessiveReservoir::new(10);
///         reservoir.extend(sizes.iter().map(|&size| (size, f64::from(size))), &mut rng)?;
///         Ok::<_, WeightError>(reservoir)
///     })
///     .try_reduce(
///         || SuccessiveReservoir::new(10),
///         |mut left, right| {
///             left.merge(right);
///             Ok(left)
///         },
///     )?;
/// assert_eq!(sample.into_vec().len(), 10);
/// # Ok::<(), WeightError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SuccessiveReservoir<T> {
    leaders: KeyedReservoir<T>,
    seen: u64,
}

impl<T> SuccessiveReservoir<T> {
    /// An empty reservoir that keeps up to `k` items.
    pub fn new(k: usize) -> Self {
        Self { leaders: KeyedReservoir::new(k), seen: 0 }
    }

    /// Offers one item (A-Res).
    ///
    /// # Errors
    ///
    /// If the weight is negative, NaN or infinite.
    #[inline]
    pub fn push<R: Rng + ?Sized>(&mut self, item: T, weight: f64, rng: &mut R) -> Result<(), WeightError> {
        self.enter(item, weight, random::exponential(rng))
    }

    /// Offers every `(item, weight)`, with one random number for each that is accepted (A-ExpJ).
    ///
    /// # Errors
    ///
    /// At the first weight that is negative, NaN or infinite.
    pub fn extend<R: Rng + ?Sized>(
        &mut self,
        items: impl IntoIterator<Item = (T, f64)>,
        rng: &mut R,
    ) -> Result<(), WeightError> {
        let mut items = items.into_iter();
        self.leaders.reserve(items.size_hint().0);
        loop {
            // An item loses if E ≥ weight × cutoff, and then the excess is a fresh exponential for the next item. So
            // the E that reaches a winner is already its own, where the paper draws another and truncates it.
            let mut exponential = random::exponential(rng);
            let cutoff = self.leaders.cutoff().and_then(time_of).unwrap_or(f64::INFINITY);
            let mut losers = 0;
            let winner = items.find(|&(_, weight)| {
                let loses = weight >= 0.0 && exponential >= weight * cutoff;
                if loses {
                    exponential -= weight * cutoff;
                    losers += 1;
                }
                !loses
            });
            self.seen += losers;
            let Some((item, weight)) = winner else { return Ok(()) };
            self.enter(item, weight, exponential)?;
        }
    }

    /// Becomes a sample of both streams, with the smaller of the two sizes k.
    pub fn merge(&mut self, other: Self) {
        self.leaders.merge(other.leaders);
        self.seen += other.seen;
    }

    /// The sample so far, in arbitrary order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.leaders.iter()
    }

    /// The sample, in the order of the draws. Its first j items are a sample of size j.
    pub fn into_vec(self) -> Vec<T> {
        self.leaders.into_vec()
    }

    /// The sample and its keys. To merge on another machine, give each shard's to [`KeyedReservoir::push_keyed`].
    pub fn into_keyed(self) -> impl ExactSizeIterator<Item = (T, u64)> {
        self.leaders.into_keyed()
    }

    #[inline]
    fn enter(&mut self, item: T, weight: f64, exponential: f64) -> Result<(), WeightError> {
        weight::check_next(&mut self.seen, weight)?;
        if weight > 0.0 {
            self.leaders.push_keyed(item, key_of(exponential, weight));
        }
        Ok(())
    }
}

/// How many doublings a key reaches beyond either end of `f64`.
const HEADROOM: u64 = 512;
/// 2 to the power of [`HEADROOM`].
const HEADROOM_FACTOR: f64 = f64::from_bits((1023 + HEADROOM) << 52);
/// What one doubling of the time adds to a key.
const DOUBLING: u64 = 1 << 51;

/// The bits of a positive float are a piecewise-linear logarithm of it. A key is that logarithm of the finishing time,
/// with one bit of mantissa traded for range.
#[inline]
fn key_of(exponential: f64, weight: f64) -> u64 {
    let logarithm = |time: f64| time.to_bits() >> 1;
    match exponential / weight {
        f64::INFINITY => logarithm(exponential / (weight * HEADROOM_FACTOR)) + 2 * HEADROOM * DOUBLING,
        time @ f64::MIN_POSITIVE.. => logarithm(time) + HEADROOM * DOUBLING,
        _ => logarithm(exponential * HEADROOM_FACTOR / weight),
    }
}

/// The finishing time that a key stands for, if `f64` can hold it. Without one, `extend` gives every item a key.
#[inline]
fn time_of(key: u64) -> Option<f64> {
    let logarithm = key.wrapping_sub(HEADROOM * DOUBLING);
    (DOUBLING..2047 * DOUBLING).contains(&logarithm).then(|| f64::from_bits(logarithm << 1))
}
