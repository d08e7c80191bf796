//! The latency of a live map. A control loop cares for the tail, so this prints percentiles.

#[allow(dead_code)]
#[path = "../../crates/suffstat-gpis/examples/pebble/mod.rs"]
mod pebble;

use std::{hint::black_box, time::Instant};

use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_gpis::{Admission, LiveMap, SurfaceParameters};

const TRIALS: usize = 500;
/// Distances and suggestions are timed in one trial of this many.
const SLOW_STRIDE: usize = 50;

fn timed<T>(times: &mut Vec<f64>, job: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(job());
    times.push(1e3 * start.elapsed().as_secs_f64());
    result
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if filter.is_some_and(|filter| !"live map".contains(&filter)) {
        return;
    }
    let (pebble, mut rng) = (pebble::Pebble::new(0), Pcg64::seed_from_u64(1));
    let mut map = LiveMap::builder(SurfaceParameters::for_object(100.0, 0.2)).build().unwrap();
    let mut inserted = 0;
    for size in [1_000, 100_000] {
        for _ in std::mem::replace(&mut inserted, size)..size {
            map.insert(pebble.touch_at_random(&mut rng)).unwrap();
        }
        let [mut inserts, mut removals, mut means, mut queries] = [const { Vec::new() }; 4];
        let [mut distances, mut suggestions] = [const { Vec::new() }; 2];
        let mut allocations = 0;
        for trial in 0..TRIALS {
            let contact = pebble.touch_at_random(&mut rng);
            timed(&mut means, || map.surface().mean(contact.point).unwrap());
            timed(&mut queries, || map.surface().query(contact.point).unwrap());
            if trial % SLOW_STRIDE == 0 {
                let outside = contact.point.map(|x| 1.1 * x);
                timed(&mut distances, || map.surface().distance(outside).unwrap());
                timed(&mut suggestions, || map.surface().suggest(1).unwrap());
            }
            allocations +=
                allocation_counter::measure(|| _ = black_box(map.surface().query(contact.point)))
                    .count_total;
            if let Admission::Admitted(id) = timed(&mut inserts, || map.insert(contact).unwrap()) {
                timed(&mut removals, || map.remove(id));
            }
        }
        println!("live map of {size} contacts: {allocations} allocations in {TRIALS} queries");
        for (name, mut times) in [
            ("insert", inserts),
            ("remove", removals),
            ("mean", means),
            ("mean and std", queries),
            ("distance", distances),
            ("suggest", suggestions),
        ] {
            times.sort_by(f64::total_cmp);
            let mean = times.iter().sum::<f64>() / times.len() as f64;
            println!(
                "  {name:<13} mean {mean:.4} ms, median {:.4} ms, 99th percentile {:.4} ms",
                times[times.len() / 2],
                times[times.len() * 99 / 100]
            );
        }
    }
}
