//! Tables for drawing many times from fixed weights.
//!
//! Both kinds lay the weights out as whole units of mass along a line of n slots, and look up a point on that line.
//! Building in floating point is tempting, but its rounding leaves slots over at the end, and whatever fills them may
//! be an item of weight zero. In integers everything adds up, and `pmf` is exactly what the table does.

mod alias;
mod guide;
mod guide_2d;
mod mass;

pub use alias::{AliasEntry, AliasTable};
pub use guide::GuideTable;
pub use guide_2d::{GuideTable2d, Selection2d};

use mass::SLOT;

/// The index that a uniform number selects from a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    /// The index of the chosen weight.
    pub index: usize,
    /// The probability of that index.
    pub pmf: f64,
    /// The randomness left over: uniform on [0, 1), and independent of the index. It has fewer random bits than the
    /// input had, by about the logarithm of the table's length.
    pub remainder: f64,
}

/// A point on a table's line, in fixed point: 32 bits of slot, 32 of unit, and 32 of fraction.
#[derive(Clone, Copy)]
struct Point(u128);

impl Point {
    #[inline]
    fn from_bits(bits: u64, slots: usize) -> Self {
        Self(u128::from(bits) * slots as u128)
    }

    /// The cast saturates, so a number outside [0, 1) lands on the nearer end, and NaN on the start.
    #[inline]
    fn from_uniform(uniform: f64, slots: usize) -> Self {
        Self::from_bits((uniform * (1u128 << 64) as f64) as u64, slots)
    }

    #[inline]
    fn slot(self) -> usize {
        (self.0 >> 64) as usize
    }

    #[inline]
    fn unit(self) -> u64 {
        (self.0 >> 32) as u64
    }

    /// How far the point lies along the units `start..end`, which contain it.
    #[inline]
    fn remainder(self, start: u64, end: u64) -> f64 {
        let offset = (self.unit() - start) as f64 + f64::from(self.0 as u32) / SLOT as f64;
        (offset / (end - start) as f64).min(1.0_f64.next_down())
    }
}
