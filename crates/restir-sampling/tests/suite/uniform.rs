//! The samplers that take no weights.

use proptest::prelude::*;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use restir_sampling::{KeyedReservoir, SampleStream, UniformReservoir, sample_indices};

use crate::exact::{self, arrangements, subsets};
use crate::trial::{Law, assert_follows, check_follows, opaque, rng, seeded, sorted, spiky, words_used};

fn extended(k: usize, items: impl Iterator<Item = usize>, rng: &mut SmallRng) -> UniformReservoir<usize> {
    let mut reservoir = UniformReservoir::new(k);
    reservoir.extend(items, rng);
    reservoir
}

fn keyed(k: usize, items: impl Iterator<Item = usize>, rng: &mut SmallRng) -> KeyedReservoir<usize> {
    let mut reservoir = KeyedReservoir::new(k);
    items.for_each(|item| reservoir.push(item, rng));
    reservoir
}

/// Which of `bins` equal runs of `0..n` the members of a uniform subset fall in.
fn binned_subsets(n: usize, k: usize, bins: usize) -> Law<Vec<usize>> {
    let mut law = Law::from([(Vec::new(), 1.0)]);
    for drawn in 0..k {
        for (hits, chance) in std::mem::take(&mut law) {
            for bin in 0..bins {
                let left = n / bins - hits.iter().filter(|&&hit| hit == bin).count();
                law.insert([&hits[..], &[bin]].concat(), chance * left as f64 / (n - drawn) as f64);
            }
        }
    }
    exact::map(law, sorted)
}

#[test]
fn algorithm_r_gives_every_subset_the_same_chance() {
    assert_follows(&subsets(7, 3), |rng| {
        let mut reservoir = UniformReservoir::new(3);
        (0..7).for_each(|item| reservoir.push(item, rng));
        sorted(reservoir.into_vec())
    });
    assert_follows(&subsets(7, 3), |rng| sorted(extended(3, 0..7, rng).into_vec()));
}

#[test]
fn drawing_from_a_half_open_range_is_caught() {
    let algorithm_r = |inclusive: bool| {
        check_follows(&subsets(7, 3), |rng| {
            let mut sample = [0, 1, 2];
            for index in 3..7 {
                if let Some(slot) = sample.get_mut(rng.random_range(0..index + usize::from(inclusive))) {
                    *slot = index;
                }
            }
            sorted(sample)
        })
    };
    assert_eq!(algorithm_r(true), Ok(()));
    assert!(algorithm_r(false).is_err());
}

#[test]
fn algorithm_l_gives_every_subset_the_same_chance() {
    // Jumps begin after 32 k items.
    assert_follows(&subsets(50, 1), |rng| extended(1, 0..50, rng).into_vec());
    assert_follows(&subsets(50, 1), |rng| extended(1, opaque(0..50), rng).into_vec());
    assert_follows(&subsets(100, 2), |rng| sorted(extended(2, 0..100, rng).into_vec()));
    assert_follows(&binned_subsets(6000, 3, 6), |rng| {
        sorted(extended(3, 0..6000, rng).items().iter().map(|item| item / 1000))
    });
}

#[test]
fn pushes_jumps_and_merges_mix() {
    assert_follows(&binned_subsets(800, 2, 8), |rng| {
        let mut reservoir = extended(2, 0..100, rng);
        reservoir.extend(100..200, rng);
        (200..300).for_each(|item| reservoir.push(item, rng));
        reservoir.extend((300..350).chain(opaque(350..400)), rng);
        reservoir.merge(extended(2, 400..600, rng), rng);
        reservoir.extend(600..800, rng);
        assert_eq!(reservoir.seen(), 800);
        sorted(reservoir.items().iter().map(|item| item / 100))
    });
}

#[test]
fn algorithm_l_skips() {
    let mut reservoir = UniformReservoir::new(10);
    let words = words_used(|rng| reservoir.extend(0..1_u64 << 50, rng));
    assert!(words < 2000, "{words} random words");
    assert_eq!((reservoir.seen(), reservoir.items().len()), (1 << 50, 10));
}

#[test]
fn a_shuffled_reservoir_gives_every_order_the_same_chance() {
    assert_follows(&arrangements(5, 3), |rng| (0..5).sample_shuffled(3, rng));
    assert_follows(&arrangements(4, 4), |rng| (0..4).sample_shuffled(9, rng));
    assert_follows(&arrangements(70, 2), |rng| (0..70).sample_shuffled(2, rng));
    assert_follows(&arrangements(5, 3), |rng| {
        let mut reservoir = UniformReservoir::shuffled(3);
        (0..5).for_each(|item| reservoir.push(item, rng));
        reservoir.into_vec()
    });
}

