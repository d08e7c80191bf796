//! One column of a table, as text or as numbers.

use std::{
    fmt::Write,
    sync::{Arc, OnceLock},
};

use jiff::{SignedDuration, civil};

use crate::{
    number::{Decimal, push_number},
    time::stamp::{DAY, SECOND},
};

/// Many short texts in one allocation. [`crate::MAX_FILE_BYTES`] keeps the offsets within `u32`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    pub(crate) fn push(&mut self, text: &str) {
        self.push_with(|joined| joined.push_str(text));
    }

    fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.joined);
        self.ends.push(self.joined.len() as u32);
    }

    pub(crate) fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)? as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        self.joined.get(start..end)
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.joined.len()
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.joined.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index).unwrap_or_default())
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

/// One column for [`Table::of_columns`](crate::Table::of_columns). It is read as the same column of a file
/// would be, except that labels stay text.
#[derive(Debug, Clone)]
pub struct Cells(pub(crate) Stored);

#[derive(Debug, Clone)]
pub(crate) enum Stored {
    /// As a file has them: they may be numbers, times or text.
    Written(Texts),
    /// Declared to be text.
    Labels(Texts),
    /// With their text, once that is needed to see whether they spell times.
    Numbers(Vec<f64>, OnceLock<Texts>),
    /// All the columns of an array, row by row. It has no text, and so no times.
    Array(Arc<Vec<f64>>),
}

/// What a count of nanoseconds means.
#[derive(Debug, Clone, Copy)]
pub enum Ticks<'a> {
    /// Since 1970 by a clock of no known zone.
    Local,
    /// Since 1970 in UTC, with the seconds by which each row's clock was ahead of that; empty for UTC itself.
    Zoned(&'a [i32]),
    /// A duration.
    Elapsed,
}

impl Cells {
    /// NaN is a hole.
    pub fn numbers(values: Vec<f64>) -> Self {
        Self(Stored::Numbers(values, OnceLock::new()))
    }

    /// Cells as a file would have them, such as whole numbers too large for a double.
    pub fn written(cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(Stored::Written(cells.into_iter().collect()))
    }

    /// Text, even where it spells numbers. It can still be the time.
    pub fn labels(cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(Stored::Labels(cells.into_iter().collect()))
    }

    /// Times, which are written as pandas writes them. A duration is a number of seconds.
    pub fn times(nanoseconds: &[Option<i128>], ticks: Ticks<'_>) -> Self {
        let divides = |unit: i128| nanoseconds.iter().flatten().all(|time| time % unit == 0);
        let digits = (0..9).step_by(3).find(|&digits| divides(SECOND / 10i128.pow(digits)));
        let are_dates = matches!(ticks, Ticks::Local) && divides(DAY);
        let mut texts = Texts::default();
        for (row, &time) in nanoseconds.iter().enumerate() {
            texts.push_with(|cell| match (time, ticks) {
                (None, _) => {}
                (Some(digits), Ticks::Elapsed) => {
                    _ = write!(cell, "{}", Decimal { digits, exponent: -9 })
                }
                (Some(time), Ticks::Local) => {
                    push_time(cell, time, (!are_dates).then(|| digits.unwrap_or(9)));
                }
                (Some(time), Ticks::Zoned(ahead)) => {
                    let ahead = ahead.get(row).copied().unwrap_or(0);
                    push_time(cell, time + i128::from(ahead) * SECOND, digits.or(Some(9)));
                    let (sign, minutes) = (if ahead < 0 { '-' } else { '+' }, ahead.abs() / 60);
                    _ = write!(cell, "{sign}{:02}:{:02}", minutes / 60, minutes % 60);
                }
            });
        }
        Self(Stored::Written(texts))
    }
}

/// The date, and the clock with so many `decimals` if there are any. Past the year 9999 it is `invalid`.
fn push_time(cell: &mut String, nanoseconds: i128, decimals: Option<u32>) {
    let since = SignedDuration::try_from_nanos_i128(nanoseconds);
    let Some(time) =
        since.and_then(|since| civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(since).ok())
    else {
        return cell.push_str("invalid");
    };
    let _ = match decimals {
        None => write!(cell, "{}", time.date()),
        Some(decimals) => write!(cell, "{} {:.*}", time.date(), decimals as usize, time.time()),
    };
}

impl Stored {
    /// `None` for an array.
    pub(crate) fn texts(&self) -> Option<&Texts> {
        match self {
            Self::Written(texts) | Self::Labels(texts) => Some(texts),
            Self::Numbers(values, texts) => Some(texts.get_or_init(|| spelled(values))),
            Self::Array(_) => None,
        }
    }
}

pub(crate) fn spelled(values: &[f64]) -> Texts {
    let mut texts = Texts::default();
    values.iter().for_each(|&value| texts.push_with(|cell| push_number(cell, value)));
    texts
}
