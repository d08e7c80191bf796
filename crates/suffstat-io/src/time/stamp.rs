//! One cell as a date, a clock reading and a zone.

use jiff::{
    civil::{self, Date},
    fmt::strtime,
};

use super::calendar::Calendar;
use super::date::WrittenDate;
use super::zone::Zone;
use crate::number::is_digits;

pub(crate) const SECOND: i128 = 1_000_000_000;
pub(crate) const DAY: i128 = 86_400 * SECOND;

/// In nanoseconds since 1970.
pub(crate) fn midnight(date: Date) -> i128 {
    date.duration_since(civil::date(1970, 1, 1)).as_nanos()
}

/// Whether `cell` has the shape of a date or a clock reading, valid or not.
pub(crate) fn looks_like_time(cell: &str) -> bool {
    Stamp::parse(cell).is_some()
}

/// Whether `cell` is a time of day or an elapsed time, without a date.
pub(crate) fn is_clock(cell: &str) -> bool {
    Stamp::parse(cell).is_some_and(|stamp| stamp.date.is_none())
}

/// It has a date, a clock reading, or both.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stamp<'a> {
    pub(crate) date: Option<WrittenDate>,
    pub(crate) clock: Option<Clock>,
    pub(crate) zone: Option<Zone<'a>>,
}

/// Hours are not bounded, so that it may be an elapsed time.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
    is_negative: bool,
    hours: u64,
    minutes: u8,
    seconds: u8,
    nanoseconds: u32,
}

impl Clock {
    /// `H:MM`, `H:MM:SS[.f]` or `M:SS.f`, where the mark may be a comma.
    fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        let mut fields = whole.split(':');
        let lead = u64::from(fields.next()?.parse::<u32>().ok()?);
        let mut fields = fields.map(|field| field.parse::<u8>().ok().filter(|_| field.len() <= 2));
        let (hours, minutes, seconds) = match (fields.next()??, fields.next(), fields.next()) {
            (minutes, Some(seconds), None) => (lead, minutes, seconds?),
            (minutes, None, _) if fraction.is_empty() => (lead, minutes, 0),
            (seconds, None, _) => (lead / 60, (lead % 60) as u8, seconds),
            _ => return None,
        };
        Some(Self {
            is_negative: false,
            hours,
            minutes,
            seconds,
            nanoseconds: nanoseconds(fraction)?,
        })
    }

    /// `HH`, `HHMM` or `HHMMSS[.f]`.
    pub(crate) fn packed(text: &str) -> Option<Self> {
        let (digits, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        let nanoseconds = nanoseconds(fraction).filter(|&n| n == 0 || digits.len() == 6)?;
        let pair =
            |at: usize| digits.get(at..at + 2).and_then(|pair| pair.parse().ok()).unwrap_or(0u8);
        (is_digits(digits) && matches!(digits.len(), 2 | 4 | 6)).then(|| Self {
            is_negative: false,
            hours: pair(0).into(),
            minutes: pair(2),
            seconds: pair(4),
            nanoseconds,
        })
    }

    /// In nanoseconds; `None` if a field overflows. Second 60 is a leap second.
    pub(crate) fn elapsed(self) -> Option<i128> {
        let minutes = 60 * i128::from(self.hours) + i128::from(self.minutes);
        let size =
            (60 * minutes + i128::from(self.seconds)) * SECOND + i128::from(self.nanoseconds);
        (self.minutes < 60 && self.seconds <= 60).then_some(if self.is_negative {
            -size
        } else {
            size
        })
    }

    /// Nanoseconds since midnight, up to 24:00.
    pub(crate) fn time_of_day(self) -> Option<i128> {
        self.elapsed().filter(|elapsed| (0..=DAY).contains(elapsed))
    }
}

