//! The smoothest field through given values, and how far it may stray between them.

use suffstat_info::ModelError;

use crate::{data::Couplings, linalg, numeric::Report};

/// A lattice's values, channel after channel, given those at the ascending `kept` samples.
pub(crate) fn values(
    prior: &Couplings,
    kept: &[usize],
    given: &[f64],
    report: Report<'_>,
) -> Result<Vec<f64>, ModelError> {
    let _span = tracing::info_span!("restore").entered();
    let (count, channels) = (prior.grid.sample_count(), || given.chunks_exact(kept.len()));
    let mut field = vec![0.0; count * channels().len()];
    // Taking out one of the values keeps a large offset from costing digits.
    for (field, given) in field.chunks_exact_mut(count).zip(channels()) {
        kept.iter().zip(given).for_each(|(&sample, value)| field[sample] = value - given[0]);
    }
    field = prior.negative_laplacian(&field);
    for field in field.chunks_exact_mut(count) {
        kept.iter().for_each(|&sample| field[sample] = 0.0);
    }
    let free = Free::new(prior, kept);
    linalg::solve(&free.couplings, &free.precisions, &mut field, report)?;
    for (field, given) in field.chunks_exact_mut(count).zip(channels()) {
        field.iter_mut().for_each(|value| *value += given[0]);
        kept.iter().zip(given).for_each(|(&sample, &value)| field[sample] = value);
    }
    Ok(field)
}

/// The variances of the Gaussian field with these couplings that is pinned at the `kept` samples.
pub(crate) fn variances(
    prior: &Couplings,
    kept: &[usize],
    report: Report<'_>,
) -> Result<Vec<f64>, ModelError> {
    let free = Free::new(prior, kept);
    let mut variances = linalg::variances(&free.couplings, &free.precisions, report)?;
    kept.iter().for_each(|&sample| variances[sample] = 0.0);
    Ok(variances)
}

/// One channel of a chain, given its values at the ascending `kept` samples.
pub(crate) fn join_by_lines(strengths: &[f64], kept: &[usize], given: &[f64], field: &mut [f64]) {
    field[..kept[0]].fill(given[0]);
    field[kept[kept.len() - 1]..].fill(given[kept.len() - 1]);
    for (ends, given) in kept.windows(2).zip(given.windows(2)) {
        let (field, mut length) = (&mut field[ends[0]..ends[1]], 0.0);
        for (entry, strength) in field.iter_mut().zip(&strengths[ends[0]..]) {
            *entry = length;
            length += strength.recip();
        }
        let slope = (given[1] - given[0]) / length;
        // Rounding must not take a line past its ends.
        let (low, high) = (given[0].min(given[1]), given[0].max(given[1]));
        field.iter_mut().for_each(|entry| *entry = (given[0] + slope * *entry).max(low).min(high));
    }
}

/// The system of the dropped samples, in which a coupling to a kept sample is an observation.
struct Free {
    couplings: Couplings,
    precisions: Vec<f64>,
}

impl Free {
    fn new(prior: &Couplings, kept: &[usize]) -> Self {
        let mut is_kept = vec![false; prior.grid.sample_count()];
        kept.iter().for_each(|&sample| is_kept[sample] = true);
        let mut precisions = vec![0.0; is_kept.len()];
        let couplings = Couplings::new(&prior.grid, |edge| {
            let strength = prior.strengths[edge.slot];
            if !is_kept[edge.from] && !is_kept[edge.to] {
                return strength;
            }
            precisions[edge.from] += strength;
            precisions[edge.to] += strength;
            0.0
        });
        kept.iter().for_each(|&sample| precisions[sample] = 1.0);
        Self { couplings, precisions }
    }
}
