//! Recipes for samples that must restore on their own.

use suffstat_mrf::{Aim, Interpolation, Restoration, Samples, Triangulation};
use suffstat_select::{Budget, Effort, Prune};

use crate::Error;

/// The shares of a greatest cost that are aimed at, one after another, until it is really met.
const AIMS: [f64; 6] = [1.0 - 1e-9, 0.999, 0.99, 0.9, 0.5, 0.0];

/// Finds the samples that restore with the least squared error on their own.
///
/// A budget's cost is the mean squared error, in the samples' units squared. The errors of all
/// channels are added up as they are; for columns in different units, see [`thin_balanced`].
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
    let mut attempt = |solver: &Prune| -> Result<Restoration, Error> {
        let selection = solver.run(&mut search)?;
        Ok(interpolation.keep_with(selection.kept(), solver.current_observer())?)
    };
    let mut restoration = attempt(solver)?;
    let Budget::MaxCost(limit) = solver.budget() else { return Ok(restoration) };

    // Rounding or tiles may have made the search's cost a little lower than the true error.
    for aim in AIMS {
        if restoration.rmse() <= limit.sqrt() {
            return Ok(restoration);
        }
        restoration = attempt(&retry(solver, Budget::MaxCost(aim * limit)))?;
    }
    if restoration.rmse() <= limit.sqrt() {
        return Ok(restoration);
    }
    thin_with(interpolation, &retry(solver, Budget::Share(1.0)))
}

/// [`thin_with`] for channels that need not share a unit. This is what `suffstat thin` does.
///
/// The columns of a log seldom share a unit, so under a count or a share a signal's channels are
/// [balanced](Interpolation::balance_channels). A bound on their error says that they do share one,
/// and so do an image's channels: those are added up as they are. This replaces the interpolation's
/// own setting.
///
/// # Errors
/// Those of [`thin_with`].
pub fn thin_balanced(interpolation: &Interpolation, solver: &Prune) -> Result<Restoration, Error> {
    let is_signal = !interpolation.samples().grid().is_lattice();
    let bounds_error = matches!(solver.budget(), Budget::MaxCost(_));
    thin_with(&interpolation.clone().balance_channels(is_signal && !bounds_error), solver)
}

/// Finds the pixels of an image that restore with the least squared error as flat triangles. Refitted values
/// are found afterwards.
///
/// # Errors
/// Those of [`thin_with`], or an image that is not at least 2 × 2.
pub fn triangulate(interpolation: &Interpolation, solver: &Prune) -> Result<Restoration, Error> {
    let (triangulation, observer) =
        (Triangulation::new(interpolation.clone())?, solver.current_observer());
    let (aim, budget) = match solver.budget() {
        Budget::Count(count) => (Aim::Count(count), solver.budget()),
        Budget::Share(share) => {
            let count =
                (share * interpolation.samples().observed_count() as f64).round().max(4.0) as usize;
            (
                Aim::Count(count),
                if share > 0.0 && share <= 1.0 { Budget::Count(count) } else { solver.budget() },
            )
        }
        Budget::MaxCost(cost) => (Aim::MeanSquare(cost), Budget::MaxCost(AIMS[0] * cost)),
        Budget::Lambda(lambda) => (Aim::MeanSquare(lambda), solver.budget()),
        _ => return Err(Error::AutoBudget),
    };
    let selection =
        solver.clone().with_budget(budget).run(&mut triangulation.search(&aim, observer)?)?;
    Ok(triangulation.keep(selection.kept(), observer)?)
}

/// Finds few pixels of an image whose flat triangles stay within a bound, for each channel, of every pixel.
/// The solver's budget is not used.
///
/// # Errors
/// Those of [`triangulate`], or bounds that are negative or not one for each channel.
pub fn triangulate_within(
    interpolation: &Interpolation,
    bounds: &[f64],
    solver: &Prune,
) -> Result<Restoration, Error> {
    let (triangulation, observer) =
        (Triangulation::new(interpolation.clone())?, solver.current_observer());
    let mut search = triangulation.search(&Aim::Bounds(bounds.to_vec()), observer)?;
    let selection = solver.clone().with_budget(Budget::Lambda(1.0)).run(&mut search)?;
    Ok(triangulation.keep_within(selection.kept(), bounds, observer)?)
}

/// A retry starts from a subset that nearly fits, so it needs little effort.
fn retry(solver: &Prune, budget: Budget) -> Prune {
    solver.clone().with_budget(budget).effort(Effort::Fast)
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use suffstat_info::{ModelError, Observer};

    use super::*;

    #[test]
    fn a_retry_keeps_the_seed_and_the_observer() {
        let stop = Observer::new(|_| ControlFlow::Break(()));
        let first = Prune::new(Budget::MaxCost(1.0)).seed(7).observer(stop);
        let again = retry(&first, Budget::MaxCost(0.5));
        let expected = Prune::new(Budget::MaxCost(0.5)).seed(7).effort(Effort::Fast);
        assert_eq!(format!("{again:?}"), format!("{expected:?}"));
        assert!(matches!(again.current_observer().report("", 0.0), Err(ModelError::Stopped)));
    }
}
