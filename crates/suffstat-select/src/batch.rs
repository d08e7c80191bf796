//! Choosing cheap flips that do not disturb each other.

use rayon::slice::ParallelSliceMut;
use suffstat_info::{Flip, Search, Stale};

/// Scratch space for [`Batcher::pick`].
#[derive(Default)]
pub(crate) struct Batcher {
    order: Vec<u64>,
    blocked: Vec<bool>,
    stale: Vec<usize>,
}

impl Batcher {
    /// Goes through the `pool` cheapest flips by rising price, skips those that an earlier pick made
    /// stale, and picks the rest until `take` declines one.
    pub(crate) fn pick(
        &mut self,
        search: &dyn Search,
        flips: &[Flip],
        pool: usize,
        mut take: impl FnMut(Flip) -> bool,
    ) -> Vec<usize> {
        self.order.clear();
        let allowed = flips.iter().zip(0u32..).filter(|(flip, _)| flip.price < f64::INFINITY);
        self.order.extend(
            allowed.map(|(flip, place)| u64::from(rank(flip.price)) << 32 | u64::from(place)),
        );
        if pool < self.order.len() {
            self.order.select_nth_unstable(pool);
            self.order.truncate(pool);
        }
        self.order.par_sort_unstable();

        self.blocked.clear();
        self.blocked.resize(search.sample_count(), false);
        let mut picked = Vec::new();
        for &key in &self.order {
            let flip = flips[key as u32 as usize];
            if self.blocked.get(flip.sample) != Some(&false) {
                continue;
            }
            if !take(flip) {
                break;
            }
            picked.push(flip.sample);
            self.stale.clear();
            if search.stale(flip.sample, &mut self.stale) == Stale::All {
                break;
            }
            for &sample in &self.stale {
                if let Some(blocked) = self.blocked.get_mut(sample) {
                    *blocked = true;
                }
            }
        }
        picked.sort_unstable();
        picked
    }
}

/// An integer that orders prices by their sign, exponent and leading 20 bits.
///
/// Prices that differ only by rounding tie, and are then taken in the order of their samples, so a
/// change of units does not change the selection.
pub(crate) fn rank(price: f64) -> u32 {
    // Rounding to nearest keeps round numbers, where ties are common, away from a boundary.
    let magnitude = ((price.abs().to_bits() + (1 << 31)) >> 32) as u32;
    if price < 0.0 { 0x7fff_ffff - magnitude } else { 0x8000_0000 | magnitude }
}

#[cfg(test)]
mod tests {
    use super::rank;

    #[test]
    fn ranks_follow_prices_but_ignore_rounding() {
        let prices = [f64::NEG_INFINITY, -1e300, -2.0, -1e-300, 0.0, 1e-300, 1.0, 1.00001, 1e300];
        assert!(prices.map(rank).is_sorted_by(|a, b| a < b));
        assert_eq!(rank(1.0 - 1e-15), rank(1.0 + 1e-15));
    }
}
