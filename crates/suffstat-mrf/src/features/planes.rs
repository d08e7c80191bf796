//! Blurring, differencing and sampling the channels of an image. Beyond the border it repeats itself.

use suffstat_numeric::{parallel, upper_median, with_simd};

use crate::{data::Samples, numeric::tabulate};

/// A defect lies off its neighbours' range by so many times its width.
const DEFECT: f64 = 8.0;

/// The steps to the pixels within so many columns and rows, row by row.
pub(super) fn square(reach: isize) -> impl Iterator<Item = [isize; 2]> + Clone {
    (-reach..=reach).flat_map(move |down| (-reach..=reach).map(move |right| [right, down]))
}

#[derive(Clone)]
pub(super) struct Planes {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) channels: Vec<Vec<f64>>,
}

impl Planes {
    pub(super) fn of(samples: &Samples) -> Self {
        let (grid, channels) = (samples.grid(), samples.channels().map(<[f64]>::to_vec).collect());
        Self { width: grid.width(), height: grid.height(), channels }
    }

    /// All pixels, or about `most` that are spread evenly.
    pub(super) fn spread_pixels(&self, most: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.count()).step_by((self.count() / most) | 1)
    }

    /// With each lone pixel that lies far off all its neighbours, as a hot or dead one does, made their median.
    pub(super) fn despeckled(mut self) -> Self {
        for channel in 0..self.channels.len() {
            let values = &self.channels[channel];
            let mended = |pixel: usize| {
                let [before, own, after] = [pixel.saturating_sub(1), pixel, pixel + 1]
                    .map(|at| *values.get(at).unwrap_or(&f64::NAN));
                let is_row_end = || (pixel + 1) % self.width <= 1;
                if (own - before).abs() < DEFECT * (after - before).abs() && !is_row_end() {
                    return own;
                }
                let others =
                    square(1).map(|step| self.shifted(pixel, step)).filter(|&other| other != pixel);
                let around = others.map(|other| values[other]).filter(|value| !value.is_nan());
                let [low, high] = around
                    .clone()
                    .fold([f64::NAN; 2], |[low, high], value| [low.min(value), high.max(value)]);
                let is_defect = (own - high).max(low - own) > DEFECT * (high - low);
                if is_defect && around.clone().count() >= 3 { upper_median(around) } else { own }
            };
            self.channels[channel] = tabulate(self.count(), mended);
        }
        self
    }

    /// With each hole that has six or more neighbours made their mean.
    pub(super) fn without_pinholes(mut self) -> Self {
        for channel in 0..self.channels.len() {
            let values = &self.channels[channel];
            let filled = |pixel: usize| {
                let around = square(1)
                    .map(|step| values[self.shifted(pixel, step)])
                    .filter(|value| !value.is_nan());
                let count = if values[pixel].is_nan() { around.clone().count() } else { 0 };
                if count >= 6 { around.sum::<f64>() / count as f64 } else { values[pixel] }
            };
            self.channels[channel] = tabulate(self.count(), filled);
        }
        self
    }

    /// The means of blocks of 2×2 pixels, holes aside. An odd last row or column is left out.
    pub(super) fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let halve = |values: &Vec<f64>| {
            tabulate(width * height, |block| {
                let first = 2 * (block / width * self.width + block % width);
                let four = [0, 1, self.width, self.width + 1].map(|step| values[first + step]);
                let valid = four.iter().filter(|value| !value.is_nan());
                valid.clone().sum::<f64>() / valid.count() as f64
            })
        };
        Self { width, height, channels: self.channels.iter().map(halve).collect() }
    }

    pub(super) fn count(&self) -> usize {
        self.width * self.height
    }

    /// The pixel that lies some columns and rows from another.
    #[inline]
    pub(super) fn shifted(&self, pixel: usize, [right, down]: [isize; 2]) -> usize {
        let (row, column) = (
            (pixel / self.width).saturating_add_signed(down),
            (pixel % self.width).saturating_add_signed(right),
        );
        row.min(self.height - 1) * self.width + column.min(self.width - 1)
    }

    /// By a Gaussian of this std. Holes are left out of each mean, and stay holes.
    pub(super) fn blur(&self, values: &[f64], std: f64) -> Vec<f64> {
        let reach = (3.0 * std) as usize;
        let weights: Vec<f64> =
            (0..=reach).map(|step| (-0.5 * (step as f64 / std).powi(2)).exp()).collect();
        let width = self.width;
        let along = |values: &[f64], is_down: bool| {
            let mut means = vec![0.0; values.len()];
            parallel::for_each_run(&mut means, width, &|row, sums| {
                let mut totals = vec![0.0; width];
                for step in -(reach as isize)..=reach as isize {
                    let [right, down] = if is_down { [0, step] } else { [step, 0] };
                    let Some(other) =
                        row.checked_add_signed(down).filter(|&other| other < self.height)
                    else {
                        continue;
                    };
                    let [from, to] =
                        [right, -right].map(|shift| (shift.max(0) as usize).min(width));
                    let taken = &values[other * width..][from..width];
                    add_weighted(
                        &mut sums[to..],
                        &mut totals[to..],
                        taken,
                        weights[step.unsigned_abs()],
                    );
                }
                for ((sum, total), own) in sums.iter_mut().zip(totals).zip(&values[row * width..]) {
                    *sum = *sum / total + 0.0 * own;
                }
            });
            means
        };
        along(&along(values, false), true)
    }

    pub(super) fn blurred(&self, std: f64) -> Self {
        Self {
            channels: self.channels.iter().map(|values| self.blur(values, std)).collect(),
            ..*self
        }
    }

    /// Summed over the channels; NaN if either is a hole.
    #[inline]
    pub(super) fn squared_difference(&self, one: usize, other: usize) -> f64 {
        self.channels.iter().map(|values| (values[one] - values[other]).powi(2)).sum()
    }

    /// The products xx, xy and yy of the gradient, summed over the channels; NaN beside a hole.
    #[inline]
    pub(super) fn structure(&self, pixel: usize) -> [f64; 3] {
        self.structure_at(pixel % self.width, pixel / self.width)
    }

    /// A pixel, and those to its left and right, above and below.
    #[inline]
    fn cross(&self, column: usize, row: usize) -> [usize; 5] {
        let pixel = row * self.width + column;
        let [up, down] =
            [row > 0, row + 1 < self.height].map(|is_there| self.width * usize::from(is_there));
        [
            pixel,
            pixel - usize::from(column > 0),
            pixel + usize::from(column + 1 < self.width),
            pixel - up,
            pixel + down,
        ]
    }

    /// Summed over the channels; NaN beside a hole.
    #[inline]
    pub(super) fn squared_laplacian(&self, column: usize, row: usize) -> f64 {
        let cross = self.cross(column, row);
        let laplacian = |values: &Vec<f64>| {
            cross[1..].iter().map(|&other| values[other] - values[cross[0]]).sum::<f64>()
        };
        self.channels.iter().map(|values| laplacian(values).powi(2)).sum()
    }

    #[inline]
    pub(super) fn structure_at(&self, column: usize, row: usize) -> [f64; 3] {
        let [pixel, left, right, above, below] = self.cross(column, row);
        self.channels.iter().fold([0.0; 3], |[xx, xy, yy], values| {
            let (x, y) = (
                0.5 * (values[right] - values[left]) + 0.0 * values[pixel],
                0.5 * (values[below] - values[above]),
            );
            [xx + x * x, xy + x * y, yy + y * y]
        })
    }

    /// Each of those products, at all pixels.
    pub(super) fn structures(&self) -> [Vec<f64>; 3] {
        let mut products = [(); 3].map(|()| vec![0.0; self.count()]);
        let [xx, xy, yy] = products.each_mut().map(|plane| plane.chunks_mut(self.width));
        parallel::for_each(xx.zip(xy).zip(yy).enumerate(), |(row, ((xx, xy), yy))| {
            for column in 0..self.width {
                [xx[column], xy[column], yy[column]] = self.structure_at(column, row);
            }
        });
        products
    }

    /// Bilinear, at a column and a row.
    #[inline]
    pub(super) fn sample(&self, values: &[f64], [x, y]: [f64; 2]) -> f64 {
        let [x, y] =
            [x.clamp(0.0, (self.width - 1) as f64), y.clamp(0.0, (self.height - 1) as f64)];
        let (column, row) = (x as usize, y as usize);
        let along = |row: usize| {
            let [left, right] = [column, (column + 1).min(self.width - 1)]
                .map(|column| values[row * self.width + column]);
            left + (x - column as f64) * (right - left)
        };
        let (above, below) = (along(row), along((row + 1).min(self.height - 1)));
        above + (y - row as f64) * (below - above)
    }
}

