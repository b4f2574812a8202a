//! IES LM-63 photometry, type C.

use crate::{LightProfile, LoadError, file};
use std::{ops::RangeInclusive, path::Path};

/// Enough for a measurement every tenth of a degree.
const MAX_ANGLES: u32 = 3601;

impl LightProfile {
    /// Reads an IES file (LM-63, type C).
    ///
    /// The values are in candela, so a light of intensity 1 is the luminaire as it was measured. Its nadir is the
    /// light's -Z, and its 0° plane holds the light's +X.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let bytes = file::read(path).map_err(|error| LoadError::new(path, error))?;
        // Headers come in any 8-bit encoding, and only the numbers matter.
        let photometry = Photometry::parse(&String::from_utf8_lossy(&bytes));
        Ok(photometry.map_err(|cause| LoadError::new(path, cause))?.resample())
    }
}

/// A measurement as the file has it. Angles are in degrees, and rise.
struct Photometry {
    vertical: Vec<f32>,
    horizontal: Vec<f32>,
    /// For each horizontal angle, the intensity at each vertical one.
    candela: Vec<f32>,
}

impl Photometry {
    fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).zip(1..);
        let tilt = lines.find_map(|(line, _)| {
            let (key, value) = line.split_once('=')?;
            key.trim().eq_ignore_ascii_case("TILT").then_some(value.trim())
        });
        let tilt = tilt.ok_or("not an IES file: it has no `TILT=` line")?;
        let mut numbers = Numbers(lines.flat_map(|(line, number)| {
            // DOS programs end a file with Ctrl-Z.
            let words = line.split(|c: char| c.is_whitespace() || c == ',' || c == '\x1a');
            words.filter(|word| !word.is_empty()).map(move |word| (word, number))
        }));

        // Tilt tables correct the output of a lamp that is not burnt as it was measured. We show it as measured.
        if tilt.eq_ignore_ascii_case("INCLUDE") {
            numbers.skip(1, "the lamp's orientation")?;
            let pairs = numbers.count("the number of tilt angles")?;
            numbers.skip(2 * pairs, "the tilt table")?;
        }
        numbers.skip(2, "the number of lamps and their lumens")?;
        let multiplier = numbers.next("the candela multiplier", 0.0..=1e9)?;
        let vertical_count = numbers.count("the number of vertical angles")?;
        let horizontal_count = numbers.count("the number of horizontal angles")?;
        let kind = numbers.next("the photometric type", 1.0..=3.0)?;
        if kind != 1.0 {
            let letter = if kind == 2.0 { 'B' } else { 'A' };
            return Err(format!("it holds type {letter} photometry, and only type C is supported"));
        }
        numbers.skip(4, "the luminaire's size")?;
        let ballast_factor = numbers.next("the ballast factor", 0.0..=1e3)?;
        numbers.skip(2, "the input watts")?;

        let vertical = numbers.angles(vertical_count, "a vertical angle", 180.0)?;
        let horizontal = numbers.angles(horizontal_count, "a horizontal angle", 360.0)?;
        // Photometers report slightly negative values in the dark.
        let candela = (0..vertical_count * horizontal_count)
            .map(|_| Ok(numbers.next("a candela value", -1e9..=1e9)?.max(0.0) * multiplier * ballast_factor));
        Ok(Self { vertical, horizontal, candela: candela.collect::<Result<_, String>>()? })
    }

    fn resample(&self) -> LightProfile {
        let rows = (180.0 / grid_step(&self.vertical, &[1.0, 0.5, 0.25])) as u32 + 1;
        let columns = match self.horizontal.len() {
            1 => 1,
            _ => (360.0 / grid_step(&self.horizontal, &[15.0, 7.5, 5.0, 2.5, 1.0])) as u32,
        };
        let values = (0..rows).flat_map(|row| {
            let vertical = (180 * row) as f32 / (rows - 1) as f32;
            (0..columns).map(move |column| self.intensity(vertical, (360 * column) as f32 / columns as f32))
        });
        LightProfile { columns, rows, values: values.collect() }
    }

    fn intensity(&self, vertical: f32, horizontal: f32) -> f32 {
        let Some(rows) = bracket(&self.vertical, vertical) else { return 0.0 };
        let planes = self.planes(horizontal);
        let sample =
            |(plane, a): (usize, f32)| rows.map(|(row, b)| a * b * self.candela[plane * self.vertical.len() + row]);
        planes.into_iter().flat_map(sample).sum()
    }

    /// The measured planes on either side of an azimuth, with their weights. The range of angles tells the symmetry.
    fn planes(&self, azimuth: f32) -> [(usize, f32); 2] {
        let last_index = self.horizontal.len() - 1;
        let (first, last) = (self.horizontal[0], self.horizontal[last_index]);
        let span = last - first;
        let mut offset = (azimuth - first).rem_euclid(360.0);
        if span == 90.0 || span == 180.0 {
            offset = span - (offset % (2.0 * span) - span).abs();
        }
        bracket(&self.horizontal, first + offset).unwrap_or_else(|| {
            // The measurement stops short of a whole turn.
            let blend = (offset - span) / (360.0 - span).max(f32::EPSILON);
            [(last_index, 1.0 - blend.clamp(0.0, 1.0)), (0, blend.clamp(0.0, 1.0))]
        })
    }
}

