//! Times written as bare digits, which only their column can tell from numbers.

use serde::{Deserialize, Serialize};

use crate::{
    Table,
    number::{is_digits, is_missing},
    table::mentions_time,
    time::{
        calendar::Calendar,
        date::{Order, WrittenDate},
        stamp::{Clock, Stamp},
    },
};

/// Fewer rows than this spell a time of day by chance too often.
const LEAST_CLOCK_ROWS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Packing {
    /// `YYYYMMDD[hh[mm[ss[fff]]]]`.
    FullDate,
    /// `YYYYMM`.
    Month,
    /// Three pairs in any order, and perhaps `hhmmss`.
    ShortDate,
    /// `hhmmss[.f]`.
    Clock,
}

impl Packing {
    /// The first packing under which the cells are times, as counters and Unix times soon are not.
    /// A full date needs nine rows in ten, or the name `date`. Shorter ones need every row, and a name.
    pub(super) fn of(table: &Table, column: usize) -> Option<Self> {
        let name = table.names()[column].to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let cells = || table.cells_of(column).filter(|cell| !is_missing(cell));
        let is_valid = |packing: Self, cell| packing.stamp(cell).is_some_and(is_valid);
        let all_valid = |packing| cells().all(|cell| is_valid(packing, cell));
        // Numbers are spelled only if they are long enough to be times.
        if !table.mostly(column, |cell| cell.get(..6).is_some_and(is_digits)) {
            return None;
        }
        if cells().all(|cell| Self::FullDate.stamp(cell).is_some()) {
            let invalid = cells().filter(|cell| !is_valid(Self::FullDate, cell)).count();
            let is_day =
                |cell| Self::FullDate.stamp(cell).is_some_and(|stamp| stamp.clock.is_none());
            if 10 * invalid <= cells().count() || says(&["date"]) && cells().all(is_day) {
                return Some(Self::FullDate);
            }
        }
        let is_named = mentions_time(&name) || says(&["month", "yymm", "period"]);
        let has_clock_name =
            says(&["time", "utc", "hhmmss"]) && cells().nth(LEAST_CLOCK_ROWS - 1).is_some();
        let candidates = [
            (Self::Month, is_named),
            (Self::ShortDate, says(&["date", "yymmdd"])),
            (Self::Clock, has_clock_name),
        ];
        candidates
            .into_iter()
            .find(|&(packing, is_named)| is_named && all_valid(packing))
            .map(|(packing, _)| packing)
    }

    pub(super) fn stamp(self, cell: &str) -> Option<Stamp<'static>> {
        let (digits, fraction) = cell.split_once(['.', ',']).unwrap_or((cell, ""));
        let is_whole = fraction.bytes().all(|digit| digit == b'0');
        let lies_in = |years: std::ops::Range<&str>| years.contains(&&digits[..4]);
        let date = |digits: &str| WrittenDate::packed(digits);
        let (date, clock) = match (self, digits.len()) {
            _ if !is_digits(digits) => return None,
            (Self::FullDate, 8) if is_whole && lies_in("1000".."3000") => (date(digits), None),
            (Self::FullDate, 10 | 12 | 14) if lies_in("1850".."2200") => {
                (date(&digits[..8]), Some(Clock::packed(&cell[8..])?))
            }
            (Self::FullDate, 17) if is_whole && lies_in("1850".."2200") => (
                date(&digits[..8]),
                Some(Clock::packed(&format!("{}.{}", &digits[8..14], &digits[14..]))?),
            ),
            (Self::Month, 6) if is_whole && lies_in("1850".."2200") => {
                (date(&format!("{digits}01")), None)
            }
            (Self::ShortDate, 6) if is_whole => (date(digits), None),
            (Self::ShortDate, 12) => (date(&digits[..6]), Some(Clock::packed(&cell[6..])?)),
            (Self::Clock, 6) => (None, Some(Clock::packed(cell)?)),
            _ => return None,
        };
        Some(Stamp { date, clock, zone: None })
    }
}

fn is_valid(stamp: Stamp) -> bool {
    let is_day = |date| {
        Order::ALL
            .iter()
            .any(|&order| Calendar { order, ..Calendar::default() }.date(date).is_some())
    };
    stamp.date.is_none_or(is_day) && stamp.clock.is_none_or(|clock| clock.time_of_day().is_some())
}
