//! Times as a coordinate in days, which means the same in every table.

use serde::{Deserialize, Serialize};

use super::calendar::Calendar;
use super::column::TimeCells;
use super::instants::Stamps;
use super::packing::Packing;
use super::stamp::DAY;
use crate::Error;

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
    pub notes: Vec<String>,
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
            packing: cells.packing,
            zone: stamps.zone.clone(),
        };
        let days = scale.place(stamps);
        Ok((scale, days))
    }

    /// Other times on this scale. Dates that could be read in several ways are read as its own were.
    ///
    /// # Errors
    /// If a time is invalid or ambiguous, or differs from the scale's in its zone or in having a date.
    pub fn days(&self, cells: &TimeCells) -> Result<Days, Error> {
        let mut cells = cells.clone();
        cells.packing = self.packing;
        let stamps = Stamps::read(&cells, self.calendar)?;
        let Some(first) = stamps.nanoseconds.iter().position(Option::is_some) else {
            return Ok(self.place(stamps));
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
        let mut days = self.place(stamps);
        days.notes.extend(assumed_zone);
        Ok(days)
    }

    /// Such as `days since 2024-02-29`.
    pub fn unit(&self) -> String {
        let start = |day| jiff::Timestamp::from_second(i64::from(day) * 86_400).ok();
        self.origin
            .and_then(start)
            .map_or("days".into(), |start| format!("days since {}", start.strftime("%F")))
    }

    fn place(&self, stamps: Stamps) -> Days {
        let origin = i128::from(self.origin.unwrap_or(0)) * DAY;
        let days = |instant: i128| (instant - origin) as f64 / DAY as f64;
        let values = stamps.nanoseconds.iter().map(|row| row.map_or(f64::NAN, days)).collect();
        Days { values, notes: stamps.note.into_iter().collect() }
    }
}
