//! Uniform sampling from a stream of unknown length.

use std::hint::select_unpredictable;
use std::mem;

use rand_core::Rng;

use crate::random;

/// Jumps cost logarithms, and pay only once fewer than one item in this many is accepted.
const JUMP_RATIO: u64 = 32;
/// Room for up to this many items is allocated at once, even if the stream promises none.
const EAGER_CAPACITY: usize = 128;

/// Keeps k items of a stream, every subset being equally likely.
///
/// Shards of a stream can be sampled apart, each with its own generator, and merged:
///
/// ```
/// use rand::{SeedableRng, rngs::SmallRng};
/// use rayon::prelude::*;
/// use restir_sampling::UniformReservoir;
///
/// let shards: Vec<_> = (0..8_u64)
///     .into_par_iter()
///     .map(|shard| {
///         let mut reservoir = UniformReservoir::new(10);
///         reservoir.extend(shard * 1000..(shard + 1) * 1000, &mut SmallRng::seed_from_u64(shard));
///         reservoir
///     })
///     .collect();
///
/// let mut rng = SmallRng::seed_from_u64(8);
/// let mut whole = UniformReservoir::new(10);
/// shards.into_iter().for_each(|shard| whole.merge(shard, &mut rng));
/// assert_eq!((whole.items().len(), whole.seen()), (10, 8000));
/// ```
#[derive(Clone, Debug)]
pub struct UniformReservoir<T> {
    items: Vec<T>,
    k: usize,
    seen: u64,
    shuffles: bool,
    /// Algorithm L's state: had each item a uniform key, the k-th smallest. Only jumps keep it up to date.
    cutoff: Option<f64>,
}

impl<T> UniformReservoir<T> {
    /// An empty reservoir that keeps up to `k` items. Their order is arbitrary, which is not to say random.
    pub fn new(k: usize) -> Self {
        Self { items: Vec::new(), k, seen: 0, shuffles: false, cutoff: None }
    }

    /// An empty reservoir whose items are always in random order: the inside-out Fisher-Yates shuffle, cut to `k`.
    /// It costs k more random numbers than [`new`](Self::new).
    pub fn shuffled(k: usize) -> Self {
        Self { shuffles: true, ..Self::new(k) }
    }

    /// Rebuilds a reservoir from its [`items`](Self::items) and [`seen`](Self::seen), say on the machine that merges.
    /// Returns `None` unless there are exactly min(`k`, `seen`) items.
    pub fn from_parts(k: usize, items: Vec<T>, seen: u64) -> Option<Self> {
        (items.len() as u64 == seen.min(k as u64)).then(|| Self { items, seen, ..Self::new(k) })
    }

    /// Offers one item (Algorithm R; Vitter 1985).
    #[inline]
    pub fn push<R: Rng + ?Sized>(&mut self, item: T, rng: &mut R) {
        if self.items.len() < self.k {
            self.items.push(item);
            self.settle_new_items(rng);
        } else {
            self.exchange(item, rng);
        }
    }

    /// Offers every item, with O(k log(n/k)) random numbers (Algorithm L; Li 1994).
    ///
    /// It skips with [`Iterator::nth`] as far as [`Iterator::size_hint`] promises items. Beyond that it steps, because
    /// an `nth` that runs off the end does not say how many items there were, and a merge needs to know.
    pub fn extend<R: Rng + ?Sized>(&mut self, items: impl IntoIterator<Item = T>, rng: &mut R) {
        let mut items = items.into_iter();
        let room = self.k - self.items.len();
        self.items.reserve(room.min(items.size_hint().0.max(EAGER_CAPACITY)).saturating_add(1));
        self.items.extend(items.by_ref().take(room));
        self.settle_new_items(rng);
        if self.k == 0 {
            self.count(skip(&mut items, u64::MAX));
        } else if self.items.len() == self.k && self.step_through_start(&mut items, rng).is_some() {
            self.jump_through_rest(items, rng);
        }
    }

