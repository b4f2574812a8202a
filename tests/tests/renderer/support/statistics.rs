//! Whether the means of independent runs agree with the truth, region by region.
//!
//! Frames of one run are correlated, and so are neighbouring pixels, so variance is taken across runs alone. A noisy
//! estimate agrees with anything, so a comparison also says how small a bias it would have seen.

use restir::glam::DVec3;
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::{fmt::Write, ops::Range};

/// The chance that one comparison finds a bias where there is none. The suite makes some hundreds.
const SIGNIFICANCE: f64 = 1e-5;
/// A bias this many standard errors beyond the critical value is found nine times in ten.
const POWER_MARGIN: f64 = 1.28;
/// What f32, the G-buffer's 16 bits and the oracle's quadrature may add up to. It matters where there is no noise.
const ROUNDING: f64 = 0.002;
/// Every picture is also judged in this many cells, with whatever power there is.
const FINE_GRID: [u32; 2] = [4, 4];

/// A rectangle of pixels.
pub struct Region {
    columns: Range<u32>,
    rows: Range<u32>,
    /// The comparison must be able to see a bias this large here.
    resolution: f64,
}

/// The whole picture, then the cells of `grid`, then the fine cells.
pub fn regions(size: [u32; 2], grid: [u32; 2]) -> Vec<Region> {
    let cells = |(grid, resolution): ([u32; 2], f64)| {
        let span = move |axis: usize, i: u32| i * size[axis] / grid[axis]..(i + 1) * size[axis] / grid[axis];
        (0..grid[0] * grid[1]).map(move |i| Region {
            columns: span(0, i % grid[0]),
            rows: span(1, i / grid[0]),
            resolution,
        })
    };
    let levels = [([1, 1], 0.04), (grid, 0.06), (FINE_GRID, f64::INFINITY)];
    levels.into_iter().flat_map(cells).filter(|region| !region.columns.is_empty() && !region.rows.is_empty()).collect()
}

pub fn region_means(pixels: &[DVec3], regions: &[Region]) -> Vec<DVec3> {
    assert!(pixels.iter().all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0), "{pixels:?}");
    let width = regions[0].columns.end;
    let mean = |Region { columns, rows, .. }: &Region| {
        let indices = rows.clone().flat_map(|y| columns.clone().map(move |x| (y * width + x) as usize));
        indices.map(|index| pixels[index]).sum::<DVec3>() / (columns.len() * rows.len()) as f64
    };
    regions.iter().map(mean).collect()
}

/// A region's mean.
#[derive(Clone, Copy)]
pub struct Estimate {
    mean: DVec3,
    /// Of the mean.
    variance: DVec3,
    brightness_variance: f64,
}

impl Estimate {
    pub fn exact(mean: DVec3) -> Self {
        Self { mean, variance: DVec3::ZERO, brightness_variance: 0.0 }
    }

    pub fn across(runs: &[Vec<DVec3>]) -> Vec<Self> {
        let count = runs.len() as f64;
        let region = |region: usize| {
            let mean = runs.iter().map(|run| run[region]).sum::<DVec3>() / count;
            let errors = || runs.iter().map(|run| (run[region] - mean) / (count * (count - 1.0)).sqrt());
            let brightness_variance = errors().map(|error| brightness(error).powi(2)).sum();
            Self { mean, variance: errors().map(|error| error * error).sum(), brightness_variance }
        };
        (0..runs[0].len()).map(region).collect()
    }
}

fn brightness(color: DVec3) -> f64 {
    color.element_sum() / 3.0
}

pub struct Comparison {
    /// How many times too large the worst region's standard error is. At 1 or less the comparison has its power.
    pub excess_noise: f64,
    pub biased: bool,
    pub table: String,
}

/// Student's test on each channel of each region, with Bonferroni's correction. `runs` is the smaller sample's size.
pub fn compare(regions: &[Region], found: &[Estimate], truth: &[Estimate], runs: usize) -> Comparison {
    let level = SIGNIFICANCE / (2 * 3 * found.len()) as f64;
    let critical = -StudentsT::new(0.0, 1.0, (runs - 1) as f64).unwrap().inverse_cdf(level);
    let whole = brightness(truth[0].mean);
    assert!(whole > 0.0, "the picture should be black, which proves little");

    let table = format!("{runs} runs\n columns    rows  expected     found  worst channel   would see\n");
    let mut result = Comparison { excess_noise: 0.0, biased: false, table };
    for ((region, found), expected) in regions.iter().zip(found).zip(truth) {
        // A dark region is judged against the picture as a whole.
        let scale = brightness(expected.mean).max(whole);
        let error = found.mean - expected.mean;
        let allowed = critical * (found.variance + expected.variance).map(f64::sqrt) + ROUNDING * scale;
        let biased = error.abs().cmpgt(allowed).any();
        let noise =
            (critical + POWER_MARGIN) * (found.brightness_variance + expected.brightness_variance).sqrt() / scale;
        result.excess_noise = result.excess_noise.max(noise / (region.resolution - ROUNDING));
        result.biased |= biased;
        writeln!(
            result.table,
            "{:>8} {:>7} {:>9.3e} {:>9.3e} {:>+13.2}% {:>10.2}% {}",
            format!("{:?}", region.columns),
            format!("{:?}", region.rows),
            brightness(expected.mean),
            brightness(found.mean),
            100.0 * error[error.abs().max_position()] / scale,
            100.0 * (noise + ROUNDING),
            if biased { "BIASED" } else { "" },
        )
        .unwrap();
    }
    result
}
