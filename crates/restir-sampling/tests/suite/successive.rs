//! A-Res and A-ExpJ.

use rand::rngs::SmallRng;
use restir_sampling::{KeyedReservoir, SampleStream, SuccessiveReservoir};

use crate::exact;
use crate::trial::{assert_follows, indexed, opaque, words_used};

const WEIGHTS: [f64; 7] = [1.0, 0.0, 6.0, 2.0, 1.0, 0.0, 4.0];

fn pushed(k: usize, items: impl Iterator<Item = (usize, f64)>, rng: &mut SmallRng) -> SuccessiveReservoir<usize> {
    let mut reservoir = SuccessiveReservoir::new(k);
    items.for_each(|(item, weight)| reservoir.push(item, weight, rng).unwrap());
    reservoir
}

#[test]
fn both_algorithms_give_successive_draws_at_any_scale() {
    let law = exact::draws(&WEIGHTS, 3);
    // At the last three scales, finishing times straddle or leave the range of f64.
    for scale in [1.0, 1e-300, 1e300, 5e-324, 2e-309, 2e307] {
        let weights = WEIGHTS.map(|weight| weight * scale);
        assert_follows(&law, |rng| pushed(3, indexed(&weights), rng).into_vec());
        assert_follows(&law, |rng| opaque(indexed(&weights)).sample_successive(3, rng).unwrap());
    }
}

#[test]
fn faint_items_compete_fairly_beside_a_huge_one() {
    let weights = [1e-300, 3e-300, 1e300, 2e-300, 1e-300];
    assert_follows(&exact::draws(&weights, 3), |rng| indexed(&weights).sample_successive(3, rng).unwrap());
}

#[test]
fn long_jumps_land_fairly() {
    let weights: Vec<f64> = (0..60).map(|index| f64::from(1 + index % 5)).collect();
    assert_follows(&exact::draws(&weights, 2), |rng| indexed(&weights).sample_successive(2, rng).unwrap());
}

#[test]
fn merging_equals_having_seen_both_streams() {
    let law = exact::draws(&WEIGHTS, 2);
    for (split, left_k, right_k) in [(0, 2, 2), (1, 2, 2), (4, 4, 2), (3, 2, 4)] {
        assert_follows(&law, |rng| {
            let mut left = pushed(left_k, indexed(&WEIGHTS).take(split), rng);
            left.merge(pushed(right_k, indexed(&WEIGHTS).take(6).skip(split), rng));
            left.extend(indexed(&WEIGHTS).skip(6), rng).unwrap();
            left.into_vec()
        });
    }
}

#[test]
fn keys_merge_on_their_own() {
    assert_follows(&exact::draws(&WEIGHTS, 2), |rng| {
        let shards = [pushed(2, indexed(&WEIGHTS).take(4), rng), pushed(2, indexed(&WEIGHTS).skip(4), rng)];
        let mut whole = KeyedReservoir::new(2);
        shards
            .into_iter()
            .flat_map(SuccessiveReservoir::into_keyed)
            .for_each(|(item, key)| whole.push_keyed(item, key));
        whole.into_vec()
    });
}

#[test]
fn jumps_save_random_numbers() {
    for weight in [1.0, 1e-300, 1e300] {
        let words = words_used(|rng| assert!(indexed(&vec![weight; 100_000]).sample_successive(10, rng).is_ok()));
        assert!(words < 200, "{words} random words");
    }
}
