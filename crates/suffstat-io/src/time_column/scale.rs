//! Times as a coordinate in days, which means the same in every table.

use serde::{Deserialize, Serialize};

use super::{cells::TimeCells, instants::Stamps, packing::Packing};
use crate::{
    Error, Message, Table,
    time::{calendar::Calendar, stamp::DAY},
};

/// Where a coordinate in days starts, and how its times were written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DayScale {
    /// In days since 1970-01-01; `None` for clock readings without dates, which count from 0:00.
    origin: Option<i32>,
    calendar: Option<Calendar>,
    packing: Option<Packing>,
    zone: Option<String>,
}

/// A table's times on a [`DayScale`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Days {
    /// Row by row; NaN where the time is missing.
    pub values: Vec<f64>,
    /// Choices made in reading that the user should hear of.
    pub notes: Vec<Message>,
}

impl DayScale {
    /// The scale that starts on the earliest of these days, and the times on it.
    ///
    /// # Errors
    /// If a time is invalid or ambiguous.
    pub fn of(cells: &TimeCells) -> Result<(Self, Days), Error> {
        let stamps = Stamps::read(cells, None)?;
        let earliest = stamps.nanoseconds.iter().flatten().min().filter(|_| stamps.has_date);
        let origin = earliest.map(|earliest| earliest.div_euclid(DAY) as i32);
        let scale = Self {
            origin,
            calendar: stamps.calendar,
            packing: cells.form.packing,
            zone: stamps.zone.clone(),
        };
        let days = scale.place(stamps);
        Ok((scale, days))
    }

    /// The same for some of the [`texts`](super::TimeAxis::texts) of a signal's times. `None` if they are numbers.
    pub fn of_texts<'a>(
        name: &str,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Option<(Self, Days)> {
        Self::of(&Table::of_column(name, texts).times(0)?).ok()
    }

    /// Other times on this scale. Dates that could be read in several ways are read as its own were.
    ///
    /// # Errors
    /// If a time is invalid or ambiguous, or differs from the scale's in its zone or in having a date.
    pub fn days(&self, cells: &TimeCells) -> Result<Days, Error> {
        Ok(self.place(self.stamps(cells)?))
    }

    pub(super) fn stamps(&self, cells: &TimeCells) -> Result<Stamps, Error> {
        let mut cells = cells.clone();
        cells.form.packing = self.packing;
        let mut stamps = Stamps::read(&cells, self.calendar)?;
        let Some(first) = stamps.nanoseconds.iter().position(Option::is_some) else {
            return Ok(stamps);
        };
        if stamps.has_date != self.origin.is_some() {
            return Err(cells.error(
                first,
                "differs from the model's times in having a date or not; write it as they were",
            ));
        }
        let assumed_zone = match (&self.zone, &stamps.zone) {
            (Some(own), Some(other)) if own != other => {
                return Err(cells.error(
                    first,
                    "is not in the zone of the model's times; write it as they were",
                ));
            }
            (Some(zone), None) => {
                Some(format!("the times have no zone, and were taken to be in {zone}"))
            }
            (None, Some(zone)) => {
                Some(format!("the model's times had no zone, and were taken to be in {zone}"))
            }
            _ => None,
        };
        stamps.notes.extend(assumed_zone.map(Message::from));
        Ok(stamps)
    }

    /// Its start, in days since 1970, unless its times have no dates.
    pub fn origin(&self) -> Option<i32> {
        self.origin
    }

    /// A time on it as a date, with the minute unless that is midnight. `None` if its times have no dates.
    pub fn date(&self, days: f64) -> Option<String> {
        let second = ((f64::from(self.origin?) + days) * 86_400.0).round() as i64;
        let pattern = if second % 86_400 == 0 { "%F" } else { "%F %R" };
        Some(jiff::Timestamp::from_second(second).ok()?.strftime(pattern).to_string())
    }

    /// Such as `days since 2024-02-29`.
    pub fn unit(&self) -> String {
        let start = |day| jiff::Timestamp::from_second(i64::from(day) * 86_400).ok();
        self.origin
            .and_then(start)
            .map_or("days".into(), |start| format!("days since {}", start.strftime("%F")))
    }

    /// At most about `count` round dates or clock readings from `low` to `high`, each with its label.
    pub fn ticks(&self, [low, high]: [f64; 2], count: usize) -> Vec<(f64, String)> {
        const SECONDS: [i64; 15] = [
            1, 5, 15, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 172_800, 604_800,
            1_209_600,
        ];
        const MONTHS: [i64; 12] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000];
        let (origin, least) =
            (f64::from(self.origin.unwrap_or(0)), (high - low) / count.max(1) as f64);
        let utc = |second: i64| {
            Some(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_second(second).ok()?))
        };
        let [first, last] = [low, high].map(|day| ((day + origin) * 86_400.0) as i64);
        let (Some(start), Some(end)) = (utc(first), utc(last)) else { return Vec::new() };
        let (times, pattern): (Vec<_>, _) = match SECONDS
            .into_iter()
            .find(|&step| step as f64 >= least * 86_400.0)
        {
            Some(step) => {
                let pattern = match step {
                    ..60 => "%T",
                    86_400.. if self.origin.is_some() => "%F",
                    3600.. if self.origin.is_some() => "%m-%d %H:%M",
                    _ => "%H:%M",
                };
                (
                    (first / step..=last / step)
                        .filter_map(|multiple| utc(multiple * step))
                        .collect(),
                    pattern,
                )
            }
            None => {
                let step =
                    MONTHS.into_iter().find(|&step| step as f64 * 30.4 >= least).unwrap_or(24_000);
                let [from, to] = [start, end]
                    .map(|time| (12 * i64::from(time.year()) + i64::from(time.month()) - 1) / step);
                let first_day = |months: i64| {
                    jiff::civil::Date::new(
                        months.div_euclid(12) as i16,
                        months.rem_euclid(12) as i8 + 1,
                        1,
                    )
                    .ok()
                };
                let days = (from..=to).filter_map(|multiple| first_day(multiple * step));
                (
                    days.map(|day| day.at(0, 0, 0, 0)).collect(),
                    if step < 12 { "%Y-%m" } else { "%Y" },
                )
            }
        };
        let tick = |time: jiff::civil::DateTime| {
            let day =
                time.duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_secs_f64()
                    / 86_400.0
                    - origin;
            (low..=high).contains(&day).then(|| (day, time.strftime(pattern).to_string()))
        };
        times.into_iter().filter_map(tick).collect()
    }

    pub(super) fn place(&self, stamps: Stamps) -> Days {
        let origin = i128::from(self.origin.unwrap_or(0)) * DAY;
        let days = |instant: i128| (instant - origin) as f64 / DAY as f64;
        let values = stamps.nanoseconds.iter().map(|row| row.map_or(f64::NAN, days)).collect();
        Days { values, notes: stamps.notes }
    }
}
