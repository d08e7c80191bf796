//! An exact Gaussian process that observes values and gradients.

use faer::{Mat, MatMut, MatRef};
use suffstat_numeric::{
    BadPivot, Cholesky,
    dense::{inner_product, solve_lower},
    parallel,
};

use super::{
    basis::{Basis, Coefficients},
    jet::Jet,
    prior::Prior,
    site::Site,
};
use crate::Error;

/// Queries are whitened this many at a time: enough for matrix products to reach their full speed.
pub(super) const QUERY_BLOCK: usize = 192;

/// The posterior given some sites. It speaks in the caller's units.
#[derive(Clone, Debug)]
pub(super) struct Process<const D: usize> {
    pub(super) prior: Prior,
    pub(super) sites: Vec<Site<D>>,
    pub(super) basis: Basis<D>,
    /// Of K + R.
    pub(super) factor: Cholesky,
    /// α = (K + R)⁻¹ y.
    pub(super) weights: Vec<f64>,
    pub(super) coefficients: Vec<Coefficients<D>>,
}

impl<const D: usize> Process<D> {
    pub(super) fn new(prior: Prior, sites: Vec<Site<D>>) -> Result<Self, Error> {
        let basis = Basis::new(&prior, sites.first().map_or([0.0; D], |site| site.point), &sites);
        let mut matrix = basis.gram();
        sites
            .iter()
            .flat_map(|site| prior.noises(site))
            .enumerate()
            .for_each(|(row, noise)| matrix[(row, row)] += noise);
        let factor = Cholesky::new(matrix)
            .map_err(|BadPivot(row)| Error::Singular { index: basis.site_of_row(row) })?;
        let mut process =
            Self { prior, sites, basis, factor, weights: Vec::new(), coefficients: Vec::new() };
        process.solve();
        Ok(process)
    }

    pub(super) fn targets(&self) -> Vec<f64> {
        self.sites.iter().flat_map(|site| self.prior.targets(site)).collect()
    }

    pub(super) fn noises(&self) -> Vec<f64> {
        self.sites.iter().flat_map(|site| self.prior.noises(site)).collect()
    }

    fn solve(&mut self) {
        self.weights = self.factor.solved(self.targets());
        self.coefficients = self.basis.coefficients(&self.weights);
    }

    /// Observes one more site, in O(n²). A failure changes nothing.
    pub(super) fn push(&mut self, site: Site<D>) -> Result<(), Error> {
        if self.sites.is_empty() {
            self.basis = Basis::new(&self.prior, site.point, &[]);
        }
        let mut corner = Mat::zeros(site.row_count(), site.row_count());
        self.prior
            .noises(&site)
            .enumerate()
            .for_each(|(row, noise)| corner[(row, row)] = self.basis.prior_variance(row) + noise);
        self.factor
            .append(self.whitened_columns(&site).as_ref(), corner)
            .map_err(|_| Error::Singular { index: self.sites.len() })?;
        self.basis.push(&site);
        self.sites.push(site);
        self.solve();
        Ok(())
    }

    /// L⁻¹ times the covariance of the rows with those of a further site.
    pub(super) fn whitened_columns(&self, site: &Site<D>) -> Mat<f64> {
        let mut columns = Mat::zeros(self.basis.row_count(), site.row_count());
        self.basis.columns_of(site, columns.as_mut());
        self.factor.whiten(columns.as_mut());
        columns
    }

    /// Forgets a site, in O(n²).
    pub(super) fn remove(&mut self, index: usize) {
        self.factor.remove(self.basis.rows(index), Mat::zeros(0, self.basis.row_count()).as_mut());
        self.sites.remove(index);
        self.basis = Basis::new(&self.prior, self.basis.origin(), &self.sites);
        self.solve();
    }

    /// yᵀ (K + R)⁻¹ y.
    pub(super) fn misfit(&self) -> f64 {
        self.targets().iter().zip(&self.weights).map(|(target, weight)| target * weight).sum()
    }

    /// The log density of the observations, in the caller's units.
    pub(super) fn log_evidence(&self) -> f64 {
        let (rows, values) = (self.basis.row_count() as f64, self.sites.len() as f64);
        let units = values * self.prior.parameters.signal_std.ln()
            + (rows - values) * self.prior.gradient_unit().ln();
        -0.5 * (self.misfit() + self.factor.log_det() + rows * std::f64::consts::TAU.ln()) - units
    }

    /// log Z: the log expectation, under the prior, of exp(−Σ misfits).
    pub(super) fn log_partition(&self) -> f64 {
        -0.5 * (self.misfit() + self.factor.log_det()
            - self.noises().iter().map(|noise| noise.ln()).sum::<f64>())
    }

    pub(super) fn mean(&self, point: [f64; D]) -> f64 {
        self.prior.value(self.basis.mean(&self.coefficients, self.basis.place(point)))
    }

    pub(super) fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.prior.jet(self.basis.jet(&self.coefficients, self.basis.place(point)))
    }

    pub(super) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let mut stds = vec![0.0; points.len()];
        // A task reuses its scratch, and there are still enough of them to share out.
        let length = QUERY_BLOCK * points.len().div_ceil(16 * QUERY_BLOCK).clamp(1, 16);
        parallel::tasks(points.chunks(length).zip(stds.chunks_mut(length)), |_, (points, stds)| {
            let mut scratch = Vec::new();
            for (points, stds) in points.chunks(QUERY_BLOCK).zip(stds.chunks_mut(QUERY_BLOCK)) {
                self.unit_stds_into(points, &mut scratch, stds);
            }
        });
        stds.iter_mut().for_each(|std| *std *= self.prior.parameters.signal_std);
        stds
    }

    /// In kernel units. Allocates only if `scratch` must grow.
    pub(super) fn unit_stds_into(
        &self,
        points: &[[f64; D]],
        scratch: &mut Vec<f64>,
        stds: &mut [f64],
    ) {
        scratch.resize((self.basis.row_count() * points.len()).max(scratch.len()), 0.0);
        stds_given(&self.basis, self.factor.lower(), points, scratch, stds);
    }
}

/// The posterior stds in kernel units, given the factor. `scratch` holds a column for each point.
pub(super) fn stds_given<const D: usize>(
    basis: &Basis<D>,
    lower: MatRef<'_, f64>,
    points: &[[f64; D]],
    scratch: &mut [f64],
    stds: &mut [f64],
) {
    let rows = basis.row_count();
    let columns = &mut scratch[..rows * points.len()];
    for (index, &point) in points.iter().enumerate() {
        basis.value_column(basis.place(point), &mut columns[index * rows..][..rows]);
    }
    let mut columns = MatMut::from_column_major_slice_mut(columns, rows, points.len());
    solve_lower(lower, columns.as_mut());
    for (std, column) in stds.iter_mut().zip(columns.as_ref().col_iter()) {
        // Only rounding can take the difference below zero.
        *std = (1.0 - inner_product(column, column)).max(0.0).sqrt();
    }
}
