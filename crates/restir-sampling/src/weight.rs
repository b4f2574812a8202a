//! What counts as a weight.

/// Why a weight, or a list of weights, was refused.
///
/// ```
/// use restir_sampling::AliasTable;
///
/// let error = AliasTable::new([1.0, -2.0]).unwrap_err();
/// assert_eq!(error.to_string(), "weight 1 is -2.0, but a weight must be finite and not negative");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightError {
    /// A weight is negative, NaN or infinite.
    #[error("weight {index} is {weight:?}, but a weight must be finite and not negative")]
    Invalid {
        /// The position of the weight among all that were offered, from 0.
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
    #[error("a table holds at most 2147483647 weights")]
    TooMany,
    /// A grid's weights do not make whole rows.
    #[error("{len} weights do not fill rows of {width}")]
    Ragged {
        /// The number of weights.
        len: usize,
        /// The length of a row.
        width: usize,
    },
}

#[inline]
pub(crate) fn check(index: u64, weight: f64) -> Result<(), WeightError> {
    if (0.0..=f64::MAX).contains(&weight) { Ok(()) } else { Err(WeightError::Invalid { index, weight }) }
}

pub(crate) fn check_all(weights: &[f64]) -> Result<(), WeightError> {
    (0..).zip(weights).try_for_each(|(index, &weight)| check(index, weight))
}

/// Checks the next weight of a stream, and counts it whether or not it is valid.
#[inline]
pub(crate) fn check_next(seen: &mut u64, weight: f64) -> Result<(), WeightError> {
    *seen += 1;
    check(*seen - 1, weight)
}

#[inline]
pub(crate) fn add(total: f64, weight: f64) -> Result<f64, WeightError> {
    let sum = total + weight;
    if sum <= f64::MAX { Ok(sum) } else { Err(WeightError::Overflow) }
}
