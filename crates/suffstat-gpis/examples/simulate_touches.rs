//! Prints a table of simulated touches on a pebble, in millimetres.

mod pebble;

use rand::SeedableRng;
use rand_pcg::Pcg64;

fn main() {
    let (pebble, mut rng) = (pebble::Pebble::new(0), Pcg64::seed_from_u64(1));
    println!("# Simulated touches, in millimetres\nx,y,z,nx,ny,nz");
    for _ in 0..300 {
        let contact = pebble.touch_at_random(&mut rng);
        let numbers = contact.point.into_iter().chain(contact.normal.into_iter().flatten());
        println!("{}", numbers.map(|number| format!("{number:.3}")).collect::<Vec<_>>().join(","));
    }
}
