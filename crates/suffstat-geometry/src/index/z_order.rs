//! An order in which items that follow each other lie close together.

use suffstat_numeric::parallel;

use crate::{bounds::Bounds, vector::sub};

/// Three coordinates of so many bits fill one word.
pub(crate) const BITS_PER_AXIS: usize = 21;

/// The items along a Z-order curve through their bounding cube. Ties keep their order.
pub fn z_order<T: Sync, const D: usize>(
    items: &[T],
    point: impl Fn(&T) -> [f64; D] + Sync,
) -> Vec<&T> {
    let Some(bounds) = Bounds::around(items.iter().map(&point)) else { return Vec::new() };
    let per_length = f64::from((1 << BITS_PER_AXIS) - 1) / bounds.longest_side();
    let key = |item: &T| {
        let steps = sub(point(item), bounds.low).map(|x| (x * per_length) as u64);
        steps.into_iter().fold(0, |key, step| key << 1 | spread(step))
    };
    let mut keyed = parallel::tabulate(items.len(), |index| (key(&items[index]), index));
    parallel::sort_keyed(&mut keyed);
    keyed.into_iter().map(|(_, index)| &items[index]).collect()
}

/// Moves each of the low 21 bits to three times its place.
#[inline]
fn spread(bits: u64) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.into_iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_spread_one_by_one() {
        (0..BITS_PER_AXIS).for_each(|bit| assert_eq!(spread(1 << bit), 1 << (3 * bit)));
    }

    #[test]
    fn a_grid_is_walked_block_by_block() {
        let points: Vec<_> = (0..64).map(|i| [i % 4, i / 4 % 4, i / 16].map(f64::from)).collect();
        for run in z_order(&points, |&point| point).chunks(8) {
            assert_eq!(Bounds::around(run.iter().map(|&&point| point)).unwrap().sides(), [1.0; 3]);
        }
    }
}
