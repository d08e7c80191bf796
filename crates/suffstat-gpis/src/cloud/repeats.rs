//! Merging points that are exactly equal.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;

use super::site::Site;
use crate::vector::{add_scaled, unit};

/// Merges each point into its first occurrence, and returns the number removed.
pub(super) fn merge<const D: usize>(sites: &mut Vec<Site<D>>) -> usize {
    if all_distinct(sites) {
        return 0;
    }
    let key = |(place, site): (usize, &Site<D>)| (bits(site), place);
    let mut keys: Vec<_> = sites.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();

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

/// A quick proof for the usual cloud: hashes sort several times faster than points.
fn all_distinct<const D: usize>(sites: &[Site<D>]) -> bool {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut hashes: Vec<_> = sites.par_iter().map(|site| hasher.hash_one(bits(site))).collect();
    hashes.sort_unstable();
    hashes.windows(2).all(|pair| pair[0] != pair[1])
}

/// Adding zero turns -0 into 0.
fn bits<const D: usize>(site: &Site<D>) -> [u64; D] {
    site.point.map(|x| (x + 0.0).to_bits())
}
