//! Bottom-k sampling.

use std::collections::BinaryHeap;

use rand_core::Rng;

use super::ranked::Ranked;

/// Keeps the k items with the smallest keys. With random keys, that is a uniform sample in random order.
///
/// It is slower than a [`UniformReservoir`](crate::UniformReservoir), but merging needs no generator. With hashes of
/// distinct items as keys, the sample does not depend on the order of the stream or on how it is sharded.
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// use restir_sampling::KeyedReservoir;
///
/// let mut here = KeyedReservoir::new(3);
/// let mut there = KeyedReservoir::new(3);
/// (0..50).for_each(|item| here.push(item, &mut rng));
/// (50..99).for_each(|item| there.push(item, &mut rng));
///
/// // Keys and items are all that has to cross a network.
/// for (item, key) in there.into_keyed() {
///     here.push_keyed(item, key);
/// }
/// assert_eq!(here.into_vec().len(), 3);
/// ```
#[derive(Clone, Debug)]
pub struct KeyedReservoir<T> {
    heap: BinaryHeap<Ranked<T>>,
    k: usize,
}

impl<T> KeyedReservoir<T> {
    /// An empty reservoir that keeps up to `k` items.
    pub fn new(k: usize) -> Self {
        Self { heap: BinaryHeap::new(), k }
    }

    /// Offers an item, with a random key.
    #[inline]
    pub fn push<R: Rng + ?Sized>(&mut self, item: T, rng: &mut R) {
        self.push_keyed(item, rng.next_u64());
    }

    /// Offers an item with a key of your own. Items with equal keys count as different items.
    #[inline]
    pub fn push_keyed(&mut self, item: T, key: u64) {
        if self.heap.len() < self.k {
            self.heap.push(Ranked { key, item });
        } else if let Some(mut largest) = self.heap.peek_mut()
            && key < largest.key
        {
            *largest = Ranked { key, item };
        }
    }

    /// Becomes a sample of both streams, with the smaller of the two sizes k.
    pub fn merge(&mut self, other: Self) {
        self.k = self.k.min(other.k);
        while self.heap.len() > self.k {
            self.heap.pop();
        }
        for Ranked { key, item } in other.heap {
            self.push_keyed(item, key);
        }
    }

    /// The sample so far, in arbitrary order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.heap.iter().map(|ranked| &ranked.item)
    }

    /// The sample, by rising key.
    pub fn into_vec(self) -> Vec<T> {
        self.into_keyed().map(|(item, _)| item).collect()
    }

    /// The sample and its keys, by rising key.
    pub fn into_keyed(self) -> impl ExactSizeIterator<Item = (T, u64)> {
        let mut sample = self.heap.into_vec();
        sample.sort_unstable();
        sample.into_iter().map(|Ranked { key, item }| (item, key))
    }

    /// Makes room for as many of `incoming` items as will be kept.
    pub(super) fn reserve(&mut self, incoming: usize) {
        self.heap.reserve(incoming.min(self.k - self.heap.len()));
    }

    /// The key that an item must beat, once the reservoir is full.
    #[inline]
    pub(super) fn cutoff(&self) -> Option<u64> {
        self.heap.peek().filter(|_| self.heap.len() == self.k).map(|largest| largest.key)
    }
}
