//! Alias and guide tables.

use proptest::prelude::*;
use rand::{Rng, RngExt};
use restir_sampling::{AliasTable, GuideTable, GuideTable2d, Selection, WeightError};

use crate::exact;
use crate::trial::{Law, assert_follows, seeded, weight_lists};

const WEIGHTS: [f64; 9] = [0.0, 7.0, 0.1, 0.2, 0.1, 0.0, 0.3, 2.5, 0.0];
const SLOT: u64 = 1 << 32;

/// Checks an alias table's entries, as a shader reads them, against its `pmf` and the weights.
fn validate(weights: &[f64]) -> AliasTable {
    let table = AliasTable::new(weights.iter().copied()).unwrap();
    let mut coins = vec![0; weights.len()];
    for (slot, entry) in table.entries().iter().enumerate() {
        coins[slot] += u64::from(entry.threshold);
        coins[entry.alias as usize] += SLOT - u64::from(entry.threshold);
    }
    let all_coins = (weights.len() as u64 * SLOT) as f64;
    for (index, &weight) in weights.iter().enumerate() {
        assert_eq!(table.pmf(index), coins[index] as f64 / all_coins);
        assert_eq!(coins[index] > 0, weight > 0.0);
        assert_eq!(table.entries()[index].threshold > 0, weight > 0.0);
        let ideal = weight / table.total_weight() * all_coins;
        assert!((coins[index] as f64 - ideal).abs() <= 1.0 + 4e-9 * ideal, "{} coins for {ideal}", coins[index]);
    }
    table
}

/// The joint law of an index and the quarter that its remainder falls in, if the two are independent.
fn with_uniform_quarter(law: Law<usize>) -> Law<(usize, usize)> {
    law.into_iter().flat_map(|(index, p)| (0..4).map(move |quarter| ((index, quarter), p / 4.0))).collect()
}

fn index_and_quarter(selection: Selection) -> (usize, usize) {
    (selection.index, (selection.remainder * 4.0) as usize)
}

#[test]
fn dyadic_weights_are_reproduced_exactly() {
    let weights = [0.5, 0.25, 0.125, 0.125];
    let (alias, guide) = (validate(&weights), GuideTable::new(weights).unwrap());
    assert_eq!([0, 1, 2, 3].map(|index| alias.pmf(index)), weights);
    assert_eq!([0, 1, 2, 3].map(|index| guide.pmf(index)), weights);
    assert_eq!([0, 1, 2, 3, 4].map(|index| guide.cdf(index)), [0.5, 0.75, 0.875, 1.0, 1.0]);
    assert_eq!((alias.pmf(4), guide.pmf(4), alias.total_weight(), guide.total_weight()), (0.0, 0.0, 1.0, 1.0));
}

#[test]
fn a_full_slot_is_its_own_alias() {
    let table = validate(&[3.0; 5]);
    assert!(table.entries().iter().enumerate().all(|(slot, entry)| entry.alias as usize == slot));
    assert_eq!((table.pick(0, u32::MAX), table.pick(u32::MAX, u32::MAX)), (0, 4));
}

#[test]
fn a_million_weights_keep_their_shares() {
    let patterns: [fn(usize) -> f64; 4] = [
        |index| if index == 500_000 { 1e30 } else { 1e-30 },
        |index| [1e9, 1e-9, 0.0][index % 3],
        |index| [0.1, 0.7][index % 2],
        |index| if index < 999_000 { 1e-20 } else { 10_f64.powi((index % 14) as i32) },
    ];
    for pattern in patterns {
        validate(&(0..1_000_000).map(pattern).collect::<Vec<_>>());
    }
}

#[test]
fn the_alias_table_follows_the_weights() {
    let (table, law) = (validate(&WEIGHTS), exact::one(&WEIGHTS));
    assert_follows(&law, |rng| table.sample(rng));
    assert_follows(&law, |rng| table.pick(rng.next_u32(), rng.next_u32()));
    assert_follows(&with_uniform_quarter(law), |rng| index_and_quarter(table.select(rng.random())));
}

