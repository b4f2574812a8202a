//! A piecewise-constant distribution over the unit square.

use rand_core::Rng;

use super::{GuideTable, Selection};
use crate::random;
use crate::weight::{self, WeightError};

/// The cell, and the point in it, that two uniform numbers select from a [`GuideTable2d`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection2d {
    /// The column and the row.
    pub cell: [usize; 2],
    /// A point of the unit square, uniform within that cell.
    pub point: [f64; 2],
    /// The density at that point, with respect to area in the unit square.
    pub pdf: f64,
}

/// Picks a point of an image in proportion to its pixels' weights: first a row, then a column of that row.
///
/// For an equirectangular environment map, weight each pixel by its luminance times sin θ, and divide `pdf` by
/// 2π² sin θ to get a density over solid angle.
///
/// ```
/// use restir_sampling::GuideTable2d;
///
/// let table = GuideTable2d::new(2, &[0.0, 1.0, 3.0, 0.0])?;
/// let selection = table.select([0.5, 0.625]);
/// assert_eq!((selection.cell, selection.point), ([0, 1], [0.25, 0.75]));
/// assert_eq!(selection.pdf, table.pdf(selection.point));
/// # Ok::<(), restir_sampling::WeightError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct GuideTable2d {
    marginal: GuideTable,
    rows: Vec<GuideTable>,
    width: usize,
}

impl GuideTable2d {
    /// Builds the table from rows of `width` weights, one after another.
    ///
    /// # Errors
    ///
    /// As for [`GuideTable::new`], and if the last row is incomplete.
    pub fn new(width: usize, weights: &[f64]) -> Result<Self, WeightError> {
        if weights.is_empty() {
            return Err(WeightError::Empty);
        }
        if !weights.len().is_multiple_of(width) {
            return Err(WeightError::Ragged { len: weights.len(), width });
        }
        weight::check_all(weights)?;
        let build_row = |row: &[f64]| match GuideTable::new(row.iter().copied()) {
            // The marginal never picks this row, so any table can hold its place.
            Err(WeightError::AllZero) => Ok((0.0, GuideTable::new([1.0])?)),
            table => table.map(|table| (table.total_weight(), table)),
        };
        let (totals, rows): (Vec<_>, _) = weights.chunks(width).map(build_row).collect::<Result<_, _>>()?;
        Ok(Self { marginal: GuideTable::new(totals)?, rows, width })
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.rows.len()]
    }

    /// The sum of the weights.
    pub fn total_weight(&self) -> f64 {
        self.marginal.total_weight()
    }

    /// The probability of a cell; 0 if it is out of range.
    pub fn pmf(&self, [column, row]: [usize; 2]) -> f64 {
        self.rows.get(row).map_or(0.0, |table| self.marginal.pmf(row) * table.pmf(column))
    }

    /// The density at a point; 0 outside [0, 1)².
    pub fn pdf(&self, [x, y]: [f64; 2]) -> f64 {
        if x >= 0.0 && y >= 0.0 { self.density([cell_of(x, self.width), cell_of(y, self.rows.len())]) } else { 0.0 }
    }

    /// Draws a point.
    pub fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Selection2d {
        self.select([random::uniform(rng), random::uniform(rng)])
    }

    /// Warps a uniform point, which is clamped to [0, 1)². The result's y rises with the input's y, and within a row
    /// its x rises with the input's x.
    pub fn select(&self, [x, y]: [f64; 2]) -> Selection2d {
        let row = self.marginal.select(y);
        let column = self.rows[row.index].select(x);
        let cell = [column.index, row.index];
        let point = [coordinate(column, self.width), coordinate(row, self.rows.len())];
        Selection2d { cell, point, pdf: self.density(cell) }
    }

    fn density(&self, cell: [usize; 2]) -> f64 {
        self.pmf(cell) * (self.width * self.rows.len()) as f64
    }
}

fn cell_of(coordinate: f64, cells: usize) -> usize {
    (coordinate * cells as f64) as usize
}

fn coordinate(selection: Selection, cells: usize) -> f64 {
    let mut coordinate = (selection.index as f64 + selection.remainder) / cells as f64;
    // Rounding must not push the point into a neighbouring cell, whose density may be zero.
    while cell_of(coordinate, cells) > selection.index {
        coordinate = coordinate.next_down();
    }
    while cell_of(coordinate, cells) < selection.index {
        coordinate = coordinate.next_up();
    }
    coordinate
}
