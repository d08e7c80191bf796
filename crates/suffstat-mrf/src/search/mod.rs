//! The searches through which solvers choose the samples of a field.

mod chain_loss;
mod lattice_loss;
mod nearby;
mod subset;

use std::ops::Range;

use rayon::prelude::*;
use suffstat_info::{Flip, ModelError, Search, Stale};

pub(crate) use self::nearby::nearby;
use self::subset::Subset;
use crate::GaussianField;

pub(crate) fn of_loss(field: &GaussianField) -> Result<Box<dyn Search + Send>, ModelError> {
    Ok(match field.0.data.grid.is_one_row() {
        true => Box::new(chain_loss::ChainLoss::new(field)?),
        false => Box::new(lattice_loss::LatticeLoss::new(field)?),
    })
}

/// The cheapest addition in each run of dropped samples, given a routine that prices one run.
fn best_of_each_gap(
    kept: &Subset,
    visit_gap: impl Fn(Range<usize>, &mut dyn FnMut(Flip)) + Sync,
) -> Vec<Flip> {
    let best_in = |gap| {
        let mut best: Option<Flip> = None;
        visit_gap(gap, &mut |flip| {
            // The margin leaves ties, up to rounding, to the earlier sample.
            if best.is_none_or(|best| flip.price + 1e-9 * flip.price.abs() < best.price) {
                best = Some(flip);
            }
        });
        best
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
