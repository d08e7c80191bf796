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
    /// Whether the marker must be found in a table's text, since its cells would be refused as numbers.
    pub(crate) fn marks_text(&self) -> bool {
        self.number().is_none_or(f64::is_infinite)
    }

    /// A table's text with `NA` in each marked cell, and whether there was one. This comes before
    /// the layout is found, so that a marker in the first row is not taken for a header.
    pub(crate) fn blank_cells(&self, text: &str) -> (String, bool) {
        let (mut blanked, mut matched) = (String::with_capacity(text.len()), false);
        for line in text.split_inclusive(['\n', '\r']) {
            // The first of these that the line has divides it; a comma may be a decimal mark.
            let delimiter = ['\t', ';', '|', ','].into_iter().find(|&mark| line.contains(mark));
            let is_padding = |c: char| c.is_whitespace() || c == '"' || Some(c) == delimiter;
            let is_lone = self.is_cell(line.trim_matches(is_padding));
            for field in line.split_inclusive(delimiter.unwrap_or(if is_lone { '\n' } else { ' ' }))
            {
                let cell = field.trim_matches(is_padding);
                if !cell.is_empty() && self.is_cell(cell) {
                    blanked.push_str(&field.replacen(cell, "NA", 1));
                    matched = true;
                } else {
                    blanked.push_str(field);
                }
            }
        }
        (blanked, matched)
    }

    /// Makes holes of a table's marked numbers. Returns a note if there are none.
    pub(crate) fn punch_holes(&self, values: &mut [f64]) -> Option<Message> {
        let marker = self.number().filter(|marker| !marker.is_infinite())?;
        let marked = values.iter_mut().filter(|value| marks(marker, **value));
        (marked.map(|value| *value = f64::NAN).count() == 0).then(matched_nothing)
    }
}

pub(crate) fn matched_nothing() -> Message {
    Message::from(ReadOption::Missing).then(" matched nothing; check how the file writes its holes")
}
