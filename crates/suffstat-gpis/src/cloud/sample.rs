//! Repeatable samples and their medians.

use rand::{SeedableRng, seq::index};
use rand_pcg::Pcg64Mcg;

/// At most `limit` of the items, in order. They are drawn at random because a regular stride
/// would pick whole columns of a scan.
pub(super) fn sample<T: Copy>(items: &[T], limit: usize) -> Vec<T> {
    if items.len() <= limit {
        return items.to_vec();
    }
    let mut chosen = index::sample(&mut Pcg64Mcg::seed_from_u64(0), items.len(), limit).into_vec();
    chosen.sort_unstable();
    chosen.into_iter().map(|place| items[place]).collect()
}

/// The upper median, or zero if there are no values.
pub(super) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The value with this share, less than 1, of the others below it, or zero if there are none.
pub(super) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by((share * count as f64) as usize, f64::total_cmp).1,
    }
}
