//! The times of a signal.

use crate::table::Texts;

/// The times of a signal's samples.
#[derive(Debug, Clone)]
pub struct TimeAxis {
    pub(crate) name: String,
    pub(crate) offsets: Vec<f64>,
    pub(crate) texts: Texts,
}

impl TimeAxis {
    /// From its name, its [`offsets`](Self::offsets), and how each time is written.
    pub fn new<'a>(
        name: String,
        offsets: Vec<f64>,
        written: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut texts = Texts::default();
        written.into_iter().for_each(|text| texts.push(text));
        Self { name, offsets, texts }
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

    /// Every sample's time as it was written.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.offsets.len()).map(|sample| self.text(sample).unwrap_or_default())
    }
}
