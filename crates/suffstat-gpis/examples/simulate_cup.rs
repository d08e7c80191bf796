//! Prints a table of simulated touches on a cup with a wall of 2 mm, in millimetres.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

const HALF_WALL: f64 = 1.0;

/// A place on the profile of the wall's middle, as radius and height, with the outward normal there.
/// `along` runs from 0 at the middle of the base to 1 at the rim.
fn profile(along: f64) -> [[f64; 2]; 2] {
    let turn = (PI / 2.0 - 0.12) * ((along - 0.2) / 0.15).clamp(0.0, 1.0);
    let (flat, side) = (20.0 * (along / 0.2).min(1.0), 70.0 * ((along - 0.35) / 0.65).max(0.0));
    let (sin, cos) = turn.sin_cos();
    [[flat + 11.0 * sin + side * cos, 11.0 * (1.0 - cos) + side * sin], [sin, -cos]]
}

fn main() {
    let mut rng = Pcg64::seed_from_u64(1);
    println!("# Simulated touches, in millimetres\nx,y,z,nx,ny,nz");
    let mut count = 0;
    while count < 400 {
        let ([[radius, height], normal], (sin, cos)) =
            (profile(rng.random()), rng.random_range(0.0..TAU).sin_cos());
        // Touches lie evenly over the area.
        if rng.random_range(0.0..40.0) > radius {
            continue;
        }
        let side = if rng.random() { 1.0 } else { -1.0 };
        let [out, up] = normal.map(|x| side * x);
        let (radius, height) = (radius + HALF_WALL * out, height + HALF_WALL * up);
        let exact = [radius * cos, radius * sin, height, out * cos, out * sin, up];
        let noisy = exact.into_iter().zip([0.2, 0.2, 0.2, 0.04, 0.04, 0.04]);
        let numbers =
            noisy.map(|(x, std)| format!("{:.2}", x + std * rng.sample::<f64, _>(StandardNormal)));
        println!("{}", numbers.collect::<Vec<_>>().join(","));
        count += 1;
    }
}
