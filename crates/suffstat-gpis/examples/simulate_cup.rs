//! Prints a table of simulated touches on a cup with a wall of 2 mm, in millimetres. With the argument `strokes`,
//! a finger slides over it instead.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

const HALF_WALL: f64 = 1.0;

/// A place on the profile of the wall's middle, as radius and height, with the outward normal there.
/// `along` runs from 0 at the middle of the base to 1 at the rim, which is about 105 mm.
fn profile(along: f64) -> [[f64; 2]; 2] {
    let turn = (PI / 2.0 - 0.12) * ((along - 0.2) / 0.15).clamp(0.0, 1.0);
    let (flat, side) = (20.0 * (along / 0.2).min(1.0), 70.0 * ((along - 0.35) / 0.65).max(0.0));
    let (sin, cos) = turn.sin_cos();
    [[flat + 11.0 * sin + side * cos, 11.0 * (1.0 - cos) + side * sin], [sin, -cos]]
}

#[derive(Clone, Copy)]
struct Place {
    along: f64,
    angle: f64,
    /// 1 on the outer face, and −1 on the inner.
    side: f64,
}

impl Place {
    /// They lie evenly over the area.
    fn random(rng: &mut Pcg64) -> Self {
        loop {
            let (along, angle) = (rng.random(), rng.random_range(0.0..TAU));
            if rng.random_range(0.0..40.0) <= profile(along)[0][0] {
                return Self { along, angle, side: if rng.random() { 1.0 } else { -1.0 } };
            }
        }
    }

    /// About 1.5 mm further, at this angle to the way up the wall, unless the wall ends.
    fn slid(self, heading: f64) -> Option<Self> {
        let along = self.along + 1.5 * heading.cos() / 105.0;
        let angle = self.angle + 1.5 * heading.sin() / profile(self.along)[0][0];
        (0.02..1.0).contains(&along).then_some(Self { along, angle, ..self })
    }

    fn print(self, rng: &mut Pcg64) {
        let ([[radius, height], normal], (sin, cos)) = (profile(self.along), self.angle.sin_cos());
        let [out, up] = normal.map(|x| self.side * x);
        let (radius, height) = (radius + HALF_WALL * out, height + HALF_WALL * up);
        let exact = [radius * cos, radius * sin, height, out * cos, out * sin, up];
        let noisy = exact.into_iter().zip([0.2, 0.2, 0.2, 0.04, 0.04, 0.04]);
        let numbers =
            noisy.map(|(x, std)| format!("{:.2}", x + std * rng.sample::<f64, _>(StandardNormal)));
        println!("{}", numbers.collect::<Vec<_>>().join(","));
    }
}

fn main() {
    let is_stroked = std::env::args().nth(1).is_some_and(|kind| kind == "strokes");
    let mut rng = Pcg64::seed_from_u64(1);
    println!("# Simulated touches, in millimetres\nx,y,z,nx,ny,nz");
    for _ in 0..if is_stroked { 40 } else { 400 } {
        let start = Place::random(&mut rng);
        let heading = is_stroked.then(|| rng.random_range(0.0..TAU));
        let way = std::iter::successors(Some(start), |place| place.slid(heading?));
        way.take(40).for_each(|place| place.print(&mut rng));
    }
}
