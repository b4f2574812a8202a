//! The weighted reservoir of one item.

use restir_sampling::{SampleStream, SingleReservoir};

use crate::exact;
use crate::trial::{assert_follows, indexed, opaque, rng, words_used};

const WEIGHTS: [f64; 7] = [0.0, 1.0, 4.0, 0.0, 1.0, 9.0, 1.0];

#[test]
fn updates_and_jumps_follow_the_weights_at_any_scale() {
    for scale in [1.0, 1e-300, 1e300, 5e-324, 1e307] {
        let weights = WEIGHTS.map(|weight| weight * scale);
        assert_follows(&exact::one(&WEIGHTS), |rng| {
            let mut reservoir = SingleReservoir::new();
            for (item, weight) in indexed(&weights) {
                let was_chosen = reservoir.update(item, weight, rng).unwrap();
                assert_eq!(was_chosen, reservoir.item() == Some(&item));
            }
            reservoir.into_item().unwrap()
        });
        assert_follows(&exact::one(&WEIGHTS), |rng| {
            opaque(indexed(&weights)).sample_one_weighted(rng).unwrap().unwrap()
        });
    }
}

#[test]
fn merging_equals_having_seen_both_streams() {
    for split in [0, 1, 3, 7] {
        assert_follows(&exact::one(&WEIGHTS), |rng| {
            let (mut left, mut right) = (SingleReservoir::new(), SingleReservoir::new());
            left.extend(indexed(&WEIGHTS).take(split), rng).unwrap();
            right.extend(indexed(&WEIGHTS).skip(split), rng).unwrap();
            let took_right = left.merge(right, rng).unwrap();
            let item = *left.item().unwrap();
            assert_eq!(took_right, item >= split);
            assert_eq!((left.probability(), left.total_weight(), left.seen()), (Some(WEIGHTS[item] / 16.0), 16.0, 7));
            item
        });
    }
}

#[test]
fn a_lazy_item_is_computed_only_if_chosen() {
    let (mut reservoir, mut rng) = (SingleReservoir::new(), rng());
    for _ in 0..1000 {
        let mut was_computed = false;
        let was_chosen = reservoir.update_with(|| was_computed = true, 1.0, &mut rng).unwrap();
        assert_eq!(was_computed, was_chosen);
    }
}

#[test]
fn jumps_save_random_numbers() {
    let words = words_used(|rng| assert!(indexed(&[1.0; 100_000]).sample_one_weighted(rng).is_ok()));
    assert!(words < 40, "{words} random words");
}
