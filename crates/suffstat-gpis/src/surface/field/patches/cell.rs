//! The cubes of the partition, and how neighbouring ones hand over to each other.

use std::array::from_fn;

use suffstat_geometry::{
    Bounds, HIGH_CORNERS, Jet,
    vector::{distance, voxel_of},
};

use crate::surface::{
    process::Site,
    record::{StoredLayout, damaged, open_vector},
    tuning::{CAPACITIES, MAX_SPAN, PATCH_BLEND, PATCH_MARGIN},
};
use crate::{Error, error};

/// The lattice of the largest cells, and the size of the patches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout<const D: usize> {
    pub(crate) origin: [f64; D],
    pub(crate) side: f64,
    /// The most sites in a patch. More average more noise away, at a cubic cost.
    pub(crate) capacity: usize,
}

/// A cube whose side is the layout's over 2 to the `level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell<const D: usize> {
    pub(crate) level: u32,
    key: [i64; D],
}

/// A point in units of the layout's side. Halving is exact, so all levels agree on where it lies.
#[derive(Clone, Copy)]
pub(crate) struct Position<const D: usize>([f64; D]);

impl<const D: usize> Layout<D> {
    /// Two cells along the longest side, meeting off the centre, where flat data often lie.
    /// Fewer sites can afford larger patches.
    pub(crate) fn over(data: Bounds<D>, site_count: usize) -> Self {
        let longest = data.longest_side();
        let capacity = CAPACITIES[0] as f64 * (1e5 / site_count as f64).powf(0.25);
        let side = if longest > 0.0 { 0.56 * longest } else { 1.0 };
        Self {
            origin: data.centre().map(|x| x + 0.07 * side),
            side,
            capacity: (capacity as usize).clamp(CAPACITIES[0], CAPACITIES[1]),
        }
    }

    pub(crate) fn stored(&self) -> StoredLayout {
        StoredLayout { origin: self.origin.into(), side: self.side, capacity: self.capacity }
    }

    pub(crate) fn open(stored: StoredLayout, sites: &[Site<D>]) -> Result<Self, Error> {
        let (origin, capacity) = (open_vector("origin", &stored.origin, 0)?, stored.capacity);
        let side = error::positive("the side of a patch", stored.side)?;
        if !(CAPACITIES[0]..=CAPACITIES[1]).contains(&capacity) {
            return Err(damaged("the capacity of a patch", "from 80 to 256", capacity as f64));
        }
        if sites.iter().any(|site| distance(site.point, origin) > 10.0 * MAX_SPAN * side) {
            return Err(damaged("the side of a patch", "in proportion to the data", side));
        }
        Ok(Self { origin, side, capacity })
    }

    #[inline]
    pub(crate) fn position(&self, point: [f64; D]) -> Position<D> {
        Position(from_fn(|axis| (point[axis] - self.origin[axis]) / self.side))
    }

    pub(super) fn side_of(&self, cell: Cell<D>) -> f64 {
        self.side / cell.scale()
    }

    /// The region whose sites the cell's patch observes.
    pub(super) fn view_of(&self, cell: Cell<D>) -> Bounds<D> {
        let corner = |offset: f64| {
            from_fn(|axis| {
                self.origin[axis] + (cell.key[axis] as f64 + offset) * self.side_of(cell)
            })
        };
        Bounds { low: corner(-PATCH_MARGIN), high: corner(1.0 + PATCH_MARGIN) }
    }
}

impl<const D: usize> Position<D> {
    /// The largest cells that observe a site here.
    pub(super) fn top_cells(self) -> impl Iterator<Item = Cell<D>> {
        self.top_cells_within(PATCH_MARGIN)
    }

    #[inline]
    pub(super) fn top_cells_with_weight(self) -> impl Iterator<Item = Cell<D>> {
        self.top_cells_within(PATCH_BLEND)
    }

    #[inline]
    fn top_cells_within(self, margin: f64) -> impl Iterator<Item = Cell<D>> {
        let first = voxel_of(self.0.map(|t| t - 0.5), 1.0);
        let cell = move |corner: usize| Cell {
            level: 0,
            key: from_fn(|axis| first[axis].saturating_add((corner >> axis & 1) as i64)),
        };
        corners_within([cell(0), cell((1 << D) - 1)], self, margin).map(cell)
    }
}

