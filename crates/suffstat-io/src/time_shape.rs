//! Recognises dates and times of day by their shape, without parsing them.

use crate::number::is_digits;

/// Whether `cell` has the shape of a date or a time of day, valid or not.
pub(crate) fn looks_like_time(cell: &str) -> bool {
    let is_month = || {
        cell.split_once('-')
            .is_some_and(|(y, m)| y.len() == 4 && m.len() == 2 && is_digits(y) && is_digits(m))
    };
    let is_basic =
        || cell.split_once('T').is_some_and(|(date, _)| date.len() == 8 && is_digits(date));
    // Whatever follows the date must be one time of day, and not the rest of a row.
    let is_dated =
        || DateFields::of(cell).is_some_and(|date| date.clock.is_empty() || is_clock(date.clock));
    is_dated() || is_clock(cell) || is_month() || is_basic()
}

/// A time of day, perhaps with a fraction, a zone or AM or PM.
pub(crate) fn is_clock(cell: &str) -> bool {
    let (time, suffix) = cell.split_once(' ').unwrap_or((cell, ""));
    time.split_once(':').is_some_and(|(hour, rest)| {
        hour.len() <= 2 && is_digits(hour) && !rest.contains([',', ';', '|', '\t'])
    }) && (matches!(suffix, "" | "AM" | "PM" | "am" | "pm" | "UTC")
        || suffix.starts_with(['+', '-']) && suffix.len() >= 5 && !suffix.contains(['.', ' ']))
}

/// Three numbers joined by `-`, `/` or `.`, and what follows them.
pub(crate) struct DateFields<'a> {
    pub(crate) numbers: [&'a str; 3],
    pub(crate) clock: &'a str,
}

impl<'a> DateFields<'a> {
    pub(crate) fn of(cell: &'a str) -> Option<Self> {
        let (date, clock) = cell.split_once([' ', 'T']).unwrap_or((cell, ""));
        let mut parts = date.split(date.chars().find(|c| matches!(c, '-' | '/' | '.'))?);
        let numbers = [parts.next()?, parts.next()?, parts.next()?];
        let is_date =
            parts.next().is_none() && numbers[1].len() <= 2 && numbers.iter().all(|n| is_digits(n));
        is_date.then_some(Self { numbers, clock })
    }
}
