//! A signal or an image.

use std::sync::Arc;

use super::grid::Grid;
use crate::error::{self, Error};

/// Squares and products of values beyond this could overflow.
const MAX_MAGNITUDE: f64 = 1e100;

/// A signal or an image, in its own units. NaN marks a missing value.
///
/// Channels lie one after another: channel `c` of sample `i` is `values[c * sample_count + i]`. A sample
/// that is missing in any channel is missing in all. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Samples {
    grid: Grid,
    values: Arc<Vec<f64>>,
    observed_count: usize,
}

impl Samples {
    /// An evenly spaced signal of one channel.
    ///
    /// # Errors
    /// Those of [`Samples::new`].
    pub fn signal(values: Vec<f64>) -> Result<Self, Error> {
        Self::new(Grid::chain(values.len())?, values)
    }

    /// An image in row-major order, with as many channels as `values` holds.
    ///
    /// # Errors
    /// Those of [`Samples::new`].
    pub fn image(width: usize, height: usize, values: Vec<f64>) -> Result<Self, Error> {
        Self::new(Grid::lattice(width, height)?, values)
    }

    /// Samples on any grid, with as many channels as `values` holds.
    ///
    /// # Errors
    /// Values that do not fill whole channels, one beyond ±10¹⁰⁰, or none that is not missing.
    pub fn new(grid: Grid, mut values: Vec<f64>) -> Result<Self, Error> {
        let count = grid.sample_count();
        error::length("values", values.len().div_ceil(count).max(1) * count, values.len())?;
        if let Some(place) = values.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
            return Err(Error::BadValue { sample: place % count, value: values[place] });
        }
        if values.len() > count {
            for sample in 0..count {
                if values[sample..].iter().step_by(count).any(|value| value.is_nan()) {
                    values[sample..].iter_mut().step_by(count).for_each(|value| *value = f64::NAN);
                }
            }
        }
        match values[..count].iter().filter(|value| !value.is_nan()).count() {
            0 => Err(Error::NoSamples),
            observed_count => Ok(Self { grid, values: Arc::new(values), observed_count }),
        }
    }

    /// Where the samples lie.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// All values, channel after channel.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of channels.
    pub fn channel_count(&self) -> usize {
        self.values.len() / self.grid.sample_count()
    }

    /// The number of samples that are not missing.
    pub fn observed_count(&self) -> usize {
        self.observed_count
    }

    /// The root-mean-square difference from `other`, over the values present in both.
    ///
    /// # Errors
    /// `other` is not as long as [`values`](Self::values), or has no value where these do.
    pub fn rmse(&self, other: &[f64]) -> Result<f64, Error> {
        error::length("values", self.values.len(), other.len())?;
        let squares = self
            .values
            .iter()
            .zip(other)
            .map(|(a, b)| (a - b).powi(2))
            .filter(|square| !square.is_nan());
        match squares.fold((0.0, 0usize), |(sum, count), square| (sum + square, count + 1)) {
            (_, 0) => Err(Error::NoSamples),
            (sum, count) => Ok((sum / count as f64).sqrt()),
        }
    }

    pub(crate) fn is_observed(&self, sample: usize) -> bool {
        sample < self.grid.sample_count() && !self.values[sample].is_nan()
    }

    pub(crate) fn channels(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.grid.sample_count())
    }
}
