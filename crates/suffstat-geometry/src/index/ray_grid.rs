//! The cells of space that rays have passed, a bit for each.

use std::{array::from_fn, ops::Range};

use rustc_hash::FxHashMap;
use suffstat_numeric::parallel;

use super::tree::{Item, Key, Tree};
use crate::vector::{add_scaled, sub};
use crate::{Bounds, Ray};

/// The rays that one task follows. Neighbours pass the same blocks, so it has few to hand back.
const RUN: usize = 2048;

/// A cube of 64 cells.
#[derive(Clone)]
struct Block<const D: usize> {
    /// Counted in blocks.
    place: [i64; D],
    bits: u64,
}

impl<const D: usize> Block<D> {
    /// A block is 2 to this power cells along each axis.
    const POWER: usize = 6 / D;

    /// The block of one cell.
    fn of(cell: [i64; D]) -> Self {
        let within = |axis: usize| (cell[axis] & ((1 << Self::POWER) - 1)) << (axis * Self::POWER);
        Self { place: cell.map(|x| x >> Self::POWER), bits: 1 << (0..D).map(within).sum::<i64>() }
    }

    fn cells(&self) -> impl Iterator<Item = [i64; D]> {
        (0..64).filter(|bit| self.bits >> bit & 1 == 1).map(|bit| {
            let within = |axis: usize| bit >> (axis * Self::POWER) & ((1 << Self::POWER) - 1);
            from_fn(|axis| (self.place[axis] << Self::POWER) + within(axis))
        })
    }
}

impl<const D: usize> Item<D> for Block<D> {
    type Summary = ();

    fn key(&self) -> Key<D> {
        Key::at(self.place.map(|x| x as f64))
    }

    fn summary(&self) {}
}

/// A sparse grid without bounds, of the cells that rays have passed. Clones are cheap.
#[derive(Clone)]
pub struct RayGrid<const D: usize> {
    corner: [f64; D],
    side: f64,
    blocks: Tree<Block<D>, D>,
    block_count: usize,
}

impl<const D: usize> RayGrid<D> {
    /// An empty grid, given one cell's lowest corner and its side.
    pub fn new(corner: [f64; D], side: f64) -> Self {
        Self { corner, side, blocks: Tree::new(1.0), block_count: 0 }
    }

    /// The side of a cell.
    pub fn side(&self) -> f64 {
        self.side
    }

    fn place(&self, point: [f64; D]) -> [f64; D] {
        sub(point, self.corner).map(|x| x / self.side)
    }

    fn bits_at(&self, block: &Block<D>) -> u64 {
        self.blocks.get(block.key()).map_or(0, |old| old.bits)
    }

    /// Whether a ray passed the point's cell.
    pub fn contains(&self, point: [f64; D]) -> bool {
        let block = Block::of(self.place(point).map(|x| x.floor() as i64));
        self.bits_at(&block) & block.bits != 0
    }

    /// Each block of 64 cells, in order: its place, counted in blocks, and a bit for each cell.
    pub fn blocks(&self) -> Vec<([i64; D], u64)> {
        let mut blocks: Vec<_> =
            self.blocks.items().iter().map(|one| (one.place, one.bits)).collect();
        blocks.sort_unstable();
        blocks
    }

    /// Adds the cells of one of those [`blocks`](Self::blocks).
    pub fn add_block(&mut self, place: [i64; D], bits: u64) {
        let block = Block { place, bits };
        let old = self.bits_at(&block);
        if old | bits != old {
            self.blocks.set(Block { bits: old | bits, ..block });
            self.block_count += usize::from(old == 0);
        }
    }

    /// Adds the cells that these rays pass, in a time that follows their length. For each of those cells,
    /// `visit` is given one point in it that a ray really passed.
    pub fn sweep(&mut self, rays: impl Iterator<Item = Ray<D>>, visit: impl FnMut([f64; D])) {
        self.passed(rays, visit).into_iter().for_each(|(place, bits)| self.add_block(place, bits));
    }

    /// Adds the cells that these rays pass, on threads.
    pub fn sweep_all(&mut self, rays: &[Ray<D>]) {
        let of_run = |run: Range<usize>| self.passed(rays[run].iter().copied(), |_| ());
        let mut passed = FxHashMap::default();
        for (place, bits) in parallel::by_ranges(rays.len(), RUN, &of_run).flatten() {
            *passed.entry(place).or_default() |= bits;
        }
        passed.into_iter().for_each(|(place, bits): (_, u64)| self.add_block(place, bits));
    }

