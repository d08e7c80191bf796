//! The searches through which solvers choose the samples of a field.

mod chain_error;
mod chain_loss;
mod chord;
mod lattice_error;
mod lattice_loss;
mod nearby;
mod polyline;
mod subset;
mod window;

use std::ops::Range;

use rayon::prelude::*;
use suffstat_info::{Flip, ModelError, Search, Stale};

pub(crate) use self::nearby::nearby;
use self::subset::Subset;
use crate::{GaussianField, interpolation::Target};

pub(crate) fn of_loss(field: &GaussianField) -> Result<Box<dyn Search + Send>, ModelError> {
    Ok(match field.0.data.grid.is_one_row() {
        true => Box::new(chain_loss::ChainLoss::new(field)?),
        false => Box::new(lattice_loss::LatticeLoss::new(field)?),
    })
}

pub(crate) fn of_error(target: Target) -> Box<dyn Search + Send> {
    match target.data.grid.is_one_row() {
        true => Box::new(chain_error::ChainError::new(target)),
        false => Box::new(lattice_error::LatticeError::new(target)),
    }
}

/// The steps of `Search::work` that visiting one sample of a chain takes. A long chain outgrows the cache.
fn work_per_visit(sample_count: usize) -> u64 {
    (sample_count as u64 / 30_000).clamp(10, 40)
}

/// The cheapest of the flips on offer.
struct Best(Option<Flip>);

impl Best {
    #[inline]
    fn offer(&mut self, flip: Flip) {
        // The margin leaves ties, up to rounding, to the earlier sample.
        if self.0.is_none_or(|best| flip.price + 1e-9 * flip.price.abs() < best.price) {
            self.0 = Some(flip);
        }
    }
}

/// The cheapest addition in each run of dropped samples, given a routine that prices one run.
fn best_of_each_gap(
    kept: &Subset,
    visit_gap: impl Fn(Range<usize>, &mut Best) + Sync,
) -> Vec<Flip> {
    let best_in = |gap| {
        let mut best = Best(None);
        visit_gap(gap, &mut best);
        best.0
    };
    kept.gaps().into_par_iter().with_min_len(64).filter_map(best_in).collect()
}

/// A drop disturbs the kept neighbours, and an addition the rest of its run.
fn stale_on_chain(kept: &Subset, sample: usize, stale: &mut Vec<usize>) -> Stale {
    match kept.contains(sample) {
        true => stale.extend(kept.before(sample).into_iter().chain(kept.after(sample))),
        false => stale.extend(kept.gap_around(sample)),
    }
    Stale::Listed
}
