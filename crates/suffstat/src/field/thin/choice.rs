//! Choosing the samples, for each way of restoring and each kind of goal.

use suffstat_mrf::{Aim, Interpolation, Restoration, Triangulation};
use suffstat_select::{Budget, Effort, Prune};

use super::options::{Goal, ThinOptions};
use crate::error::Error;

/// Each retry aims at this share of the cost that would just have met the bound, until it is really met.
const AIMS: [f64; 7] = [1.0 - 1e-9, 0.999, 0.99, 0.97, 0.9, 0.5, 0.0];
/// An image's corners are always vertices.
const MIN_VERTICES: f64 = 4.0;

fn solver(options: &ThinOptions, budget: Budget) -> Prune {
    let solver = Prune::new(budget).effort(options.search.effort).seed(options.search.seed);
    solver.observer(options.observer.clone())
}

/// For lines along a signal, or Laplace's equation on an image.
pub(super) fn smoothly(
    interpolation: Interpolation,
    goal: Goal,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    match goal {
        Goal::Within(bounds) if options.refit_values => Ok(interpolation.on_levels(&bounds)?),
        Goal::Within(bounds) => Ok(interpolation.within(&bounds)?),
        Goal::MeanSquare(Budget::MaxCost(limit)) => {
            within_mean_square(&interpolation, limit, options)
        }
        Goal::MeanSquare(size) => {
            let is_signal = !interpolation.samples().grid().is_lattice();
            let interpolation = interpolation.balance_channels(is_signal);
            Ok(interpolation
                .keep(solver(options, size).run(&mut interpolation.search())?.kept())?)
        }
    }
}

fn within_mean_square(
    interpolation: &Interpolation,
    limit: f64,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    let mut search = interpolation.search();
    let (mut aim, mut attempt) = (limit, solver(options, Budget::MaxCost(limit)));
    // Rounding or tiles may make the search's cost lower than the true error. A retry starts from a
    // subset that nearly fits, so it needs little effort.
    for share in AIMS {
        let restoration = interpolation.keep(attempt.run(&mut search)?.kept())?;
        if restoration.rmse() <= limit.sqrt() {
            return Ok(restoration);
        }
        aim *= share * limit / restoration.rmse().powi(2);
        attempt = solver(options, Budget::MaxCost(aim)).effort(Effort::Fast);
    }
    // A search starts with every sample kept.
    Ok(interpolation.keep(&interpolation.search().kept())?)
}

/// For flat triangles on an image. Refitted values are found after the pixels.
pub(super) fn as_triangles(
    interpolation: Interpolation,
    goal: Goal,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    let observed = interpolation.samples().observed_count() as f64;
    let triangulation = Triangulation::new(interpolation)?;
    let (aim, budget) = match goal {
        Goal::Within(bounds) => (Aim::Bounds(bounds), Budget::Lambda(1.0)),
        Goal::MeanSquare(Budget::MaxCost(limit)) => {
            (Aim::MeanSquare(limit), Budget::MaxCost(AIMS[0] * limit))
        }
        Goal::MeanSquare(Budget::Count(count)) => (Aim::Count(count), Budget::Count(count)),
        Goal::MeanSquare(Budget::Share(share)) if share > 0.0 && share <= 1.0 => {
            let count = (share * observed).round().max(MIN_VERTICES) as usize;
            (Aim::Count(count), Budget::Count(count))
        }
        // The solver says what is wrong with it.
        Goal::MeanSquare(out_of_range) => (Aim::Count(1), out_of_range),
    };
    let selection = solver(options, budget).run(&mut triangulation.search(&aim)?)?;
    Ok(match aim {
        Aim::Bounds(bounds) => triangulation.keep_within(selection.kept(), &bounds)?,
        _ => triangulation.keep(selection.kept())?,
    })
}
