//! A grid of values, and the filters that a comparison needs.

use rayon::prelude::*;
use std::ops::{Add, Div};

#[derive(Clone, Debug)]
pub struct Plane<T> {
    /// Neither side is zero.
    pub size: [usize; 2],
    pub values: Vec<T>,
}

impl<T: Copy + Send + Sync> Plane<T> {
    pub fn map<U: Send>(&self, function: impl Fn(T) -> U + Sync) -> Plane<U> {
        Plane { size: self.size, values: self.values.par_iter().map(|&value| function(value)).collect() }
    }

    pub fn zip<U: Send>(&self, other: &Self, function: impl Fn(T, T) -> U + Sync) -> Plane<U> {
        let values = self.values.par_iter().zip(&other.values).map(|(&a, &b)| function(a, b)).collect();
        Plane { size: self.size, values }
    }

    fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.size[0]..][..self.size[0]]
    }
}

impl<T: Copy + Send + Sync + Default + Add<Output = T> + Div<f32, Output = T>> Plane<T> {
    pub fn mean_of(&self, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> T {
        let row_sum = |y| self.row(y)[left..left + width].iter().fold(T::default(), |sum, &value| sum + value);
        (top..top + height).fold(T::default(), |sum, y| sum + row_sum(y)) / (width * height) as f32
    }
}

impl Plane<f32> {
    /// Applies one kernel of odd length along rows, and another along columns. The edges repeat outward.
    pub fn convolved(&self, across: &[f32], down: &[f32]) -> Self {
        let [width, height] = self.size;
        let add = |sums: &mut [f32], tap: f32, values: &[f32]| {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += tap * value);
        };
        let mut values = vec![0.0; self.values.len()];
        values.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let margin = across.len() / 2;
            let mut padded = vec![0.0; width + 2 * margin];
            for (offset, &tap) in down.iter().enumerate() {
                let source = (y + offset).saturating_sub(down.len() / 2).min(height - 1);
                add(&mut padded[margin..], tap, self.row(source));
            }
            let (first, last) = (padded[margin], padded[margin + width - 1]);
            padded[..margin].fill(first);
            padded[margin + width..].fill(last);
            across.iter().enumerate().for_each(|(offset, &tap)| add(row, tap, &padded[offset..]));
        });
        Self { size: self.size, values }
    }
}
