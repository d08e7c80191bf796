//! Covariance functions for regression: the trait, and the built-in ones.

use std::ops::Range;

use crate::{
    Error, KernelKind, error,
    radial::{THIN_PLATE_REACH, Terms, vectorised},
};

/// A batch of points, stored axis by axis so that loops over it use vector instructions.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    coordinates: &'a [f64],
    dimension: usize,
    /// The distance from one axis to the next in `coordinates`.
    stride: usize,
    count: usize,
}

impl<'a> Batch<'a> {
    /// Views every point's first coordinate, then every point's second, and so on.
    ///
    /// # Errors
    /// If the dimension is 0 or does not divide the number of coordinates.
    pub fn new(dimension: usize, by_axis: &'a [f64]) -> Result<Self, Error> {
        point_count(dimension, by_axis).map(|_| Self::of(dimension, by_axis))
    }

    pub(crate) fn of(dimension: usize, coordinates: &'a [f64]) -> Self {
        let count = coordinates.len().checked_div(dimension).unwrap_or(0);
        Self { coordinates, dimension, stride: count, count }
    }

    pub(crate) fn part(self, points: Range<usize>) -> Self {
        Self { coordinates: &self.coordinates[points.start..], count: points.len(), ..self }
    }

    /// The number of points.
    pub fn count(self) -> usize {
        self.count
    }

    /// For each axis in turn, that coordinate of every point.
    #[inline(always)]
    pub fn axes(self) -> impl Iterator<Item = &'a [f64]> {
        (0..self.dimension).map(move |axis| &self.coordinates[axis * self.stride..][..self.count])
    }
}

/// The number of points in a list of coordinates.
pub(crate) fn point_count(dimension: usize, coordinates: &[f64]) -> Result<usize, Error> {
    if dimension == 0 {
        return Err(Error::BadParameter { name: "the dimension", range: "at least 1", value: 0.0 });
    }
    let count = coordinates.len().div_ceil(dimension);
    error::length("coordinates", count * dimension, coordinates.len()).map(|()| count)
}

