//! Finds a whisker's tip from one sensor reading.
//!
//! In calibration, a pin pushes the whisker through many positions while the sensor at its root is read.
//! All pin positions that give one reading lie along the same bent shaft, so that reading's contour is
//! the shaft, and the tip lies one shaft's length along it. The calibration here is simulated: a shaft
//! that bends into a circular arc, and a sensor that reads its curvature.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::Surface;

/// In millimetres.
const SHAFT: f64 = 70.0;
/// Every contour meets at the root, where the field has no one value, so calibration starts this far out.
const FIRST_PIN: f64 = 15.0;

fn on_shaft(curvature: f64, arc_length: f64) -> [f64; 2] {
    let angle = curvature * arc_length;
    [angle.sin() / curvature, (1.0 - angle.cos()) / curvature]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = Pcg64::seed_from_u64(1);
    let (mut pins, mut readings) = (Vec::new(), Vec::new());
    for _ in 0..400 {
        let curvature = rng.random_range(0.002..0.02);
        pins.push(on_shaft(curvature, rng.random_range(FIRST_PIN..SHAFT + 10.0)));
        readings.push(curvature + 2e-5 * rng.sample::<f64, _>(StandardNormal));
    }

    let reading = 0.011;
    let contours = Surface::builder().measured(&pins, &readings, reading).fit()?.contours(None)?;
    let shaft = contours.first().ok_or("this reading lies outside the calibration")?;
    // The stretch from the root to the contour's start is short enough to count as straight.
    let from_root = |point: &[f64; 2]| point[0].hypot(point[1]);
    let start = shaft
        .points()
        .iter()
        .min_by(|a, b| from_root(a).total_cmp(&from_root(b)))
        .ok_or("the contour is empty")?;
    let rest = SHAFT - from_root(start);
    let tip = shaft
        .walk(*start, rest)
        .or(shaft.walk(*start, -rest))
        .ok_or("the shaft leaves the calibration")?;

    let truth = on_shaft(reading, SHAFT);
    println!(
        "tip at {tip:.2?} mm, {:.2} mm from the simulated truth",
        (tip[0] - truth[0]).hypot(tip[1] - truth[1])
    );
    Ok(())
}
