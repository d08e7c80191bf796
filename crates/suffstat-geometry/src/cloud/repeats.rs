//! Merging points that are exactly equal.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use suffstat_numeric::parallel;

use super::point::CloudPoint;
use crate::vector::{add_scaled, unit};

/// Merges each point into its first occurrence, and returns the number removed.
pub(super) fn merge<const D: usize>(sites: &mut Vec<CloudPoint<D>>) -> usize {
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

/// Adding zero turns -0 into 0.
fn bits<const D: usize>(site: &CloudPoint<D>) -> [u64; D] {
    site.point.map(|x| (x + 0.0).to_bits())
}
