//! What the searches of a chain share: the runs of dropped samples, and the cost of a visit.

use std::ops::Range;

use suffstat_info::{Flip, Stale};
use suffstat_numeric::parallel::by_ranges;

use crate::search::subset::Subset;

/// The gaps that one thread prices at a time.
const GAPS_PER_TASK: usize = 64;

/// The steps of `Search::work` that visiting one sample of a chain takes. A long chain outgrows the cache.
pub(super) fn work_per_visit(sample_count: usize) -> u64 {
    (sample_count as u64 / 30_000).clamp(10, 40)
}

/// The cheapest of the flips on offer.
pub(super) struct Best(Option<Flip>);

impl Best {
    #[inline]
    pub(super) fn offer(&mut self, flip: Flip) {
        // The margin leaves ties, up to rounding, to the earlier sample.
        if self.0.is_none_or(|best| flip.price + 1e-9 * flip.price.abs() < best.price) {
            self.0 = Some(flip);
        }
    }
}

/// The cheapest addition in each run of dropped samples, given a routine that prices one run.
pub(super) fn best_of_each_gap(
    kept: &Subset,
    visit_gap: impl Fn(Range<usize>, &mut Best) + Sync,
) -> Vec<Flip> {
    let best_in = |gap| {
        let mut best = Best(None);
        visit_gap(gap, &mut best);
        best.0
    };
    let gaps = kept.gaps();
    let best_of_run = |run: Range<usize>| -> Vec<Flip> {
        gaps[run].iter().cloned().filter_map(best_in).collect()
    };
    by_ranges(gaps.len(), GAPS_PER_TASK, &best_of_run).flatten().collect()
}

/// A drop disturbs the kept neighbours, and an addition the rest of its run.
pub(super) fn stale_on_chain(kept: &Subset, sample: usize, stale: &mut Vec<usize>) -> Stale {
    match kept.contains(sample) {
        true => stale.extend(kept.before(sample).into_iter().chain(kept.after(sample))),
        false => stale.extend(kept.gap_around(sample)),
    }
    Stale::Listed
}
