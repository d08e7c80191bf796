//! The cells of a sparse grid that rays have passed through.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use crate::{
    Ray,
    vector::{Bounds, add_scaled, norm, sub},
};

/// Cells are made larger until no more than about this many are passed,
const MAX_CELLS: f64 = 2e6;
/// and the rays together take no more than about this many steps.
const MAX_STEPS: f64 = 5e7;

#[derive(Debug)]
pub(super) struct Swept<const D: usize> {
    corner: [f64; D],
    side: f64,
    /// For each cell, a point in it that a ray really passed.
    cells: FxHashMap<[i32; D], [f64; D]>,
}

impl<const D: usize> Swept<D> {
    /// The cell side nearest to `wanted` that time and memory allow.
    pub(super) fn affordable_side(
        rays: impl Iterator<Item = Ray<D>> + Clone,
        region: &Bounds<D>,
        wanted: f64,
    ) -> f64 {
        let rays = rays.filter_map(|ray| clipped(ray, region));
        let length: f64 = rays.clone().map(|ray| norm(sub(ray.end, ray.origin))).sum();
        let sides = Bounds::around(rays.flat_map(|ray| [ray.origin, ray.end]))
            .map_or([0.0; D], |all| all.sides());
        let filling = (sides.iter().map(|side| side + wanted).product::<f64>() / MAX_CELLS)
            .powf(1.0 / D as f64);
        // The last term keeps a cell's index within 32 bits.
        wanted
            .max(filling.min(length / MAX_CELLS))
            .max(length / MAX_STEPS)
            .max(1e-9 * region.diagonal())
    }

    /// Follows the parts of the rays that lie in `region`.
    pub(super) fn new(rays: impl Iterator<Item = Ray<D>>, region: &Bounds<D>, side: f64) -> Self {
        let mut swept = Self { corner: region.low, side, cells: FxHashMap::default() };
        rays.filter_map(|ray| clipped(ray, region)).for_each(|ray| swept.follow(ray));
        swept
    }

    fn place(&self, point: [f64; D]) -> [f64; D] {
        sub(point, self.corner).map(|x| x / self.side)
    }

    /// Steps from cell to cell, as Amanatides and Woo (1987) do. Times are shares of the ray.
    fn follow(&mut self, ray: Ray<D>) {
        let (start, way) = (self.place(ray.origin), sub(ray.end, ray.origin));
        let mut cell = start.map(|x| x.floor() as i32);
        let crossing = way.map(|x| self.side / x.abs());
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
            self.cells
                .entry(cell)
                .or_insert_with(|| add_scaled(ray.origin, 0.5 * (entry + exit), way));
            cell[axis] += if way[axis] > 0.0 { 1 } else { -1 };
            exits[axis] += crossing[axis];
            entry = exit;
        }
    }

    pub(super) fn contains(&self, point: [f64; D]) -> bool {
        self.cells.contains_key(&self.place(point).map(|x| x.floor() as i32))
    }

    /// One point of a ray in each cell, in the order of the cells.
    pub(super) fn points(&self) -> Vec<[f64; D]> {
        let mut cells: Vec<_> = self.cells.iter().collect();
        cells.sort_unstable_by_key(|entry| entry.0);
        cells.into_iter().map(|entry| *entry.1).collect()
    }
}

/// The part of a ray that lies in a box.
fn clipped<const D: usize>(ray: Ray<D>, region: &Bounds<D>) -> Option<Ray<D>> {
    let (way, mut first, mut last) = (sub(ray.end, ray.origin), 0.0_f64, 1.0_f64);
    for (axis, along) in way.into_iter().enumerate() {
        let [a, b] =
            [region.low[axis], region.high[axis]].map(|face| (face - ray.origin[axis]) / along);
        (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
    }
    let [origin, end] = [first, last].map(|time| add_scaled(ray.origin, time, way));
    // From very far away, rounding can leave an end outside.
    let within =
        |point: [f64; D]| from_fn(|axis| point[axis].max(region.low[axis]).min(region.high[axis]));
    (first < last).then(|| Ray::new(within(origin), within(end)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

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
            let swept = Swept::new([Ray::new(origin, end)].into_iter(), &region, 0.3);
            let steps = (1..4000).map(|step| add_scaled(origin, f64::from(step) / 4000.0, sub(end, origin)));
            let inside: Vec<_> = steps.filter(|point| point.iter().all(|x| x.abs() < 2.0)).collect();
            prop_assert!(inside.iter().all(|&point| swept.contains(point)));
            for point in swept.points() {
                prop_assert!(inside.len() < 2 || inside.iter().any(|&on| norm(sub(on, point)) < 0.01));
            }
        }
    }
}
