//! Pearson's chi-square test of observed counts against exact probabilities.
//!
//! This file depends only on `statrs`, so that any crate can include it with `#[path]`. Use fixed seeds.

use std::fmt::Write;

use statrs::distribution::{ChiSquared, ContinuousCDF};

/// The chance that a correct sampler fails anywhere in one family of tests.
const SIGNIFICANCE: f64 = 0.001;
/// Cells that expect fewer samples are pooled, since the statistic is not chi-square distributed for them.
const MIN_EXPECTED: f64 = 10.0;
/// How far from 1 the probabilities may sum. It leaves room for values that passed through `f32`.
const SUM_TOLERANCE: f64 = 1e-5;

/// Panics, printing both tables, unless `observed` is a plausible draw from `probabilities`.
///
/// `family_size` is the number of such checks that the calling test makes; the significance is divided among them.
#[track_caller]
pub fn assert_fits(name: &str, observed: &[u64], probabilities: &[f64], family_size: usize) {
    if let Err(report) = check_fit(observed, probabilities, family_size) {
        panic!("{name}: {report}");
    }
}

/// Like [`assert_fits`], but returns the report, for tests that expect a sampler to fail.
///
/// It still panics if the test itself is unsound: the tables differ in length, the probabilities do not sum to 1, or
/// there are too few samples to tell anything.
#[track_caller]
pub fn check_fit(observed: &[u64], probabilities: &[f64], family_size: usize) -> Result<(), String> {
    assert_eq!(observed.len(), probabilities.len(), "the tables differ in length");
    assert!(probabilities.iter().all(|&p| p >= 0.0), "a probability is negative or NaN: {probabilities:?}");
    let sum: f64 = probabilities.iter().sum();
    assert!((sum - 1.0).abs() <= SUM_TOLERANCE, "the probabilities sum to {sum}");
    let samples: u64 = observed.iter().sum();
    assert!(samples > 0 && family_size > 0, "there is nothing to test");

    let cells: Vec<Cell> = (observed.iter().zip(probabilities))
        .map(|(&count, p)| Cell { observed: count as f64, expected: p / sum * samples as f64 })
        .collect();
    if let Some(index) = cells.iter().position(|cell| cell.expected == 0.0 && cell.observed > 0.0) {
        return Err(format!("cell {index} has probability 0 but was drawn\n{}", tables(&cells)));
    }
    if probabilities.iter().filter(|&&p| p > 0.0).count() == 1 {
        return Ok(());
    }

    let pooled = pool(&cells);
    assert!(pooled.len() > 1, "{samples} samples are too few to fill two cells\n{}", tables(&cells));
    let statistic: f64 = pooled.iter().map(|cell| cell.residual().powi(2)).sum();
    let freedom = pooled.len() - 1;
    let p_value = ChiSquared::new(freedom as f64).expect("there is at least one degree of freedom").sf(statistic);
    // Bonferroni's correction, which holds even if the checks share random numbers.
    let level = SIGNIFICANCE / family_size as f64;
    if p_value >= level {
        return Ok(());
    }
    Err(format!(
        "chi-square is {statistic:.1} with {freedom} degrees of freedom: p = {p_value:.2e} < {level:.2e}\n{}",
        tables(&cells)
    ))
}

#[derive(Clone, Copy, Default)]
struct Cell {
    observed: f64,
    expected: f64,
}

impl Cell {
    fn residual(&self) -> f64 {
        if self.observed == self.expected { 0.0 } else { (self.observed - self.expected) / self.expected.sqrt() }
    }
}

/// Joins cells, from the most likely down, until each expects enough. The remainder joins the last one.
fn pool(cells: &[Cell]) -> Vec<Cell> {
    let mut sorted = cells.to_vec();
    sorted.sort_by(|a, b| b.expected.total_cmp(&a.expected));
    let mut unpooled: f64 = sorted.iter().map(|cell| cell.expected).sum();
    let mut pooled = Vec::new();
    let mut open = Cell::default();
    for cell in sorted {
        open.observed += cell.observed;
        open.expected += cell.expected;
        unpooled -= cell.expected;
        if open.expected >= MIN_EXPECTED && unpooled >= MIN_EXPECTED {
            pooled.push(std::mem::take(&mut open));
        }
    }
    pooled.push(open);
    pooled
}

fn tables(cells: &[Cell]) -> String {
    let mut text = format!("{:>8} {:>12} {:>14} {:>9}\n", "cell", "observed", "expected", "residual");
    for (index, cell) in cells.iter().enumerate() {
        writeln!(text, "{index:>8} {:>12} {:>14.2} {:>+9.2}", cell.observed, cell.expected, cell.residual())
            .expect("writing to a string cannot fail");
    }
    text
}
