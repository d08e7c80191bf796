//! Forward–backward and a Hessian product on a discrete chain.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat::{
    info::{Curvature, Model},
    mrf::{DiscreteChain, GaussianField, Samples, StandardMisfit},
};

fn discrete(c: &mut Criterion) {
    let mut rng = Pcg64::seed_from_u64(1);
    let wave =
        (0..10_000).map(|i| 40.0 * (f64::from(i) / 99.0).sin() + rng.random_range(-2.0..2.0));
    let samples = Samples::signal(wave.collect()).unwrap();
    // A loose prior lets every state reach every other, which is the slowest case.
    for (transitions, smoothness) in [("banded", 0.5), ("dense", 0.001)] {
        let builder = GaussianField::builder(&samples).noise_std(1.0).edge_sensitivity(0.0);
        let field = builder.smoothness(smoothness).build().unwrap();
        let chain = DiscreteChain::with_states(&field, StandardMisfit::student(), 256).unwrap();
        let weights = chain.full_weights();
        let posterior = chain.condition(&weights).unwrap();
        let mut group = c.benchmark_group(format!("10,000 samples, 256 states, {transitions}"));
        group.sample_size(10);
        group.bench_function("mean", |b| b.iter(|| chain.condition(&weights).unwrap().mean()));
        group.bench_function("Hessian product", |b| {
            b.iter(|| chain.hessian_product(&posterior, &weights).unwrap())
        });
    }
}

criterion_group!(benches, discrete);
criterion_main!(benches);
