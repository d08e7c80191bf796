//! The cells of space that rays have passed, a bit for each.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::tree::{Entry, Key, Marks, Tree};
use crate::{
    Ray,
    vector::{add_scaled, norm, sub},
};

/// Cells double in size while the typical ray is longer than this many. That bounds their number.
const TYPICAL_RAY: f64 = 128.0;
/// No ray is followed through more cells than this.
const LONGEST_RAY: f64 = 4096.0;
/// A ray is sampled at this share of a cell.
const STEP: f64 = 0.5;

/// The lengths of the rays so far.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Lengths {
    count: f64,
    /// A geometric mean is not swayed by a few very long rays.
    sum_of_logs: f64,
}

/// A block of 64 cells: its place, counted in blocks, and the cells that are set.
pub(super) type Block<const D: usize> = ([i64; D], u64);

#[derive(Clone, Debug)]
pub(super) struct Cells<const D: usize> {
    pub(super) side: f64,
    pub(super) lengths: Lengths,
    blocks: Tree<u64, D>,
}

impl<const D: usize> Cells<D> {
    /// A block is 2 to this power cells along each axis.
    const BITS: usize = 6 / D;

    pub(super) fn new(side: f64, lengths: Lengths) -> Self {
        Self { side, lengths, blocks: Tree::new(1.0) }
    }

    fn cell_of(&self, point: [f64; D]) -> [i64; D] {
        point.map(|x| (x / self.side).floor() as i64)
    }

    fn block_of(cell: [i64; D]) -> Block<D> {
        let within = |axis: usize| (cell[axis] & ((1 << Self::BITS) - 1)) << (axis * Self::BITS);
        (cell.map(|x| x >> Self::BITS), 1 << (0..D).map(within).sum::<i64>())
    }

    fn key(place: [i64; D]) -> Key<D> {
        Key { id: 0, point: place.map(|x| x as f64) }
    }

    fn mask(&self, place: [i64; D]) -> u64 {
        self.blocks.get(Self::key(place)).map_or(0, |entry| entry.item)
    }

    pub(super) fn contains(&self, point: [f64; D]) -> bool {
        let (place, bit) = Self::block_of(self.cell_of(point));
        self.mask(place) & bit != 0
    }

    pub(super) fn add(&mut self, (place, mask): Block<D>) {
        let old = self.mask(place);
        if old | mask != old {
            let entry = Entry { key: Self::key(place), marks: Marks::default(), item: old | mask };
            self.blocks.set(entry);
        }
    }

    /// In order of place.
    pub(super) fn blocks(&self) -> Vec<Block<D>> {
        let block = |entry: &Entry<u64, D>| (entry.key.point.map(|x| x as i64), entry.item);
        let mut blocks: Vec<_> = self.blocks.entries().into_iter().map(block).collect();
        blocks.sort_unstable();
        blocks
    }

    pub(super) fn sweep(&mut self, rays: &[Ray<D>]) {
        for ray in rays {
            self.lengths.count += 1.0;
            self.lengths.sum_of_logs += norm(sub(ray.end, ray.origin)).max(self.side).ln();
        }
        while (self.lengths.sum_of_logs / self.lengths.count).exp() > TYPICAL_RAY * self.side {
            self.coarsen();
        }
        let mut masks: FxHashMap<[i64; D], u64> = FxHashMap::default();
        for ray in rays {
            let way = sub(ray.end, ray.origin);
            let length = norm(way) / self.side;
            let mut run: Option<Block<D>> = None;
            for step in 0..(length.min(LONGEST_RAY) / STEP).ceil() as u32 {
                let point = add_scaled(ray.origin, STEP * f64::from(step) / length, way);
                let (place, bit) = Self::block_of(self.cell_of(point));
                match &mut run {
                    Some((old, mask)) if *old == place => *mask |= bit,
                    _ => {
                        if let Some((old, mask)) = run.replace((place, bit)) {
                            *masks.entry(old).or_default() |= mask;
                        }
                    }
                }
            }
            if let Some((place, mask)) = run {
                *masks.entry(place).or_default() |= mask;
            }
        }
        masks.into_iter().for_each(|block| self.add(block));
    }

    fn coarsen(&mut self) {
        let mut coarse = Self::new(2.0 * self.side, self.lengths);
        for (place, mask) in self.blocks() {
            for bit in (0..64).filter(|bit| mask >> bit & 1 == 1) {
                let within = |axis: usize| bit >> (axis * Self::BITS) & ((1 << Self::BITS) - 1);
                let cell = from_fn(|axis| ((place[axis] << Self::BITS) + within(axis)) >> 1);
                coarse.add(Self::block_of(cell));
            }
        }
        *self = coarse;
    }
}
