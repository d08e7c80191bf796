//! Testing a field on samples that it was not given.

use suffstat_geometry::z_order;
use suffstat_numeric::parallel;

use super::interface::SurfaceField;
use crate::surface::{
    process::{Site, points_of},
    tuning::FOLDS,
    uncertainty::HeldOut,
};

/// How well a field predicts these sites.
pub(crate) fn predicted<const D: usize>(
    field: &dyn SurfaceField<D>,
    sites: &[Site<D>],
) -> Vec<HeldOut<D>> {
    let stds = field.stds(&points_of(sites));
    parallel::tabulate(sites.len(), |index| {
        let (site, field_variance) = (&sites[index], stds[index].powi(2));
        let (point, residual) = (site.point, site.value - field.value(site.point));
        let noise_variance = field.prior().value_noise_variance(site);
        let misfit = residual * residual / (field_variance + noise_variance);
        HeldOut { point, misfit, residual, field_variance, noise_variance }
    })
}

/// Samples that are held out together, spread evenly through space, and the other sites.
pub(crate) struct Fold<const D: usize> {
    pub(super) hidden: Vec<Site<D>>,
    pub(super) shown: Vec<Site<D>>,
}

impl<const D: usize> Fold<D> {
    /// One of [`FOLDS`].
    pub(crate) fn new(sites: &[Site<D>], number: usize) -> Self {
        let (mut hidden, mut shown) = (Vec::new(), Vec::new());
        for (rank, &site) in z_order(sites, |site| site.point).into_iter().enumerate() {
            if rank % FOLDS == number && !site.is_anchor { &mut hidden } else { &mut shown }
                .push(site);
        }
        Self { hidden, shown }
    }
}
