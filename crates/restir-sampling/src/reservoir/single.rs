//! The weighted reservoir of one item, on which resampled importance sampling rests.

use rand_core::Rng;

use crate::random;
use crate::weight::{self, WeightError};

/// Keeps one item of a stream, chosen in proportion to its weight (Chao 1982, with k = 1).
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// use restir_sampling::SingleReservoir;
///
/// let mut reservoir = SingleReservoir::new();
/// reservoir.update("candle".to_owned(), 1.0, &mut rng)?;
/// reservoir.update_with(|| "flood".to_owned(), 3.0, &mut rng)?;
///
/// let expected = if reservoir.item().is_some_and(|lamp| lamp == "flood") { 0.75 } else { 0.25 };
/// assert_eq!(reservoir.probability(), Some(expected));
/// # Ok::<(), restir_sampling::WeightError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SingleReservoir<T> {
    /// The item and its own weight.
    chosen: Option<(T, f64)>,
    total_weight: f64,
    seen: u64,
}

impl<T> Default for SingleReservoir<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> SingleReservoir<T> {
    /// An empty reservoir.
    pub const fn new() -> Self {
        Self { chosen: None, total_weight: 0.0, seen: 0 }
    }

    /// Offers one item, and says whether it was chosen.
    ///
    /// # Errors
    ///
    /// If the weight is negative, NaN or infinite, or makes the total overflow.
    #[inline]
    pub fn update<R: Rng + ?Sized>(&mut self, item: T, weight: f64, rng: &mut R) -> Result<bool, WeightError> {
        self.update_with(|| item, weight, rng)
    }

    /// Like [`update`](Self::update), but computes the item only if it is chosen.
    ///
    /// # Errors
    ///
    /// As for `update`.
    #[inline]
    pub fn update_with<R: Rng + ?Sized>(
        &mut self,
        item: impl FnOnce() -> T,
        weight: f64,
        rng: &mut R,
    ) -> Result<bool, WeightError> {
        weight::check_next(&mut self.seen, weight)?;
        let wins = self.contest(weight, rng)?;
        if wins {
            self.chosen = Some((item(), weight));
        }
        Ok(wins)
    }

    /// Offers every `(item, weight)`, with one random number for each that is chosen.
    ///
    /// # Errors
    ///
    /// At the first weight that `update` would refuse.
    pub fn extend<R: Rng + ?Sized>(
        &mut self,
        items: impl IntoIterator<Item = (T, f64)>,
        rng: &mut R,
    ) -> Result<(), WeightError> {
        let mut items = items.into_iter();
        // A jump needs a total with its full precision to start from.
        while !self.total_weight.is_normal() {
            let Some((item, weight)) = items.next() else { return Ok(()) };
            self.update(item, weight, rng)?;
        }
        loop {
            // The chosen item survives the total's growth from W to W′ with probability W/W′.
            let limit = (self.total_weight / random::uniform(rng)).min(f64::MAX);
            let (mut total, mut seen) = (self.total_weight, self.seen);
            let winner = items.find(|&(_, weight)| {
                let loses = weight >= 0.0 && total + weight <= limit;
                if loses {
                    total += weight;
                    seen += 1;
                }
                !loses
            });
            (self.total_weight, self.seen) = (total, seen);
            let Some((item, weight)) = winner else { return Ok(()) };
            weight::check_next(&mut self.seen, weight)?;
            self.total_weight = weight::add(total, weight)?;
            self.chosen = Some((item, weight));
        }
    }

    /// Becomes a reservoir that has seen both streams, and says whether the other's item was chosen.
    ///
    /// # Errors
    ///
    /// If the total overflows. This reservoir is then unchanged.
    pub fn merge<R: Rng + ?Sized>(&mut self, other: Self, rng: &mut R) -> Result<bool, WeightError> {
        let wins = self.contest(other.total_weight, rng)?;
        if wins {
            self.chosen = other.chosen;
        }
        self.seen += other.seen;
        Ok(wins)
    }

    /// The chosen item, unless no weight so far was positive.
    pub fn item(&self) -> Option<&T> {
        self.chosen.as_ref().map(|(item, _)| item)
    }

    /// The chosen item, by value.
    pub fn into_item(self) -> Option<T> {
        self.chosen.map(|(item, _)| item)
    }

    /// The chance that the chosen item had: its weight over the total.
    pub fn probability(&self) -> Option<f64> {
        self.chosen.as_ref().map(|(_, weight)| weight / self.total_weight)
    }

    /// The sum of the weights so far.
    pub fn total_weight(&self) -> f64 {
        self.total_weight
    }

    /// How many items were offered, whatever their weights.
    pub fn seen(&self) -> u64 {
        self.seen
    }

    /// Adds `weight` to the total, and draws whether it takes the reservoir.
    #[inline]
    fn contest<R: Rng + ?Sized>(&mut self, weight: f64, rng: &mut R) -> Result<bool, WeightError> {
        self.total_weight = weight::add(self.total_weight, weight)?;
        Ok(weight > 0.0 && random::uniform(rng) < weight / self.total_weight)
    }
}
