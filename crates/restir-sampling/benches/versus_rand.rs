//! This crate beside `rand` and `rand_distr`, with the same generator and the same inputs.
//!
//! Each case is named `TASK/ours/N` or `TASK/rand/N`, so the speed-up is the second time over the first.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom, index};
use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use restir_sampling::{AliasTable, GuideTable, SampleStream, sample_indices};

const LENGTHS: [usize; 2] = [1000, 10_000_000];
const SAMPLE_SIZES: [usize; 2] = [10, 100];
/// Draws from a table are timed this many at a time.
const DRAWS: usize = 1000;
/// Short inputs take turns, up to this many weights in all, or the branch predictor would learn one by heart.
const POOL: usize = 64_000;

struct Inputs {
    weights: Vec<f64>,
    len: usize,
}

impl Inputs {
    /// Weights that span two orders of magnitude.
    fn new(len: usize) -> Self {
        let mut rng = SmallRng::seed_from_u64(1);
        Self { weights: (0..len.max(POOL)).map(|_| 100_f64.powf(rng.random())).collect(), len }
    }

    fn time<O>(&self, criterion: &mut Criterion, task: &str, who: &str, run: impl Fn(&[f64], &mut SmallRng) -> O) {
        let mut group = criterion.benchmark_group(task);
        group.sampling_mode(SamplingMode::Flat);
        let mut rng = SmallRng::seed_from_u64(2);
        let mut inputs = self.weights.chunks_exact(self.len).cycle();
        group.bench_function(BenchmarkId::new(who, self.len), |bencher| {
            bencher.iter(|| run(black_box(inputs.next().unwrap()), &mut rng));
        });
    }

    fn compare<A, B>(
        &self,
        criterion: &mut Criterion,
        task: &str,
        ours: impl Fn(&[f64], &mut SmallRng) -> A,
        theirs: impl Fn(&[f64], &mut SmallRng) -> B,
    ) {
        self.time(criterion, task, "ours", ours);
        self.time(criterion, task, "rand", theirs);
    }
}

fn draw_many(mut draw: impl FnMut() -> usize) -> usize {
    (0..DRAWS).fold(0, |checksum, _| checksum ^ draw())
}

fn indexed(weights: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    weights.iter().copied().enumerate()
}

/// A stream whose length is unknown, and whose every item has to be read.
fn filtered(weights: &[f64]) -> impl Iterator<Item = &f64> {
    weights.iter().filter(|&&weight| weight > 0.0)
}

fn tables(criterion: &mut Criterion, inputs: &Inputs) {
    let our_alias = |weights: &[f64]| AliasTable::new(weights.iter().copied()).unwrap();
    let their_alias = |weights: &[f64]| WeightedAliasIndex::new(weights.to_vec()).unwrap();
    let our_cdf = |weights: &[f64]| GuideTable::new(weights.iter().copied()).unwrap();
    let their_cdf = |weights: &[f64]| WeightedIndex::<f64>::new(weights).unwrap();
    inputs.compare(criterion, "alias_build", |weights, _| our_alias(weights), |weights, _| their_alias(weights));
    inputs.compare(criterion, "cdf_build", |weights, _| our_cdf(weights), |weights, _| their_cdf(weights));

    let weights = &inputs.weights[..inputs.len];
    let (ours, theirs) = (our_alias(weights), their_alias(weights));
    inputs.compare(
        criterion,
        "alias_draw",
        |_, rng| draw_many(|| ours.sample(rng)),
        |_, rng| draw_many(|| theirs.sample(rng)),
    );
    let (ours, theirs) = (our_cdf(weights), their_cdf(weights));
    inputs.compare(
        criterion,
        "cdf_draw",
        |_, rng| draw_many(|| ours.sample(rng)),
        |_, rng| draw_many(|| theirs.sample(rng)),
    );
}

fn streams(criterion: &mut Criterion, inputs: &Inputs) {
    inputs.compare(
        criterion,
        "weighted_one",
        |weights, rng| indexed(weights).sample_one_weighted(rng).unwrap(),
        |weights, rng| *weights.choose_weighted(rng, |&weight| weight).unwrap(),
    );
    for k in SAMPLE_SIZES.map(black_box) {
        inputs.compare(
            criterion,
            &format!("indices_k{k}"),
            |weights, rng| sample_indices(weights.len(), k, rng),
            |weights, rng| index::sample(rng, weights.len(), k),
        );
        inputs.compare(
            criterion,
            &format!("uniform_sized_k{k}"),
            |weights, rng| weights.iter().copied().sample_uniform(k, rng),
            |weights, rng| weights.iter().copied().sample(rng, k),
        );
        inputs.compare(
            criterion,
            &format!("uniform_unsized_k{k}"),
            |weights, rng| filtered(weights).copied().sample_uniform(k, rng),
            |weights, rng| filtered(weights).copied().sample(rng, k),
        );
        inputs.compare(
            criterion,
            &format!("successive_k{k}"),
            |weights, rng| indexed(weights).sample_successive(k, rng).unwrap(),
            |weights, rng| index::sample_weighted(rng, weights.len(), |index| weights[index], k).unwrap(),
        );
        // `rand` has no sampler with this distribution.
        inputs.time(criterion, &format!("proportional_k{k}"), "ours", |weights, rng| {
            indexed(weights).sample_proportional(k, rng).unwrap()
        });
    }
}

fn all(criterion: &mut Criterion) {
    for inputs in LENGTHS.into_iter().map(Inputs::new) {
        tables(criterion, &inputs);
        streams(criterion, &inputs);
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800));
    targets = all
}
criterion_main!(benches);
