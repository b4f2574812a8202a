//! The common cases as iterator methods.

use rand_core::Rng;

use crate::{
    ProportionalReservoir, SingleReservoir, SuccessiveReservoir, UniformReservoir, WeightError, sample_indices,
};

/// From this many items for each one wanted, sorting k indices is cheaper than a pass over the stream.
const SPARSE_RATIO: usize = 16;

/// Samples any iterator in one call, by the fastest algorithm for the distribution asked for.
///
/// The weighted methods take an iterator of `(item, weight)`. They fail on the first negative, NaN or infinite weight.
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// use restir_sampling::SampleStream;
///
/// assert_eq!((0..u32::MAX).sample_uniform(5, &mut rng).len(), 5);
/// assert_eq!("abc".chars().sample_shuffled(5, &mut rng).len(), 3);
///
/// let lamps = [("off", 0.0), ("candle", 1.0), ("flood", 3.0)].into_iter();
/// assert_ne!(lamps.clone().sample_one_weighted(&mut rng)?, Some("off"));
/// assert_eq!(lamps.clone().sample_successive(3, &mut rng)?.len(), 2);
/// assert!(lamps.sample_proportional(2, &mut rng)?.contains(&("candle", 1.0)));
/// # Ok::<(), restir_sampling::WeightError>(())
/// ```
pub trait SampleStream: Iterator + Sized {
    /// Takes `k` items, every subset being equally likely. Their order is arbitrary, which is not to say random.
    ///
    /// If [`Iterator::size_hint`] gives an exact length, it is trusted, and the stream may not be read to its end.
    fn sample_uniform<R: Rng + ?Sized>(mut self, k: usize, rng: &mut R) -> Vec<Self::Item> {
        let (len, most) = self.size_hint();
        if most != Some(len) || len / SPARSE_RATIO < k {
            let mut reservoir = UniformReservoir::new(k);
            reservoir.extend(self, rng);
            return reservoir.into_vec();
        }
        let mut indices = sample_indices(len, k, rng);
        indices.sort_unstable();
        let mut items = Vec::with_capacity(k);
        let mut position = 0;
        items.extend(indices.into_iter().map_while(|index| {
            let gap = index - position;
            position = index + 1;
            self.nth(gap)
        }));
        items
    }

    /// Takes `k` items in random order. See [`UniformReservoir::shuffled`].
    fn sample_shuffled<R: Rng + ?Sized>(self, k: usize, rng: &mut R) -> Vec<Self::Item> {
        let mut reservoir = UniformReservoir::shuffled(k);
        reservoir.extend(self, rng);
        reservoir.into_vec()
    }

    /// Takes one item in proportion to its weight, or none if no weight is positive. See [`SingleReservoir`].
    fn sample_one_weighted<T, R: Rng + ?Sized>(self, rng: &mut R) -> Result<Option<T>, WeightError>
    where
        Self: Iterator<Item = (T, f64)>,
    {
        let mut reservoir = SingleReservoir::new();
        reservoir.extend(self, rng)?;
        Ok(reservoir.into_item())
    }

    /// Draws `k` items one after another, each in proportion to its weight among those left, and returns them in that
    /// order. See [`SuccessiveReservoir`].
    fn sample_successive<T, R: Rng + ?Sized>(self, k: usize, rng: &mut R) -> Result<Vec<T>, WeightError>
    where
        Self: Iterator<Item = (T, f64)>,
    {
        let mut reservoir = SuccessiveReservoir::new(k);
        reservoir.extend(self, rng)?;
        Ok(reservoir.into_vec())
    }

    /// Takes `k` items, each included with a probability in proportion to its weight, and returns them with those
    /// probabilities. See [`ProportionalReservoir`].
    fn sample_proportional<T, R: Rng + ?Sized>(self, k: usize, rng: &mut R) -> Result<Vec<(T, f64)>, WeightError>
    where
        Self: Iterator<Item = (T, f64)>,
    {
        let mut reservoir = ProportionalReservoir::new(k);
        reservoir.extend(self, rng)?;
        Ok(reservoir.into_vec())
    }
}

impl<I: Iterator> SampleStream for I {}