/// A positive semi-definite covariance function. Only [`row`](Self::row) is required.
///
/// ```
/// use suffstat_gpis::{Batch, Kernel, Regression};
///
/// #[derive(Clone)]
/// struct Brownian;
///
/// impl Kernel for Brownian {
///     fn row(&self, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
///         for (entry, time) in row.iter_mut().zip(others.axes().flatten()) {
///             *entry = time.min(point[0]);
///         }
///     }
/// }
///
/// let builder = Regression::builder(1, &[1.0, 3.0], &[2.0, 6.0]).noise_std(0.0).prior_mean(0.0);
/// assert!((builder.fit_with(Brownian)?.mean(&[2.0])?[0] - 4.0).abs() < 1e-12);
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
pub trait Kernel: Clone + Send + Sync {
    /// Fills `row`, which has an entry for each of `others`, with their covariances with `point`.
    fn row(&self, point: &[f64], others: Batch<'_>, row: &mut [f64]);

    /// Whether the kernel is a covariance at `point`. Other points are refused.
    fn contains(&self, _point: &[f64]) -> bool {
        true
    }

    /// The logarithms of the parameters that a fit should estimate. By default there are none.
    fn log_parameters(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Sets what [`log_parameters`](Self::log_parameters) returns, given as many values.
    fn set_log_parameters(&mut self, _values: &[f64]) {}

    /// The derivative of [`row`](Self::row) by one log parameter. By default, a central difference.
    fn row_derivative(&self, parameter: usize, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
        const STEP: f64 = 1e-5;
        let shifted_row = |step: f64, row: &mut [f64]| {
            let (mut kernel, mut values) = (self.clone(), self.log_parameters());
            if let Some(value) = values.get_mut(parameter) {
                *value += step;
            }
            kernel.set_log_parameters(&values);
            kernel.row(point, others, row);
        };
        let mut below = vec![0.0; row.len()];
        shifted_row(-STEP, &mut below);
        shifted_row(STEP, row);
        row.iter_mut()
            .zip(below)
            .for_each(|(above, below)| *above = (*above - below) / (2.0 * STEP));
    }
}

/// k(`point`, `point`).
pub(crate) fn prior_variance(kernel: &impl Kernel, point: &[f64]) -> f64 {
    let mut variance = [0.0];
    kernel.row(point, Batch::of(point.len(), point), &mut variance);
    variance[0]
}

/// A built-in kernel: a [`KernelKind`] times the square of a signal std.
///
/// Its log parameters are the length scale's and the signal std's, in that order.
#[derive(Clone, Debug, PartialEq)]
pub struct StandardKernel {
    kind: KernelKind,
    length_scale: f64,
    signal_std: f64,
    centre: Vec<f64>,
}

impl StandardKernel {
    /// The length scale is in the coordinates' units and the signal std in the values'.
    ///
    /// The linear kernel measures positions from `centre`, and the thin plate's domain is the ball of
    /// a third of the length scale around it. The other kernels ignore it.
    ///
    /// # Errors
    /// If a scale is not positive, or a number is not finite.
    pub fn new(
        kind: KernelKind,
        length_scale: f64,
        signal_std: f64,
        centre: &[f64],
    ) -> Result<Self, Error> {
        Ok(Self {
            kind,
            length_scale: error::positive("the length scale", length_scale)?,
            signal_std: error::positive("the signal std", signal_std)?,
            centre: centre
                .iter()
                .map(|&x| error::finite("the centre", x))
                .collect::<Result<_, _>>()?,
        })
    }

    /// The family.
    pub fn kind(&self) -> KernelKind {
        self.kind
    }

    /// ℓ, in the coordinates' units.
    pub fn length_scale(&self) -> f64 {
        self.length_scale
    }

    /// The prior standard deviation at the centre, in the values' units.
    pub fn signal_std(&self) -> f64 {
        self.signal_std
    }

    /// The linear kernel's origin, and the middle of the thin plate's domain.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// Fills `row` with the signal variance times `radial(terms, r²)` or `linear(x·x′/ℓ²)`.
    #[inline(always)]
    fn fill(
        &self,
        point: &[f64],
        others: Batch<'_>,
        row: &mut [f64],
        radial: impl Fn(Terms, f64) -> f64,
        linear: impl Fn(f64) -> f64,
    ) {
        /// Every decaying kernel is 0 long before this, and polynomials of it stay finite.
        const FAR: f64 = 1e100;
        let (variance, per_square) = (self.signal_std.powi(2), self.length_scale.powi(-2));
        row.fill(0.0);
        let Some(shape) = self.kind.radial() else {
            for ((axis, x), centre) in others.axes().zip(point).zip(&self.centre) {
                let weight = (x - centre) * per_square;
                row.iter_mut().zip(axis).for_each(|(sum, other)| *sum += weight * (other - centre));
            }
            return row.iter_mut().for_each(|entry| *entry = variance * linear(*entry));
        };
        vectorised!(shape, |shape| {
            for (axis, &x) in others.axes().zip(point) {
                for (sum, other) in row.iter_mut().zip(axis) {
                    *sum += (other - x) * (other - x);
                }
            }
            for entry in row.iter_mut() {
                let square = (*entry * per_square).min(FAR);
                *entry = variance * radial(shape.terms(square), square);
            }
        })
    }
}

impl Kernel for StandardKernel {
    fn row(&self, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
        self.fill(point, others, row, |terms, _| terms.value, |product| 1.0 + product);
    }

    fn contains(&self, point: &[f64]) -> bool {
        let radius = self.length_scale / (2.0 * THIN_PLATE_REACH);
        point.len() == self.centre.len()
            && (self.kind != KernelKind::ThinPlate || distance(point, &self.centre) <= radius)
    }

    fn log_parameters(&self) -> Vec<f64> {
        vec![self.length_scale.ln(), self.signal_std.ln()]
    }

    fn set_log_parameters(&mut self, values: &[f64]) {
        // A value that is set to its own logarithm keeps every digit.
        for (parameter, &value) in
            [&mut self.length_scale, &mut self.signal_std].into_iter().zip(values)
        {
            if parameter.ln() != value {
                *parameter = value.exp();
            }
        }
    }

    fn row_derivative(&self, parameter: usize, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
        match parameter {
            0 => self.fill(
                point,
                others,
                row,
                |terms, square| terms.slope * square,
                |product| -2.0 * product,
            ),
            1 => self.fill(
                point,
                others,
                row,
                |terms, _| 2.0 * terms.value,
                |product| 2.0 + 2.0 * product,
            ),
            _ => row.fill(0.0),
        }
    }
}

pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}
