//! Covariance functions for regression: the trait, and the built-in ones.

mod factor;
mod formula;
mod metric;
mod rows;
mod standard;
mod timed;

use std::ops::Range;

use suffstat_numeric::dense::dot;

use crate::{Error, error};

pub(crate) use self::{
    factor::Detail,
    metric::{Metric, Span},
    standard::Parameter,
    timed::harmonic_weights,
};
pub use self::{
    factor::{Grain, KernelFactor},
    formula::KernelFormula,
    standard::{KernelTerm, StandardKernel},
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

    pub(crate) fn slice(self, points: Range<usize>) -> Self {
        Self { coordinates: &self.coordinates[points.start..], count: points.len(), ..self }
    }

    /// The number of points.
    pub fn count(self) -> usize {
        self.count
    }

    /// For each axis in turn, that coordinate of every point.
    #[inline(always)]
    pub fn axes(self) -> impl Iterator<Item = &'a [f64]> {
        (0..self.dimension).map(move |axis| self.axis(axis))
    }

    #[inline(always)]
    pub(crate) fn axis(self, axis: usize) -> &'a [f64] {
        &self.coordinates[axis * self.stride..][..self.count]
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

    /// Itself, if it is built in. A fit then sees whether it has a state-space form.
    #[doc(hidden)]
    fn built_in(&self) -> Option<&StandardKernel> {
        None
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

    /// For each log parameter, the sum of [`row_derivative`](Self::row_derivative) times `weights`.
    /// A fit calls only this, so override it where the derivatives share work.
    fn row_gradient(
        &self,
        point: &[f64],
        others: Batch<'_>,
        weights: &[f64],
        gradient: &mut [f64],
    ) {
        let mut row = vec![0.0; weights.len()];
        for (parameter, slope) in gradient.iter_mut().enumerate() {
            self.row_derivative(parameter, point, others, &mut row);
            *slope = dot(&row, weights);
        }
    }
}

/// k(`point`, `point`).
pub(crate) fn prior_variance(kernel: &impl Kernel, point: &[f64]) -> f64 {
    let mut variance = [0.0];
    kernel.row(point, Batch::of(point.len(), point), &mut variance);
    variance[0]
}

pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}
