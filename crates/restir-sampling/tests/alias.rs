//! The alias table.
#[path = "support/chi_square.rs"]
mod chi_square;
use rand::{SeedableRng, rngs::SmallRng};
use restir_sampling::AliasTable;

#[test]
fn samples_follow_the_weights() {
    let weights = [0.5, 0.0, 0.25, 0.125, 0.125];
    let table = AliasTable::new(weights).unwrap();
    let mut rng = SmallRng::seed_from_u64(1);
    let mut counts = [0; 5];
    (0..100_000).for_each(|_| counts[table.sample(&mut rng)] += 1);
    chi_square::assert_fits("alias", &counts, &weights, 1);
}

#[test]
fn a_faint_weight_among_a_million_is_reachable() {
    let table = AliasTable::new((0..1_000_000).map(|i| [1e30, 1e-30, 0.0][i % 3])).unwrap();
    for (i, entry) in table.entries().iter().enumerate() {
        assert_eq!(entry.threshold == 0, i % 3 == 2);
        assert_ne!(entry.alias % 3, 2);
    }
}
