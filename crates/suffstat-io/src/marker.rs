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
        match self {
            Self::Number(number) => number.is_infinite() && cell.parse() == Ok(*number),
            Self::Word(word) => !cell.is_empty() && cell.eq_ignore_ascii_case(word),
            Self::InColumn(..) => false,
            Self::Several(all) => all.iter().any(|one| one.marks_text(cell)),
        }
    }

    /// Its numbers, each with the name of its column if it has one.
    pub(crate) fn numbers(&self) -> Vec<(Option<&str>, f64)> {
        match self {
            Self::Number(number) => vec![(None, *number)],
            Self::Word(_) => Vec::new(),
            Self::InColumn(name, number) => vec![(Some(name), *number)],
            Self::Several(all) => all.iter().flat_map(Self::numbers).collect(),
        }
    }
}

pub(crate) fn matched_nothing() -> Message {
    Message::from(ReadOption::Missing).then(" matched nothing; check how the file writes its holes")
}