    /// The bits of each block that these rays pass.
    fn passed(
        &self,
        rays: impl Iterator<Item = Ray<D>>,
        mut visit: impl FnMut([f64; D]),
    ) -> FxHashMap<[i64; D], u64> {
        let mut passed: FxHashMap<[i64; D], u64> = FxHashMap::default();
        // A ray stays in one block for several cells, so that block is held outside the table.
        let mut held = Block { place: [0; D], bits: 0 };
        for ray in rays {
            self.traverse(ray, |cell, share| {
                let Block { place, bits } = Block::of(cell);
                if place != held.place {
                    passed.insert(held.place, held.bits);
                    held = Block { place, bits: passed.get(&place).copied().unwrap_or(0) };
                }
                if held.bits & bits == 0 {
                    held.bits |= bits;
                    visit(add_scaled(ray.origin, share, sub(ray.end, ray.origin)));
                }
            });
        }
        passed.insert(held.place, held.bits);
        passed
    }

    /// Takes out the cells that a small box touches.
    pub fn forget(&mut self, within: Bounds<D>) {
        let [low, high] =
            [within.low, within.high].map(|corner| self.place(corner).map(|x| x.floor() as i64));
        let mut cell = low;
        loop {
            let block = Block::of(cell);
            match self.bits_at(&block) {
                old if old & block.bits == 0 => {}
                old if old == block.bits => {
                    self.blocks.take(block.key());
                    self.block_count -= 1;
                }
                old => self.blocks.set(Block { bits: old & !block.bits, ..block }),
            }
            let Some(axis) = (0..D).find(|&axis| cell[axis] < high[axis]) else { return };
            cell[..axis].copy_from_slice(&low[..axis]);
            cell[axis] += 1;
        }
    }

    /// If there are more than `most` blocks of 64 cells, forgets those that are farthest from a point.
    pub fn limit(&mut self, most: usize, around: [f64; D]) {
        if self.block_count > most {
            let centre = self.place(around).map(|x| x / f64::from(1 << Block::<D>::POWER) - 0.5);
            self.block_count = self.blocks.thin_around(centre, most);
        }
    }

    /// Steps from cell to cell, as Amanatides and Woo (1987) do. Each is visited with the share of the
    /// ray at which that is halfway through it.
    fn traverse(&self, ray: Ray<D>, mut visit: impl FnMut([i64; D], f64)) {
        let (start, way) = (self.place(ray.origin), sub(ray.end, ray.origin));
        let (mut cell, crossing) =
            (start.map(|x| x.floor() as i64), way.map(|x| self.side / x.abs()));
        let mut exits: [f64; D] =
            from_fn(|axis| match (way[axis], start[axis] - start[axis].floor()) {
                (0.0, _) => f64::INFINITY,
                (along, within) => crossing[axis] * if along > 0.0 { 1.0 - within } else { within },
            });
        let mut entry = 0.0;
        while entry < 1.0 {
            let axis =
                (1..D).fold(0, |first, axis| if exits[axis] < exits[first] { axis } else { first });
            let exit = exits[axis].min(1.0);
            visit(cell, 0.5 * (entry + exit));
            cell[axis] = cell[axis].saturating_add(if way[axis] > 0.0 { 1 } else { -1 });
            exits[axis] += crossing[axis];
            entry = exit;
        }
    }

    /// The same rays in cells of twice the side.
    #[must_use]
    pub fn coarsened(&self) -> Self {
        let mut coarse = Self::new(self.corner, 2.0 * self.side);
        for cell in self.blocks.items().into_iter().flat_map(Block::cells) {
            let Block { place, bits } = Block::of(cell.map(|x| x >> 1));
            coarse.add_block(place, bits);
        }
        coarse
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::distance;

    proptest! {
        #![proptest_config(suffstat_testkit::config(64))]

        #[test]
        fn cells_are_those_that_fine_steps_find(
            origin in prop::array::uniform3(-3.0..3.0f64),
            end in prop::array::uniform3(-3.0..3.0f64),
            is_level: bool,
        ) {
            let end = [end[0], end[1], if is_level { origin[2] } else { end[2] }];
            let region = Bounds { low: [-2.0; 3], high: [2.0; 3] };
            let (mut grid, mut passed) = (RayGrid::new([0.1; 3], 0.3), Vec::new());
            grid.sweep(region.clip(Ray::new(origin, end)).into_iter(), |point| passed.push(point));
            let steps = (1..4000).map(|step| add_scaled(origin, f64::from(step) / 4000.0, sub(end, origin)));
            let inside: Vec<_> = steps.filter(|point| point.iter().all(|x| x.abs() < 2.0)).collect();
            let coarse = grid.coarsened();
            prop_assert!(inside.iter().all(|&point| grid.contains(point) && coarse.contains(point)));
            prop_assert_eq!(grid.blocks().iter().map(|block| block.1.count_ones() as usize).sum::<usize>(), passed.len());
            for point in passed {
                prop_assert!(inside.len() < 2 || inside.iter().any(|&on| distance(on, point) < 0.01));
            }
        }
    }
}
