//! Choosing the samples, for each way of restoring and each kind of goal.

use suffstat_info::Search;
use suffstat_mrf::{Aim, Interpolation, Restoration, Triangulation};
use suffstat_select::{Budget, Effort, Prune};

use super::options::{CORNERS, Goal, ThinOptions};
use crate::error::Error;

/// Each retry aims at this share of the cost that would just have met the bound, until it is really met.
const AIMS: [f64; 7] = [1.0 - 1e-9, 0.999, 0.99, 0.97, 0.9, 0.5, 0.0];
/// Below this share of the bound on the squared error, another search is worth its time.
const ROOM: f64 = 0.95;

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
            let keep = |kept: &[usize]| interpolation.rounded(interpolation.keep(kept)?);
            within_mean_square(&interpolation, interpolation.search()?, &keep, limit, options)
        }
        Goal::MeanSquare(size) => {
            let is_signal = !interpolation.samples().grid().is_lattice();
            let interpolation = interpolation.balance_channels(is_signal);
            let selection = solver(options, size).run(&mut interpolation.search()?)?;
            Ok(interpolation.rounded(interpolation.keep(selection.kept())?)?)
        }
    }
}

fn within_mean_square(
    interpolation: &Interpolation,
    mut search: impl Search,
    keep: &dyn Fn(&[usize]) -> Result<Restoration, suffstat_mrf::Error>,
    limit: f64,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    let (mut aim, mut attempt) = (limit, solver(options, Budget::MaxCost(limit)));
    let mut fitting: Option<Restoration> = None;
    // Rounding or tiles may make the search's cost lower than the true error. A retry starts from a
    // subset that nearly fits, so it needs little effort.
    for share in AIMS {
        let restoration = keep(attempt.run(&mut search)?.kept())?;
        if restoration.rmse() <= limit.sqrt() {
            // Triangles are refitted after the search, which leaves room to drop more.
            let has_room = (0.5..ROOM).contains(&(restoration.rmse().powi(2) / limit));
            match fitting {
                None if options.refit_values && has_room => fitting = Some(restoration.clone()),
                Some(first)
                    if first.kept().indices().len() <= restoration.kept().indices().len() =>
                {
                    return Ok(first);
                }
                _ => return Ok(restoration),
            }
        }
        aim *= share * limit / restoration.rmse().powi(2);
        attempt = solver(options, Budget::MaxCost(aim)).effort(Effort::Fast);
    }
    if let Some(first) = fitting {
        return Ok(first);
    }
    let samples = interpolation.samples();
    let all = (0..samples.grid().sample_count()).filter(|&sample| samples.is_observed(sample));
    Ok(keep(&all.collect::<Vec<_>>())?)
}

/// For flat triangles on an image. Refitted values are found after the pixels.
pub(super) fn as_triangles(
    interpolation: Interpolation,
    goal: Goal,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    let triangulation = Triangulation::new(interpolation.clone())?;
    let keep = |kept: &[usize]| interpolation.rounded(triangulation.keep(kept)?);
    let (count, budget) = match goal {
        Goal::Within(bounds) if options.refit_values => {
            return within(&triangulation.on_levels(&bounds)?, bounds, options);
        }
        Goal::Within(bounds) if options.seamless => {
            return within(&triangulation.seamless(&bounds)?, bounds, options);
        }
        Goal::Within(bounds) => return within(&triangulation, bounds, options),
        Goal::MeanSquare(Budget::MaxCost(limit)) => {
            let search = triangulation.search(&Aim::MeanSquare(limit))?;
            return within_mean_square(&interpolation, search, &keep, limit, options);
        }
        Goal::MeanSquare(Budget::Count(count)) => (count, Budget::Count(count)),
        Goal::MeanSquare(Budget::Share(share)) if share > 0.0 && share <= 1.0 => {
            let observed = interpolation.samples().observed_count() as f64;
            let count = ((share * observed).round() as usize).max(CORNERS);
            (count, Budget::Count(count))
        }
        // The solver says what is wrong with it.
        Goal::MeanSquare(out_of_range) => (1, out_of_range),
    };
    let selection = solver(options, budget).run(&mut triangulation.search(&Aim::Count(count))?)?;
    Ok(keep(selection.kept())?)
}

fn within(
    triangulation: &Triangulation,
    bounds: Vec<f64>,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    let mut search = triangulation.search(&Aim::Bounds(bounds.clone()))?;
    let selection = solver(options, Budget::Lambda(1.0)).run(&mut search)?;
    Ok(triangulation.keep_within(selection.kept(), &bounds)?)
}

/// Every pixel of an image on levels, or triangles on levels if those are estimated to take fewer bits.
pub(super) fn smallest(
    interpolation: Interpolation,
    bounds: Vec<f64>,
    options: &ThinOptions,
) -> Result<Restoration, Error> {
    let raster = interpolation.on_levels(&bounds)?;
    let bits = raster.kept().estimated_bits();
    let Some(triangulation) = Triangulation::if_smaller(interpolation, &bounds, bits)? else {
        return Ok(raster);
    };
    let triangles = within(&triangulation, bounds, options)?;
    Ok(if triangles.kept().estimated_bits() < bits { triangles } else { raster })
}