fn nanoseconds(fraction: &str) -> Option<u32> {
    let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
    (fraction.is_empty() || is_digits(fraction))
        .then(|| digits.fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0')))
}

impl<'a> Stamp<'a> {
    /// A cell in a format of `strftime`. A month or a year alone stands for its first day.
    pub(crate) fn in_format(format: &str, cell: &str) -> Option<Self> {
        let mut parts = strtime::parse(format, cell).ok()?;
        if let Some(instant) = parts.timestamp() {
            parts = jiff::tz::Offset::UTC.to_datetime(instant).into();
        }
        let first_day = || Date::new(parts.year()?, parts.month().unwrap_or(1), 1).ok();
        let date = match (parts.year(), parts.month(), parts.day()) {
            (None, None, None) => parts.to_date().ok(),
            (_, _, None) => Some(parts.to_date().ok().or_else(first_day)?),
            _ => Some(parts.to_date().ok()?),
        };
        let clock = parts.hour().and_then(|_| parts.to_time().ok()).map(|time| Clock {
            is_negative: false,
            hours: time.hour() as u64,
            minutes: time.minute() as u8,
            seconds: time.second() as u8,
            nanoseconds: time.subsec_nanosecond() as u32,
        });
        let zone = parts.offset().map(|offset| Zone::ahead_of_utc(offset.seconds()));
        (date.is_some() || clock.is_some()).then(|| Self {
            date: date.map(WrittenDate::exactly),
            clock,
            zone,
        })
    }

    /// Nanoseconds since 1970, if it has a date that means the same in any column, and no zone but an offset.
    pub(crate) fn instant(self) -> Option<i128> {
        let date = Calendar::default().date(self.date.filter(|date| date.is_certain())?)?;
        let (name, ahead) = self.zone.map_or(("UTC".into(), 0), Zone::standard);
        let local = midnight(date) + self.clock.unwrap_or_default().time_of_day()?;
        (name == "UTC").then_some(local - i128::from(ahead) * SECOND)
    }

    /// The clock reading is found by its colon. The date or a count of days stands before it, and
    /// after it AM or PM, a zone, and in C's `ctime` the year. Bare digits are not a stamp.
    pub(crate) fn parse(cell: &'a str) -> Option<Self> {
        let Some((before, mut clock, after)) = split_at_clock(cell) else {
            let date = Some(cell).filter(|cell| !is_digits(cell))?;
            return Some(Self {
                date: Some(WrittenDate::parse(date, None)?),
                clock: None,
                zone: None,
            });
        };
        let (mut zone, mut year) = (None, None);
        // A region in brackets, as in `+01:00[Europe/Paris]`, adds nothing to its offset.
        let after = after
            .split_once('[')
            .filter(|_| after.ends_with(']'))
            .map_or(after, |(offset, _)| offset);
        for word in after.split_whitespace() {
            let is = |names: [&str; 2]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
            if is(["am", "a.m."]) {
                clock.hours = Some(clock.hours).filter(|&hours| hours <= 12)? % 12;
            } else if is(["pm", "p.m."]) {
                clock.hours += if clock.hours < 12 { 12 } else { 0 };
            } else if word.len() == 4 && is_digits(word) && before.contains(' ') {
                year = Some(word);
            } else {
                // Of an offset and a name, as in `+0100 CET`, the first counts.
                zone = zone.or(Some(Zone::parse(word)?));
            }
        }
        let before = before
            .strip_suffix(['T', 't', '_', ':'])
            .filter(|date| date.ends_with(|c: char| c.is_ascii_digit()))
            .unwrap_or(before);
        let mut date = None;
        match before.trim_end_matches([' ', ',']) {
            "" | "+" => {}
            "-" => clock.is_negative = true,
            text => match text.strip_suffix(" days").or(text.strip_suffix(" day")) {
                Some(days) => clock.hours += 24 * u64::from(days.parse::<u32>().ok()?),
                None => date = Some(WrittenDate::parse(text.trim_end_matches('-'), year)?),
            },
        }
        Some(Self { date, clock: Some(clock), zone })
    }
}

/// After `YYYYMMDD` or `YYYY-MM-DD` the clock needs no colon, as in `20240229T130500Z` or a file's name.
fn split_at_clock(cell: &str) -> Option<(&str, Clock, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let has =
        |at: usize, marks: &[char]| cell.get(at..).is_some_and(|rest| rest.starts_with(marks));
    let start = if cell.get(..8).is_some_and(is_digits) && has(8, &['T', '_', ' ', '-']) {
        9
    } else if has(4, &['-']) && has(7, &['-']) && has(10, &['T', '_']) {
        11
    } else {
        let colon = cell.find(':')?;
        let start = cell[..colon].trim_end_matches(is_digit).len();
        // Web servers and SAS put a colon after the year.
        if start > 1 && colon - start == 4 && !cell[..start].ends_with(' ') {
            colon + 1
        } else {
            start
        }
    };
    let (before, rest) = cell.split_at(start);
    let is_dashed =
        |text: &&str| before.ends_with('_') && text.split('-').all(|pair| pair.len() == 2);
    if let Some(dashed) = rest.get(..8).filter(is_dashed) {
        return Some((before, Clock::parse(&dashed.replace('-', ":"))?, &rest[8..]));
    }
    let end = rest.find(|c: char| !is_digit(c) && !matches!(c, ':' | '.' | ','));
    let (reading, after) = rest.split_at(end.unwrap_or(rest.len()));
    let clock = if reading.contains(':') { Clock::parse(reading) } else { Clock::packed(reading) };
    Some((before, clock?, after))
}
