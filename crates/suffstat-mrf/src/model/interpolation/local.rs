//! How large a restoration's error was in each small part of the grid.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::Grid;

/// The levels to each doubling of the error, and the farthest level from the overall error.
const PER_OCTAVE: f64 = 3.0;
const FARTHEST: f64 = 120.0;

/// How closely the errors are recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Detail {
    Fine,
    /// For a file that is to be as small as it can be.
    Coarse,
}

impl Detail {
    /// The fewest samples of a signal's cell, or the side of an image's. A fine one holds about two kept pixels.
    fn cell(self, kept: ErrorLayout<'_>) -> usize {
        let side = (2.0 * kept.grid.sample_count() as f64 / kept.indices.len() as f64).sqrt();
        match (self, kept.grid.is_one_row()) {
            (Self::Fine, true) => 8,
            (Self::Coarse, true) => 512,
            (Self::Fine, false) => side.max(4.0) as usize,
            (Self::Coarse, false) => (6.0 * side).max(64.0) as usize,
        }
    }
}

/// How far one channel's restoration was from the input, in the root mean square.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ChannelError {
    pub(crate) overall: f64,
    /// 0 unless the values were refitted.
    pub(crate) at_kept: f64,
}

impl ChannelError {
    /// To three significant digits, which take few bytes.
    pub(super) fn rounded(self) -> Self {
        let round = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
        Self { overall: round(self.overall), at_kept: round(self.at_kept) }
    }
}

/// Where one channel's errors can lie, and their overall size.
#[derive(Clone, Copy)]
pub(super) struct ErrorLayout<'a> {
    pub(super) grid: &'a Grid,
    pub(super) indices: &'a [usize],
    pub(super) holes: &'a [Range<usize>],
    pub(super) error: ChannelError,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LocalErrors {
    /// On a chain a cell ends at the first kept sample after so many. On a lattice it is a square of this side.
    cell: usize,
    /// Each cell's root-mean-square error: the overall one times 2 to a third of this.
    levels: Vec<i8>,
}

/// The cell of each sample, and the number of cells.
fn cells(kept: ErrorLayout<'_>, cell: usize) -> (Vec<u32>, usize) {
    let (count, width) = (kept.grid.sample_count(), kept.grid.width());
    let of_samples: Vec<u32> = if kept.grid.is_one_row() {
        let (mut knots, mut start, mut number) = (kept.indices.iter().peekable(), 0, 0);
        let cell_of = |sample| {
            if knots.next_if_eq(&&sample).is_some() && sample - start >= cell {
                (start, number) = (sample, number + 1);
            }
            number
        };
        (0..count).map(cell_of).collect()
    } else {
        let columns: Vec<u32> = (0..width).map(|column| (column / cell) as u32).collect();
        let firsts = (0..count / width).map(|row| (row / cell * width.div_ceil(cell)) as u32);
        firsts.flat_map(|first| columns.iter().map(move |column| first + column)).collect()
    };
    let cell_count = of_samples[count - 1] as usize + 1;
    (of_samples, cell_count)
}

/// Whether each sample has an error: those that keep their measured values have none.
fn can_err(kept: ErrorLayout<'_>) -> Vec<bool> {
    let mut can_err = vec![true; kept.grid.sample_count()];
    kept.indices.iter().for_each(|&sample| can_err[sample] = kept.error.at_kept > 0.0);
    can_err
}

impl LocalErrors {
    /// `errors` has NaN in holes.
    pub(super) fn measure(kept: ErrorLayout<'_>, detail: Detail, errors: &[f64]) -> Self {
        let cell = detail.cell(kept);
        let (cell_of, count) = cells(kept, cell);
        let (mut sums, can_err) = (vec![[0.0; 2]; count], can_err(kept));
        for sample in (0..errors.len()).filter(|&i| can_err[i] && !errors[i].is_nan()) {
            let [squares, count] = &mut sums[cell_of[sample] as usize];
            (*squares, *count) = (*squares + errors[sample].powi(2), *count + 1.0);
        }
        // A cell without a sample has a ratio of NaN, and so the level 0.
        let level = |[squares, count]: [f64; 2]| {
            let ratio = (squares / count).sqrt() / kept.error.overall;
            (PER_OCTAVE * ratio.log2()).round().clamp(-FARTHEST, FARTHEST) as i8
        };
        Self { cell, levels: sums.into_iter().map(level).collect() }
    }

    /// The part of one of `count` channels, where they were stored one after another.
    pub(super) fn of_channel(&self, channel: usize, count: usize) -> Self {
        let length = self.levels.len().div_ceil(count);
        let levels = self.levels.iter().skip(channel * length).take(length).copied().collect();
        Self { cell: self.cell, levels }
    }

    pub(super) fn fits(&self, kept: ErrorLayout<'_>) -> bool {
        // Counting an image's cells sets no memory aside for a size that a damaged file claims.
        let count = || match kept.grid.is_one_row() {
            true => cells(kept, self.cell).1,
            false => kept.grid.width().div_ceil(self.cell) * kept.grid.height().div_ceil(self.cell),
        };
        self.cell > 0 && self.levels.len() == count()
    }

    /// For each sample.
    pub(super) fn stds(&self, kept: ErrorLayout<'_>) -> Vec<f64> {
        let share = |&level: &i8| (f64::from(level) / PER_OCTAVE).exp2();
        let shares: Vec<f64> = self.levels.iter().map(share).collect();
        let pairs = cells(kept, self.cell).0.into_iter().zip(can_err(kept));
        let shares: Vec<f64> = pairs
            .map(|(cell, can_err)| if can_err { shares[cell as usize] } else { 0.0 })
            .collect();
        // The levels are rounded, so they are scaled to have the overall error again.
        let in_holes = || kept.holes.iter().flat_map(|hole| &shares[hole.clone()]);
        let squares = shares.iter().map(|share| share * share).sum::<f64>()
            - in_holes().map(|share| share * share).sum::<f64>();
        let scale = ((shares.len() - in_holes().count()) as f64 / squares).sqrt();
        let scale = kept.error.overall * if scale.is_finite() { scale } else { 1.0 };
        shares.into_iter().map(|share| scale * share).collect()
    }
}
