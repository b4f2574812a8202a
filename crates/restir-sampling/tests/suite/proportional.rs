//! Chao's plan.

use proptest::prelude::*;
use rand::RngExt;
use rand::rngs::SmallRng;
use restir_sampling::{ProportionalReservoir, SampleStream};

use crate::exact;
use crate::trial::{assert_follows, check_follows, indexed, opaque, seeded, sorted, spiky, weight_lists, words_used};

/// Unequal first items, and one that is overweight to the end.
const SKEWED: [f64; 7] = [1.0, 5.0, 2.0, 30.0, 1.0, 3.0, 2.0];

const CASES: [(&[f64], usize); 7] = [
    (&SKEWED, 3),
    (&SKEWED, 1),
    (&[1.0; 6], 3),
    (&[1.0, 2.0, 4.0, 8.0, 16.0, 20.0, 24.0], 3),
    (&[9.0, 0.0, 8.0, 1.0, 1.0, 0.0, 2.0, 4.0, 3.0, 4.0, 5.0], 3),
    (&[5.0, 5.0, 5.0, 1.0, 1.0, 40.0, 6.0], 4),
    (&[1e-300, 3e-300, 1e300, 2e-300, 1e-300], 3),
];

fn pushed(weights: &[f64], k: usize, rng: &mut (impl rand::Rng + ?Sized)) -> ProportionalReservoir<usize> {
    let mut reservoir = ProportionalReservoir::new(k);
    indexed(weights).for_each(|(item, weight)| reservoir.push(item, weight, rng).unwrap());
    reservoir
}

fn jumped(weights: &[f64], k: usize, rng: &mut SmallRng) -> Vec<usize> {
    sorted(opaque(indexed(weights)).sample_proportional(k, rng).unwrap().into_iter().map(|(item, _)| item))
}

#[test]
fn the_enumerated_plan_includes_in_proportion_to_weight() {
    assert_eq!(exact::inclusion(&[1.0, 1.0, 2.0, 12.0], 2), [0.25, 0.25, 0.5, 1.0]);
    for (weights, k) in CASES {
        let law = exact::chao(weights, k);
        for (item, expected) in exact::inclusion(weights, k).into_iter().enumerate() {
            let included: f64 = law.iter().filter(|(subset, _)| subset.contains(&item)).map(|(_, p)| p).sum();
            assert!((included - expected).abs() < 1e-12, "item {item} of {weights:?}");
        }
    }
}

#[test]
fn pushes_and_jumps_follow_the_plan() {
    for (weights, k) in CASES {
        let law = exact::chao(weights, k);
        assert_follows(&law, |rng| sorted(pushed(weights, k, rng).iter().map(|(&item, _)| item)));
        assert_follows(&law, |rng| jumped(weights, k, rng));
    }
}

#[test]
fn scale_does_not_matter() {
    for scale in [1e-300, 1e300, 5e-324, 4e306] {
        assert_follows(&exact::chao(&SKEWED, 3), |rng| jumped(&SKEWED.map(|weight| weight * scale), 3, rng));
    }
}

#[test]
fn a_demotion_in_the_middle_of_long_jumps_is_fair() {
    let weights: Vec<f64> = (0..50).map(|index| if index == 5 { 70.0 } else { f64::from(1 + index % 3) }).collect();
    assert_follows(&exact::chao(&weights, 2), |rng| jumped(&weights, 2, rng));
}

#[test]
fn the_usual_listings_are_caught() {
    let listing = |weights: &[f64], factor: f64| {
        check_follows(&exact::chao(weights, 3), |rng| {
            let (mut sample, mut total) = ([0, 1, 2], weights[..3].iter().sum::<f64>());
            for (item, weight) in indexed(weights).skip(3) {
                total += weight;
                if rng.random_bool((factor * weight / total).min(1.0)) {
                    sample[rng.random_range(0..3)] = item;
                }
            }
            sorted(sample)
        })
    };
    let mild = [2.0, 2.0, 2.0, 1.0, 3.0, 2.0];
    assert!(listing(&mild, 1.0).is_err(), "the factor k is left out");
    assert_eq!(listing(&mild, 3.0), Ok(()), "clamping is harmless on mild weights");
    assert!(listing(&SKEWED, 3.0).is_err(), "k w / W is clamped");
}

#[test]
fn jumps_save_random_numbers() {
    let words = words_used(|rng| assert!(indexed(&[1.0; 100_000]).sample_proportional(10, rng).is_ok()));
    assert!(words < 400, "{words} random words");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn reported_probabilities_are_exact(weights in weight_lists(), k in 0..12_usize, seed: u64) {
        let (expected, rng) = (exact::inclusion(&weights, k), &mut spiky(seed));
        for sample in [pushed(&weights, k, rng).into_vec(), indexed(&weights).sample_proportional(k, rng).unwrap()] {
            for (item, probability) in sample {
                prop_assert!((probability - expected[item]).abs() <= 1e-12 * expected[item]);
            }
        }
    }
}
