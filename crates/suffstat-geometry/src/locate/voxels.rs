//! A coarse picture of a map, in which a point's match is one lookup.

use rustc_hash::{FxHashMap, FxHashSet};

use super::target::{Disc, Match};
use crate::vector::{squared_distance, voxel_of};

/// The first disc of each voxel, for each way that a normal can face.
pub(super) fn thinned<const D: usize>(discs: &[Disc<D>], side: f64) -> Vec<Disc<D>> {
    let mut seen = FxHashSet::default();
    let is_first = |disc: &&Disc<D>| {
        let normal = disc.surfel.foot.normal;
        let axis =
            (1..D).fold(0, |most, i| if normal[i].abs() > normal[most].abs() { i } else { most });
        seen.insert((voxel_of(disc.surfel.foot.point, side), axis, normal[axis] > 0.0))
    };
    discs.iter().filter(is_first).copied().collect()
}

/// For each voxel within about a side of the surface, the disc nearest to its centre.
pub(super) struct Voxels<const D: usize> {
    pub(super) side: f64,
    nearest: FxHashMap<u64, u32>,
    discs: Vec<Disc<D>>,
}

/// Voxels two million sides apart may share a key, which only gives one of them a poor match.
fn key<const D: usize>(voxel: [i64; D]) -> u64 {
    voxel.into_iter().fold(0, |key, x| key << 21 ^ x.cast_unsigned() & 0x1f_ffff)
}

impl<const D: usize> Voxels<D> {
    pub(super) fn new(discs: &[Disc<D>], side: f64) -> Self {
        let (mut discs, mut nearest) = (thinned(discs, 0.5 * side), FxHashMap::default());
        for (index, disc) in discs.iter().enumerate() {
            let own = voxel_of(disc.surfel.foot.point, side);
            for place in 0..3i64.pow(D as u32) {
                let voxel: [i64; D] =
                    std::array::from_fn(|i| own[i] + place / 3i64.pow(i as u32) % 3 - 1);
                let gap = |disc: &Disc<D>| {
                    squared_distance(disc.surfel.foot.point, voxel.map(|x| (x as f64 + 0.5) * side))
                };
                let old: &mut u32 = nearest.entry(key(voxel)).or_insert(index as u32);
                if gap(disc) < gap(&discs[*old as usize]) {
                    *old = index as u32;
                }
            }
        }
        discs.iter_mut().for_each(|disc| disc.surfel.reach = disc.surfel.reach.max(side));
        Self { side, nearest, discs }
    }

    #[inline]
    pub(super) fn disc(&self, point: [f64; D]) -> Option<&Disc<D>> {
        self.nearest.get(&key(voxel_of(point, self.side))).map(|&index| &self.discs[index as usize])
    }

    pub(super) fn matching(&self, point: [f64; D]) -> Option<Match<D>> {
        Some(self.disc(point)?.matching(point))
    }
}
