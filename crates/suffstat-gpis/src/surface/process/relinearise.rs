//! Normals that were not measured, as unknowns of a process.
//!
//! Such a contact observes f = 0 and |∇f| = 1. About a direction n that is the linear observation
//! n·∇f = 1, so the process is fitted, n is turned to its gradient, and both are repeated.

use suffstat_geometry::{
    ImplicitField,
    vector::{add_scaled, sub, unit},
};
use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    basis::COLUMN_BLOCK,
    conditioned::Process,
    site::{Normal, Site},
};
use crate::surface::tuning::{MAX_EXACT_ROWS, OVER_RELAXATION};

/// One estimated normal, and the direction of the fitted gradient at its site.
#[derive(Clone, Copy)]
pub(crate) struct Turn<const D: usize> {
    pub(crate) site: usize,
    pub(crate) old: [f64; D],
    pub(crate) fitted: [f64; D],
}

impl<const D: usize> Turn<D> {
    /// Past the fitted direction, since the old one still pulls on that.
    pub(crate) fn over_relaxed(self) -> Option<[f64; D]> {
        unit(add_scaled(self.old, OVER_RELAXATION, sub(self.fitted, self.old)))
    }
}

/// How often a process of so many rows is worth fitting again. Contacts that lie closer start nearer to
/// the truth.
pub(crate) fn affordable_rounds(rows: usize) -> usize {
    if rows <= MAX_EXACT_ROWS / 2 { 5 } else { 1 }
}

/// Turns each estimated normal to where `turn` says, if it says anything, and fits again. It ends early
/// once nothing turns, or if rounding makes the covariance singular.
pub(crate) fn relinearised<const D: usize>(
    mut process: Process<D>,
    rounds: usize,
    turn: &(dyn Fn(Turn<D>) -> Option<[f64; D]> + Sync),
    observer: &Observer,
) -> Result<Process<D>, ModelError> {
    if !process.sites.iter().any(Site::has_estimated_normal) {
        return Ok(process);
    }
    for round in 0..rounds {
        observer.report("normals", round as f64 / rounds as f64)?;
        let mut sites = process.sites.clone();
        parallel::fill(&mut sites, COLUMN_BLOCK, |index| {
            let site = process.sites[index];
            let Normal::Estimated(old) = site.normal else { return site };
            let fitted = unit(process.jet(site.point).gradient);
            let new = fitted.and_then(|fitted| turn(Turn { site: index, old, fitted }));
            Site { normal: Normal::Estimated(new.unwrap_or(old)), ..site }
        });
        match (sites != process.sites).then(|| Process::new(process.prior, sites)) {
            Some(Ok(turned)) => process = turned,
            _ => break,
        }
    }
    Ok(process)
}
