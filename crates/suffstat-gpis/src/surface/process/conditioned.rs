//! An exact Gaussian process that observes values and gradients.

use faer::{Mat, MatMut};
use suffstat_geometry::{ImplicitField, Jet};
use suffstat_numeric::{BadPivot, Cholesky, dense::inner_product, parallel};

use super::{
    basis::{Basis, COLUMN_BLOCK, Coefficients},
    prior::Prior,
    rows::noisy_strip,
    site::Site,
};
use crate::Error;

/// The posterior given some sites. It speaks in the caller's units.
#[derive(Clone, Debug)]
pub(crate) struct Process<const D: usize> {
    pub(crate) prior: Prior,
    pub(crate) sites: Vec<Site<D>>,
    pub(crate) basis: Basis<D>,
    /// Of K + R.
    pub(crate) factor: Cholesky,
    /// α = (K + R)⁻¹ y.
    pub(crate) weights: Vec<f64>,
    pub(crate) coefficients: Vec<Coefficients<D>>,
}

impl<const D: usize> Process<D> {
    pub(crate) fn new(prior: Prior, sites: Vec<Site<D>>) -> Result<Self, Error> {
        let basis = Basis::new(&prior, sites.first().map_or([0.0; D], |site| site.point), &sites);
        let mut noises = Vec::with_capacity(basis.row_count());
        sites.iter().for_each(|site| noises.extend(prior.noises(site)));
        let factor = Cholesky::of_strips(noises.len(), &|first, columns| {
            noisy_strip(&basis, &noises, first, columns)
        })
        .map_err(|BadPivot(row)| Error::Singular { index: basis.site_of_row(row) })?;
        let mut targets = Vec::with_capacity(basis.row_count());
        sites.iter().for_each(|site| targets.extend(prior.targets(site)));
        let weights = factor.solved(targets);
        Ok(Self {
            coefficients: basis.coefficients(&weights),
            prior,
            sites,
            basis,
            factor,
            weights,
        })
    }

    pub(crate) fn targets(&self) -> Vec<f64> {
        self.sites.iter().flat_map(|site| self.prior.targets(site)).collect()
    }

    pub(crate) fn noises(&self) -> Vec<f64> {
        self.sites.iter().flat_map(|site| self.prior.noises(site)).collect()
    }

    /// L⁻¹ times the covariance of the rows with those of a further site.
    pub(crate) fn whitened_columns(&self, site: &Site<D>) -> Mat<f64> {
        let mut columns = Mat::zeros(self.basis.row_count(), site.row_count());
        self.basis.columns_of(site, columns.as_mut());
        self.factor.whiten(columns.as_mut());
        columns
    }

    /// yᵀ (K + R)⁻¹ y.
    pub(crate) fn misfit(&self) -> f64 {
        let targets = self.sites.iter().flat_map(|site| self.prior.targets(site));
        targets.zip(&self.weights).map(|(target, weight)| target * weight).sum()
    }

    /// The log density of the observations, in the caller's units.
    pub(crate) fn log_evidence(&self) -> f64 {
        let (rows, values) = (self.basis.row_count() as f64, self.sites.len() as f64);
        let units = values * self.prior.parameters.signal_std.ln()
            + (rows - values) * self.prior.gradient_unit().ln();
        -0.5 * (self.misfit() + self.factor.log_det() + rows * std::f64::consts::TAU.ln()) - units
    }

    /// log Z: the log expectation, under the prior, of exp(−Σ misfits).
    pub(crate) fn log_partition(&self) -> f64 {
        -0.5 * (self.misfit() + self.factor.log_det()
            - self.noises().iter().map(|noise| noise.ln()).sum::<f64>())
    }

    pub(crate) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let mut stds = vec![0.0; points.len()];
        // A task reuses its scratch, and there are still enough of them to share out.
        let length = COLUMN_BLOCK * points.len().div_ceil(16 * COLUMN_BLOCK).clamp(1, 16);
        parallel::tasks(points.chunks(length).zip(stds.chunks_mut(length)), |_, (points, stds)| {
            let mut scratch = Vec::new();
            for (points, stds) in points.chunks(COLUMN_BLOCK).zip(stds.chunks_mut(COLUMN_BLOCK)) {
                self.unit_stds_into(points, &mut scratch, stds);
            }
        });
        stds.iter_mut().for_each(|std| *std *= self.prior.parameters.signal_std);
        stds
    }

    /// In kernel units. Allocates only if `scratch` must grow.
    pub(crate) fn unit_stds_into(
        &self,
        points: &[[f64; D]],
        scratch: &mut Vec<f64>,
        stds: &mut [f64],
    ) {
        let (basis, rows) = (&self.basis, self.basis.row_count());
        scratch.resize((rows * points.len()).max(scratch.len()), 0.0);
        let columns = &mut scratch[..rows * points.len()];
        for (index, &point) in points.iter().enumerate() {
            basis.value_column(
                basis.place(point),
                basis.site_count(),
                &mut columns[index * rows..][..rows],
            );
        }
        let mut columns = MatMut::from_column_major_slice_mut(columns, rows, points.len());
        self.factor.whiten(columns.as_mut());
        for (std, column) in stds.iter_mut().zip(columns.as_ref().col_iter()) {
            // Only rounding can take the difference below zero.
            *std = (1.0 - inner_product(column, column)).max(0.0).sqrt();
        }
    }
}

impl<const D: usize> ImplicitField<D> for Process<D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.prior.jet(self.basis.jet(&self.coefficients, self.basis.place(point)))
    }

    fn value(&self, point: [f64; D]) -> f64 {
        self.prior.value(self.basis.mean(&self.coefficients, self.basis.place(point)))
    }
}
