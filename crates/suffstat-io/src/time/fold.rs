//! The hour that comes twice when summer time ends, in times that have no zone.

use jiff::{
    SignedDuration,
    civil::{self, Weekday},
};

use super::stamp::{DAY, SECOND};

pub(crate) const HOUR: i128 = 3600 * SECOND;
/// The months in which summer time ends, in either hemisphere.
const AUTUMN_MONTHS: [i8; 5] = [3, 4, 9, 10, 11];

/// Follows a clock row by row, and counts the times that it was set back.
#[derive(Debug, Clone, Default)]
pub(crate) struct Folds {
    /// The last reading, and the step that led to it, in nanoseconds.
    last: Option<i128>,
    step: i128,
    /// The last reading before each time that the clock was set back.
    pub(crate) found: Vec<i128>,
}

impl Folds {
    /// The next reading, with an hour added for each fold so far.
    pub(crate) fn unfolded(&mut self, reading: i128) -> i128 {
        if let Some(last) = self.last.replace(reading) {
            let (fall, step) = (last - reading, reading + HOUR - last);
            // A row that is repeated, or a little late, would make a step far longer than the others.
            let is_fold = (0..HOUR).contains(&fall)
                && step <= fall.max(self.step * 3 / 2)
                && is_autumn_night(reading)
                && self.found.last().is_none_or(|before| reading - before > 30 * DAY);
            self.found.extend(is_fold.then_some(last));
            self.step = if is_fold { step } else { -fall };
        }
        reading + HOUR * self.found.len() as i128
    }
}

/// Clocks go back between 23:00 on a Saturday and 04:00 on the Sunday.
fn is_autumn_night(reading: i128) -> bool {
    let since = SignedDuration::try_from_nanos_i128(reading + HOUR);
    let time =
        since.and_then(|since| civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(since).ok());
    time.is_some_and(|time| {
        time.weekday() == Weekday::Sunday
            && time.hour() < 5
            && AUTUMN_MONTHS.contains(&time.month())
    })
}
