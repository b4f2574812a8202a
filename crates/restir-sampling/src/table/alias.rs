//! The alias method.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use rand_core::Rng;

use super::mass::{self, SLOT};
use super::{Point, Selection};
use crate::WeightError;

/// One slot of an [`AliasTable`], laid out for a GPU buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct AliasEntry {
    /// A coin below this picks the slot's own index. It is 0 only if that index has weight zero.
    pub threshold: u32,
    /// The index that any other coin picks. A full slot is its own alias.
    pub alias: u32,
}

/// Picks an index in proportion to its weight, in constant time (Walker 1977, Vose 1991).
///
/// Probabilities are rounded to multiples of 2⁻³²/n. A positive weight gets at least one such step, however faint it
/// is, and a weight of zero gets none. [`pmf`](Self::pmf) gives the rounded value, so dividing by it is unbiased.
///
/// ```
/// # use rand::{SeedableRng, rngs::SmallRng};
/// # let mut rng = SmallRng::seed_from_u64(7);
/// use restir_sampling::AliasTable;
///
/// let table = AliasTable::new([4.0, 2.0, 1.0, 1.0])?;
/// assert_eq!(table.pmf(1), 0.25);
/// assert!(table.sample(&mut rng) < 4);
///
/// let upload: &[u8] = bytemuck::cast_slice(table.entries());
/// assert_eq!(upload.len(), 4 * 8);
/// # Ok::<(), restir_sampling::WeightError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AliasTable {
    entries: Vec<AliasEntry>,
    masses: Vec<u64>,
    total_weight: f64,
}

impl AliasTable {
    /// Builds the table in O(n). It takes 16 bytes for each weight, and reuses the memory of a `Vec`.
    ///
    /// # Errors
    ///
    /// If a weight is negative, NaN or infinite, if none is positive, or if their sum or number is too large.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Result<Self, WeightError> {
        let (masses, total_weight) = mass::quantize(weights.into_iter().collect())?;
        Ok(Self { entries: fill_slots(&masses), masses, total_weight })
    }

    /// The slots, one for each weight.
    pub fn entries(&self) -> &[AliasEntry] {
        &self.entries
    }

    /// The number of weights, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "a table is never empty")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The sum of the weights.
    pub fn total_weight(&self) -> f64 {
        self.total_weight
    }

    /// The share of the table, as stored, that picks `index`; 0 if it is out of range.
    #[inline]
    pub fn pmf(&self, index: usize) -> f64 {
        self.masses.get(index).map_or(0.0, |&mass| mass::probability(mass, self.len()))
    }

    /// Draws an index, with one call to the generator.
    #[inline]
    pub fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        let point = Point::from_bits(rng.next_u64(), self.len());
        self.toss(point.slot(), point.unit() as u32)
    }

    /// Picks an index from two uniform 32-bit numbers, as a shader would: the slot is the high word of
    /// `slot_bits × n`, and the coin is compared with its threshold.
    ///
    /// 32 bits do not divide evenly among n slots, so a slot's chance is off by up to n/2³² of itself: 0.02% for a
    /// million weights. [`sample`](Self::sample) uses 64.
    #[inline]
    pub fn pick(&self, slot_bits: u32, coin_bits: u32) -> usize {
        self.toss(((u64::from(slot_bits) * self.len() as u64) >> 32) as usize, coin_bits)
    }

    /// Selects an index with a uniform number, which is clamped to [0, 1), and hands back what is left of it.
    ///
    /// ```
    /// let table = restir_sampling::AliasTable::new([1.0, 3.0])?;
    /// let selection = table.select(0.125);
    /// assert_eq!((selection.index, selection.pmf, selection.remainder), (0, 0.25, 0.5));
    /// # Ok::<(), restir_sampling::WeightError>(())
    /// ```
    #[inline]
    pub fn select(&self, uniform: f64) -> Selection {
        let point = Point::from_uniform(uniform, self.len());
        let index = self.toss(point.slot(), point.unit() as u32);
        let start = point.slot() as u64 * SLOT;
        let split = start + u64::from(self.entries[point.slot()].threshold);
        let (start, end) = select_unpredictable(point.unit() < split, (start, split), (split, start + SLOT));
        Selection { index, pmf: self.pmf(index), remainder: point.remainder(start, end) }
    }

    #[inline]
    fn toss(&self, slot: usize, coin: u32) -> usize {
        let entry = self.entries[slot];
        select_unpredictable(coin < entry.threshold, slot, entry.alias as usize)
    }
}

/// Sweeps the light and the heavy items once each. The current donor tops up light slots while it has more than a
/// slot left; then it keeps the rest in its own slot, and the next heavy item tops that up and takes over.
///
/// The masses average exactly one slot, so the kind of item that a step needs is always there. Which kind it needs is
/// as good as random, so nothing branches on it.
fn fill_slots(masses: &[u64]) -> Vec<AliasEntry> {
    let full = |index| AliasEntry { threshold: u32::MAX, alias: index };
    let order = light_then_heavy(masses);
    let mut entries: Vec<AliasEntry> = bytemuck::zeroed_vec(masses.len());
    let (mut next_light, mut last_heavy) = (0, masses.len() - 1);
    let mut donor = order[last_heavy];
    let mut left = masses[donor as usize];
    while next_light < last_heavy {
        let (light, heavy) = (order[next_light], order[last_heavy - 1]);
        let (light_mass, heavy_mass) = (masses[light as usize], masses[heavy as usize]);
        let donates = left > SLOT;
        let slot = select_unpredictable(donates, light, donor);
        let kept = select_unpredictable(donates, light_mass, left);
        donor = select_unpredictable(donates, donor, heavy);
        entries[slot as usize] =
            if kept == SLOT { full(slot) } else { AliasEntry { threshold: kept as u32, alias: donor } };
        left = left + select_unpredictable(donates, light_mass, heavy_mass) - SLOT;
        next_light += usize::from(donates);
        last_heavy -= usize::from(!donates);
    }
    entries[donor as usize] = full(donor);
    entries
}

/// Lists the items of less than a slot from the front, and the others from the back.
fn light_then_heavy(masses: &[u64]) -> Vec<u32> {
    let mut order = vec![0; masses.len()];
    let (mut front, mut back) = (0, masses.len());
    for (index, &mass) in masses.iter().enumerate() {
        let is_light = mass < SLOT;
        back -= usize::from(!is_light);
        order[select_unpredictable(is_light, front, back)] = index as u32;
        front += usize::from(is_light);
    }
    order
}
