//! A column of numbers as a channel, with whole numbers of any size held exactly.

use crate::{Cause, Error, Table, error::excerpt, number::INEXACT};

#[derive(Debug, Clone)]
pub(super) struct Channel {
    pub(super) column: usize,
    /// Less the origin. Holes are NaN.
    pub(super) values: Vec<f64>,
    /// 0, unless the column's whole numbers are too large for doubles.
    pub(super) origin: i128,
}

impl Channel {
    /// `origin` is that of the rows above, if there are any.
    pub(super) fn read(table: &Table, column: usize, origin: Option<i128>) -> Result<Self, Error> {
        let mut channel =
            Self { column, values: table.numbers(column)?, origin: origin.unwrap_or(0) };
        let is_large = |value: &f64| value.abs() >= INEXACT;
        if !table.is_text(column) || channel.origin == 0 && !channel.values.iter().any(is_large) {
            return Ok(channel);
        }
        // Digits in full are a count. A number with an exponent or a fraction is a measurement.
        let in_full = table.cells_of(column).map(|cell| !cell.contains(['e', 'E']));
        let wholes: Vec<_> = table
            .wholes(column)?
            .zip(in_full)
            .map(|(whole, full)| whole.filter(|_| full))
            .collect();
        let present = || (0..wholes.len()).filter(|&row| !channel.values[row].is_nan());
        if channel.origin == 0 && present().any(|row| wholes[row].is_none()) {
            return Ok(channel);
        }
        let is_rounded = |row: usize| wholes[row] != Some(channel.values[row] as i128);
        let first = present().next().and_then(|row| wholes[row]);
        let origin = origin.or(first).unwrap_or(0);
        let offset = |row: usize| {
            Some(wholes[row]?.checked_sub(origin)? as f64).filter(|own| !is_large(own))
        };
        match present().find(|&row| offset(row).is_none()) {
            Some(_) if channel.origin == 0 && !present().any(is_rounded) => {}
            Some(row) => {
                let (text, name) = (excerpt(table.cell(row, column), 60), &table.names()[column]);
                let what = format!("{text} in column {name:?}, over 2⁵³ from its first value,");
                return Err(table.error_at(row, Cause::unsupported(what, "split the table there")));
            }
            None => {
                let value =
                    |row: usize| if channel.values[row].is_nan() { None } else { offset(row) };
                channel.values =
                    (0..wholes.len()).map(|row| value(row).unwrap_or(f64::NAN)).collect();
                channel.origin = origin;
            }
        }
        Ok(channel)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.values.iter().all(|value| value.is_nan())
    }
}
