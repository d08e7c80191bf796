//! One local process. It keeps only what its mean needs, and factors again when asked for a std.

use faer::MatMut;
use suffstat_numeric::factor_in_place;

use super::summary::{Census, Summary};
use crate::{
    Error,
    surface::{
        basis::{Basis, Coefficients},
        jet::Jet,
        prior::Prior,
        process::{Process, stds_given},
    },
};

/// A patch has no say this many cell sides from all of its sites. The next larger patch's sites are
/// about that far apart, so it knows as much there.
const REACH: f64 = 0.75;
/// The density of sites at which a patch is trusted fully: that of one site at 0.57 of the reach.
const FULL_TRUST: f64 = 0.45;

#[derive(Debug)]
pub(super) struct Patch<const D: usize> {
    pub(super) basis: Basis<D>,
    pub(super) coefficients: Vec<Coefficients<D>>,
    noises: Vec<f64>,
    pub(super) census: Census,
    pub(super) log_evidence: f64,
}

impl<const D: usize> Patch<D> {
    pub(super) fn new(prior: &Prior, summary: Summary<D>) -> Result<Self, Error> {
        let process = Process::new(*prior, summary.sites)?;
        let (noises, log_evidence) = (process.noises(), process.log_evidence());
        Ok(Self {
            basis: process.basis,
            coefficients: process.coefficients,
            noises,
            census: summary.census,
            log_evidence,
        })
    }

    /// How far to trust this patch at a point, from 0 to 1, with the gradient per side of its cell.
    pub(super) fn trust(&self, prior: &Prior, point: [f64; D], side: f64) -> Jet<D> {
        let side = side / prior.parameters.length_scale;
        let density = self.basis.density(self.basis.place(point), REACH * side, FULL_TRUST);
        Jet {
            value: density.value / FULL_TRUST,
            gradient: density.gradient.map(|slope| slope * side / FULL_TRUST),
        }
        .smooth_step()
    }

    /// In kernel units. Allocates only if `scratch` must grow.
    pub(super) fn stds_into(&self, points: &[[f64; D]], scratch: &mut Vec<f64>, stds: &mut [f64]) {
        let rows = self.basis.row_count();
        let needed = rows * (rows + points.len());
        scratch.resize(needed.max(scratch.len()), 0.0);
        let (matrix, columns) = scratch.split_at_mut(rows * rows);
        let mut matrix = MatMut::from_column_major_slice_mut(matrix, rows, rows);
        for site in 0..self.basis.site_count() {
            self.basis.columns(
                self.basis.place_of(site),
                self.basis.directions(site),
                site,
                matrix.as_mut().get_mut(.., self.basis.rows(site)),
            );
        }
        self.noises.iter().enumerate().for_each(|(row, noise)| matrix[(row, row)] += noise);
        match factor_in_place(matrix.as_mut()) {
            Ok(()) => stds_given(&self.basis, matrix.as_ref(), points, columns, stds),
            // It factored when it was fitted; should rounding now differ, claim no more than the prior.
            Err(_) => stds.fill(1.0),
        }
    }
}
