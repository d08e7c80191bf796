//! One pass over a chain or a lattice, and a whole selection.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat::{
    Budget,
    info::Model,
    mrf::{GaussianField, Samples},
};

fn random_walk(length: usize) -> Samples {
    let steps = Pcg64::seed_from_u64(1).sample_iter::<f64, _>(StandardNormal).take(length);
    let walk = steps.scan(0.0, |level, step| {
        *level += step;
        Some(*level)
    });
    Samples::signal(walk.collect()).unwrap()
}

/// Noisy rings, which have edges in every direction.
fn rings(side: usize) -> Samples {
    let mut rng = Pcg64::seed_from_u64(2);
    let ring = |i: usize| (((i / side) as f64).hypot((i % side) as f64) / 40.0).floor() % 3.0;
    Samples::image(
        side,
        side,
        1,
        (0..side * side).map(|i| 80.0 * ring(i) + rng.random_range(0.0..8.0)),
    )
    .unwrap()
}

fn fields(c: &mut Criterion) {
    for (name, samples) in
        [("chain of a million", random_walk(1_000_000)), ("lattice of 512²", rings(512))]
    {
        let field = GaussianField::new(&samples).unwrap();
        let weights: Vec<f64> = (0..field.sample_count()).map(|i| f64::from(i % 21 == 0)).collect();
        let mut group = c.benchmark_group(name);
        group.sample_size(10);
        group.bench_function("mean and variances", |b| {
            b.iter(|| field.condition(&weights).unwrap())
        });
        group.bench_function("select 5%", |b| {
            b.iter(|| suffstat::select(&samples, Budget::Share(0.05)).unwrap())
        });
    }
}

criterion_group!(benches, fields);
criterion_main!(benches);
