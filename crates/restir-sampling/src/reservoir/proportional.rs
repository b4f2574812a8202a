//! Chao's unequal-probability sampling plan.
//!
//! It is tempting to accept an item with probability min(1, k·w/W) and evict uniformly. That is wrong as soon as one
//! item's share exceeds 1, and in the first k items every share does. Such *overweight* items must be held apart with
//! probability 1, and each rejoins the others, with an eviction chance of its own, when the stream has outgrown it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use rand_core::Rng;

use super::ranked::Ranked;
use crate::random;
use crate::weight::{self, WeightError};

/// Keeps k items of a stream, each included with a probability in proportion to its weight (Chao 1982).
///
/// No probability can exceed 1, so an item is included with probability min(1, c·w), where c makes these sum to k.
/// The sample comes with its probabilities, which is what an unbiased (Horvitz-Thompson) estimate of a sum needs. For
/// draws in turn, as in a raffle, see [`SuccessiveReservoir`](crate::SuccessiveReservoir).
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// use restir_sampling::ProportionalReservoir;
///
/// let bytes = [10.0, 30.0, 9000.0, 20.0, 40.0];
/// let mut reservoir = ProportionalReservoir::new(3);
/// reservoir.extend(bytes.map(|size| (size, size)), &mut rng)?;
///
/// assert!(reservoir.iter().any(|entry| entry == (&9000.0, 1.0)));
/// let estimate: f64 = reservoir.iter().map(|(size, probability)| size / probability).sum();
/// assert!((estimate - 9100.0).abs() < 1e-9);
/// # Ok::<(), restir_sampling::WeightError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ProportionalReservoir<T> {
    /// Items of probability 1, lightest on top. The key is the weight's bits, which sort as the weight does.
    overweight: BinaryHeap<Reverse<Ranked<T>>>,
    /// The rest of the sample, with weights.
    ordinary: Vec<(T, f64)>,
    /// The weight of every item seen that is not overweight, whether or not it is in the sample.
    ordinary_weight: f64,
    /// Bounds `ordinary_weight`, so that an overflow is found before anything has changed.
    total_weight: f64,
    k: usize,
    seen: u64,
}

impl<T> ProportionalReservoir<T> {
    /// An empty reservoir that keeps up to `k` items.
    pub fn new(k: usize) -> Self {
        Self {
            overweight: BinaryHeap::new(),
            ordinary: Vec::new(),
            ordinary_weight: 0.0,
            total_weight: 0.0,
            k,
            seen: 0,
        }
    }

    /// Offers one item, in amortised O(log k) time.
    ///
    /// # Errors
    ///
    /// If the weight is negative, NaN or infinite, or makes the total overflow.
    #[inline]
    pub fn push<R: Rng + ?Sized>(&mut self, item: T, weight: f64, rng: &mut R) -> Result<(), WeightError> {
        weight::check_next(&mut self.seen, weight)?;
        self.total_weight = weight::add(self.total_weight, weight)?;
        if let Some(probability) = self.routine().admit(self.ordinary_weight, weight) {
            self.ordinary_weight += weight;
            if random::uniform(rng) < probability {
                self.replace_any(item, weight, rng);
            }
        } else if weight > 0.0 && self.k > 0 {
            self.overweight.push(Reverse(Ranked { key: weight.to_bits(), item }));
            if self.overweight.len() + self.ordinary.len() > self.k {
                self.evict(rng);
            }
        }
        Ok(())
    }

    /// Offers every `(item, weight)`, with random numbers only for those that change the reservoir.
    ///
    /// # Errors
    ///
    /// At the first weight that [`push`](Self::push) would refuse.
    pub fn extend<R: Rng + ?Sized>(
        &mut self,
        items: impl IntoIterator<Item = (T, f64)>,
        rng: &mut R,
    ) -> Result<(), WeightError> {
        let mut items = items.into_iter();
        loop {
            // Reject items until the chance of having rejected them all falls below one uniform number.
            let (routine, cutoff) = (self.routine(), random::uniform(rng));
            let (mut ordinary_weight, mut total_weight, mut seen) =
                (self.ordinary_weight, self.total_weight, self.seen);
            let mut all_rejected = 1.0;
            let stop = items.find(|&(_, weight)| {
                let is_valid = weight >= 0.0 && total_weight + weight <= f64::MAX;
                let Some(probability) = routine.admit(ordinary_weight, weight).filter(|_| is_valid) else {
                    return true;
                };
                ordinary_weight += weight;
                total_weight += weight;
                seen += 1;
                all_rejected *= 1.0 - probability;
                all_rejected < cutoff
            });
            (self.ordinary_weight, self.total_weight, self.seen) = (ordinary_weight, total_weight, seen);
            match stop {
                Some((item, weight)) if all_rejected < cutoff => self.replace_any(item, weight, rng),
                Some((item, weight)) => self.push(item, weight, rng)?,
                None => return Ok(()),
            }
        }
    }

