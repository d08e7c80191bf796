//! The prediction of a raster's pixels: by least squares from twelve earlier neighbours, and from other bands.

use super::odds::{Expectation, class, hash};

pub(super) const CONTEXTS: usize = 4;
/// The earlier neighbours, as the columns to the right and the rows up. The nearest come first.
pub(super) const NEIGHBOURS: [[isize; 2]; 12] = [
    [-1, 0],
    [0, 1],
    [-1, 1],
    [1, 1],
    [-2, 0],
    [0, 2],
    [-2, 1],
    [2, 1],
    [-1, 2],
    [1, 2],
    [-2, 2],
    [2, 2],
];
/// What each neighbour's error counts toward the scale of the law. They add up to 1.
const ERROR_SHARES: [f32; 12] =
    [0.16, 0.16, 0.1, 0.1, 0.08, 0.08, 0.06, 0.06, 0.06, 0.06, 0.04, 0.04];
/// The rises of earlier bands at the pixel.
pub(super) const BESIDE: usize = 4;
const INPUTS: usize = NEIGHBOURS.len() + BESIDE;

/// Within these sizes no sum overflows, so that nothing is ever NaN.
const MOST_RISE: i64 = 1 << 30;
const MOST_WEIGHT: f32 = 1e3;
/// After so many pixels the weights are solved for again, and the sums keep this share of their size.
const BATCH: u32 = 64;
const MEMORY: f32 = 0.97;
const RIDGE: f32 = 4.0;

/// One number less another, as an input.
#[inline]
pub(super) fn rise(from: i64, to: i64) -> f32 {
    to.wrapping_sub(from).clamp(-MOST_RISE, MOST_RISE) as i32 as f32
}

/// What is known before a pixel is coded.
pub(super) struct Surroundings {
    /// At each of the [`NEIGHBOURS`]: its number, and how far the prediction missed that.
    pub(super) numbers: [i64; NEIGHBOURS.len()],
    pub(super) errors: [f32; NEIGHBOURS.len()],
    pub(super) beside: [f32; BESIDE],
}

/// A pixel is coded as its difference from `base`.
pub(super) struct Prediction {
    pub(super) base: i64,
    pub(super) law: Expectation<CONTEXTS>,
    scale: f32,
    /// From `base`, the level that the inputs are measured from.
    origin: f32,
    inputs: [f32; INPUTS],
}

/// Weighted least squares that forgets. A pixel counts less the rougher its surroundings and the worse its
/// error, so that edges do not decide the weights.
pub(super) struct Predictor {
    weights: [f32; INPUTS],
    /// The normal equations.
    products: [[f32; INPUTS]; INPUTS],
    targets: [f32; INPUTS],
    recent_error: f32,
    learned: u32,
}

/// In a fixed order, which four lanes can follow.
#[inline]
fn dot<const N: usize>(first: &[f32; N], second: &[f32; N]) -> f32 {
    let mut lanes = [0.0; 4];
    (0..N).for_each(|place| lanes[place % 4] += first[place] * second[place]);
    (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
}

impl Predictor {
    pub(super) fn new() -> Self {
        Self {
            weights: [0.0; INPUTS],
            products: [[0.0; INPUTS]; INPUTS],
            targets: [0.0; INPUTS],
            recent_error: 1.0,
            learned: 0,
        }
    }

    #[inline]
    pub(super) fn predict(&self, around: &Surroundings) -> Prediction {
        // The median predictor of JPEG-LS is exact beside an edge, where no linear one is.
        let [left, above, corner, ..] = around.numbers;
        let base =
            left.wrapping_add(above).wrapping_sub(corner).clamp(left.min(above), left.max(above));
        let rises = around.numbers.map(|number| rise(base, number));
        let origin = 0.5 * (rises[0] + rises[1]);
        let mut inputs = [0.0; INPUTS];
        inputs[..rises.len()].copy_from_slice(&rises.map(|rise| rise - origin));
        inputs[rises.len()..].copy_from_slice(&around.beside);
        let centre = origin + dot(&inputs, &self.weights);
        let scale = 0.03 + 0.63 * dot(&around.errors, &ERROR_SHARES) + 0.07 * self.recent_error;

        let digit = |pattern: u32, rise: &f32| 5 * pattern + (rise.clamp(-2.0, 2.0) + 2.0) as u32;
        let nearest = rises[..4].iter().fold(0, digit);
        let contexts = [
            hash(rises[0].to_bits(), rises[1].to_bits()),
            hash(nearest, class(8.0 * scale) >> 2),
            rises[4..10].iter().fold(nearest, digit),
            base as u32,
        ];
        let law = Expectation { centre, sharpness: scale.recip(), contexts };
        Prediction { base, law, scale, origin, inputs }
    }

    /// Returns the size of the error.
    #[inline]
    pub(super) fn learn(&mut self, predicted: &Prediction, number: i64) -> f32 {
        let Prediction { base, law, scale, origin, inputs } = predicted;
        let found = rise(*base, number);
        let error = (found - law.centre).abs();
        // The floor keeps it clear of subnormal numbers, which are slow.
        self.recent_error += 0.03 * (error.max(1e-3) - self.recent_error);
        if *inputs == [0.0; INPUTS] {
            return error;
        }
        let spread = 0.3 + scale + 0.5 * error;
        let weight = (spread * spread).recip();
        for ((row, target), input) in self.products.iter_mut().zip(&mut self.targets).zip(inputs) {
            let weighted = weight * input;
            row.iter_mut().zip(inputs).for_each(|(sum, other)| *sum += weighted * other);
            *target += weighted * (found - origin);
        }
        self.learned += 1;
        if self.learned.is_multiple_of(BATCH) {
            self.solve();
        }
        error
    }

    /// Two sweeps of Gauss–Seidel from the last weights.
    fn solve(&mut self) {
        for place in (0..INPUTS).chain(0..INPUTS) {
            let (row, weight) = (&self.products[place], self.weights[place]);
            let rest = self.targets[place] - dot(row, &self.weights) - RIDGE * weight;
            self.weights[place] =
                (weight + rest / (row[place] + RIDGE)).clamp(-MOST_WEIGHT, MOST_WEIGHT);
        }
        let sums = self.products.as_flattened_mut().iter_mut().chain(&mut self.targets);
        sums.for_each(|sum| *sum = if sum.abs() < 1e-9 { 0.0 } else { MEMORY * *sum });
    }
}
