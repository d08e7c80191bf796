//! Points that were saved twice, once with fewer digits. A fit would take the two for very precise readings.

use rustc_hash::FxHashSet;
use suffstat_numeric::parallel;

use super::point::CloudPoint;
use crate::{sample, tuning::PROBES};

/// The most digits that are tried. Rounding to more is lost in single precision, which merges points anyway.
const MOST_DIGITS: i32 = 9;

/// How a program shortens the numbers that it writes.
#[derive(Clone, Copy)]
enum Rounding {
    Decimals(i32),
    SignificantDigits(i32),
}

impl Rounding {
    /// The bits of the rounded point.
    fn apply<const D: usize>(self, point: [f64; D]) -> [u64; D] {
        point.map(|x| {
            let decimals = match self {
                Self::Decimals(count) => count,
                Self::SignificantDigits(count) => {
                    count - 1 - x.abs().log10().floor().max(-99.0) as i32
                }
            };
            let scale = 10f64.powi(decimals);
            bits((x * scale).round() / scale)
        })
    }

    fn leaves<const D: usize>(self, point: [f64; D]) -> bool {
        self.apply(point) == point.map(bits)
    }
}

/// Adding zero turns −0 into 0.
fn bits(x: f64) -> u64 {
    (x + 0.0).to_bits()
}

/// Removes the points that are others rounded, and returns their number.
pub(super) fn merge<const D: usize>(sites: &mut Vec<CloudPoint<D>>) -> usize {
    let (before, probes) = (sites.len(), sample(sites, PROBES));
    let roundings = (0..=MOST_DIGITS)
        .map(Rounding::Decimals)
        .chain((1..=MOST_DIGITS).map(Rounding::SignificantDigits));
    for rounding in roundings {
        // A copy has at most as many points as its original. The margin is that of the sample.
        let left = probes.iter().filter(|site| rounding.leaves(site.point)).count();
        if (probes.len() / 50 + 1..=2 * probes.len() / 3).contains(&left) {
            merge_under(rounding, sites);
        }
    }
    before - sites.len()
}

/// Merges only if most of the short points have an original, as few would by chance.
fn merge_under<const D: usize>(rounding: Rounding, sites: &mut Vec<CloudPoint<D>>) {
    let rounded = parallel::map(sites, |site| (rounding.apply(site.point), site.point.map(bits)));
    let short: FxHashSet<_> =
        rounded.iter().filter(|(cell, own)| cell == own).map(|&(cell, _)| cell).collect();
    let longer = rounded.iter().filter(|(cell, own)| cell != own);
    let (mut copies, mut originals) = (FxHashSet::default(), 0);
    for &(cell, _) in longer.filter(|(cell, _)| short.contains(cell)) {
        copies.insert(cell);
        originals += 1;
    }
    // On a grid that is full, each short point is the rounding of all its neighbours.
    if 2 * copies.len() > short.len() && originals < 2 * copies.len() {
        sites.retain(|site| !copies.contains(&site.point.map(bits)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    fn left(points: impl Iterator<Item = [f64; 3]>) -> Vec<[f64; 3]> {
        let point = |(index, point)| CloudPoint { index, point, normal: None };
        let mut sites = points.enumerate().map(point).collect();
        merge(&mut sites);
        sites.iter().map(|site| site.point).collect()
    }

    proptest! {
        #![proptest_config(suffstat_testkit::config(32))]

        #[test]
        fn a_copy_with_fewer_digits_is_merged_and_another_scan_is_not(
            points in vec([-1.0..1.0f64, -1.0..1.0f64, -1.0..1.0f64], 100..300),
            digits in 3..7_usize,
            is_scientific: bool,
        ) {
            let written = |x: f64| if is_scientific { format!("{x:.digits$e}") } else { format!("{x:.digits$}") };
            let shortened = |point: &[f64; 3]| point.map(|x| written(x).parse().unwrap());
            prop_assert_eq!(&left(points.iter().map(shortened).chain(points.iter().copied())), &points);
            let (first, second) = points.split_at(50);
            prop_assert_eq!(left(first.iter().map(shortened).chain(second.iter().copied())).len(), points.len());
        }
    }

    #[test]
    fn a_grid_of_round_numbers_stays_whole() {
        let grid =
            (0..900).map(|place| [0.5 * f64::from(place / 30), 0.5 * f64::from(place % 30), 2.0]);
        assert_eq!(left(grid).len(), 900);
    }
}
