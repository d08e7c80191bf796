//! Boxes of the space in which all points share their neighbours, and so one factor.
//!
//! A box is halved until it is small beside the distance from its centre to the farthest of its nearest rows. That
//! depends on the rows alone, so an answer does not depend on what else is asked.

use suffstat_numeric::parallel;

use super::Levels;

/// The greatest radius of a cell, as a share of that distance.
const RADIUS: f64 = 0.5;
/// No cell is halved below this radius, since rows may repeat.
const SMALLEST: f64 = 1.0 / 256.0;
/// Fewer points are divided on one thread.
const SHARED: usize = 64;

pub(in crate::regression) struct Cell {
    pub(in crate::regression) centre: Vec<f64>,
    /// The points in it, by their number.
    pub(in crate::regression) points: Vec<usize>,
}

struct Division<'a> {
    levels: &'a Levels,
    places: Vec<f64>,
    nearest: usize,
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
        let numbers = rulers.iter().filter(|ruler| ruler.cap.is_infinite());
        let side = 1.001 * numbers.map(|ruler| ruler.extent).fold(1.0, f64::max);
        let sides: Vec<f64> =
            rulers.iter().map(|ruler| if ruler.cap.is_infinite() { side } else { 0.0 }).collect();
        let first_centre = |point: usize| {
            let along = places[point * width..][..width].iter().zip(&sides);
            along.map(|(&x, &side)| if side > 0.0 { ((x / side).floor() + 0.5) * side } else { x })
        };
        let mut order: Vec<usize> = (0..places.len() / width).collect();
        order.sort_by(|&a, &b| {
            first_centre(a).map(f64::to_bits).cmp(first_centre(b).map(f64::to_bits))
        });
        let runs = order.chunk_by(|&a, &b| first_centre(a).eq(first_centre(b)));
        let first: Vec<Cell> = runs
            .map(|run| Cell { centre: first_centre(run[0]).collect(), points: run.into() })
            .collect();
        let division = Division { levels: self, places, nearest };
        let divided = parallel::tasks(first, |_, cell| division.divide(cell, sides.clone()));
        divided.into_iter().flatten().collect()
    }
}

impl Division<'_> {
    fn is_small(&self, centre: &[f64], sides: &[f64]) -> bool {
        let square = 0.25 * sides.iter().map(|side| side * side).sum::<f64>();
        let lacking = self.levels.trees.iter().rev().fold(self.nearest, |wanted, tree| {
            wanted - tree.count_within(centre, square / (RADIUS * RADIUS), wanted)
        });
        lacking > 0 || square < SMALLEST * SMALLEST
    }

    fn divide(&self, cell: Cell, mut sides: Vec<f64>) -> Vec<Cell> {
        if cell.points.is_empty() {
            return Vec::new();
        }
        if self.is_small(&cell.centre, &sides) {
            return vec![cell];
        }
        let (Cell { centre, points }, width) = (cell, sides.len());
        let axis =
            (0..width).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best });
        sides[axis] *= 0.5;
        let is_shared = points.len() > SHARED;
        let (low, high) =
            points.into_iter().partition(|point| self.places[point * width + axis] < centre[axis]);
        let half = |points, way: f64| {
            let mut centre = centre.clone();
            centre[axis] += 0.5 * way * sides[axis];
            self.divide(Cell { centre, points }, sides.clone())
        };
        let (mut cells, more) = match is_shared {
            true => parallel::join(|| half(low, -1.0), || half(high, 1.0)),
            false => (half(low, -1.0), half(high, 1.0)),
        };
        cells.extend(more);
        cells
    }
}
