//! The alias method.

use bytemuck::{Pod, Zeroable};
use rand_core::Rng;

use crate::weight::{self, WeightError};

/// The mass of one slot: one unit for each value of the coin.
const SLOT: u64 = 1 << 32;

/// One slot of an [`AliasTable`], laid out for a GPU buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct AliasEntry {
    /// A coin below this picks the slot's own index.
    pub threshold: u32,
    /// The index that any other coin picks. A full slot is its own alias.
    pub alias: u32,
}

/// Picks an index in proportion to its weight, in constant time (Walker 1977, Vose 1991).
#[derive(Clone, Debug, PartialEq)]
pub struct AliasTable {
    entries: Vec<AliasEntry>,
    masses: Vec<u64>,
    total_weight: f64,
}

impl AliasTable {
    /// Builds the table in O(n).
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Result<Self, WeightError> {
        let weights: Vec<f64> = weights.into_iter().collect();
        let total_weight = weight::table_total(&weights)?;
        let masses = quantize(weights, total_weight);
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
    pub fn pmf(&self, index: usize) -> f64 {
        self.masses.get(index).map_or(0.0, |&mass| mass as f64 / (self.len() as u64 * SLOT) as f64)
    }

    /// Picks an index from two uniform 32-bit numbers, as a shader would.
    pub fn pick(&self, slot_bits: u32, coin_bits: u32) -> usize {
        self.toss(((u64::from(slot_bits) * self.len() as u64) >> 32) as usize, coin_bits)
    }

    /// Draws an index.
    pub fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        let product = u128::from(rng.next_u64()) * self.len() as u128;
        self.toss((product >> 64) as usize, (product >> 32) as u32)
    }

    fn toss(&self, slot: usize, coin: u32) -> usize {
        let entry = self.entries[slot];
        if coin < entry.threshold { slot } else { entry.alias as usize }
    }
}

/// Shares out exactly one slot of mass for each weight, with at least one unit for a positive weight.
fn quantize(weights: Vec<f64>, total: f64) -> Vec<u64> {
    let units = weights.len() as u64 * SLOT;
    let share = |weight: f64, scale: f64| (weight / total * scale).max(f64::from(weight > 0.0));
    let scale = units as f64 * (units as f64 / weight::sum_by(&weights, |weight| share(weight, units as f64)));
    let mut carry = 0.0;
    let mut masses: Vec<u64> = (weights.into_iter())
        .map(|weight| {
            let exact = share(weight, scale) + carry;
            carry = exact - (exact as u64) as f64;
            exact as u64
        })
        .collect();
    let assigned: u64 = masses.iter().sum();
    if let Some(largest) = masses.iter_mut().max() {
        *largest = *largest + units - assigned;
    }
    masses
}

fn fill_slots(masses: &[u64]) -> Vec<AliasEntry> {
    let indices = 0..masses.len() as u32;
    let mut entries: Vec<_> = indices.clone().map(|alias| AliasEntry { threshold: u32::MAX, alias }).collect();
    let (mut light, heavy): (Vec<u32>, Vec<u32>) = indices.partition(|&index| masses[index as usize] < SLOT);
    let mut left = masses.to_vec();
    for donor in heavy {
        while left[donor as usize] >= SLOT
            && let Some(slot) = light.pop()
        {
            entries[slot as usize] = AliasEntry { threshold: left[slot as usize] as u32, alias: donor };
            left[donor as usize] -= SLOT - left[slot as usize];
        }
        if left[donor as usize] < SLOT {
            light.push(donor);
        }
    }
    entries
}
