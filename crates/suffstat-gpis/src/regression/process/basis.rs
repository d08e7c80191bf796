//! The smooth part of a process, as a sum of functions that all rows inform.
//!
//! Neighbours alone cannot average the noise of thousands of rows. So the process is split, exactly, into what its
//! values at some inducing points tell and the rest, and only the rest is left to neighbours (Gyger, Furrer and Sigrist,
//! "Vecchia-inducing-points full-scale approximations for Gaussian processes", 2025).

use faer::Mat;
use suffstat_numeric::{Cholesky, parallel};

use super::{dense::covariance, sums::Prior};
use crate::{
    Kernel,
    kernel::prior_variance,
    regression::data::{Data, gather},
};

/// The inducing values have a noise of their own, which keeps their covariance regular and changes no answer. Its
/// variance is these shares of the prior's and of the rows' noise.
const OF_PRIOR: f64 = 1e-10;
const OF_NOISE: f64 = 1e-3;
/// The rows whose features one task finds.
const RUN: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Basis {
    inducing: Data,
    factor: Cholesky,
    /// The rows whose features are kept, in ascending order, and those features in runs.
    known: Vec<usize>,
    runs: Vec<Mat<f64>>,
}

impl Basis {
    pub(super) fn new(inducing: Data, kernel: &impl Kernel, noise_variance: f64) -> Self {
        let points = inducing.points.chunks_exact(inducing.dimension);
        let prior =
            points.map(|point| prior_variance(kernel, point)).fold(f64::MIN_POSITIVE, f64::max);
        let matrix =
            covariance(&inducing, kernel, |_| OF_PRIOR * prior + OF_NOISE * noise_variance);
        // What is no covariance gets no basis, and the rows' own factors then name the place.
        let (inducing, factor) = match Cholesky::new(matrix) {
            Ok(factor) => (inducing, factor),
            Err(_) => (inducing.subset(&[]), Cholesky::empty()),
        };
        Self { inducing, factor, known: Vec::new(), runs: Vec::new() }
    }

    /// Keeps the features of some rows.
    pub(super) fn knowing(self, data: &Data, kernel: &impl Kernel, mut known: Vec<usize>) -> Self {
        known.sort_unstable();
        let runs = parallel::tasks(known.chunks(RUN), |_, rows| {
            self.at(kernel, &gather(&data.points, data.dimension, rows))
        });
        Self { known, runs, ..self }
    }

    pub(super) fn size(&self) -> usize {
        self.factor.size()
    }

    /// The weights under which the functions pass through y, and through 1, at the inducing points.
    pub(super) fn weights_through(&self, prior: &Prior<'_, impl Kernel>) -> Mat<f64> {
        let mut weights = prior.sides(&self.inducing);
        self.factor.whiten(weights.as_mut());
        weights
    }

    pub(super) fn knows(&self, row: usize) -> bool {
        self.known.binary_search(&row).is_ok()
    }

    /// The features: each function at each point, in a column for each point. Their weights are independent, with a
    /// prior variance of 1.
    pub(super) fn at(&self, kernel: &impl Kernel, points: &[f64]) -> Mat<f64> {
        let mut features = self.inducing.cross_covariance(kernel, points);
        self.factor.whiten(features.as_mut());
        features
    }

    /// Those of some rows.
    pub(super) fn of_rows(&self, data: &Data, kernel: &impl Kernel, rows: &[usize]) -> Mat<f64> {
        let places: Vec<_> = rows.iter().map(|row| self.known.binary_search(row).ok()).collect();
        let others: Vec<usize> = rows
            .iter()
            .zip(&places)
            .filter(|(_, place)| place.is_none())
            .map(|(&row, _)| row)
            .collect();
        let (fresh, mut used) =
            (self.at(kernel, &gather(&data.points, data.dimension, &others)), 0);
        let mut features = Mat::zeros(self.size(), rows.len());
        for (column, place) in places.into_iter().enumerate() {
            features.col_as_slice_mut(column).copy_from_slice(match place {
                Some(place) => self.runs[place / RUN].col_as_slice(place % RUN),
                None => {
                    used += 1;
                    fresh.col_as_slice(used - 1)
                }
            });
        }
        features
    }
}
