//! Passes over every sample, spread over threads. Sums do not depend on their number.

use std::ops::Range;

use rayon::prelude::*;

/// The samples that one task takes.
const CHUNK: usize = 1 << 15;

/// The list of `entry(0)` to `entry(count − 1)`.
pub(crate) fn tabulate(count: usize, entry: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
    (0..count).into_par_iter().with_min_len(CHUNK).map(&entry).collect()
}

/// What `part` gives for consecutive ranges of `0..count`, in order.
pub(crate) fn by_chunks<T: Send>(
    count: usize,
    part: impl Fn(Range<usize>) -> T + Sync,
) -> std::vec::IntoIter<T> {
    let chunk = |place: usize| part(place * CHUNK..count.min((place + 1) * CHUNK));
    (0..count.div_ceil(CHUNK)).into_par_iter().map(chunk).collect::<Vec<T>>().into_iter()
}