#[test]
fn the_guide_table_follows_the_weights() {
    let (table, law) = (GuideTable::new(WEIGHTS).unwrap(), exact::one(&WEIGHTS));
    assert_follows(&law, |rng| table.sample(rng));
    assert_follows(&with_uniform_quarter(law), |rng| index_and_quarter(table.select(rng.random())));
}

#[test]
fn stratified_inputs_stay_stratified() {
    let table = GuideTable::new(WEIGHTS).unwrap();
    let indices: Vec<_> = (0..1000).map(|stratum| table.select((f64::from(stratum) + 0.5) / 1000.0).index).collect();
    assert!(indices.is_sorted());
    for (index, p) in exact::one(&WEIGHTS) {
        assert!((indices.iter().filter(|&&other| other == index).count() as f64 - 1000.0 * p).abs() < 1.0);
    }
}

#[test]
fn points_follow_the_image_and_fill_its_pixels_evenly() {
    let image = [1.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.5, 2.0, 0.0, 4.0, 4.0, 1.0];
    let table = GuideTable2d::new(3, &image).unwrap();
    assert_eq!((table.size(), table.total_weight()), ([3, 4], 15.5));
    for (pixel, p) in exact::one(&image) {
        let centre = [((pixel % 3) as f64 + 0.5) / 3.0, ((pixel / 3) as f64 + 0.5) / 4.0];
        assert!((table.pdf(centre) - 12.0 * p).abs() < 1e-8);
    }
    assert_eq!([[1.0, 0.1], [-0.1, 0.1], [0.1, 1.0], [f64::NAN, 0.1]].map(|point| table.pdf(point)), [0.0; 4]);
    assert_follows(&with_uniform_quarter(exact::one(&image)), |rng| {
        let [x, y] = table.sample(rng).point;
        let (x, y) = ((x * 6.0) as usize, (y * 8.0) as usize);
        (y / 2 * 3 + x / 2, y % 2 * 2 + x % 2)
    });
}

#[test]
fn an_image_must_have_whole_rows() {
    for width in [0, 2, 4] {
        assert_eq!(GuideTable2d::new(width, &[1.0; 3]), Err(WeightError::Ragged { len: 3, width }));
    }
}

fn positive_lists() -> impl Strategy<Value = Vec<f64>> {
    weight_lists().prop_filter("no weight is positive", |weights| weights.iter().any(|&weight| weight > 0.0))
}

fn inputs() -> impl Strategy<Value = f64> {
    prop_oneof![0.0..1.0, prop::sample::select(&[0.0, 0.5, 1.0, -1.0, f64::INFINITY, f64::NAN])]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_alias_table_is_valid(weights in positive_lists(), uniform in inputs()) {
        let selection = validate(&weights).select(uniform);
        prop_assert!(weights[selection.index] > 0.0 && selection.pmf > 0.0);
        prop_assert!((0.0..1.0).contains(&selection.remainder));
    }

    #[test]
    fn any_guide_table_inverts_its_cdf(weights in positive_lists(), uniform in inputs()) {
        let (table, alias) = (GuideTable::new(weights.clone()).unwrap(), validate(&weights));
        for (index, &weight) in weights.iter().enumerate() {
            prop_assert_eq!(table.pmf(index), alias.pmf(index));
            if weight > 0.0 {
                prop_assert_eq!(table.select(table.cdf(index) - table.pmf(index) / 2.0).index, index);
            }
        }
        let selection = table.select(uniform);
        prop_assert!(weights[selection.index] > 0.0 && (0.0..1.0).contains(&selection.remainder));
    }

    #[test]
    fn a_point_lies_in_its_cell(mut weights in positive_lists(), width in 1..50_usize, point in [inputs(), inputs()]) {
        weights.resize(weights.len().next_multiple_of(width), 0.0);
        let table = GuideTable2d::new(width, &weights).unwrap();
        let selection = table.select(point);
        prop_assert!(weights[selection.cell[1] * width + selection.cell[0]] > 0.0 && selection.pdf > 0.0);
        prop_assert_eq!(table.pdf(selection.point), selection.pdf);
    }
}
