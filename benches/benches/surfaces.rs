//! From simulated contacts to a mesh.

#[allow(dead_code)]
#[path = "../../crates/suffstat-gpis/examples/pebble/mod.rs"]
mod pebble;

use criterion::{Criterion, criterion_group, criterion_main};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_gpis::{Contact, Surface};

fn touches(count: usize) -> Vec<Contact<3>> {
    let (pebble, mut rng) = (pebble::Pebble::new(0), Pcg64::seed_from_u64(1));
    (0..count).map(|_| pebble.touch_at_random(&mut rng)).collect()
}

fn surfaces(c: &mut Criterion) {
    let mut group = c.benchmark_group("contacts to a mesh");
    group.sample_size(10);
    for count in [300, 100_000, 1_000_000] {
        let contacts = touches(count);
        group.bench_function(count.to_string(), |b| {
            b.iter(|| Surface::fit(&contacts).unwrap().mesh(None).unwrap())
        });
    }
}

criterion_group!(benches, surfaces);
criterion_main!(benches);