/// Adds the values that are no holes to some weighted sums, and their weight to the totals.
fn add_weighted(sums: &mut [f64], totals: &mut [f64], values: &[f64], weight: f64) {
    with_simd(
        #[inline(always)]
        || {
            for ((sum, total), value) in sums.iter_mut().zip(totals).zip(values) {
                *sum += if value.is_nan() { 0.0 } else { weight * value };
                *total += if value.is_nan() { 0.0 } else { weight };
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blur_is_a_weighted_mean_along_rows_and_then_down_columns() {
        for (width, height) in [(1, 9), (2, 2), (13, 7)] {
            let value = |i: usize| if i % 11 == 3 { f64::NAN } else { ((i * i) as f64).sin() };
            let values: Vec<f64> = (0..width * height).map(value).collect();
            let pass = |values: &[f64], place: &dyn Fn(usize) -> [usize; 2]| -> Vec<f64> {
                let mean = |pixel: usize| {
                    let apart = |other: usize| place(other)[0].abs_diff(place(pixel)[0]);
                    let near = (0..values.len()).filter(|&other| {
                        place(other)[1] == place(pixel)[1]
                            && apart(other) <= 3
                            && !values[other].is_nan()
                    });
                    let weight = |other: usize| (-0.5 * apart(other).pow(2) as f64).exp();
                    near.clone().map(|other| weight(other) * values[other]).sum::<f64>()
                        / near.map(weight).sum::<f64>()
                };
                (0..values.len())
                    .map(|pixel| if values[pixel].is_nan() { f64::NAN } else { mean(pixel) })
                    .collect()
            };
            let slow =
                pass(&pass(&values, &|i| [i % width, i / width]), &|i| [i / width, i % width]);
            let fast = Planes { width, height, channels: Vec::new() }.blur(&values, 1.0);
            assert!(
                fast.iter()
                    .zip(slow)
                    .all(|(a, b)| (a - b).abs() < 1e-12 || (a.is_nan() && b.is_nan()))
            );
        }
    }
}
