//! Pricing many flips on threads.

use suffstat_info::Flip;
use suffstat_numeric::parallel;

/// The most flips that one thread prices at a time.
const FLIPS_PER_TASK: usize = 1 << 13;

/// Appends the flip at each place up to `count`, in order.
#[inline(never)]
pub(super) fn price_each(
    count: usize,
    flips: &mut Vec<Flip>,
    flip_of: &(dyn Fn(usize) -> Flip + Sync),
) {
    let start = flips.len();
    flips.resize(start + count, Flip { sample: 0, price: f64::INFINITY });
    parallel::fill(&mut flips[start..], FLIPS_PER_TASK, flip_of);
}
