//! Each row's time as an exact number.

use jiff::civil::{self, Date};

use super::cells::TimeCells;
use crate::{
    Error,
    number::Decimal,
    time::{
        calendar::{Calendar, Verdict},
        date::WrittenDate,
        stamp::{Clock, DAY, SECOND},
        zone::Zone,
    },
};

const EPOCH: Date = civil::date(1970, 1, 1);

const UNREADABLE: &str =
    "is not a valid time; write a number, or a date such as 2024-02-29 or 2024-02-29T13:05:00";
const AMBIGUOUS: &str = "is ambiguous as to day, month and year; write dates as YYYY-MM-DD";
const OTHER_ZONE: &str =
    "is not in the zone of the first time; give a UTC offset in all rows or none";
const OTHER_KIND: &str =
    "differs from the first time in having a date or not; give one in all rows";

/// Times row by row; `None` where the cell is missing.
pub(crate) struct Instants {
    pub(crate) of_row: Vec<Option<Decimal>>,
    pub(crate) note: Option<String>,
}

impl Instants {
    pub(crate) fn read(cells: &TimeCells) -> Result<Self, Error> {
        if !cells.are_stamps() {
            let mark = cells.table.decimal_mark(cells.columns().start)?;
            let of_row = each_row(cells, |text| {
                mark.plain(text).and_then(|plain| Decimal::parse(&plain)).ok_or(UNREADABLE)
            })?;
            return Ok(Self { of_row, note: None });
        }
        let Stamps { nanoseconds, has_clock, note, .. } = Stamps::read(cells, None)?;
        let decimal = |nanoseconds: i128| match has_clock {
            false => Decimal { digits: nanoseconds / DAY, exponent: 0 },
            true if nanoseconds % SECOND == 0 => {
                Decimal { digits: nanoseconds / SECOND, exponent: 0 }
            }
            true => Decimal { digits: nanoseconds, exponent: -9 },
        };
        let of_row = nanoseconds.into_iter().map(|row| row.map(decimal)).collect();
        Ok(Self { of_row, note })
    }
}

/// A column of dates or clock readings, and the way that it was written.
pub(super) struct Stamps {
    /// Since 1970 in the zone, or since 0:00 if there are no dates.
    pub(super) nanoseconds: Vec<Option<i128>>,
    pub(super) has_date: bool,
    has_clock: bool,
    pub(super) calendar: Option<Calendar>,
    pub(super) zone: Option<String>,
    pub(super) note: Option<String>,
}

impl Stamps {
    /// `known` settles dates that could be read in several ways.
    pub(super) fn read(cells: &TimeCells, known: Option<Calendar>) -> Result<Self, Error> {
        let (mut has_date, mut zone) = (None, None::<Option<String>>);
        let written = each_row(cells, |text| {
            let stamp = cells.stamp(text).ok_or(UNREADABLE)?;
            let (name, offset) = stamp.zone.map(Zone::standard).unzip();
            if zone.get_or_insert_with(|| name.as_deref().map(String::from)).as_deref()
                != name.as_deref()
            {
                return Err(OTHER_ZONE);
            }
            if *has_date.get_or_insert(stamp.date.is_some()) != stamp.date.is_some() {
                return Err(OTHER_KIND);
            }
            Ok((stamp.date, stamp.clock, offset.unwrap_or(0)))
        })?;
        let dates: Vec<_> = written.iter().flatten().filter_map(|&(date, ..)| date).collect();
        let (calendar, note) = match Calendar::infer(&dates, known) {
            Verdict::Needless => (None, None),
            Verdict::Proved(calendar) => (Some(calendar), None),
            Verdict::Likely(calendar) => {
                let (name, order) = (cells.name(), calendar.order.words());
                let note = format!(
                    "the dates in column {name:?} were read as {order}; if they are not, write them as YYYY-MM-DD"
                );
                (Some(calendar), Some(note))
            }
            Verdict::Ambiguous => {
                let is_open = |row: &Option<_>| matches!(row, Some((Some(date), _, _)) if !WrittenDate::is_certain(*date));
                return Err(cells.error(written.iter().position(is_open).unwrap_or(0), AMBIGUOUS));
            }
        };
        let mut nanoseconds = Vec::with_capacity(written.len());
        for (row, entry) in written.iter().enumerate() {
            let instant = entry.map(|(date, clock, offset)| {
                let clock: Clock = clock.unwrap_or_default();
                let local = match date {
                    Some(date) => {
                        midnight(calendar.unwrap_or_default().date(date)?) + clock.time_of_day()?
                    }
                    None => clock.elapsed()?,
                };
                Some(local - i128::from(offset) * SECOND)
            });
            let instant = instant.map(|valid| valid.ok_or_else(|| cells.error(row, UNREADABLE)));
            nanoseconds.push(instant.transpose()?);
        }
        let note = note.or_else(|| cells.doubt());
        let has_clock = written.iter().flatten().any(|(_, clock, _)| clock.is_some());
        let has_date = !dates.is_empty();
        Ok(Self { nanoseconds, has_date, has_clock, calendar, zone: zone.flatten(), note })
    }
}

fn midnight(date: Date) -> i128 {
    date.duration_since(EPOCH).as_nanos()
}

fn each_row<T>(
    cells: &TimeCells,
    mut parse: impl FnMut(&str) -> Result<T, &'static str>,
) -> Result<Vec<Option<T>>, Error> {
    let read = |row| {
        let text = cells.text(row);
        (!text.is_empty())
            .then(|| parse(&text))
            .transpose()
            .map_err(|problem| cells.error(row, problem))
    };
    (0..cells.table.row_count()).map(read).collect()
}
