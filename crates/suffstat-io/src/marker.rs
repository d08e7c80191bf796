//! The number or word that marks a hole.

use crate::{Message, Missing, ReadOption};

/// Beyond this size a number is a fill value, such as the least `f32`, and no measurement.
const FILL_MAGNITUDE: f64 = 1e30;
/// Programs show fill values to few digits: `-3.4e+38` stands for -3.4028235e+38.
const FILL_TOLERANCE: f64 = 1e-3;

/// Whether `value` is the one that `marker` names.
pub(crate) fn marks(marker: f64, value: f64) -> bool {
    let is_fill = marker.is_finite() && marker.abs() >= FILL_MAGNITUDE;
    value == marker
        || value.is_nan() && marker.is_nan()
        || is_fill && (value / marker - 1.0).abs() < FILL_TOLERANCE
}

impl Missing {
    /// Whether a cell is this marker, and would be refused as a number.
    pub(crate) fn marks_text(&self, cell: &str) -> bool {
        self.number().is_none_or(f64::is_infinite) && !cell.is_empty() && self.is_cell(cell)
    }

    /// Whether a number is this marker.
    pub(crate) fn marks_number(&self, value: f64) -> bool {
        self.number().is_some_and(|marker| marks(marker, value))
    }
}

pub(crate) fn matched_nothing() -> Message {
    Message::from(ReadOption::Missing).then(" matched nothing; check how the file writes its holes")
}
