//! Decides whether two renders show the same thing, for golden-image tests.
//!
//! Mean FLIP cannot: deleting a whole object moves it no more than a new seed does. So the verdict comes from the worst
//! tile, and within a tile a difference counts for less the more it looks like noise.
//!
//! ```no_run
//! # use std::path::Path;
//! let comparison = restir::compare::files(Path::new("golden.png"), Path::new("new.png"), None)?;
//! assert!(comparison.alike(), "{comparison}");
//! # Ok::<(), restir::compare::Error>(())
//! ```

mod flip;
mod heat_map;
mod plane;
mod source;
#[cfg(test)]
mod tests;
mod tiles;

use crate::{Picture, Region};
use glam::Vec4;
use plane::Plane;
use source::Source;
use std::{
    fmt,
    path::{Path, PathBuf},
};

/// The highest score that counts as alike. It passes another seed or driver at 32 frames, and fails a missing object
/// that covers 1% of the picture.
pub const DEFAULT_THRESHOLD: f32 = 0.16;

/// Why two pictures could not be compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is missing, damaged or too large, or is neither PNG nor EXR.
    #[error("{}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The pictures are not of one size and kind.
    #[error("{0}")]
    Mismatch(String),
    /// The threshold is outside the range of scores.
    #[error("the threshold is {0}, but must be from 0 to 1")]
    Threshold(f32),
}

/// How two pictures differ. It displays as one sentence that says where to look.
#[derive(Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The worst tile's mean error, discounted for noise: from 0, for equal pictures, to 1.
    pub score: f32,
    /// The highest score that counts as alike.
    pub threshold: f32,
    /// A square of 1% of the picture, or 8 pixels a side if that is more.
    pub worst_tile: Region,
    /// The mean of FLIP over the whole picture, seen against black.
    pub mean_flip: f32,
    /// The mean of (b - a)² / (a² + (0.1 × the mean of a)²), over linear colour channels.
    pub relative_mse: f64,
    /// How many pixels of either picture are infinite or not a number. Any makes the pictures different.
    pub non_finite_pixels: usize,
    /// Each pixel's FLIP, or its difference in alpha if that is more.
    errors: Plane<f32>,
}

/// Compares two PNG files, or two EXR files under one exposure. `a` is the reference.
pub fn files(a: &Path, b: &Path, threshold: Option<f32>) -> Result<Comparison, Error> {
    let (first, second) = rayon::join(|| Source::read(a), || Source::read(b));
    compare(first?, second?, threshold)
}

/// Compares the linear light of two pictures, as [`files`] would after saving them as EXR.
pub fn pictures(a: &Picture, b: &Picture, threshold: Option<f32>) -> Result<Comparison, Error> {
    compare(Source::of(a, "the first picture")?, Source::of(b, "the second picture")?, threshold)
}

fn compare(mut a: Source, mut b: Source, threshold: Option<f32>) -> Result<Comparison, Error> {
    let threshold = threshold.unwrap_or(DEFAULT_THRESHOLD);
    if !(0.0..=1.0).contains(&threshold) {
        return Err(Error::Threshold(threshold));
    }
    a.check_matches(&b)?;
    let non_finite_pixels = a.clear_non_finite() + b.clear_non_finite();
    let relative_mse = relative_mse(&a.pixels, &b.pixels);

    let [a, b] = Source::displayed([a, b]);
    let flip = flip::flip(&a.map(Vec4::truncate), &b.map(Vec4::truncate));
    let errors = flip.zip(&a.zip(&b, |a, b| (a.w - b.w).abs()), f32::max);
    let (score, worst_tile) = tiles::worst(&errors, &a, &b);
    let mean_flip = mean(flip.values.iter().map(|&error| error.into())) as f32;
    Ok(Comparison { score, threshold, worst_tile, mean_flip, relative_mse, non_finite_pixels, errors })
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn relative_mse(reference: &Plane<Vec4>, other: &Plane<Vec4>) -> f64 {
    let color = |pixel: &Vec4| pixel.truncate().as_dvec3();
    let level = |plane: &Plane<Vec4>| mean(plane.values.iter().map(|pixel| color(pixel).abs().element_sum() / 3.0));
    // A black reference has no scale of its own.
    let Some(level) = [reference, other].map(level).into_iter().find(|&level| level > 0.0) else { return 0.0 };
    mean(reference.values.iter().zip(&other.values).map(|(a, b)| {
        let (a, difference) = (color(a), color(b) - color(a));
        (difference * difference / (a * a + (0.1 * level).powi(2))).element_sum() / 3.0
    }))
}

impl Comparison {
    /// Whether the pictures show the same thing.
    pub fn alike(&self) -> bool {
        self.score <= self.threshold && self.non_finite_pixels == 0
    }

    /// Writes each pixel's error: to a `.png` as a colour from black through red to pale yellow, with the worst tile
    /// outlined, or to an `.exr` as a number.
    pub fn save_heat_map(&self, path: impl AsRef<Path>) -> Result<(), crate::Error> {
        heat_map::draw(&self.errors, self.worst_tile).save(path)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { score, threshold, mean_flip, relative_mse, .. } = self;
        let Region { origin: [x, y], size: [width, height] } = self.worst_tile;
        write!(f, "{}: ", if self.alike() { "alike" } else { "different" })?;
        if self.non_finite_pixels > 0 {
            write!(f, "pixels that are not finite: {}; ", self.non_finite_pixels)?;
        }
        write!(
            f,
            "the worst tile, {width}x{height} at x={x} y={y}, scores {score:.3} against a threshold of {threshold} \
             (mean FLIP {mean_flip:.4}, relative MSE {relative_mse:.2e})"
        )
    }
}

impl fmt::Debug for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
