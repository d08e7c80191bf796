//! Prints a table of simulated touches on a pebble, in millimetres. With the argument `grasp`, it prints a few others, in
//! a frame that lies at (30, −20, 10) and is turned a quarter about z.

mod pebble;

use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_gpis::Pose;

fn main() {
    let (count, seed, frame) = match std::env::args().nth(1).as_deref() {
        Some("grasp") => {
            let turn = Pose::planar([0.0; 2], std::f64::consts::FRAC_PI_2).spatial();
            (20, 2, Pose::shift([30.0, -20.0, 10.0]).after(&turn).inverse())
        }
        _ => (300, 1, Pose::default()),
    };
    let (pebble, mut rng) = (pebble::Pebble::new(0), Pcg64::seed_from_u64(seed));
    println!("# Simulated touches, in millimetres\nx,y,z,nx,ny,nz");
    for _ in 0..count {
        let contact = pebble.touch_at_random(&mut rng);
        let normal = contact.normal.into_iter().flat_map(|normal| frame.rotate(normal));
        let numbers = frame.apply(contact.point).into_iter().chain(normal);
        println!("{}", numbers.map(|number| format!("{number:.3}")).collect::<Vec<_>>().join(","));
    }
}
