//! The times of a signal.

use crate::cells::Texts;

/// The times of a signal's samples.
#[derive(Debug, Clone)]
pub struct TimeAxis {
    pub(crate) name: String,
    pub(crate) offsets: Vec<f64>,
    pub(crate) texts: Texts,
    pub(crate) first_fold: Option<usize>,
}

impl TimeAxis {
    /// The first sample after the clock was set back, if summer time ended and the times have no zone.
    pub fn first_fold(&self) -> Option<usize> {
        self.first_fold
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each sample's time after the first: from 0, strictly ascending, and rounded only after the
    /// subtraction. Dates count in days, or in seconds if they have a time of day.
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    /// A sample's time as it was written; `None` past the end.
    pub fn text(&self, sample: usize) -> Option<&str> {
        self.texts.get(sample)
    }

    /// Every sample's time as it was written; in a standard form, if only a [`Dialect`](crate::Dialect) or
    /// the column's name made it readable.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter()
    }
}
