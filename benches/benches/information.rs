//! Mutual information from 100,000 draws, ranking included.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat::info::{Draws, kraskov_mutual_information};

const DRAWS: usize = 100_000;

fn kraskov(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kraskov");
    group.sample_size(10);
    for (name, dimension, step) in [("scalars", 1, 1e-12), ("tied", 1, 0.1), ("vectors", 2, 1e-12)]
    {
        let mut normal = Pcg64::seed_from_u64(1).sample_iter::<f64, _>(StandardNormal);
        let round = |value: f64| (value / step).round();
        let pair = |_| {
            let (x, noise) = (normal.next().unwrap(), normal.next().unwrap());
            (round(x), round(0.8 * x + 0.6 * noise))
        };
        let (x, y): (Vec<f64>, Vec<f64>) = (0..DRAWS * dimension).map(pair).unzip();
        let draws = |values| Draws::vectors(dimension, values).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| kraskov_mutual_information(&draws(&x), &draws(&y), 3).unwrap())
        });
    }
    group.finish();
}

criterion_group!(benches, kraskov);
criterion_main!(benches);
