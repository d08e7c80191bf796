//! Where samples lie: along a chain or on a lattice.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use suffstat_info::Accuracy;
use suffstat_numeric::median;

use super::dissection::Dissection;
use crate::error::Error;

/// The positions of samples: a chain, evenly or unevenly spaced, or a lattice in row-major order.
///
/// Clones are cheap, and share the analysis that a lattice needs before its first factorisation.
#[derive(Clone)]
pub struct Grid {
    width: usize,
    height: usize,
    is_lattice: bool,
    time: Option<Arc<TimeAxis>>,
    /// The most pixels that are solved whole: [`Self::MAX_EXACT_PIXELS`], unless a test lowers it.
    pub(crate) exact_limit: usize,
    dissection: Arc<OnceLock<Dissection>>,
}

struct TimeAxis {
    times: Vec<f64>,
    median_step: f64,
}

impl Grid {
    /// The most samples that a grid may hold: 2²⁸, a square image of 16,384 pixels a side.
    pub const MAX_SAMPLES: usize = 1 << 28;

    /// The most pixels that are solved as one lattice: 2²¹, which holds 1920 × 1080. A larger lattice is
    /// solved in overlapping tiles, and its losses and standard deviations are approximate.
    pub const MAX_EXACT_PIXELS: usize = 1 << 21;

    /// A chain of evenly spaced samples.
    ///
    /// # Errors
    /// No samples, or too many.
    pub fn chain(sample_count: usize) -> Result<Self, Error> {
        Ok(Self { is_lattice: false, ..Self::lattice(sample_count, 1)? })
    }

    /// A chain of samples at these times, in any unit.
    ///
    /// # Errors
    /// No samples or too many; times that are not finite and strictly ascending.
    pub fn timed_chain(times: Vec<f64>) -> Result<Self, Error> {
        let chain = Self::chain(times.len())?;
        let is_bad =
            |i: usize| !(times[i] - times[0]).is_finite() || i > 0 && times[i] <= times[i - 1];
        if let Some(sample) = (0..times.len()).find(|&i| is_bad(i)) {
            return Err(Error::BadTime { sample, time: times[sample] });
        }
        let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let median_step = median(&mut steps).unwrap_or(1.0);
        Ok(Self { time: Some(Arc::new(TimeAxis { times, median_step })), ..chain })
    }

    /// A lattice of pixels; the one at `row`, `column` is sample `row * width + column`.
    ///
    /// # Errors
    /// No pixels, or too many.
    pub fn lattice(width: usize, height: usize) -> Result<Self, Error> {
        match width.saturating_mul(height) {
            0 => Err(Error::NoSamples),
            count if count > Self::MAX_SAMPLES => {
                Err(Error::TooManySamples { count, limit: Self::MAX_SAMPLES })
            }
            _ => Ok(Self::part(width, height)),
        }
    }

    /// A lattice whose size needs no check, such as a part of another.
    pub(crate) fn part(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            is_lattice: true,
            time: None,
            exact_limit: Self::MAX_EXACT_PIXELS,
            dissection: Arc::default(),
        }
    }

    /// The number of samples, missing ones included.
    pub fn sample_count(&self) -> usize {
        self.width * self.height
    }

    /// The number of columns, or a chain's length.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows; 1 for a chain.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Whether this is an image's grid, even one of a single row.
    pub fn is_lattice(&self) -> bool {
        self.is_lattice
    }

    /// The times of an unevenly spaced chain.
    pub fn times(&self) -> Option<&[f64]> {
        self.time.as_deref().map(|axis| &axis.times[..])
    }

    /// Those times, unless they turn out to be evenly spaced.
    pub(crate) fn uneven_times(&self) -> Option<&[f64]> {
        self.times().filter(|times| (1..times.len()).any(|next| self.step(next - 1) != 1.0))
    }

    /// Δt from `sample` to the next along its row: the time step over the median step.
    #[inline]
    pub(crate) fn step(&self, sample: usize) -> f64 {
        self.time
            .as_deref()
            .map_or(1.0, |axis| (axis.times[sample + 1] - axis.times[sample]) / axis.median_step)
    }

    /// A single row is solved by sweeps, whatever it is called.
    pub(crate) fn is_one_row(&self) -> bool {
        self.height == 1
    }

    pub(crate) fn is_tiled(&self) -> bool {
        !self.is_one_row() && self.sample_count() > self.exact_limit
    }

    pub(crate) fn accuracy(&self) -> Accuracy {
        if self.is_tiled() { Accuracy::Approximate } else { Accuracy::Exact }
    }

    pub(crate) fn dissection(&self) -> &Dissection {
        // Not `get_or_init`: the analysis runs on rayon, which may steal a job that asks again.
        if self.dissection.get().is_none() {
            let _ = self.dissection.set(Dissection::new(self.width, self.height));
        }
        self.dissection.wait()
    }

    /// Calls `visit` with each pair of neighbours: along the rows first, then down the columns.
    #[inline]
    pub(crate) fn for_each_edge(&self, mut visit: impl FnMut(Edge)) {
        let count = self.sample_count();
        for row_start in (0..count).step_by(self.width) {
            for from in row_start..row_start + self.width - 1 {
                visit(Edge { from, to: from + 1, slot: from, step: self.step(from) });
            }
        }
        for from in 0..count - self.width {
            visit(Edge { from, to: from + self.width, slot: count + from, step: 1.0 });
        }
    }

    /// The pair of neighbours in a slot, unless that is the empty one at the end of a row.
    #[inline]
    pub(crate) fn edge(&self, slot: usize) -> Option<Edge> {
        if let Some(from) = slot.checked_sub(self.sample_count()) {
            return Some(Edge { from, to: from + self.width, slot, step: 1.0 });
        }
        // No grid has 2³² samples, and the narrow remainder is the quicker.
        let column =
            if self.is_one_row() { slot } else { (slot as u32 % self.width as u32) as usize };
        (column + 1 < self.width).then(|| Edge {
            from: slot,
            to: slot + 1,
            slot,
            step: self.step(slot),
        })
    }

    /// The length of a list with a place for each [`Edge::slot`].
    pub(crate) fn slot_count(&self) -> usize {
        2 * self.sample_count() - self.width
    }
}

/// A pair of neighbours.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// Its place in a list of couplings: `from` along a row, the sample count plus `from` down a column.
    pub(crate) slot: usize,
    /// Δt.
    pub(crate) step: f64,
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.height, self.is_lattice, self.times())
            == (other.width, other.height, other.is_lattice, other.times())
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("width", &self.width)
            .field("height", &self.height)
            .finish_non_exhaustive()
    }
}
