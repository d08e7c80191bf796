//! Repeatable samples.

use rand::{SeedableRng, seq::index};
use rand_pcg::Pcg64Mcg;

/// At most `limit` of the items, in order. They are drawn at random because a regular stride
/// would pick whole columns of a scan.
pub fn sample<T: Copy>(items: &[T], limit: usize) -> Vec<T> {
    if items.len() <= limit {
        return items.to_vec();
    }
    let mut chosen = index::sample(&mut Pcg64Mcg::seed_from_u64(0), items.len(), limit).into_vec();
    chosen.sort_unstable();
    chosen.into_iter().map(|place| items[place]).collect()
}