/// Of the cells around one point, given by the lowest and the highest, those that hold a position within this margin.
#[inline]
fn corners_within<const D: usize>(
    ends: [Cell<D>; 2],
    position: Position<D>,
    margin: f64,
) -> impl Iterator<Item = usize> {
    let (low, high) = (ends[0].local(position), ends[1].local(position));
    let half = |t: f64, bits: u8| bits * u8::from((-margin <= t) & (t < 1.0 + margin));
    let mut corners = u8::MAX >> (8 - (1 << D));
    for axis in 0..D {
        corners &= half(low[axis], !HIGH_CORNERS[axis]) | half(high[axis], HIGH_CORNERS[axis]);
    }
    std::iter::from_fn(move || {
        let corner = corners.trailing_zeros() as usize;
        corners &= corners.checked_sub(1)?;
        Some(corner)
    })
}

impl<const D: usize> Cell<D> {
    #[inline]
    fn scale(self) -> f64 {
        f64::from(1u32 << self.level)
    }

    /// From 0 to 1 on each axis within the cell.
    #[inline]
    fn local(self, position: Position<D>) -> [f64; D] {
        from_fn(|axis| position.0[axis] * self.scale() - self.key[axis] as f64)
    }

    #[inline]
    fn is_within(self, position: Position<D>, margin: f64) -> bool {
        self.local(position)
            .iter()
            .fold(true, |within, &t| within & (-margin <= t) & (t < 1.0 + margin))
    }

    /// Exactly one cell of each level owns a position.
    pub(super) fn owns(self, position: Position<D>) -> bool {
        let holds = |axis: usize| {
            (self.key[axis] as f64..self.key[axis] as f64 + 1.0)
                .contains(&(position.0[axis] * self.scale()))
        };
        (0..D).fold(true, |all, axis| all & holds(axis))
    }

    /// The corners of the children that a position [is within](Self::is_within).
    #[inline]
    fn children_within(self, position: Position<D>, margin: f64) -> impl Iterator<Item = usize> {
        corners_within([self.child(0), self.child((1 << D) - 1)], position, margin)
    }

    #[inline]
    pub(super) fn children_observing(self, position: Position<D>) -> impl Iterator<Item = usize> {
        self.children_within(position, PATCH_MARGIN)
    }

    #[inline]
    pub(super) fn children_with_weight_at(
        self,
        position: Position<D>,
    ) -> impl Iterator<Item = usize> {
        self.children_within(position, PATCH_BLEND)
    }

    #[inline]
    pub(super) fn has_weight_at(self, position: Position<D>) -> bool {
        self.is_within(position, PATCH_BLEND)
    }

    #[inline]
    pub(super) fn child(self, corner: usize) -> Self {
        Self {
            level: self.level + 1,
            key: from_fn(|axis| 2 * self.key[axis] + (corner >> axis & 1) as i64),
        }
    }

    /// The weights of all cells of one level sum to 1. The gradient is per side of the cell.
    pub(crate) fn weight(self, position: Position<D>) -> Jet<D> {
        let is_on_ramp = |(_, t): &(usize, f64)| !(PATCH_BLEND..=1.0 - PATCH_BLEND).contains(t);
        let ramps =
            self.local(position).into_iter().enumerate().filter(is_on_ramp).map(|(axis, t)| {
                let (inside, sign) = if t < 0.5 { (t, 1.0) } else { (1.0 - t, -1.0) };
                Jet {
                    value: 0.5 + inside / (2.0 * PATCH_BLEND),
                    gradient: from_fn(|a| if a == axis { sign / (2.0 * PATCH_BLEND) } else { 0.0 }),
                }
                .smooth_step()
            });
        ramps.fold(Jet::constant(1.0), |product, ramp| product * ramp)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(suffstat_testkit::config(256))]

        #[test]
        fn children_are_found_as_if_each_were_asked(place in prop::array::uniform3(-0.8..0.3f64)) {
            let (cell, position) = (Cell { level: 1, key: [-1; 3] }, Position(place));
            for margin in [PATCH_BLEND, PATCH_MARGIN] {
                let asked = (0..8).filter(|&corner| cell.child(corner).is_within(position, margin));
                prop_assert!(cell.children_within(position, margin).eq(asked));
            }
        }
    }
}
