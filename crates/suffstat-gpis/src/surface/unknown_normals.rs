//! Normals that were not measured, as unknowns of the fit.
//!
//! Such a contact observes f = 0 and |∇f| = 1. About a direction n that is the linear observation
//! n·∇f = 1, so the process is fitted, n is turned to its gradient, and both are repeated.

use suffstat_info::Observer;

use super::{
    engine::MAX_EXACT_ROWS,
    prior::Prior,
    process::Process,
    site::{Normal, Site, row_count},
};
use crate::{
    Error,
    vector::{add_scaled, dot, sub, unit},
};

const ROUNDS: usize = 12;
const OVER_RELAXATION: f64 = 1.6;

/// Turns the estimated normals to where the fit has them, and returns the parameters for the result.
///
/// `origins` has an entry for each of the first sites, the contacts.
pub(super) fn settle<const D: usize>(
    sites: &mut [Site<D>],
    origins: &[Option<[f64; D]>],
    estimate: &dyn Fn(&[Site<D>]) -> Result<Prior, Error>,
    observer: &Observer,
) -> Result<Prior, Error> {
    let mut prior = estimate(sites)?;
    let has_unknowns = sites.iter().any(|site| matches!(site.normal, Normal::Estimated(_)));
    if !has_unknowns || row_count(sites) > MAX_EXACT_ROWS {
        return Ok(prior);
    }
    for round in 1..=ROUNDS {
        observer.report("normals", round as f64 / ROUNDS as f64)?;
        let process = Process::new(prior, sites.to_vec())?;
        for (site, origin) in sites.iter_mut().zip(origins) {
            let Normal::Estimated(old) = site.normal else { continue };
            let fitted = unit(process.jet(site.point).gradient).unwrap_or(old);
            let new = unit(add_scaled(old, OVER_RELAXATION, sub(fitted, old)));
            let faces_origin =
                |new: &[f64; D]| origin.is_none_or(|at| dot(*new, sub(at, site.point)) > 0.0);
            site.normal = Normal::Estimated(new.filter(faces_origin).unwrap_or(old));
        }
        if round % (ROUNDS / 2) == 0 {
            prior = estimate(sites)?;
        }
    }
    Ok(prior)
}