    /// Becomes a sample of both streams, in random order, with the smaller of the two sizes k. It takes O(k) time.
    pub fn merge<R: Rng + ?Sized>(&mut self, other: Self, rng: &mut R) {
        self.k = self.k.min(other.k);
        self.cutoff = None;
        let len = self.k.min(self.items.len() + other.items.len());
        let mut shards = [(mem::take(&mut self.items), self.seen), (other.items, other.seen)];
        self.count(other.seen);
        // Draw from the joint stream without replacement. A shard's sample stands in for the shard.
        let draw = |_| {
            let from_other = random::below(shards[0].1.saturating_add(shards[1].1), rng) >= shards[0].1;
            let (sample, undrawn) = &mut shards[usize::from(from_other)];
            *undrawn -= 1;
            sample.swap_remove(random::index(sample.len(), rng))
        };
        self.items = (0..len).map(draw).collect();
    }

    /// The sample so far.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The sample.
    pub fn into_vec(self) -> Vec<T> {
        self.items
    }

    /// How many items were offered. The count stops at `u64::MAX`, and later items are not sampled fairly.
    pub fn seen(&self) -> u64 {
        self.seen
    }

    #[inline]
    fn count(&mut self, items: u64) {
        self.seen = self.seen.saturating_add(items);
    }

    /// Counts, and perhaps shuffles in, the items that were just appended to a reservoir with room.
    fn settle_new_items<R: Rng + ?Sized>(&mut self, rng: &mut R) {
        while self.seen < self.items.len() as u64 {
            if self.shuffles {
                let position = self.seen as usize;
                self.items.swap(position, random::index(position + 1, rng));
            }
            self.seen += 1;
        }
    }

    /// Offers an item to a full reservoir, and returns the one that loses.
    #[inline]
    fn exchange<R: Rng + ?Sized>(&mut self, item: T, rng: &mut R) -> T {
        self.cutoff = None;
        // The item counts itself: the one of index i draws from 0..=i.
        self.count(1);
        match random::below(self.seen, rng) {
            position if position < self.k as u64 => mem::replace(&mut self.items[position as usize], item),
            _ => item,
        }
    }

    /// Runs Algorithm R until jumps pay. Returns `None` if the stream ends first.
    fn step_through_start<R: Rng + ?Sized>(&mut self, items: &mut impl Iterator<Item = T>, rng: &mut R) -> Option<()> {
        let end = JUMP_RATIO.saturating_mul(self.k as u64);
        if self.seen >= end {
            return Some(());
        }
        // Acceptance is too common here to predict, so every item is written somewhere: losers go to a spare place.
        let spare = self.exchange(items.next()?, rng);
        let (mut sample, mut seen, k) = (mem::take(&mut self.items), self.seen, self.k as u64);
        sample.push(spare);
        for item in items.take(usize::try_from(end - seen).unwrap_or(usize::MAX)) {
            seen += 1;
            let position = random::below(seen, rng);
            sample[select_unpredictable(position < k, position, k) as usize] = item;
        }
        sample.pop();
        (self.items, self.seen) = (sample, seen);
        (seen == end).then_some(())
    }

    fn jump_through_rest<R: Rng + ?Sized>(&mut self, mut items: impl Iterator<Item = T>, rng: &mut R) {
        let mut cutoff = self.cutoff.unwrap_or_else(|| self.draw_cutoff(rng));
        loop {
            // Each item beats the cutoff with that probability, so the gap is geometric. The cast saturates.
            let gap = (random::exponential(rng) / -(-cutoff).ln_1p()) as u64;
            let skipped = skip(&mut items, gap);
            self.count(skipped);
            let Some(item) = (skipped == gap).then(|| items.next()).flatten() else { break };
            self.count(1);
            self.items[random::index(self.k, rng)] = item;
            cutoff *= (-random::exponential(rng) / self.k as f64).exp();
        }
        self.cutoff = Some(cutoff);
    }

    /// The k-th smallest of `seen` uniform keys, by way of the gaps between sorted exponentials (Rényi 1953). It is
    /// independent of which items hold the smallest keys, so jumps can take over from any sample.
    fn draw_cutoff<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let kth: f64 = (0..self.k as u64).map(|rank| random::exponential(rng) / (self.seen - rank) as f64).sum();
        -(-kth).exp_m1()
    }
}

/// Discards up to `count` items, and returns how many there were.
fn skip(items: &mut impl Iterator, count: u64) -> u64 {
    let mut left = count;
    while let promised @ 1.. = left.min(items.size_hint().0 as u64) {
        if items.nth(promised as usize - 1).is_none() {
            return count - left;
        }
        left -= promised;
    }
    while left > 0 && items.next().is_some() {
        left -= 1;
    }
    count - left
}
