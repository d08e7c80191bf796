//! Choosing the samples, for each way of restoring and each kind of goal.

use std::collections::BTreeMap;

use suffstat_mrf::{Aim, Interpolation, KeptSamples, Restoration, Triangulation};
use suffstat_select::{Budget, Effort, Prune};

use super::options::{Goal, ThinOptions};
use crate::error::Error;

/// The shares of a greatest cost that are aimed at, one after another, until it is really met.
const AIMS: [f64; 6] = [1.0 - 1e-9, 0.999, 0.99, 0.9, 0.5, 0.0];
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
        Goal::Within(bounds) => {
            let gridded =
                if options.refit_values { interpolation.on_grids(&bounds)? } else { Vec::new() };
            let size = options.stored_size.unwrap_or(entropy_bytes);
            let smallest = gridded.into_iter().min_by_key(|one| size(one.kept()));
            Ok(smallest.map_or_else(|| interpolation.refit_values(false).within(&bounds), Ok)?)
        }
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
    // Rounding or tiles may make the search's cost a little lower than the true error. A retry starts
    // from a subset that nearly fits, so it needs little effort.
    let retries =
        AIMS.map(|aim| solver(options, Budget::MaxCost(aim * limit)).effort(Effort::Fast));
    for attempt in [solver(options, Budget::MaxCost(limit))].into_iter().chain(retries) {
        let restoration = interpolation.keep(attempt.run(&mut search)?.kept())?;
        if restoration.rmse() <= limit.sqrt() {
            return Ok(restoration);
        }
    }
    // A search starts with every sample kept.
    Ok(interpolation.keep(&interpolation.search().kept())?)
}

/// About the bytes that the steps between kept samples and between their values take under an
/// adaptive code: the entropy of each list, and one byte to learn each of its symbols.
fn entropy_bytes(kept: &KeptSamples) -> usize {
    let bytes = |list: &[f64]| {
        let mut counts = BTreeMap::<u64, f64>::new();
        for pair in list.windows(2) {
            *counts.entry((pair[1] - pair[0]).to_bits()).or_default() += 1.0;
        }
        counts
            .values()
            .map(|count| 1.0 + count * (list.len() as f64 / count).log2() / 8.0)
            .sum::<f64>()
    };
    let indices: Vec<f64> = kept.indices().iter().map(|&index| index as f64).collect();
    (bytes(&indices) + kept.values().chunks(indices.len()).map(bytes).sum::<f64>()) as usize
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