    /// The sample so far, in arbitrary order, with each item's probability of being in it.
    pub fn iter(&self) -> impl Iterator<Item = (&T, f64)> {
        let probability = self.inclusion_probability();
        let certain = self.overweight.iter().map(|Reverse(ranked)| (&ranked.item, 1.0));
        certain.chain(self.ordinary.iter().map(move |(item, weight)| (item, probability(*weight))))
    }

    /// The sample, in arbitrary order, with each item's probability of being in it.
    pub fn into_vec(self) -> Vec<(T, f64)> {
        let probability = self.inclusion_probability();
        let certain = self.overweight.into_iter().map(|Reverse(ranked)| (ranked.item, 1.0));
        certain.chain(self.ordinary.into_iter().map(|(item, weight)| (item, probability(weight)))).collect()
    }

    fn inclusion_probability(&self) -> impl Fn(f64) -> f64 + use<T> {
        let (places, total) = (self.ordinary.len() as f64, self.ordinary_weight);
        move |weight| (weight / total * places).min(1.0)
    }

    #[inline]
    fn routine(&self) -> Routine {
        let places = self.ordinary.len() as f64;
        let lightest = self.overweight.peek().map_or(f64::INFINITY, |Reverse(ranked)| f64::from_bits(ranked.key));
        Routine { places, limit: if self.ordinary.is_empty() { 0.0 } else { lightest * places } }
    }

    #[inline]
    fn replace_any<R: Rng + ?Sized>(&mut self, item: T, weight: f64, rng: &mut R) {
        let position = random::index(self.ordinary.len(), rng);
        self.ordinary[position] = (item, weight);
    }

    /// Brings k + 1 items back to k. The newcomer waits among the overweight items.
    fn evict<R: Rng + ?Sized>(&mut self, rng: &mut R) {
        let veterans = self.ordinary.len();
        // The ordinary items have one place fewer than their number. An item is overweight no more if its share of
        // those places would be at most 1.
        while let Some(lightest) = self.overweight.peek_mut() {
            let weight = f64::from_bits(lightest.0.key);
            if weight * (self.ordinary.len() as f64 - 1.0) > self.ordinary_weight {
                break;
            }
            self.ordinary.push((PeekMut::pop(lightest).0.item, weight));
            self.ordinary_weight += weight;
        }

        // Each demoted item leaves with the probability that it has just lost. The veterans' probabilities all fell
        // by one factor, so they share the remaining chance equally. Without veterans, only rounding remains.
        let places = (self.ordinary.len() - 1) as f64;
        let mut chance = random::uniform(rng);
        let demoted = (veterans..self.ordinary.len()).find(|&position| {
            chance -= 1.0 - self.ordinary[position].1 / self.ordinary_weight * places;
            chance < 0.0
        });
        let leaver = demoted.unwrap_or_else(|| random::index(veterans.max(1), rng));
        self.ordinary.swap_remove(leaver);
    }
}

/// The usual step, in which the set of overweight items does not change.
#[derive(Clone, Copy)]
struct Routine {
    /// The number of ordinary items in the sample.
    places: f64,
    /// The ordinary weight at which the lightest overweight item is demoted.
    limit: f64,
}

impl Routine {
    /// The newcomer's inclusion probability, if it is ordinary and demotes no other item.
    #[inline]
    fn admit(self, ordinary_weight: f64, weight: f64) -> Option<f64> {
        let grown = ordinary_weight + weight;
        let probability = weight / grown * self.places;
        (grown < self.limit && probability <= 1.0).then_some(probability)
    }
}
