//! One local process. It keeps only what its mean needs, and factors again when asked for a std.

use suffstat_geometry::Jet;

use crate::Error;
use crate::surface::{
    process::{Basis, Coefficients, Prior, Process, Site, Spread},
    tuning::{FULL_TRUST, PATCH_REACH},
};

#[derive(Debug)]
pub(crate) struct Patch<const D: usize> {
    pub(crate) basis: Basis<D>,
    pub(crate) coefficients: Vec<Coefficients<D>>,
    noises: Vec<f64>,
    pub(crate) log_evidence: f64,
}

impl<const D: usize> Patch<D> {
    pub(crate) fn new(prior: &Prior, sites: Vec<Site<D>>) -> Result<Self, Error> {
        let process = Process::new(*prior, sites)?;
        let (noises, log_evidence) = (process.noises(), process.log_evidence());
        Ok(Self { basis: process.basis, coefficients: process.coefficients, noises, log_evidence })
    }

    /// How far to trust this patch at a point, from 0 to 1, with the gradient per side of its cell.
    pub(super) fn trust(&self, prior: &Prior, point: [f64; D], side: f64) -> Jet<D> {
        let side = side / prior.parameters.length_scale;
        let density = self.basis.density(self.basis.place(point), PATCH_REACH * side, FULL_TRUST);
        if density.value >= FULL_TRUST {
            return Jet::constant(1.0);
        }
        Jet {
            value: density.value / FULL_TRUST,
            gradient: density.gradient.map(|slope| slope * side / FULL_TRUST),
        }
        .smooth_step()
    }

    /// In kernel units. Allocates only if `scratch` must grow.
    pub(super) fn stds_into(&self, points: &[[f64; D]], scratch: &mut Spread, stds: &mut [f64]) {
        // It factored when it was fitted; should rounding now differ, claim no more than the prior.
        if scratch.stds_into(&self.basis, &self.noises, points, stds).is_err() {
            stds.fill(1.0);
        }
    }
}
