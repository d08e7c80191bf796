//! A regular grid whose corners have packed integer names.

use std::array::from_fn;

use crate::vector::Bounds;

const BITS_PER_AXIS: usize = 21;
const MAX_CELLS_PER_AXIS: u64 = (1 << BITS_PER_AXIS) - 1;

/// The region to search and the longest side of a cell. Cells shrink a little to fill the bounds
/// exactly, so the field is not evaluated beyond them. An axis has fewer than 2²¹ cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells<const D: usize> {
    pub(crate) bounds: Bounds<D>,
    pub(crate) size: f64,
}

/// A corner of the lattice, or the cell whose lowest corner it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

impl Key {
    fn index(self, axis: usize) -> u64 {
        (self.0 >> (BITS_PER_AXIS * axis)) & MAX_CELLS_PER_AXIS
    }

    /// Bit `axis` of `corner` says whether it is at the cell's high end on that axis.
    pub(super) fn corner(self, corner: usize) -> Self {
        let offset = |axis: usize| ((corner as u64 >> axis) & 1) << (BITS_PER_AXIS * axis);
        Self(self.0 + offset(0) + offset(1) + offset(2))
    }

    /// In cells from the lattice's lowest corner.
    pub(super) fn place<const D: usize>(self) -> [f64; D] {
        from_fn(|axis| self.index(axis) as f64)
    }

    /// Sorts keys into blocks of eight cells a side, so that a run of them lies close together.
    pub(super) fn block_order(self) -> (u64, u64) {
        const WITHIN_BLOCK: u64 = 7 | 7 << BITS_PER_AXIS | 7 << (2 * BITS_PER_AXIS);
        (self.0 & !WITHIN_BLOCK, self.0)
    }
}

pub(super) struct Lattice<const D: usize> {
    origin: [f64; D],
    steps: [f64; D],
    counts: [u64; D],
}

impl<const D: usize> Lattice<D> {
    pub(super) fn new(cells: &Cells<D>) -> Self {
        // Rounding in a side that is a whole number of cells must not add one more.
        const SLACK: f64 = 1e-3;
        let sides = cells.bounds.sides();
        let counts = sides
            .map(|side| ((side / cells.size - SLACK).ceil() as u64).clamp(1, MAX_CELLS_PER_AXIS));
        let steps = from_fn(|axis| sides[axis] / counts[axis] as f64);
        Self { origin: cells.bounds.low, steps, counts }
    }

    /// From cells to the field's own coordinates.
    pub(super) fn point(&self, place: [f64; D]) -> [f64; D] {
        from_fn(|axis| self.origin[axis] + place[axis] * self.steps[axis])
    }

    /// `None` beyond the bounds, or if they have no volume.
    pub(super) fn cell_of(&self, point: [f64; D]) -> Option<Key> {
        (0..D).try_fold(Key(0), |Key(key), axis| {
            let place = (point[axis] - self.origin[axis]) / self.steps[axis];
            let index = (place as u64).min(self.counts[axis] - 1);
            (0.0..=self.counts[axis] as f64)
                .contains(&place)
                .then_some(Key(key | index << (BITS_PER_AXIS * axis)))
        })
    }

    /// The cell `shift` cells along an axis, unless that is beyond the bounds.
    pub(super) fn shifted(&self, cell: Key, axis: usize, shift: i64) -> Option<Key> {
        let index = cell.index(axis).checked_add_signed(shift)?;
        (index < self.counts[axis])
            .then_some(Key(cell.0.wrapping_add_signed(shift << (BITS_PER_AXIS * axis))))
    }

    /// The cell and all that touch it.
    pub(super) fn around(&self, cell: Key) -> impl Iterator<Item = Key> {
        (0..3i64.pow(D as u32)).filter_map(move |digits| {
            (0..D).try_fold(cell, |cell, axis| {
                self.shifted(cell, axis, (digits / 3i64.pow(axis as u32) + 1) % 3 - 1)
            })
        })
    }

    /// Whether a box, in cells, keeps clear of the bounds.
    pub(super) fn encloses(&self, places: &Bounds<D>) -> bool {
        (0..D).all(|axis| places.low[axis] > 0.0 && places.high[axis] < self.counts[axis] as f64)
    }
}
