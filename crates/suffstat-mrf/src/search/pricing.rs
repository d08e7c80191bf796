//! Pricing many flips on threads.

use rayon::prelude::*;
use suffstat_info::Flip;

/// The fewest flips that one thread prices at a time.
const FLIPS_PER_TASK: usize = 1 << 12;

/// Appends the flip of each sample, in order. One copy of rayon's plumbing serves every search.
#[inline(never)]
pub(super) fn price_each(
    samples: &[usize],
    flips: &mut Vec<Flip>,
    flip_of: &(dyn Fn(usize) -> Flip + Sync),
) {
    flips
        .par_extend(samples.par_iter().with_min_len(FLIPS_PER_TASK).map(|&sample| flip_of(sample)));
}
