//! Turns weights into integer masses that sum to exactly one slot for each weight.

use crate::weight::{self, WeightError};

/// The units of mass in one slot: one for each value of a 32-bit coin.
pub(super) const SLOT: u64 = 1 << 32;

/// Keeps the total mass below 2⁶³.
const MAX_LEN: usize = i32::MAX as usize;

/// The probability of `mass` units in a table of `len` slots.
#[inline]
pub(super) fn probability(mass: u64, len: usize) -> f64 {
    mass as f64 / (len as u64 * SLOT) as f64
}

/// Returns the masses, in the weights' own allocation, and the sum of the weights.
///
/// A mass is 0 only for a weight of 0.
pub(super) fn quantize(mut weights: Vec<f64>) -> Result<(Vec<u64>, f64), WeightError> {
    let Survey { total, least } = Survey::checked(&weights)?;
    let units = weights.len() as u64 * SLOT;
    let mut scale = units as f64 / total;
    if scale.is_infinite() {
        weights.iter_mut().for_each(|weight| *weight /= total);
        scale = units as f64;
    }
    let share = |weight: f64, scale: f64| {
        let (share, floor) = (weight * scale, f64::from(weight > 0.0));
        if share > floor { share } else { floor }
    };
    if least / total * (units as f64) < 1.0 {
        // Faint weights are raised to one unit, and all the others pay for it in proportion.
        scale *= units as f64 / Survey::of(&weights, |weight| share(weight, scale)).total;
    }
    let (mut masses, assigned) = round(weights, |weight| share(weight, scale));

    // The rounding of `scale` leaves a few parts in 10¹⁶ of the total over, which a mass this large does not notice.
    if let Some(large) = masses.iter_mut().find(|mass| **mass >= SLOT / 2) {
        *large = *large + units - assigned;
    }
    Ok((masses, total))
}

/// Rounds each share up or down, carrying the fractions along so that errors do not add up. Returns the sum too.
fn round(weights: Vec<f64>, share: impl Fn(f64) -> f64) -> (Vec<u64>, u64) {
    let (mut carry, mut sum) = (1_u32 << 31, 0);
    let round_one = |weight| {
        let (whole, fraction) = split(share(weight));
        let carries;
        (carry, carries) = carry.overflowing_add(fraction);
        let mass = whole + u64::from(carries);
        sum += mass;
        mass
    };
    (weights.into_iter().map(round_one).collect(), sum)
}

/// The whole part and 32 bits of fraction, read from the float's fields: a saturating cast costs twice as much.
#[inline]
fn split(share: f64) -> (u64, u32) {
    let bits = share.to_bits();
    let mantissa = bits << 11 | 1 << 63;
    // A share is 0, or from 1 up to 2⁶³.
    let fixed = if share == 0.0 { 0 } else { u128::from(mantissa) << ((bits >> 52).wrapping_sub(1022) & 63) };
    ((fixed >> 64) as u64, (fixed >> 32) as u32)
}

/// What one pass over the weights finds.
#[derive(Clone, Copy)]
struct Survey {
    total: f64,
    /// The least value other than zero.
    least: f64,
}

impl Survey {
    const EMPTY: Self = Self { total: 0.0, least: f64::INFINITY };

    fn checked(weights: &[f64]) -> Result<Self, WeightError> {
        let survey = Self::of(weights, |weight| weight);
        if survey.least < 0.0 || !survey.total.is_finite() {
            weight::check_all(weights)?;
            return Err(WeightError::Overflow);
        }
        match weights.len() {
            0 => Err(WeightError::Empty),
            len if len > MAX_LEN => Err(WeightError::TooMany),
            _ if survey.total == 0.0 => Err(WeightError::AllZero),
            _ => Ok(survey),
        }
    }

    /// Sums pairwise, so that the error grows with the logarithm of the length, and in lanes, so that it vectorises.
    fn of(weights: &[f64], term: impl Fn(f64) -> f64 + Copy) -> Self {
        const LANES: usize = 8;
        if weights.len() > 32 * LANES {
            let (left, right) = weights.split_at(weights.len() / 2);
            return Self::of(left, term).join(Self::of(right, term));
        }
        let single = |weight: f64| {
            let value = term(weight);
            Self { total: value, least: if value == 0.0 { f64::INFINITY } else { value } }
        };
        let (chunks, rest) = weights.as_chunks::<LANES>();
        let (mut totals, mut leasts) = ([Self::EMPTY.total; LANES], [Self::EMPTY.least; LANES]);
        for chunk in chunks {
            for ((total, least), &weight) in totals.iter_mut().zip(&mut leasts).zip(chunk) {
                Self { total: *total, least: *least } = Self { total: *total, least: *least }.join(single(weight));
            }
        }
        let lanes = totals.into_iter().zip(leasts).map(|(total, least)| Self { total, least });
        lanes.chain(rest.iter().copied().map(single)).fold(Self::EMPTY, Self::join)
    }

    #[inline]
    fn join(self, other: Self) -> Self {
        Self { total: self.total + other.total, least: if self.least < other.least { self.least } else { other.least } }
    }
}
