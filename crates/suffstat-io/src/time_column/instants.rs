//! Each row's time as an exact number.

use super::cells::TimeCells;
use crate::{
    Cells, Error, Message, ReadOption, Ticks,
    cells::Texts,
    message,
    number::{Decimal, DecimalMark},
    time::{
        calendar::{Calendar, Verdict},
        date::WrittenDate,
        fold::{Folds, HOUR},
        stamp::{Clock, SECOND, midnight},
        zone::Zone,
    },
};

const UNREADABLE: &str = "is not a valid time";
const AMBIGUOUS: &str = "is ambiguous as to day, month and year";
const OTHER_ZONE: &str =
    "is not in the zone of the first time; give a UTC offset in all rows or none";
const OTHER_KIND: &str =
    "differs from the first time in having a date or not; give one in all rows";

/// A table's times, row by row.
pub(crate) struct Instants {
    /// Dates and clock readings are in seconds. `None` where the cell is missing.
    pub(crate) of_row: Vec<Option<Decimal>>,
    /// Whether they are dates without a time of day.
    pub(crate) are_days: bool,
    /// The first row in time after the clock was set back.
    pub(crate) first_fold: Option<usize>,
    /// How to write them, unless their own texts can be read again.
    pub(crate) standard: Option<Texts>,
    pub(crate) notes: Vec<Message>,
}

/// Reads the times of a table, or of one stretch of it after another.
#[derive(Debug, Clone, Default)]
pub(crate) struct TimeReader {
    /// Whether more rows may come, which could overturn a likely order of day, month and year.
    pub(crate) expects_more: bool,
    calendar: Option<Calendar>,
    /// The zone of the rows so far, once there are any.
    zone: Option<Option<String>>,
    pub(super) folds: Folds,
}

pub(super) fn in_seconds(nanoseconds: i128) -> Decimal {
    match nanoseconds % SECOND {
        0 => Decimal::whole(nanoseconds / SECOND),
        _ => Decimal { digits: nanoseconds, exponent: -9 },
    }
}

impl TimeReader {
    pub(crate) fn read(&mut self, cells: &TimeCells) -> Result<Instants, Error> {
        if !cells.form.are_stamps {
            let of_row = numbers(cells)?;
            let text =
                |time: &Option<Decimal>| time.map(|time| time.to_string()).unwrap_or_default();
            let standard = (!cells.stands_alone()).then(|| of_row.iter().map(text).collect());
            let sampled = cells
                .sampling()
                .map(|own| format!("the times are the heading's: {}", own.described()));
            let notes = sampled.into_iter().map(Message::from).collect();
            return Ok(Instants { of_row, are_days: false, first_fold: None, standard, notes });
        }
        let mut stamps = Stamps::read(cells, self.calendar)?;
        let first = stamps.nanoseconds.iter().position(Option::is_some);
        if let Some(row) = first {
            if stamps.is_guess && self.expects_more {
                return Err(cells.form_error(row, AMBIGUOUS));
            }
            if *self.zone.get_or_insert_with(|| stamps.zone.clone()) != stamps.zone {
                return Err(cells.error(row, OTHER_ZONE));
            }
        }
        self.calendar = self.calendar.or(stamps.calendar);
        let standard = (!cells.stands_alone()).then(|| stamps.standard());
        let first_fold = self.unfold(&mut stamps);
        let folded = first_fold.map(|row| {
            format!(
                "the clock goes back an hour at {:?}, which was read as the end of summer time",
                cells.text(row)
            )
        });
        Ok(Instants {
            of_row: stamps.nanoseconds.iter().map(|row| row.map(in_seconds)).collect(),
            are_days: !stamps.has_clock,
            first_fold,
            standard,
            notes: stamps.notes.into_iter().chain(folded.map(Message::from)).collect(),
        })
    }

    /// Adds an hour wherever summer time has ended, and returns the first row that this changes anew.
    fn unfold(&mut self, stamps: &mut Stamps) -> Option<usize> {
        if !stamps.has_date || !stamps.has_clock || stamps.zone.is_some() {
            return None;
        }
        let times = &mut stamps.nanoseconds;
        let mut present = times.iter().flatten();
        // Rows that only fold go back by less than an hour.
        let is_newest_first = (present.next().zip(present.next_back()))
            .is_some_and(|(first, last)| first - last >= HOUR);
        let (count, known, mut first) = (times.len(), self.folds.found.len(), None);
        for row in (0..count).map(|step| if is_newest_first { count - 1 - step } else { step }) {
            times[row] = times[row].map(|reading| self.folds.unfolded(reading));
            first = first.or((self.folds.found.len() > known).then_some(row));
        }
        first
    }
}

/// A column of plain numbers, exactly.
pub(super) fn numbers(cells: &TimeCells) -> Result<Vec<Option<Decimal>>, Error> {
    let mark = match cells.sampling() {
        Some(_) => DecimalMark::Point,
        None => cells.table.decimal_mark(cells.columns().start)?,
    };
    each_row(cells, |text| {
        mark.plain(text).and_then(|plain| Decimal::parse(&plain)).ok_or(UNREADABLE)
    })
}

/// A column of dates or clock readings, and the way that it was written.
#[derive(Clone)]
pub(super) struct Stamps {
    /// Since 1970 in the zone, or since 0:00 if there are no dates.
    pub(super) nanoseconds: Vec<Option<i128>>,
    pub(super) has_date: bool,
    has_clock: bool,
    pub(super) calendar: Option<Calendar>,
    pub(super) zone: Option<String>,
    pub(super) notes: Vec<Message>,
    /// Whether the calendar is only the likeliest.
    is_guess: bool,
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
                    "the dates in column {name:?} were read as {order}; if they are not, give their form with "
                );
                (Some(calendar), Some(message![note, ReadOption::TimeFormat]))
            }
            Verdict::Ambiguous => {
                let is_open = |row: &Option<_>| matches!(row, Some((Some(date), _, _)) if !WrittenDate::is_certain(*date));
                return Err(
                    cells.form_error(written.iter().position(is_open).unwrap_or(0), AMBIGUOUS)
                );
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
            let instant =
                instant.map(|valid| valid.ok_or_else(|| cells.form_error(row, UNREADABLE)));
            nanoseconds.push(instant.transpose()?);
        }
        let is_guess = note.is_some();
        let notes = note.or_else(|| cells.doubt().map(Message::from)).into_iter().collect();
        let has_clock = written.iter().flatten().any(|(_, clock, _)| clock.is_some());
        let has_date = !dates.is_empty();
        Ok(Self {
            nanoseconds,
            has_date,
            has_clock,
            calendar,
            zone: zone.flatten(),
            notes,
            is_guess,
        })
    }

    /// The times in a form that needs no dialect.
    fn standard(&self) -> Texts {
        let ticks = match (self.has_date, self.zone.as_deref()) {
            (false, _) => Ticks::Elapsed,
            (true, Some("UTC")) => Ticks::Zoned(&[]),
            (true, _) => Ticks::Local,
        };
        Cells::times(&self.nanoseconds, ticks).0.texts().cloned().unwrap_or_default()
    }
}

fn each_row<T>(
    cells: &TimeCells,
    mut parse: impl FnMut(&str) -> Result<T, &'static str>,
) -> Result<Vec<Option<T>>, Error> {
    let read = |row| {
        let text = cells.text(row);
        (!text.is_empty()).then(|| parse(&text)).transpose().map_err(|problem| {
            if problem == UNREADABLE {
                cells.form_error(row, problem)
            } else {
                cells.error(row, problem)
            }
        })
    };
    (0..cells.table.row_count()).map(read).collect()
}
