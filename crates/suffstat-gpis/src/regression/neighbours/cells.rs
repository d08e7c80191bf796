//! Boxes of the space in which all points share their neighbours, and so one factor.
//!
//! A box is halved until it is small beside the distance from its centre to the farthest of its nearest rows. That
//! depends on the rows alone, so an answer does not depend on what else is asked.

use suffstat_numeric::{parallel, upper_median};

use super::{Counts, Levels};

/// The greatest radius of a cell, as a share of that distance.
const RADIUS: f64 = 0.5;
/// No cell is halved below this radius, since rows may repeat.
const SMALLEST: f64 = 1.0 / 256.0;
/// A cell lies in a gap if its radius is over this share of the usual distance to the farthest of the nearest rows.
const GAP: f64 = 0.55;
/// With more axes that are numbers, every cell is open.
const GAP_AXES: usize = 3;
/// Among the rows, a sparser level gives one row for so many of the nearest.
const SCREENED: usize = 12;
/// Fewer points are divided on one thread.
const SHARED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Situation {
    /// Its nearest rows surround it, and screen the farther ones.
    AmongRows,
    /// It is much larger than the cells among the rows.
    InGap,
    /// With many axes, no place is surrounded, and none stands out as a gap.
    Open,
}

pub(in crate::regression) struct Cell {
    pub(super) centre: Vec<f64>,
    pub(super) radius: f64,
    situation: Situation,
    /// The points in it, by their number.
    pub(in crate::regression) points: Vec<usize>,
}

struct Division<'a> {
    levels: &'a Levels,
    places: Vec<f64>,
    nearest: usize,
    /// A cell with a greater radius lies in a gap.
    gap: Option<f64>,
}

impl Levels {
    /// The cells that hold some points, if each is to have so many `nearest` rows.
    pub(in crate::regression) fn cells<'a>(
        &self,
        points: impl Iterator<Item = &'a [f64]>,
        nearest: usize,
    ) -> Vec<Cell> {
        let (rulers, width) = (&self.space.rulers, self.space.width());
        let places: Vec<f64> = points.flat_map(|point| self.space.place(point)).collect();
        // The first boxes tile the space, and one holds all rows. Each has one label.
        let numbers = rulers.iter().filter(|ruler| !ruler.is_label());
        let side = 1.001 * numbers.clone().map(|ruler| ruler.extent).fold(1.0, f64::max);
        let sides: Vec<f64> =
            rulers.iter().map(|ruler| if ruler.is_label() { 0.0 } else { side }).collect();
        let first_centre = |point: usize| {
            let along = places[point * width..][..width].iter().zip(&sides);
            along.map(|(&x, &side)| if side > 0.0 { ((x / side).floor() + 0.5) * side } else { x })
        };
        let mut order: Vec<usize> = (0..places.len() / width).collect();
        order.sort_by(|&a, &b| {
            first_centre(a).map(f64::to_bits).cmp(first_centre(b).map(f64::to_bits))
        });
        let runs = order.chunk_by(|&a, &b| first_centre(a).eq(first_centre(b)));
        let first: Vec<(Vec<f64>, Vec<usize>)> =
            runs.map(|run| (first_centre(run[0]).collect(), run.into())).collect();
        let sparsest = &self.trees[0];
        let reaches = (0..sparsest.rows().len())
            .map(|index| self.nearest(sparsest.place(index), nearest).reach());
        let gap = (1..=GAP_AXES).contains(&numbers.count()).then(|| GAP * upper_median(reaches));
        let division = Division { levels: self, places, nearest, gap };
        let divided = parallel::tasks(first, |_, (centre, points)| {
            division.divide(centre, sides.clone(), points)
        });
        divided.into_iter().flatten().collect()
    }

    /// The rows that a cell's points are predicted from, in ascending order.
    pub(in crate::regression) fn for_cell(&self, cell: &Cell, counts: Counts) -> Vec<usize> {
        let most = if cell.situation == Situation::AmongRows {
            counts.nearest.div_ceil(SCREENED)
        } else {
            usize::MAX
        };
        let mut rows =
            self.around(&cell.centre, Counts { per_level: counts.per_level.min(most), ..counts });
        if cell.situation == Situation::InGap {
            rows.extend(self.rim(cell));
            rows.sort_unstable();
            rows.dedup();
        }
        rows
    }
}

impl Division<'_> {
    fn is_small(&self, centre: &[f64], radius: f64) -> bool {
        let lacking = self.levels.trees.iter().rev().fold(self.nearest, |wanted, tree| {
            wanted - tree.count_within(centre, (radius / RADIUS).powi(2), wanted)
        });
        lacking > 0 || radius < SMALLEST
    }

    fn divide(&self, centre: Vec<f64>, mut sides: Vec<f64>, points: Vec<usize>) -> Vec<Cell> {
        if points.is_empty() {
            return Vec::new();
        }
        let (radius, width) =
            (0.5 * sides.iter().map(|side| side * side).sum::<f64>().sqrt(), sides.len());
        if self.is_small(&centre, radius) {
            let situation = match self.gap {
                Some(gap) if radius > gap => Situation::InGap,
                Some(_) => Situation::AmongRows,
                None => Situation::Open,
            };
            return vec![Cell { centre, radius, situation, points }];
        }
        let axis =
            (0..width).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best });
        sides[axis] *= 0.5;
        let is_shared = points.len() > SHARED;
        let (low, high) =
            points.into_iter().partition(|point| self.places[point * width + axis] < centre[axis]);
        let half = |points, way: f64| {
            let mut centre = centre.clone();
            centre[axis] += 0.5 * way * sides[axis];
            self.divide(centre, sides.clone(), points)
        };
        let (mut cells, more) = match is_shared {
            true => parallel::join(|| half(low, -1.0), || half(high, 1.0)),
            false => (half(low, -1.0), half(high, 1.0)),
        };
        cells.extend(more);
        cells
    }
}
