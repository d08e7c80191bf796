//! A band as corrections to an interpolation from ever finer lattices, as in SZ3 (Zhao et al., 2021).
//!
//! Each pixel is predicted from the restored ones around it, and corrected by a whole number of steps if it is too
//! far off. On a smooth surface nearly every correction is 0. The rule is part of the stored format, and uses only
//! IEEE 754's exactly rounded operations.

use serde::{Deserialize, Serialize};

/// What the step is divided by in each pass, from the last. An early pixel's error is passed on to many others.
const FINER: [f64; 9] = [1.0, 1.1, 1.2, 1.3, 1.45, 1.6, 1.75, 1.9, 2.0];
/// An error of up to this share of a step is left, as a correction would cost more than it saves.
const DEAD_ZONE: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pyramid {
    /// That of the last pass.
    step: f64,
    /// The prediction of the first pixel, in such steps.
    start: i64,
}

/// The pixels at an odd number of strides from the first, in both directions or in just one.
#[derive(Clone, Copy)]
struct Pass {
    stride: usize,
    is_diagonal: bool,
}

struct Field {
    width: usize,
    height: usize,
    values: Vec<f64>,
}

impl Field {
    /// The mean of the cubics along two lines. A line that ends here counts only if both do.
    #[inline]
    fn predict(&self, [column, row]: [usize; 2], Pass { stride, is_diagonal }: Pass) -> f64 {
        let lines = if is_diagonal { [[1, 1], [1, -1]] } else { [[1, 0], [0, 1]] };
        let is_inner = |at: usize, size: usize| at >= 3 * stride && at + 3 * stride < size;
        if is_inner(column, self.width) && is_inner(row, self.height) {
            let place = row * self.width + column;
            let [first, second] = lines.map(|[across, down]: [isize; 2]| {
                let jump = (down * self.width as isize + across).unsigned_abs() * stride;
                cubic(
                    [place - 3 * jump, place - jump, place + jump, place + 3 * jump]
                        .map(|at| self.values[at]),
                )
            });
            return 0.5 * (first + second);
        }
        let known = lines.map(|line| {
            [-3, -1, 1, 3].map(|strides: isize| {
                let moved = |at: usize, axis: usize| {
                    at.checked_add_signed(strides * line[axis] * stride as isize)
                };
                let (column, row) = moved(column, 0).zip(moved(row, 1))?;
                (column < self.width && row < self.height)
                    .then(|| self.values[row * self.width + column])
            })
        });
        match [known.map(between), known.map(beyond)] {
            [[Some(first), Some(second)], _] | [[None, None], [Some(first), Some(second)]] => {
                0.5 * (first + second)
            }
            [[first, second], [third, fourth]] => {
                first.or(second).or(third).or(fourth).unwrap_or(0.0)
            }
        }
    }
}

/// Midway between the middle two of four evenly spaced values.
#[inline]
fn cubic([a, b, c, d]: [f64; 4]) -> f64 {
    0.5 * (b + c) + 0.0625 * ((b + c) - (a + d))
}

fn between(known: [Option<f64>; 4]) -> Option<f64> {
    match known {
        [Some(a), Some(b), Some(c), Some(d)] => Some(cubic([a, b, c, d])),
        [Some(a), Some(b), Some(c), None] | [None, Some(c), Some(b), Some(a)] => {
            Some(0.5 * (b + c) + 0.125 * (2.0 * b - a - c))
        }
        [_, b, c, _] => Some(0.5 * (b? + c?)),
    }
}

fn beyond(known: [Option<f64>; 4]) -> Option<f64> {
    match known {
        [Some(a), Some(b), ..] | [.., Some(b), Some(a)] => Some(b + 0.5 * (b - a)),
        [_, b, c, _] => b.or(c),
    }
}

impl Pyramid {
    /// For a band whose values may be off by `slack`. `None` if that is too fine for whole numbers to count.
    pub(super) fn within(band: &[f64], slack: f64) -> Option<Self> {
        // Four digits take few bytes.
        let step: f64 = format!("{:.3e}", 1.999 * slack).parse().ok()?;
        let start = band.iter().find(|value| !value.is_nan())? / step;
        (start.abs() < 1e15).then_some(Self { step, start: start as i64 })
    }

    /// Each pixel's correction, or none in a hole; and the values that those restore.
    pub(super) fn corrections(self, width: usize, band: &[f64]) -> (Vec<Option<i64>>, Vec<f64>) {
        let mut corrections = vec![None; band.len()];
        let values = self.walk(width, band.len() / width, |pixel, predicted, step| {
            let error = band[pixel] - predicted;
            let is_far = error.abs() > (DEAD_ZONE * step).min(0.5 * self.step);
            let steps = if is_far { (error / step + 0.5f64.copysign(error)) as i64 } else { 0 };
            corrections[pixel] = (!band[pixel].is_nan()).then_some(steps);
            steps
        });
        (corrections, values)
    }

    /// A hole has the value that was predicted for it.
    pub(super) fn values(self, width: usize, corrections: &[Option<i64>]) -> Vec<f64> {
        self.walk(width, corrections.len() / width, |pixel, _, _| corrections[pixel].unwrap_or(0))
    }

    /// `correct` takes a pixel, its prediction and its step, and gives its number of steps.
    #[inline]
    fn walk(
        self,
        width: usize,
        height: usize,
        mut correct: impl FnMut(usize, f64, f64) -> i64,
    ) -> Vec<f64> {
        let step_of = |from_last: usize| self.step / FINER[from_last.min(FINER.len() - 1)];
        let mut settle =
            |pixel, predicted, step| predicted + correct(pixel, predicted, step) as f64 * step;
        let mut field = Field { width, height, values: vec![0.0; width * height] };
        field.values[0] = settle(0, self.start as f64 * self.step, step_of(usize::MAX));
        for from_last in (0..2 * width.max(height).next_power_of_two().ilog2() as usize).rev() {
            let pass = Pass { stride: 1 << (from_last / 2), is_diagonal: from_last % 2 == 1 };
            let step = step_of(from_last);
            for (count, row) in (0..height).step_by(pass.stride).enumerate() {
                let first = match (pass.is_diagonal, count % 2 == 1) {
                    (true, false) => continue,
                    (false, true) => 0,
                    _ => pass.stride,
                };
                for column in (first..width).step_by(2 * pass.stride) {
                    let pixel = row * width + column;
                    field.values[pixel] = settle(pixel, field.predict([column, row], pass), step);
                }
            }
        }
        field.values
    }
}
