//! The paper's two simulated examples, a step and a junction, shared by the checks and the pictures.

use anyhow::Result;
use rand::SeedableRng;
use rand_distr::{Distribution, Normal};
use rand_pcg::Pcg64;
use suffstat::{
    Budget,
    mrf::{GaussianField, Samples},
    solvers::Continuation,
};

pub(crate) const NOISE_STD: f64 = 0.1;
pub(crate) const SMOOTHNESS: f64 = 500.0;
pub(crate) const EDGE_SENSITIVITY: f64 = 1000.0;
/// The price of a sample in Figure 1, in nats.
pub(crate) const LAMBDA: f64 = 0.1;

pub(crate) const STEP_LENGTH: usize = 32;
/// The two borders, and the samples on either side of the edge.
pub(crate) const STEP_FEATURES: [usize; 4] =
    [0, STEP_LENGTH / 2 - 1, STEP_LENGTH / 2, STEP_LENGTH - 1];

pub(crate) const JUNCTION_WIDTH: usize = 40;
pub(crate) const JUNCTION_HEIGHT: usize = 32;
/// In the order in which the paper ranks them.
pub(crate) const JUNCTION_FEATURES: [Feature; 4] = [
    Feature { name: "T-junction", row: 8, column: 20 },
    Feature { name: "corner", row: 8, column: 8 },
    Feature { name: "edge", row: 16, column: 8 },
    Feature { name: "flat", row: 16, column: 14 },
];

/// The point where four pixels meet; `row` and `column` are those of the lower right one.
pub(crate) struct Feature {
    pub(crate) name: &'static str,
    pub(crate) row: usize,
    pub(crate) column: usize,
}

impl Feature {
    pub(crate) fn pixels(&self, map: &[f64]) -> [f64; 4] {
        let last = self.row * JUNCTION_WIDTH + self.column;
        [JUNCTION_WIDTH + 1, JUNCTION_WIDTH, 1, 0].map(|back| map[last - back])
    }

    pub(crate) fn sum(&self, map: &[f64]) -> f64 {
        self.pixels(map).iter().sum()
    }
}

/// A step from 0 to 1 with Gaussian noise added.
pub(crate) fn step(added_std: f64, seed: u64) -> Result<Samples> {
    let noise = Normal::new(0.0, added_std)?.sample_iter(Pcg64::seed_from_u64(seed));
    let levels = (0..STEP_LENGTH).map(|i| f64::from(i >= STEP_LENGTH / 2));
    Ok(Samples::signal(levels.zip(noise).map(|(level, noise)| level + noise).collect())?)
}

/// Two touching rectangles of grey levels 1 and 2 on a ground of 0.
pub(crate) fn junction() -> Result<Samples> {
    let level = |pixel| match (pixel / JUNCTION_WIDTH, pixel % JUNCTION_WIDTH) {
        (8..24, 8..20) => 1.0,
        (8..24, 20..32) => 2.0,
        _ => 0.0,
    };
    let values = (0..JUNCTION_WIDTH * JUNCTION_HEIGHT).map(level);
    Ok(Samples::image(JUNCTION_WIDTH, JUNCTION_HEIGHT, 1, values)?)
}

/// A 7×6 image of one noisy corner, small enough to check entry by entry.
pub(crate) fn noisy_patch() -> Result<Samples> {
    let (width, height) = (7, 6);
    let noise = Normal::new(0.0, 0.03)?.sample_iter(Pcg64::seed_from_u64(0));
    let levels = (0..width * height).map(|i| f64::from(i % width >= 3 && i / width >= 3));
    let values = levels.zip(noise).map(|(level, noise)| level + noise);
    Ok(Samples::image(width, height, 1, values)?)
}

pub(crate) fn field(samples: &Samples) -> Result<GaussianField> {
    field_with_smoothness(samples, SMOOTHNESS)
}

pub(crate) fn field_with_smoothness(samples: &Samples, smoothness: f64) -> Result<GaussianField> {
    let builder = GaussianField::builder(samples).noise_std(NOISE_STD);
    Ok(builder.smoothness(smoothness).edge_sensitivity(EDGE_SENSITIVITY).build()?)
}

/// The continuation's weights at [`LAMBDA`].
pub(crate) fn relaxed_weights(field: &GaussianField) -> Result<Vec<f64>> {
    let path = Continuation::new(Budget::Lambda(LAMBDA)).relax(field)?;
    Ok(path.last().weights().to_vec())
}
