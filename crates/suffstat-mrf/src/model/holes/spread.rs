//! How much the measured values vary around each sample.
//!
//! It is the std in the smallest window that holds a few of them, found on a pyramid of ever coarser cells.

use crate::data::Grid;

/// The next coarser window counts as so many values.
const COARSER: f64 = 2.0;
/// No variance is less than this share of that of all values.
const FLOOR: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
struct Tally {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        };
    }

    /// About their mean.
    fn scatter(self) -> f64 {
        (self.squares - self.sum * self.sum / self.count.max(1.0)).max(0.0)
    }
}

/// A variance for each cell of two by two samples, or of finer cells.
pub(super) struct Spread {
    finer_width: usize,
    size: [usize; 2],
    variances: Vec<f64>,
}

impl Spread {
    pub(super) fn of(grid: &Grid, values: &[f64]) -> Self {
        let origin = values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
        let tally = |sample: usize| match values[sample] - origin {
            value if value.is_nan() => Tally::default(),
            value => Tally { count: 1.0, sum: value, squares: value * value },
        };
        Self::coarser([grid.width(), grid.height()], &tally).0
    }

    /// With the variance of all values.
    fn coarser([width, height]: [usize; 2], finer: &dyn Fn(usize) -> Tally) -> (Self, f64) {
        let size @ [across, down] = [width.div_ceil(2), height.div_ceil(2)];
        let mut cells = vec![Tally::default(); across * down];
        for row in 0..height {
            (0..width).for_each(|column| {
                cells[row / 2 * across + column / 2].add(finer(row * width + column))
            });
        }
        if let [all] = cells[..] {
            let variance = (all.scatter() / (all.count - 1.0).max(1.0)).max(f64::MIN_POSITIVE);
            return (Self { finer_width: width, size, variances: vec![variance] }, variance);
        }
        let (above, whole) = Self::coarser(size, &|cell| cells[cell]);
        let variance = |cell: usize| {
            let (mut window, around) =
                (Tally::default(), |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2));
            for row in around(cell / across, down) {
                around(cell % across, across)
                    .for_each(|column| window.add(cells[row * across + column]));
            }
            let freedom = (window.count - 1.0).max(0.0);
            ((window.scatter() + COARSER * above.variance_at(cell)) / (freedom + COARSER))
                .max(FLOOR * whole)
        };
        (
            Self { finer_width: width, size, variances: (0..cells.len()).map(variance).collect() },
            whole,
        )
    }

    /// Bilinear between the cells' centres.
    fn variance_at(&self, finer: usize) -> f64 {
        let nearest = |at: usize, end: usize| {
            let other = if at.is_multiple_of(2) {
                (at / 2).saturating_sub(1)
            } else {
                (at / 2 + 1).min(end - 1)
            };
            [(at / 2, 0.75), (other, 0.25)]
        };
        let (columns, rows) = (
            nearest(finer % self.finer_width, self.size[0]),
            nearest(finer / self.finer_width, self.size[1]),
        );
        let along = |row: usize| {
            columns
                .iter()
                .map(|(column, share)| share * self.variances[row * self.size[0] + column])
                .sum::<f64>()
        };
        rows.iter().map(|&(row, share)| share * along(row)).sum()
    }

    pub(super) fn at(&self, sample: usize) -> f64 {
        self.variance_at(sample).sqrt()
    }
}
