//! Passes over all the samples, at a few operations each.

use std::ops::Range;

use suffstat_numeric::parallel;

/// The samples that one task takes.
const CHUNK: usize = 1 << 15;

/// What `part` gives for consecutive ranges of `0..count`, in order.
pub(crate) fn by_chunks<T: Send>(
    count: usize,
    part: &(dyn Fn(Range<usize>) -> T + Sync),
) -> impl Iterator<Item = T> + use<T> {
    parallel::by_ranges(count, CHUNK, part)
}

/// Hands `task` consecutive parts of `values`, each with the place of its first.
pub(crate) fn for_each_chunk(values: &mut [f64], task: &(dyn Fn(usize, &mut [f64]) + Sync)) {
    parallel::for_each_run(values, CHUNK, &|place, run| task(place * CHUNK, run));
}

/// The list of `entry(0)` to `entry(count − 1)`.
pub(crate) fn tabulate(count: usize, entry: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
    tabulate_in_runs(count, CHUNK, entry)
}

/// [`tabulate`] for dearer entries, of which one task takes up to `length`.
pub(crate) fn tabulate_in_runs(
    count: usize,
    length: usize,
    entry: impl Fn(usize) -> f64 + Sync,
) -> Vec<f64> {
    let mut values = vec![0.0; count];
    parallel::fill(&mut values, length, entry);
    values
}
