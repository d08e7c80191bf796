//! Choosing cheap flips that do not disturb each other.

use rayon::slice::ParallelSliceMut;
use suffstat_info::{Flip, Search, Stale};

/// Scratch space for [`Batcher::pick`].
#[derive(Default)]
pub(crate) struct Batcher {
    order: Vec<u64>,
    /// For each sample, how many picks have made its price stale.
    disturbed: Vec<u8>,
    stale: Vec<usize>,
}

impl Batcher {
    /// Goes through the `pool` cheapest flips by rising price, skips those that more than `tolerance`
    /// earlier picks made stale, and picks the rest until `take` declines one.
    pub(crate) fn pick(
        &mut self,
        search: &dyn Search,
        flips: &[Flip],
        pool: usize,
        tolerance: u8,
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

        self.disturbed.resize(search.sample_count(), 0);
        for &key in &self.order {
            if let Some(count) = self.disturbed.get_mut(flips[key as u32 as usize].sample) {
                *count = 0;
            }
        }
        let mut picked = Vec::new();
        for &key in &self.order {
            let flip = flips[key as u32 as usize];
            if self.disturbed.get(flip.sample).is_none_or(|&count| count > tolerance) {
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
                if let Some(count) = self.disturbed.get_mut(sample) {
                    *count = count.saturating_add(1);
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
