//! Recipes for samples that must restore on their own.

use suffstat_mrf::{Interpolation, Restoration, Samples};
use suffstat_select::{Budget, Effort, Prune};

use crate::Error;

/// The shares of a greatest cost that are aimed at, one after another, until it is really met.
const AIMS: [f64; 6] = [1.0 - 1e-9, 0.999, 0.99, 0.9, 0.5, 0.0];

/// Finds the samples that restore with the least squared error on their own.
///
/// A budget's cost is the mean squared error, in the samples' units squared.
///
/// ```
/// use suffstat::{Budget, mrf::Samples};
///
/// let wave = Samples::signal((0..1000).map(|i| (i as f64 / 50.0).sin()).collect())?;
/// let restoration = suffstat::thin(&wave, Budget::MaxCost(0.01 * 0.01))?;
/// assert!(restoration.rmse() <= 0.01 && restoration.kept().indices().len() < 50);
/// # Ok::<(), suffstat::Error>(())
/// ```
///
/// # Errors
/// A budget that is out of range, or [`Budget::Auto`], which is in nats.
pub fn thin(samples: &Samples, budget: Budget) -> Result<Restoration, Error> {
    thin_with(&Interpolation::new(samples), &Prune::new(budget))
}

/// [`thin`] with a guide or refitted values, or with another effort, seed or observer.
///
/// # Errors
/// Those of [`thin`], or a stop by the observer.
pub fn thin_with(interpolation: &Interpolation, solver: &Prune) -> Result<Restoration, Error> {
    if solver.budget() == Budget::Auto {
        return Err(Error::AutoBudget);
    }
    let mut search = interpolation.search();
    let mut restoration = interpolation.keep(solver.run(&mut search)?.kept())?;
    let Budget::MaxCost(limit) = solver.budget() else { return Ok(restoration) };

    // Rounding or tiles may have made the search's cost a little lower than the true error.
    for aim in AIMS {
        if restoration.rmse() <= limit.sqrt() {
            return Ok(restoration);
        }
        let stricter = Prune::new(Budget::MaxCost(aim * limit)).effort(Effort::Fast);
        restoration = interpolation.keep(stricter.run(&mut search)?.kept())?;
    }
    if restoration.rmse() <= limit.sqrt() {
        return Ok(restoration);
    }
    thin_with(interpolation, &Prune::new(Budget::Share(1.0)))
}
