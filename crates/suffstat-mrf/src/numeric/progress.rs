//! How the inner loops tell of their progress, without knowing which call they serve.

use suffstat_info::ModelError;

/// Takes the share of a loop that is done. An error ends the loop.
pub(crate) type Report<'a> = &'a (dyn Fn(f64) -> Result<(), ModelError> + Sync);

/// For a loop that nobody watches.
pub(crate) const UNWATCHED: Report<'static> = &|_| Ok(());

/// The share of the whole that is done, at `fraction` of one of `count` equal parts.
pub(crate) fn of_part(part: usize, count: usize, fraction: f64) -> f64 {
    (part as f64 + fraction) / count as f64
}
