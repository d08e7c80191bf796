//! Merging points that are equal, or that are one point saved in double and in single precision.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use suffstat_numeric::{parallel, upper_median};

use super::point::CloudPoint;
use crate::{
    sample,
    tuning::{PROBES, SINGLE_ROUNDING},
    vector::{add_scaled, distance, unit},
};

/// Merges each point into its first occurrence, and returns the number removed.
pub(super) fn merge<const D: usize>(sites: &mut Vec<CloudPoint<D>>) -> usize {
    let is_single_enough = is_single_enough(sites);
    // Adding zero turns -0 into 0.
    let bits = |site: &CloudPoint<D>| {
        let point = if is_single_enough { in_single(site.point) } else { site.point };
        point.map(|x| (x + 0.0).to_bits())
    };
    // Hashes sort several times faster than points, and leave few to be compared.
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut hashes =
        parallel::tabulate(sites.len(), |place| (hasher.hash_one(bits(&sites[place])), place));
    parallel::sort_keyed(&mut hashes);
    let alike = hashes.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1);
    let mut keys: Vec<_> =
        alike.flatten().map(|&(_, place)| (bits(&sites[place]), place)).collect();
    if keys.is_empty() {
        return 0;
    }
    keys.sort_unstable();

    let mut repeated = vec![false; sites.len()];
    for equal in keys.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1) {
        let normals = equal.iter().filter_map(|&(_, place)| sites[place].normal);
        let sum = normals.fold([0.0; D], |sum, normal| add_scaled(sum, 1.0, normal));
        sites[equal[0].1].normal = unit(sum);
        equal[1..].iter().for_each(|&(_, place)| repeated[place] = true);
    }
    sites.retain(|site| !repeated[site.index]);
    repeated.len() - sites.len()
}

fn in_single<const D: usize>(point: [f64; D]) -> [f64; D] {
    point.map(|x| f64::from(x as f32))
}

/// Whether single precision tells these points apart. It does not in map coordinates, far from the origin.
fn is_single_enough<const D: usize>(sites: &[CloudPoint<D>]) -> bool {
    let probes = sample(sites, PROBES);
    let apart = probes.windows(2).map(|pair| distance(pair[0].point, pair[1].point));
    let tolerance = SINGLE_ROUNDING * upper_median(apart);
    probes.iter().all(|site| distance(site.point, in_single(site.point)) < tolerance)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn merged(points: impl Iterator<Item = [f64; 2]>) -> usize {
        let point = |(index, point)| CloudPoint { index, point, normal: None };
        merge(&mut points.enumerate().map(point).collect())
    }

    proptest! {
        #![proptest_config(suffstat_testkit::config(32))]

        #[test]
        fn a_copy_in_single_precision_is_merged_and_near_points_on_a_map_are_not(unit in 1e-3..1e3f64) {
            let ring = || (0..700).map(|step| 0.1 * f64::from(step)).map(|t| [t.cos(), t.sin()]);
            let own = || ring().map(|point| point.map(|x| unit * x));
            prop_assert_eq!(merged(own().chain(own().map(in_single))), 700);
            let on_a_map = ring().map(|point| point.map(|x| 5e6 + unit + x));
            prop_assert_eq!(merged(on_a_map.chain([[0.0; 2]])), 0);
        }
    }
}
