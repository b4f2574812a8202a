//! Generators, streams and the loop that counts outcomes.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::Debug;

use proptest::prelude::{Just, Strategy, prop_oneof};
use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand_core::{Rng, TryRng};

use crate::chi_square;

const TRIALS: usize = 200_000;
/// An upper bound on the chi-square checks of the whole suite, which share one significance level.
const CHECKS: usize = 200;

/// The probability of each outcome.
pub type Law<T> = BTreeMap<T, f64>;

pub fn rng() -> SmallRng {
    SmallRng::seed_from_u64(1)
}

pub fn check_follows<T: Ord + Debug>(law: &Law<T>, mut draw: impl FnMut(&mut SmallRng) -> T) -> Result<(), String> {
    let mut counts: BTreeMap<&T, u64> = law.keys().map(|outcome| (outcome, 0)).collect();
    let mut rng = rng();
    for _ in 0..TRIALS {
        let outcome = draw(&mut rng);
        *counts.get_mut(&outcome).ok_or_else(|| format!("{outcome:?} is impossible"))? += 1;
    }
    let (observed, probabilities): (Vec<u64>, Vec<f64>) = counts.values().zip(law.values()).unzip();
    chi_square::check_fit(&observed, &probabilities, CHECKS)
        .map_err(|report| format!("{report}cells: {:?}", law.keys()))
}

#[track_caller]
pub fn assert_follows<T: Ord + Debug>(law: &Law<T>, draw: impl FnMut(&mut SmallRng) -> T) {
    if let Err(report) = check_follows(law, draw) {
        panic!("{report}");
    }
}

pub fn sorted(items: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items
}

pub fn indexed(weights: &[f64]) -> impl Iterator<Item = (usize, f64)> + Clone {
    weights.iter().copied().enumerate()
}

/// Hides the length of a stream, and panics if it is read after its end.
pub fn opaque<T>(mut items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut ended = false;
    std::iter::from_fn(move || {
        assert!(!ended, "the stream was read past its end");
        items.next().or_else(|| {
            ended = true;
            None
        })
    })
}

/// A generator whose words come from a closure.
pub struct Scripted<F>(pub F);

impl<F: FnMut() -> u64> TryRng for Scripted<F> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0() as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.0() as u8);
        Ok(())
    }
}

/// A generator that gives its least or its greatest word half of the time.
pub fn spiky(seed: u64) -> impl Rng {
    let mut rng = SmallRng::seed_from_u64(seed);
    Scripted(move || [0, u64::MAX, rng.next_u64(), rng.next_u64()][rng.next_u32() as usize % 4])
}

/// How many random words `run` consumes.
pub fn words_used(run: impl FnOnce(&mut dyn Rng)) -> usize {
    let (mut rng, mut words) = (rng(), 0);
    run(&mut Scripted(|| {
        words += 1;
        rng.next_u64()
    }));
    words
}

pub fn seeded() -> Config {
    Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Lists of valid weights: zeros, ties and ordinary values at a common scale, or any magnitudes at all.
pub fn weight_lists() -> impl Strategy<Value = Vec<f64>> {
    let magnitude = || (-323..=300).prop_map(|exponent| format!("1e{exponent}").parse::<f64>().unwrap());
    let plain = || prop_oneof![(0..4).prop_map(f64::from), 0.0..10.0];
    let scaled = (proptest::collection::vec(plain(), 0..70), prop_oneof![Just(1.0), magnitude()])
        .prop_map(|(weights, scale)| weights.iter().map(|weight| weight * scale).collect());
    prop_oneof![scaled, proptest::collection::vec(prop_oneof![plain(), magnitude()], 0..70)]
}
