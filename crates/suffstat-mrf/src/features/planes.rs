//! Blurring, differencing and sampling the channels of an image. Beyond the border it repeats itself.

use crate::numeric::tabulate;

#[derive(Clone)]
pub(super) struct Planes {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) channels: Vec<Vec<f64>>,
}

impl Planes {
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
        let along = |values: &[f64], stride: usize, length: usize| {
            tabulate(values.len(), |pixel| {
                let (place, mut sum, mut total) = (pixel / stride % length, 0.0, 0.0);
                for other in place.saturating_sub(reach)..length.min(place + reach + 1) {
                    let (value, weight) = (
                        values[pixel + other * stride - place * stride],
                        weights[other.abs_diff(place)],
                    );
                    if !value.is_nan() {
                        (sum, total) = (sum + weight * value, total + weight);
                    }
                }
                if values[pixel].is_nan() { f64::NAN } else { sum / total }
            })
        };
        along(&along(values, 1, self.width), self.width, self.height)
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
        let [left, right, above, below] =
            [[-1, 0], [1, 0], [0, -1], [0, 1]].map(|step| self.shifted(pixel, step));
        self.channels.iter().fold([0.0; 3], |[xx, xy, yy], values| {
            let (x, y) = (
                0.5 * (values[right] - values[left]) + 0.0 * values[pixel],
                0.5 * (values[below] - values[above]),
            );
            [xx + x * x, xy + x * y, yy + y * y]
        })
    }

    /// Bilinear, at a column and a row.
    #[inline]
    pub(super) fn sample(&self, values: &[f64], [x, y]: [f64; 2]) -> f64 {
        let [x, y] =
            [x.clamp(0.0, (self.width - 1) as f64), y.clamp(0.0, (self.height - 1) as f64)];
        let first = y as usize * self.width + x as usize;
        let row = |down| {
            let [left, right] = [0, 1].map(|right| values[self.shifted(first, [right, down])]);
            left + x.fract() * (right - left)
        };
        row(0) + y.fract() * (row(1) - row(0))
    }
}
