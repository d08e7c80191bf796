//! Parameters from scans that lie over one another.
//!
//! The nearest contacts are then a cloud of the scans' errors. An estimate takes those for relief about as long
//! as the cloud is thick, or sees only part of the scatter, and a wall falls apart into specks.
//! Among fewer contacts they show as noise.

use suffstat_geometry::{Neighbours, sample, tuning::PROBES};
use suffstat_numeric::upper_median;

use crate::Error;
use crate::surface::{
    process::{Prior, Site},
    tuning::{SPARSER, SUSPECT_LENGTH},
};

/// The estimate from all the sites, unless a sample of them finds a scatter wider than their spacing.
/// `size` is their diagonal.
pub(super) fn despite_overlap<const D: usize>(
    sites: &[Site<D>],
    size: f64,
    estimate: &dyn Fn(&[Site<D>]) -> Result<Prior, Error>,
) -> Result<Prior, Error> {
    let (mut prior, mut fitted_to) = (estimate(sites)?, sites.len());
    let (mut count, mut gap) = (fitted_to / SPARSER, spacing(sites, fitted_to));
    let is_suspect = |prior: &Prior, gap: f64| {
        prior.parameters.length_scale < SUSPECT_LENGTH * size
            || 2.0 * gap < prior.parameters.noise_std
    };
    // A far sparser sample would take real relief for scatter too.
    while count >= PROBES.max(fitted_to / SPARSER.pow(2)) && is_suspect(&prior, gap) {
        let sparse = estimate(&sample(sites, count))?;
        if gap < sparse.parameters.noise_std {
            (prior, fitted_to, gap) = (sparse, count, spacing(sites, count));
        }
        count = if count > PROBES { PROBES.max(count / SPARSER) } else { 0 };
    }
    Ok(prior)
}

/// The usual distance to the nearest other site, in a sample of so many.
fn spacing<const D: usize>(sites: &[Site<D>], count: usize) -> f64 {
    let few = sample(sites, count);
    let tree = Neighbours::of(&few, |site| site.point);
    upper_median(sample(&few, PROBES).iter().map(|site| tree.radius(site.point, 2)))
}
