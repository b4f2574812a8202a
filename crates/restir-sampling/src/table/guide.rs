//! Inversion of a cumulative distribution, with a guide to where the search starts.

use rand_core::Rng;

use super::mass::{self, SLOT};
use super::{Point, Selection};
use crate::WeightError;

/// The mass that one entry of the guide covers: four items on average, which share a cache line or two.
const CELL: u64 = 4 * SLOT;
const WINDOW: usize = 8;

/// Picks an index in proportion to its weight by inverting the CDF, in constant expected time and O(log n) at worst
/// (Chen and Asau 1974).
///
/// Unlike an [`AliasTable`](crate::AliasTable), it is monotone: a larger input never gives a smaller index, so
/// stratified and low-discrepancy inputs keep their evenness. It rounds probabilities in the same way.
///
/// ```
/// use restir_sampling::GuideTable;
///
/// let table = GuideTable::new([2.0, 0.0, 1.0, 1.0])?;
/// let strata = [0.125, 0.375, 0.625, 0.875];
/// assert_eq!(strata.map(|uniform| table.select(uniform).index), [0, 0, 2, 3]);
/// # Ok::<(), restir_sampling::WeightError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct GuideTable {
    /// Where each item's mass ends.
    ends: Vec<u64>,
    /// For each cell boundary, the number of items that end at or before it.
    guide: Vec<u32>,
    total_weight: f64,
}

impl GuideTable {
    /// Builds the table in O(n). It takes 9 bytes for each weight, and reuses the memory of a `Vec`.
    ///
    /// # Errors
    ///
    /// If a weight is negative, NaN or infinite, if none is positive, or if their sum or number is too large.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Result<Self, WeightError> {
        let (mut ends, total_weight) = mass::quantize(weights.into_iter().collect())?;
        let guide = accumulate(&mut ends);
        Ok(Self { ends, guide, total_weight })
    }

    /// The number of weights, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "a table is never empty")]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The sum of the weights.
    pub fn total_weight(&self) -> f64 {
        self.total_weight
    }

    /// The share of the table, as stored, that picks `index`; 0 if it is out of range.
    #[inline]
    pub fn pmf(&self, index: usize) -> f64 {
        self.ends.get(index).map_or(0.0, |end| mass::probability(end - self.start(index), self.len()))
    }

    /// The probability of picking `index` or less.
    #[inline]
    pub fn cdf(&self, index: usize) -> f64 {
        self.ends.get(index).map_or(1.0, |&end| mass::probability(end, self.len()))
    }

    /// Draws an index, with one call to the generator.
    #[inline]
    pub fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        self.find(Point::from_bits(rng.next_u64(), self.len()))
    }

    /// Selects an index with a uniform number, which is clamped to [0, 1), and hands back what is left of it. The
    /// remainder rises with the input too.
    #[inline]
    pub fn select(&self, uniform: f64) -> Selection {
        let point = Point::from_uniform(uniform, self.len());
        let index = self.find(point);
        Selection { index, pmf: self.pmf(index), remainder: point.remainder(self.start(index), self.ends[index]) }
    }

    #[inline]
    fn start(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }

    #[inline]
    fn find(&self, point: Point) -> usize {
        let is_passed = |&end: &u64| end <= point.unit();
        let cell = (point.unit() / CELL) as usize;
        let first = self.guide[cell] as usize;
        // Counting over a fixed window has no branch to mispredict, and nearly always finishes the search.
        if let Some(window) = self.ends[first..].first_chunk::<WINDOW>()
            && !is_passed(&window[WINDOW - 1])
        {
            return first + window.iter().filter(|end| is_passed(end)).count();
        }
        first + self.ends[first..self.guide[cell + 1] as usize].partition_point(is_passed)
    }
}

/// Replaces masses by their running sums, and returns the guide to them.
fn accumulate(masses: &mut [u64]) -> Vec<u32> {
    let mut guide = vec![0; (masses.len() as u64 * SLOT).div_ceil(CELL) as usize + 1];
    let mut end = 0;
    for (count, mass) in (1..).zip(masses) {
        end += *mass;
        *mass = end;
        guide[end.div_ceil(CELL) as usize] = count;
    }
    let mut ended = 0;
    for count in &mut guide {
        ended = ended.max(*count);
        *count = ended;
    }
    guide
}
