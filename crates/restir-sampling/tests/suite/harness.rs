//! The chi-square harness itself.

use crate::chi_square::{assert_fits, check_fit};

#[test]
fn the_level_is_shared_among_a_family() {
    // Chi-square is 12.96 with one degree of freedom, so p = 3.2e-4.
    let report = check_fit(&[5180, 4820], &[0.5, 0.5], 3).unwrap_err();
    assert!(report.contains("p = 3.18e-4") && report.contains("5180") && report.contains("5000.00"), "{report}");
    assert_fits("four checks", &[5180, 4820], &[0.5, 0.5], 4);
}

#[test]
fn rare_cells_are_pooled_but_still_count() {
    let probabilities = [0.5, 0.5 - 1e-6, 1e-6];
    assert_fits("one stray", &[500, 499, 1], &probabilities, 1);
    let mut spread = vec![0.001; 100];
    spread.push(0.9);
    let mut observed = vec![2; 100];
    observed.push(800);
    assert!(check_fit(&observed, &spread, 1).is_err());
}

#[test]
fn one_impossible_outcome_fails() {
    assert!(check_fit(&[5000, 5000, 1], &[0.5, 0.5, 0.0], 1).is_err());
}

#[test]
#[should_panic(expected = "too few")]
fn too_few_samples_cannot_pass() {
    assert_fits("three samples", &[2, 1], &[0.5, 0.5], 1);
}
