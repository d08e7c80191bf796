//! Parameters from scans that lie over one another.
//!
//! The nearest contacts are then a cloud of the scans' errors. An estimate takes those for relief about as long
//! as the cloud is thick, and a wall falls apart into specks. Among fewer contacts they show as noise.

use suffstat_geometry::{
    sample,
    tuning::{NOISE_BAND, PROBES},
};

use crate::Error;
use crate::surface::{
    process::{Prior, Site},
    tuning::{SPARSER, SUSPECT_LENGTH},
};

/// The estimate from all the sites, unless a sample of them finds a scatter as wide as that length scale.
/// `size` is their diagonal.
pub(super) fn despite_overlap<const D: usize>(
    sites: &[Site<D>],
    size: f64,
    estimate: &dyn Fn(&[Site<D>]) -> Result<Prior, Error>,
) -> Result<Prior, Error> {
    let (mut prior, mut fitted_to) = (estimate(sites)?, sites.len());
    let mut count = fitted_to / SPARSER;
    // A far sparser sample would take real relief for scatter too.
    while count >= PROBES.max(fitted_to / SPARSER.pow(2))
        && prior.parameters.length_scale < SUSPECT_LENGTH * size
    {
        let sparse = estimate(&sample(sites, count))?;
        if prior.parameters.length_scale <= 2.0 * NOISE_BAND * sparse.parameters.noise_std {
            (prior, fitted_to) = (sparse, count);
        }
        count = if count > PROBES { PROBES.max(count / SPARSER) } else { 0 };
    }
    Ok(prior)
}
