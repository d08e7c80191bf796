//! The times of a signal.

use crate::table::Texts;

/// What one step of 1 in [`TimeAxis::offsets`] means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeUnit {
    /// The times are numbers, in whatever unit the file uses.
    AsWritten,
    /// The times are dates.
    Days,
    /// The times include a time of day.
    Seconds,
}

/// The times of a signal's samples.
#[derive(Debug, Clone)]
pub struct TimeAxis {
    pub(crate) name: String,
    pub(crate) unit: TimeUnit,
    pub(crate) offsets: Vec<f64>,
    pub(crate) texts: Texts,
}

impl TimeAxis {
    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The unit of the offsets.
    pub fn unit(&self) -> TimeUnit {
        self.unit
    }

    /// Each sample's time after the first: from 0, strictly ascending, and rounded only after the
    /// subtraction.
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    /// A sample's time as it was written; `None` past the end.
    pub fn text(&self, sample: usize) -> Option<&str> {
        self.texts.get(sample)
    }

    /// Every sample's time as it was written.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.offsets.len()).map(|sample| self.text(sample).unwrap_or_default())
    }
}
