//! What counts as a weight.

/// Why a weight, or a list of weights, was refused. An index counts every item offered, from 0.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightError {
    /// A weight is negative, NaN or infinite.
    #[error("weight {index} is {weight}, but a weight must be finite and not negative")]
    Invalid {
        /// The position of the weight.
        index: u64,
        /// The weight itself.
        weight: f64,
    },
    /// Each weight is finite, but their sum is not.
    #[error("the sum of the weights exceeds the range of f64")]
    Overflow,
    /// A table was given no weights.
    #[error("there are no weights to choose from")]
    Empty,
    /// A table was given only zeros.
    #[error("every weight is zero")]
    AllZero,
    /// A table was given more than 2³¹ − 1 weights.
    #[error("a table holds at most {MAX_TABLE_LEN} weights")]
    TooMany,
}

const MAX_TABLE_LEN: usize = i32::MAX as usize;

#[inline]
pub(crate) fn check(index: u64, weight: f64) -> Result<(), WeightError> {
    if (0.0..=f64::MAX).contains(&weight) { Ok(()) } else { Err(WeightError::Invalid { index, weight }) }
}

/// Checks the weights of a table and returns their sum, which is positive and finite.
pub(crate) fn table_total(weights: &[f64]) -> Result<f64, WeightError> {
    (0..).zip(weights).try_for_each(|(index, &weight)| check(index, weight))?;
    match (weights.len(), sum_by(weights, |weight| weight)) {
        (0, _) => Err(WeightError::Empty),
        (len, _) if len > MAX_TABLE_LEN => Err(WeightError::TooMany),
        (_, 0.0) => Err(WeightError::AllZero),
        (_, f64::INFINITY) => Err(WeightError::Overflow),
        (_, total) => Ok(total),
    }
}

/// Pairwise summation, whose rounding error grows with the logarithm of the length.
pub(crate) fn sum_by(values: &[f64], term: impl Fn(f64) -> f64 + Copy) -> f64 {
    if values.len() <= 64 {
        return values.iter().map(|&value| term(value)).sum();
    }
    let (left, right) = values.split_at(values.len() / 2);
    sum_by(left, term) + sum_by(right, term)
}
