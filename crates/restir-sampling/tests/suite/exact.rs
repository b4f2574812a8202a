//! The samplers' distributions, enumerated from their definitions.

use crate::trial::{Law, sorted};

/// One index, in proportion to weight.
pub fn one(weights: &[f64]) -> Law<usize> {
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).enumerate().collect()
}

/// Sequences of `k` draws, each in proportion to weight among the items left.
pub fn draws(weights: &[f64], k: usize) -> Law<Vec<usize>> {
    let mut law = Law::from([(Vec::new(), 1.0)]);
    for _ in 0..k {
        for (drawn, chance) in std::mem::take(&mut law) {
            let mut left = weights.to_vec();
            drawn.iter().for_each(|&index| left[index] = 0.0);
            let next = one(&left).into_iter().filter(|&(_, p)| p > 0.0);
            law.extend(next.map(|(index, p)| ([&drawn[..], &[index]].concat(), chance * p)));
        }
    }
    law
}

pub fn arrangements(n: usize, k: usize) -> Law<Vec<usize>> {
    draws(&vec![1.0; n], k)
}

pub fn subsets(n: usize, k: usize) -> Law<Vec<usize>> {
    map(arrangements(n, k), sorted)
}

/// The law of a function of the outcome.
pub fn map<A, B: Ord>(law: Law<A>, function: impl Fn(A) -> B) -> Law<B> {
    let mut mapped = Law::new();
    for (outcome, p) in law {
        *mapped.entry(function(outcome)).or_default() += p;
    }
    mapped
}

/// The probabilities min(1, c·w) that sum to `k`, or to the number of positive weights if that is less.
pub fn inclusion(weights: &[f64], k: usize) -> Vec<f64> {
    let mut certain = vec![false; weights.len()];
    loop {
        let places = (k - certain.iter().filter(|&&is| is).count()) as f64;
        let rest: f64 = weights.iter().zip(&certain).filter(|(_, is)| !**is).map(|(weight, _)| weight).sum();
        let share = |index: usize| if weights[index] > 0.0 { weights[index] / rest * places } else { 0.0 };
        match (0..weights.len()).find(|&index| !certain[index] && share(index) > 1.0) {
            Some(index) => certain[index] = true,
            None => return (0..weights.len()).map(|index| if certain[index] { 1.0 } else { share(index) }).collect(),
        }
    }
}

/// Chao's plan as a Markov chain over subsets: item n enters with probability π(n), and a member j makes way for it
/// with probability 1 − π(j)/π′(j), where π′ held before item n came.
pub fn chao(weights: &[f64], k: usize) -> Law<Vec<usize>> {
    let positive: Vec<usize> = (0..weights.len()).filter(|&index| weights[index] > 0.0).collect();
    let mut law = Law::from([(positive[..k].to_vec(), 1.0)]);
    for &newcomer in &positive[k..] {
        let (before, after) = (inclusion(&weights[..newcomer], k), inclusion(&weights[..=newcomer], k));
        for (subset, chance) in std::mem::take(&mut law) {
            for &leaver in &subset {
                let next = subset.iter().copied().filter(|&member| member != leaver).chain([newcomer]).collect();
                *law.entry(next).or_default() += chance * (1.0 - after[leaver] / before[leaver]).max(0.0);
            }
            *law.entry(subset).or_default() += chance * (1.0 - after[newcomer]);
        }
    }
    law
}
