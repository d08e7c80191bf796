//! The prediction of a raster's pixels: by least squares from twelve earlier neighbours, and from other bands.

use std::sync::Arc;

use super::{
    coder::Coder,
    odds::{Expectation, Odds, class, hash},
    strip::{Raster, Strip},
};

const CONTEXTS: usize = 4;
/// The earlier neighbours, as the columns to the right and the rows up. The nearest come first.
const NEIGHBOURS: [[isize; 2]; 12] = [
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
/// How far they reach to the left, to the right and up.
const REACH: usize = 2;
/// What each neighbour's error counts toward the scale of the law. They add up to 1.
const ERROR_SHARES: [f32; 12] =
    [0.16, 0.16, 0.1, 0.1, 0.08, 0.08, 0.06, 0.06, 0.06, 0.06, 0.04, 0.04];
/// The rises of earlier bands at the pixel.
const BESIDE: usize = 4;
const INPUTS: usize = NEIGHBOURS.len() + BESIDE;

/// Within these sizes no sum overflows, so that nothing is ever NaN.
const MOST_RISE: i64 = 1 << 30;
const MOST_WEIGHT: f32 = 1e3;
/// After so many pixels the weights are solved for again, and the sums keep this share of their size.
const BATCH: u32 = 64;
const MEMORY: f32 = 0.97;
const RIDGE: f32 = 4.0;

/// A pixel, as its later neighbours see it. A hole has a neighbour's number.
#[derive(Clone, Copy, Default)]
struct Seen {
    number: i64,
    error: f32,
    is_hole: bool,
}

/// Writes the strip's pixels, or reads their numbers into them. Its holes are known.
pub(super) fn code(strip: &Strip, coder: &mut Coder<'_>, pixels: &mut [Option<i64>]) -> Option<()> {
    let (mut predictor, mut odds) = (Predictor::new(), Odds::new(pixels.len() / 2));
    // The last rows and this one, each with a margin on both sides.
    let stride = strip.width + 2 * REACH;
    let (mut seen, first) = (vec![Seen::default(); (REACH + 1) * stride], REACH * stride + REACH);
    let backs = NEIGHBOURS.map(|[right, up]| (up * stride as isize - right) as usize);
    for (row, pixels) in strip.rows.clone().zip(pixels.chunks_mut(strip.width)) {
        let above = seen[first - stride];
        seen[first - REACH..first].fill(above);
        for (column, (place, pixel)) in (first..).zip(pixels).enumerate() {
            if row == strip.rows.start {
                // Above the first row lies its latest number.
                let latest = seen[place - 1];
                backs
                    .iter()
                    .filter(|&&back| back > REACH)
                    .for_each(|back| seen[place - back] = latest);
            }
            let around = backs.map(|back| seen[place - back]);
            let Some(number) = pixel else {
                let nearest = around[..4].iter().find(|other| !other.is_hole);
                seen[place] = Seen { is_hole: true, ..*nearest.unwrap_or(&around[0]) };
                continue;
            };
            let predicted = predictor.predict(&Surroundings {
                numbers: around.map(|other| other.number),
                errors: around.map(|other| other.error),
                beside: beside(strip, row, column),
            });
            let step = odds.code(coder, number.wrapping_sub(predicted.base), &predicted.law);
            *number = predicted.base.wrapping_add(step);
            seen[place] = Seen {
                number: *number,
                error: predictor.learn(&predicted, *number),
                is_hole: false,
            };
            if coder.is_spent() {
                return None;
            }
        }
        let last = seen[first + strip.width - 1];
        seen[first + strip.width..].fill(last);
        seen.copy_within(stride.., 0);
    }
    Some(())
}

/// In the band before, the rises from the pixels to the left, above and above left; and in the one before that, the
/// sum of the first two. Each is 0 at a hole or the border.
#[inline]
fn beside(strip: &Strip, row: usize, column: usize) -> [f32; BESIDE] {
    let rises = |band: &Option<Arc<Raster>>| {
        let Some(band) = band.as_ref().filter(|_| row > 0 && column > 0) else { return [0.0; 3] };
        let place = row * band.width + column;
        [1, band.width, band.width + 1].map(|back| {
            band.pixels[place - back]
                .zip(band.pixels[place])
                .map_or(0.0, |(from, to)| rise(from, to))
        })
    };
    let ([left, above, corner], earlier) = (rises(&strip.bands[0]), rises(&strip.bands[1]));
    [left, above, corner, earlier[0] + earlier[1]]
}

/// One number less another, as an input.
#[inline]
fn rise(from: i64, to: i64) -> f32 {
    to.wrapping_sub(from).clamp(-MOST_RISE, MOST_RISE) as i32 as f32
}

/// What is known before a pixel is coded.
struct Surroundings {
    /// At each of the [`NEIGHBOURS`]: its number, and how far the prediction missed that.
    numbers: [i64; NEIGHBOURS.len()],
    errors: [f32; NEIGHBOURS.len()],
    beside: [f32; BESIDE],
}

/// A pixel is coded as its difference from `base`.
struct Prediction {
    base: i64,
    law: Expectation<CONTEXTS>,
    scale: f32,
    /// From `base`, the level that the inputs are measured from.
    origin: f32,
    inputs: [f32; INPUTS],
}

/// Weighted least squares that forgets. A pixel counts less the rougher its surroundings and the worse its
/// error, so that edges do not decide the weights.
struct Predictor {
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
    fn new() -> Self {
        Self {
            weights: [0.0; INPUTS],
            products: [[0.0; INPUTS]; INPUTS],
            targets: [0.0; INPUTS],
            recent_error: 1.0,
            learned: 0,
        }
    }

    #[inline]
    fn predict(&self, around: &Surroundings) -> Prediction {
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
    fn learn(&mut self, predicted: &Prediction, number: i64) -> f32 {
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
