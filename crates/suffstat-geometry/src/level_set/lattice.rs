//! A rectilinear grid whose corners have packed integer names.
//!
//! Around a thin part, whole slabs of it are cut finer. Every cell then still meets its neighbours face
//! to face, so a mesh has no cracks.

use std::array::from_fn;

use crate::{bounds::Bounds, index::BITS_PER_AXIS, tuning::SLIVER};

const MAX_CELLS_PER_AXIS: u64 = (1 << BITS_PER_AXIS) - 1;

/// The region to search and the longest side of a cell. Cells shrink a little to fill the bounds
/// exactly, so the field is not evaluated beyond them. An axis has fewer than 2²¹ cells.
#[derive(Clone, Debug)]
pub(crate) struct Cells<const D: usize> {
    pub(crate) bounds: Bounds<D>,
    pub(crate) size: f64,
    pub(super) details: Vec<Detail<D>>,
}

/// A box in which cells are cut into this many parts along each axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detail<const D: usize> {
    pub(crate) bounds: Bounds<D>,
    pub(crate) parts: [u8; D],
}

impl<const D: usize> Cells<D> {
    pub(super) fn even(bounds: Bounds<D>, size: f64) -> Self {
        Self { bounds, size, details: Vec::new() }
    }

    /// The shortest side of any cell, roughly.
    pub(super) fn finest(&self) -> f64 {
        self.size
            / f64::from(self.details.iter().flat_map(|detail| detail.parts).max().unwrap_or(1))
    }

    /// The width of the slabs along an axis, and the parts into which each is cut.
    fn slabs(&self, axis: usize) -> (f64, Vec<u8>) {
        let (low, side) = (self.bounds.low[axis], self.bounds.sides()[axis]);
        let most = MAX_CELLS_PER_AXIS / (self.size / self.finest()).ceil().max(1.0) as u64;
        // Rounding in a side that is a whole number of cells must not add one more.
        let count = ((side / self.size - SLIVER).ceil() as u64).clamp(1, most) as usize;
        let (step, mut parts) = (side / count as f64, vec![1; count]);
        for detail in &self.details {
            let [first, last] = [detail.bounds.low, detail.bounds.high]
                .map(|corner| (((corner[axis] - low) / step) as usize).min(count - 1));
            parts[first..=last].iter_mut().for_each(|slab| *slab = detail.parts[axis].max(*slab));
        }
        (step, parts)
    }

    /// The parts into which the cell at each point is cut, along each axis.
    pub(super) fn parts_at(&self, points: impl Iterator<Item = [f64; D]>) -> Vec<[u8; D]> {
        let slabs: [_; D] = from_fn(|axis| self.slabs(axis));
        let parts = |point: [f64; D]| {
            from_fn(|axis| {
                let (step, parts) = &slabs[axis];
                parts
                    [(((point[axis] - self.bounds.low[axis]) / step) as usize).min(parts.len() - 1)]
            })
        };
        points.map(parts).collect()
    }

    /// Where the cells' faces lie along an axis.
    fn faces(&self, axis: usize) -> Vec<f64> {
        let (step, parts) = self.slabs(axis);
        let places = parts.iter().enumerate().flat_map(|(slab, &parts)| {
            (0..parts).map(move |part| slab as f64 + f64::from(part) / f64::from(parts))
        });
        places
            .chain([parts.len() as f64])
            .map(|place| self.bounds.low[axis] + place * step)
            .collect()
    }
}

/// A corner of the lattice, or the cell whose lowest corner it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Corner(u64);

impl Corner {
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
        // The low three bits of each index are those of the corner seven cells up.
        let within_block = 7 * Self(0).corner(7).0;
        (self.0 & !within_block, self.0)
    }
}

pub(super) struct Lattice<const D: usize> {
    faces: [Vec<f64>; D],
    counts: [u64; D],
}

impl<const D: usize> Lattice<D> {
    pub(super) fn new(cells: &Cells<D>) -> Self {
        let faces: [_; D] = from_fn(|axis| cells.faces(axis));
        Self { counts: from_fn(|axis| faces[axis].len() as u64 - 1), faces }
    }

    /// From cells to the field's own coordinates.
    pub(super) fn point(&self, place: [f64; D]) -> [f64; D] {
        from_fn(|axis| {
            let (faces, index) = (&self.faces[axis], place[axis] as usize);
            let width = faces.get(index + 1).map_or(0.0, |next| next - faces[index]);
            faces[index] + (place[axis] - index as f64) * width
        })
    }

    /// `None` beyond the bounds, or if they have no volume.
    pub(super) fn cell_of(&self, point: [f64; D]) -> Option<Corner> {
        (0..D).try_fold(Corner(0), |Corner(key), axis| {
            let (faces, count) = (&self.faces[axis], self.counts[axis] as usize);
            let index = faces[1..count].partition_point(|&face| face <= point[axis]) as u64;
            (faces[0] < faces[count] && (faces[0]..=faces[count]).contains(&point[axis]))
                .then_some(Corner(key | index << (BITS_PER_AXIS * axis)))
        })
    }

    /// The cell `shift` cells along an axis, unless that is beyond the bounds.
    pub(super) fn shifted(&self, cell: Corner, axis: usize, shift: i64) -> Option<Corner> {
        let index = cell.index(axis).checked_add_signed(shift)?;
        (index < self.counts[axis])
            .then_some(Corner(cell.0.wrapping_add_signed(shift << (BITS_PER_AXIS * axis))))
    }

    /// The cell and all that touch it.
    pub(super) fn around(&self, cell: Corner) -> impl Iterator<Item = Corner> {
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
