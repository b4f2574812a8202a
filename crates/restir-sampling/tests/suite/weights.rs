//! What every weighted sampler does with empty, zero and invalid weights.

use proptest::prelude::*;
use restir_sampling::{
    AliasTable, GuideTable, GuideTable2d, ProportionalReservoir, SampleStream, SingleReservoir, SuccessiveReservoir,
    WeightError,
};

use crate::trial::{indexed, opaque, rng, seeded, sorted, spiky, weight_lists};

fn table_errors(weights: &[f64]) -> [Option<WeightError>; 3] {
    let list = || weights.iter().copied();
    [AliasTable::new(list()).err(), GuideTable::new(list()).err(), GuideTable2d::new(2, weights).err()]
}

fn stream_errors(weights: &[f64], k: usize) -> [Option<WeightError>; 6] {
    let (rng, stream) = (&mut rng(), || indexed(weights));
    let (mut single, mut successive, mut proportional) =
        (SingleReservoir::new(), SuccessiveReservoir::new(k), ProportionalReservoir::new(k));
    [
        stream().sample_one_weighted(rng).err(),
        stream().find_map(|(item, weight)| single.update(item, weight, rng).err()),
        stream().sample_proportional(k, rng).err(),
        stream().find_map(|(item, weight)| proportional.push(item, weight, rng).err()),
        stream().sample_successive(k, rng).err(),
        stream().find_map(|(item, weight)| successive.push(item, weight, rng).err()),
    ]
}

#[test]
fn an_invalid_weight_is_named_by_its_index() {
    for bad in [-1.0, -5e-324, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for (position, k) in [(0, 3), (2, 3), (500, 3), (500, 0), (999, 2000)] {
            let mut weights: Vec<f64> = (0..1000).map(|index| f64::from(index % 3)).collect();
            weights[position] = bad;
            for error in table_errors(&weights).into_iter().chain(stream_errors(&weights, k)) {
                let Some(WeightError::Invalid { index, weight }) = error else { panic!("{bad} gave {error:?}") };
                assert_eq!((index, weight.to_bits()), (position as u64, bad.to_bits()));
            }
        }
    }
}

#[test]
fn a_table_needs_a_positive_weight() {
    assert_eq!(table_errors(&[]), [Some(WeightError::Empty); 3]);
    assert_eq!(table_errors(&[0.0, -0.0]), [Some(WeightError::AllZero); 3]);
}

#[test]
fn negative_zero_is_zero() {
    let weights = [-0.0, 1.0, 2.0, -0.0];
    assert_eq!((table_errors(&weights), stream_errors(&weights, 1)), ([None; 3], [None; 6]));
}

#[test]
fn overflow_is_an_error_wherever_weights_are_summed() {
    let (weights, overflow) = ([1e308, 1.0, 1.0, 1e308], Some(WeightError::Overflow));
    assert_eq!(table_errors(&weights), [overflow; 3]);
    assert_eq!(stream_errors(&weights, 1), [overflow, overflow, overflow, overflow, None, None]);
}

#[test]
fn a_reservoir_carries_on_after_an_error() {
    let (weights, rng) = ([1.0, -1.0, 0.0, -2.0, 1e200], &mut rng());
    let results = [(1, -1.0), (3, -2.0)].map(|(index, weight)| Err(WeightError::Invalid { index, weight }));
    let results = [results[0], results[1], Ok(())];

    let (mut stream, mut single) = (indexed(&weights), SingleReservoir::new());
    assert_eq!(results.map(|_| single.extend(&mut stream, rng)), results);
    assert_eq!(single.into_item(), Some(4));

    let (mut stream, mut successive) = (indexed(&weights), SuccessiveReservoir::new(2));
    assert_eq!(results.map(|_| successive.extend(&mut stream, rng)), results);
    assert_eq!(successive.into_vec(), [4, 0]);

    let (mut stream, mut proportional) = (indexed(&weights), ProportionalReservoir::new(1));
    assert_eq!(results.map(|_| proportional.extend(&mut stream, rng)), results);
    assert_eq!(proportional.into_vec(), [(4, 1.0)]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_sample_is_k_distinct_items_of_positive_weight(
        weights in weight_lists(),
        k in prop_oneof![0..12_usize, Just(usize::MAX)],
        seed: u64,
    ) {
        let (rng, stream) = (&mut spiky(seed), || opaque(indexed(&weights)));
        let positive = weights.iter().filter(|&&weight| weight > 0.0).count();
        for (k, sample) in [
            (1, sorted(stream().sample_one_weighted(rng).unwrap())),
            (k, sorted(stream().sample_successive(k, rng).unwrap())),
            (k, sorted(stream().sample_proportional(k, rng).unwrap().into_iter().map(|(item, _)| item))),
        ] {
            prop_assert_eq!(sample.len(), k.min(positive));
            prop_assert!(sample.is_sorted_by(|a, b| a < b) && sample.iter().all(|&item| weights[item] > 0.0));
        }
    }
}