#[test]
fn random_keys_give_every_order_the_same_chance() {
    assert_follows(&arrangements(5, 3), |rng| keyed(3, 0..5, rng).into_vec());
}

#[test]
fn merging_equals_having_seen_both_streams() {
    for (split, left_k, right_k) in [(0, 3, 3), (1, 3, 3), (4, 3, 3), (6, 3, 3), (4, 5, 3), (2, 3, 5)] {
        assert_follows(&arrangements(6, 3), |rng| {
            let (mut left, right) = (extended(left_k, 0..split, rng), extended(right_k, split..6, rng));
            left.merge(UniformReservoir::from_parts(right_k, right.items().to_vec(), right.seen()).unwrap(), rng);
            left.into_vec()
        });
        assert_follows(&arrangements(6, 3), |rng| {
            let mut left = keyed(left_k, 0..split, rng);
            left.merge(keyed(right_k, split..6, rng));
            left.into_vec()
        });
    }
}

#[test]
fn shards_on_threads_match_one_pass_with_the_same_keys() {
    let fill = |mut reservoir: KeyedReservoir<u64>, item| {
        reservoir.push_keyed(item, SmallRng::seed_from_u64(item).random());
        reservoir
    };
    let merge = |mut left: KeyedReservoir<u64>, right| {
        left.merge(right);
        left
    };
    let empty = || KeyedReservoir::new(20);
    let sharded = (0..10_000_u64).into_par_iter().fold(empty, fill).reduce(empty, merge);
    assert_eq!(sharded.into_vec(), (0..10_000).fold(empty(), fill).into_vec());
}

#[test]
fn parts_must_agree() {
    assert!(UniformReservoir::from_parts(2, vec![7], 5).is_none());
    assert!(UniformReservoir::from_parts(2, vec![7, 8], 1).is_none());
    assert!(UniformReservoir::from_parts(2, vec![7, 8, 9], 3).is_none());
}

#[test]
fn known_lengths_give_every_outcome_the_same_chance() {
    for (n, k) in [(5, 3), (4, 4), (16, 2), (40, 2)] {
        assert_follows(&arrangements(n, k), |rng| sample_indices(n, k, rng));
        assert_follows(&subsets(n, k), |rng| sorted((0..n).sample_uniform(k, rng)));
    }
    assert_follows(&subsets(40, 2), |rng| sorted(opaque(0..40).sample_uniform(2, rng)));
}

#[test]
fn every_way_of_finding_repeats_finds_them() {
    // A list behind an exact and an inexact filter, a bit set, a hash set, and a shuffle that needs none.
    for (n, k) in [(40, 16), (4096, 16), (200, 20), (12_000, 20), (40, 30)] {
        assert_follows(&binned_subsets(n, 2, 4), |rng| {
            let indices = sample_indices(n, k, rng);
            let ends = [indices[0], indices[k - 1]].map(|index| index / (n / 4));
            assert!(indices.len() == k && sorted(indices).is_sorted_by(|a, b| a < b));
            sorted(ends)
        });
    }
}

#[test]
fn a_huge_range_has_no_modulo_bias() {
    // Without rejection, every third index would be twice as likely as the others.
    assert_follows(&exact::one(&[1.0; 3]), |rng| sample_indices(3 << (usize::BITS - 2), 1, rng)[0] % 3);
    assert_eq!(sample_indices(usize::MAX, 3, &mut rng()).len(), 3);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_sample_is_k_distinct_items(
        n in prop_oneof![0..4_usize, 0..500_usize],
        k in prop_oneof![0..8_usize, Just(usize::MAX)],
        seed: u64,
    ) {
        let rng = &mut spiky(seed);
        let (mut pushed, mut jumped, mut stepped) =
            (UniformReservoir::new(k), UniformReservoir::new(k), UniformReservoir::shuffled(k));
        let mut keyed = KeyedReservoir::new(k);
        for item in 0..n {
            pushed.push(item, rng);
            keyed.push(item, rng);
        }
        jumped.extend(0..n, rng);
        stepped.extend(opaque(0..n), rng);
        prop_assert_eq!([pushed.seen(), jumped.seen(), stepped.seen()], [n as u64; 3]);

        let direct = [(0..n).sample_uniform(k, rng), sample_indices(n, k, rng), keyed.into_vec()];
        for sample in [pushed, jumped, stepped].map(UniformReservoir::into_vec).into_iter().chain(direct).map(sorted) {
            prop_assert_eq!(sample.len(), k.min(n));
            prop_assert!(sample.is_sorted_by(|a, b| a < b) && sample.iter().all(|&item| item < n));
        }
    }
}
