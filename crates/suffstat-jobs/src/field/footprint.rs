//! The memory that each job on a signal or an image takes at its peak.
//!
//! The figures are fitted to the peak resident size of runs on 0.25 to 12 million samples.

use suffstat::mrf::Grid;

use crate::{error::Result, memory::Need};

/// For each pixel. A narrow lattice fills in less, but more of its diamonds lie outside it.
const FACTOR_BYTES: f64 = 440.0;
/// Each channel past the first, for each sample.
const CHANNEL_BYTES: f64 = 48.0;

/// A kept value with its step, in a record; and a cell of text beside its letters.
pub(super) const KEPT_VALUE_BYTES: f64 = 60.0;
const CELL_BYTES: f64 = 48.0;

/// What these cells take, each as a string of its own.
pub(super) fn text_bytes<'a>(cells: impl Iterator<Item = &'a str>) -> f64 {
    cells.map(|cell| CELL_BYTES + cell.len() as f64).sum()
}

pub(super) fn check_table(bytes: f64) -> Result<()> {
    Need { bytes, multiplies_matrices: false }.check("split the table")
}

/// One job's needs, in bytes.
pub(super) struct Footprint {
    per_signal_sample: f64,
    /// Without the factors.
    per_pixel: f64,
    /// How many factors are held at once, if the lattice is solved whole.
    factors: f64,
    /// The tiles being solved, if it is not.
    tiles: f64,
}

impl Footprint {
    pub(super) const SELECT: Self =
        Self { per_signal_sample: 160.0, per_pixel: 190.0, factors: 1.0, tiles: 3.3e8 };
    pub(super) const SCORE: Self = Self { per_signal_sample: 125.0, ..Self::SELECT };
    pub(super) const LAPLACE: Self =
        Self { per_signal_sample: 165.0, per_pixel: 230.0, factors: 2.0, tiles: 2e8 };
    /// Triangles and the smallest file solve no lattice.
    pub(super) const THIN: Self =
        Self { per_pixel: 210.0, factors: 0.0, tiles: 0.0, ..Self::LAPLACE };
    /// For the loss of triangles. So few pixels may be kept that each tile needs its widest margin.
    pub(super) const GRADE: Self = Self { per_pixel: 190.0, tiles: 4e9, ..Self::LAPLACE };
    pub(super) const RESTORE: Self =
        Self { per_signal_sample: 64.0, per_pixel: 150.0, factors: 1.0, tiles: 0.0 };

    /// An image's edges are solved for as a restoration is. A signal is held with and without its seasons.
    pub(super) const FEATURES: Self = Self { per_signal_sample: 300.0, ..Self::RESTORE };

    /// A filling's regression holds a few copies of its rows, and no factor.
    pub(super) const FILL: Self =
        Self { per_signal_sample: 520.0, per_pixel: 260.0, factors: 0.0, tiles: 0.0 };

    /// Refuses the job if it cannot fit.
    pub(super) fn check(&self, grid: &Grid, channels: usize) -> Result<()> {
        let count = grid.sample_count() as f64;

        let first_channel = if !grid.is_lattice() {
            count * self.per_signal_sample
        } else if grid.sample_count() <= Grid::MAX_EXACT_PIXELS {
            count * (self.per_pixel + self.factors * FACTOR_BYTES)
        } else {
            count * self.per_pixel + self.tiles
        };
        let bytes = first_channel + count * CHANNEL_BYTES * (channels - 1) as f64;
        Need { bytes, multiplies_matrices: grid.is_lattice() }.check("crop or split the input")
    }
}
