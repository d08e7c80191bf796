//! How large a restoration's error was in each small part of the grid.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::{Grid, Samples};

/// The fewest samples of a signal's cell: usually, and in a file that is to be as small as it can be.
pub(crate) const FINE: usize = 8;
pub(crate) const COARSE: usize = 512;
/// The levels to each doubling of the error, and the farthest level from the overall error.
const PER_OCTAVE: f64 = 3.0;
const FARTHEST: f64 = 120.0;

/// How far one channel's restoration was from the input, in the root mean square.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ChannelError {
    pub(crate) overall: f64,
    /// 0 unless the values were refitted.
    pub(crate) at_kept: f64,
}

/// Where the errors of some kept samples can lie, and their overall size in each channel.
#[derive(Clone, Copy)]
pub(super) struct ErrorLayout<'a> {
    pub(super) grid: &'a Grid,
    pub(super) indices: &'a [usize],
    pub(super) holes: &'a [Range<usize>],
    pub(super) errors: &'a [ChannelError],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LocalErrors {
    /// On a chain a cell ends at the first kept sample after so many. On a lattice it is a square of this side.
    cell: usize,
    /// Channel after channel, each cell's root-mean-square error: the overall one times 2 to a third of this.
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
        (0..count)
            .map(|pixel| {
                (pixel / width / cell * width.div_ceil(cell) + pixel % width / cell) as u32
            })
            .collect()
    };
    let cell_count = of_samples[count - 1] as usize + 1;
    (of_samples, cell_count)
}

/// Whether each sample of a channel has an error: those that keep their measured values have none.
fn can_err(kept: ErrorLayout<'_>, channel: usize) -> Vec<bool> {
    let mut can_err = vec![true; kept.grid.sample_count()];
    kept.indices.iter().for_each(|&sample| can_err[sample] = kept.errors[channel].at_kept > 0.0);
    can_err
}

impl LocalErrors {
    /// `kept` must have its overall errors. `cell` is for a chain; a lattice's hold about two kept pixels.
    pub(super) fn measure(
        kept: ErrorLayout<'_>,
        cell: usize,
        data: &Samples,
        restored: &Samples,
    ) -> Self {
        let side =
            (2.0 * kept.grid.sample_count() as f64 / kept.indices.len() as f64).sqrt().max(4.0);
        let cell = if kept.grid.is_one_row() { cell } else { side as usize };
        let ((cell_of, count), mut levels) = (cells(kept, cell), Vec::new());
        for (channel, (data, restored)) in data.channels().zip(restored.channels()).enumerate() {
            let (mut sums, can_err) = (vec![[0.0; 2]; count], can_err(kept, channel));
            for sample in
                (0..data.len()).filter(|&sample| can_err[sample] && !data[sample].is_nan())
            {
                let [squares, count] = &mut sums[cell_of[sample] as usize];
                (*squares, *count) =
                    (*squares + (restored[sample] - data[sample]).powi(2), *count + 1.0);
            }
            // A cell without a sample has a ratio of NaN, and so the level 0.
            let level = |[squares, count]: [f64; 2]| {
                let ratio = (squares / count).sqrt() / kept.errors[channel].overall;
                (PER_OCTAVE * ratio.log2()).round().clamp(-FARTHEST, FARTHEST) as i8
            };
            levels.extend(sums.into_iter().map(level));
        }
        Self { cell, levels }
    }

    pub(super) fn fits(&self, kept: ErrorLayout<'_>) -> bool {
        self.cell > 0 && self.levels.len() == cells(kept, self.cell).1 * kept.errors.len()
    }

    /// For each sample, channel after channel.
    pub(super) fn stds(&self, kept: ErrorLayout<'_>) -> Vec<f64> {
        let (cell_of, count) = cells(kept, self.cell);
        let of_channel = |(channel, levels): (usize, &[i8])| {
            let shares: Vec<f64> =
                levels.iter().map(|&level| (f64::from(level) / PER_OCTAVE).exp2()).collect();
            let pairs = cell_of.iter().zip(can_err(kept, channel));
            let shares: Vec<f64> = pairs
                .map(|(&cell, can_err)| if can_err { shares[cell as usize] } else { 0.0 })
                .collect();
            // The levels are rounded, so they are scaled to have the overall error again.
            let in_holes = || kept.holes.iter().flat_map(|hole| &shares[hole.clone()]);
            let squares = shares.iter().map(|share| share * share).sum::<f64>()
                - in_holes().map(|share| share * share).sum::<f64>();
            let scale = ((shares.len() - in_holes().count()) as f64 / squares).sqrt();
            let scale = kept.errors[channel].overall * if scale.is_finite() { scale } else { 1.0 };
            shares.into_iter().map(move |share| scale * share)
        };
        self.levels.chunks_exact(count).enumerate().flat_map(of_channel).collect()
    }
}