/// The first of `steps` that lands on every angle, or else the last.
fn grid_step(angles: &[f32], steps: &[f32]) -> f32 {
    let exact = steps.iter().find(|&step| angles.iter().all(|angle| angle % step == 0.0));
    *exact.unwrap_or(&steps[steps.len() - 1])
}

/// The angles on either side of `angle`, with their weights, unless it lies outside them all.
fn bracket(angles: &[f32], angle: f32) -> Option<[(usize, f32); 2]> {
    let above = angles.partition_point(|&other| other < angle);
    if *angles.get(above)? == angle {
        return Some([(above, 1.0), (above, 0.0)]);
    }
    let below = above.checked_sub(1)?;
    let blend = (angle - angles[below]) / (angles[above] - angles[below]);
    Some([(below, 1.0 - blend), (above, blend)])
}

/// The words after the header, each with the number of its line.
struct Numbers<Words>(Words);

impl<'a, Words: Iterator<Item = (&'a str, usize)>> Numbers<Words> {
    fn next_if(&mut self, what: &str, rule: impl Fn() -> String, obeys: impl Fn(f32) -> bool) -> Result<f32, String> {
        let (word, line) = self.0.next().ok_or_else(|| format!("the file ends where {what} should be"))?;
        let number = word.parse().ok().filter(|&number| obeys(number));
        number.ok_or_else(|| format!("line {line}: {what} must be {}, not {word:?}", rule()))
    }

    fn next(&mut self, what: &str, range: RangeInclusive<f32>) -> Result<f32, String> {
        let rule = || format!("a number from {} to {}", range.start(), range.end());
        self.next_if(what, rule, |number| range.contains(&number))
    }

    fn count(&mut self, what: &str) -> Result<u32, String> {
        let obeys = |number: f32| number.fract() == 0.0 && (1.0..=MAX_ANGLES as f32).contains(&number);
        Ok(self.next_if(what, || format!("a whole number from 1 to {MAX_ANGLES}"), obeys)? as u32)
    }

    fn skip(&mut self, count: u32, what: &str) -> Result<(), String> {
        (0..count).try_for_each(|_| self.next_if(what, || "a number".into(), f32::is_finite).map(drop))
    }

    fn angles(&mut self, count: u32, what: &str, most: f32) -> Result<Vec<f32>, String> {
        let mut least = 0.0;
        (0..count).map(|_| self.next(what, least..=most).inspect(|&angle| least = angle)).collect()
    }
}
