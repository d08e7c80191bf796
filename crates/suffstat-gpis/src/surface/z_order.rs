//! An order of sites in which those that follow each other lie close together.

use suffstat_numeric::parallel;

use super::site::Site;
use crate::vector::{Bounds, sub};

const BITS_PER_AXIS: usize = 21;

/// The sites along a Z-order curve through their bounding cube. Ties keep their order.
pub(super) fn z_order<const D: usize>(sites: &[Site<D>]) -> Vec<&Site<D>> {
    let bounds = Bounds::around(sites.iter().map(|site| site.point))
        .unwrap_or(Bounds { low: [0.0; D], high: [0.0; D] });
    let per_length = f64::from((1 << BITS_PER_AXIS) - 1) / bounds.sides()[bounds.longest_axis()];
    let key = |site: &Site<D>| {
        let steps = sub(site.point, bounds.low).map(|x| (x * per_length) as u64);
        steps.into_iter().fold(0, |key, step| key << 1 | spread(step))
    };
    let mut keyed = parallel::tabulate(sites.len(), |index| (key(&sites[index]), index));
    parallel::sort_keyed(&mut keyed);
    keyed.into_iter().map(|(_, index)| &sites[index]).collect()
}

/// Moves each of the low 21 bits to three times its place.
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
        let site = |i: u32| Site::measured([i % 4, i / 4 % 4, i / 16].map(f64::from), 0.0);
        let sites: Vec<_> = (0..64).map(site).collect();
        for run in z_order(&sites).chunks(8) {
            assert_eq!(
                Bounds::around(run.iter().map(|site| site.point)).unwrap().sides(),
                [1.0; 3]
            );
        }
    }
}
