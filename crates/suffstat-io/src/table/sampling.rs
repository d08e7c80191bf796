//! Times that an instrument gives only as a start and an increment, above its rows.

use super::preview::Row;
use crate::number::{Decimal, DecimalMark};

/// What instruments call the two, in lower case and without punctuation or a unit.
const START_NAMES: [&str; 8] =
    ["start", "t0", "x0", "xorg", "xorigin", "xzero", "xstart", "starttime"];
const INCREMENT_NAMES: [&str; 10] = [
    "increment",
    "tinc",
    "xinc",
    "xincr",
    "xincrement",
    "deltax",
    "deltat",
    "dt",
    "sampleinterval",
    "samplinginterval",
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampling {
    start: Decimal,
    increment: Decimal,
}

impl Sampling {
    pub(super) fn in_heading(rows: &[Row]) -> Option<Self> {
        let increment = setting(rows, &INCREMENT_NAMES).filter(|step| step.digits > 0)?;
        Some(Self { start: setting(rows, &START_NAMES).unwrap_or(Decimal::whole(0)), increment })
    }

    /// The time of a sample, by its number.
    pub(crate) fn time(self, sample: i128) -> Option<Decimal> {
        let digits = self.increment.digits.checked_mul(sample)?;
        self.start.plus(Decimal { digits, ..self.increment })
    }

    pub(crate) fn described(self) -> String {
        format!("a start of {} and an increment of {}", self.start, self.increment)
    }
}

/// The number that follows one of `names`: in its cell, in the next cell, or in the cell below.
fn setting(rows: &[Row], names: &[&str]) -> Option<Decimal> {
    let number = |cell: &str| {
        let mark = if cell.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
        Decimal::parse(&mark.plain(cell.trim().trim_end_matches(['s', 'S']).trim_end())?)
    };
    let at = |row: usize, column: usize| number(rows.get(row)?.cells.get(column)?);
    let mut cells = rows.iter().enumerate().flat_map(|(row, own)| {
        own.cells.iter().enumerate().map(move |(column, cell)| (row, column, cell))
    });
    cells.find_map(|(row, column, cell)| {
        let (name, rest) = cell.split_once(['=', ':', ',', ';', '\t']).unwrap_or((cell, ""));
        // A unit in brackets may be another than the start's, or than seconds.
        let is_named = super::names::is_called(name, names)
            && (!name.contains(['(', '[']) || name.contains("(s)") || name.contains("[s]"));
        is_named
            .then(|| number(rest).or_else(|| at(row, column + 1)).or_else(|| at(row + 1, column)))?
    })
}
