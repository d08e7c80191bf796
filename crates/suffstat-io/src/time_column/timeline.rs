//! Finding other times among a signal's own, exactly.

use super::{
    cells::TimeCells,
    instants::{TimeReader, in_seconds, numbers},
    scale::DayScale,
};
use crate::{
    Cause, Error, Message, Table,
    number::Decimal,
    time::fold::{Folds, HOUR},
};

/// The ascending times of a signal's samples.
#[derive(Debug, Clone)]
pub struct Timeline {
    instants: Vec<Decimal>,
    /// If they are dates or clock readings.
    scale: Option<DayScale>,
    /// The last reading before each time that the clock was set back.
    folds: Vec<i128>,
}

/// A time on a signal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    /// The sample at or before it.
    pub sample: usize,
    /// How far it lies toward the next sample, from 0 to below 1.
    pub share: f64,
}

/// A table's times, row by row.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Located {
    /// `None` for a time that is missing, or outside the signal.
    pub places: Vec<Option<Place>>,
    /// Rounded to doubles, with dates in days since the signal's first.
    pub numbers: Vec<f64>,
    /// Choices made in reading that the user should hear of.
    pub notes: Vec<Message>,
}

impl Timeline {
    /// From the name and the [`texts`](super::TimeAxis::texts) of a signal's times.
    ///
    /// # Errors
    /// They are not times, or do not ascend.
    pub fn of_texts<'a>(
        name: &str,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let table = Table::of_column(name, texts);
        let (cells, mut reader) = (TimeCells::around(&table, 0), TimeReader::default());
        let instants: Option<Vec<_>> = reader.read(&cells)?.of_row.into_iter().collect();
        let instants = (instants
            .filter(|all| all.windows(2).all(|two| two[1].minus(two[0]) > 0.0)))
        .ok_or_else(|| table.error(Cause::malformed("a signal", "its times do not ascend")))?;
        let scale = cells.form.are_stamps.then(|| DayScale::of(&cells)).transpose()?;
        Ok(Self { instants, scale: scale.map(|(scale, _)| scale), folds: reader.folds.found })
    }

    /// For samples that are simply in sequence, from their ascending row numbers.
    pub fn of_rows(rows: impl IntoIterator<Item = usize>) -> Self {
        let instants = rows.into_iter().map(|row| Decimal::whole(row as i128)).collect();
        Self { instants, scale: None, folds: Vec::new() }
    }

    /// Finds other times among these. In an hour that came twice they are the first, unless they go back too.
    ///
    /// # Errors
    /// A time is invalid, or of another kind than these.
    pub fn locate(&self, cells: &TimeCells) -> Result<Located, Error> {
        let Some(scale) = &self.scale else {
            let times = numbers(cells)?;
            let numbers =
                times.iter().map(|time| time.map_or(f64::NAN, Decimal::rounded)).collect();
            let places = times.into_iter().map(|time| self.place(time?)).collect();
            return Ok(Located { places, numbers, notes: Vec::new() });
        };
        let (stamps, mut own) = (scale.stamps(cells)?, Folds::default());
        stamps.nanoseconds.iter().flatten().for_each(|&reading| _ = own.unfolded(reading));
        let (all, mut so_far) = (own.found, Folds::default());
        let place = |reading: &Option<i128>| {
            let reading = (*reading)?;
            so_far.unfolded(reading);
            let has_passed =
                |&&fold: &&i128| match all.iter().position(|own| (own - fold).abs() < HOUR) {
                    Some(place) if (reading - fold).abs() < 2 * HOUR => place < so_far.found.len(),
                    _ => reading > fold,
                };
            self.place(in_seconds(
                reading + HOUR * self.folds.iter().filter(has_passed).count() as i128,
            ))
        };
        let places = stamps.nanoseconds.iter().map(place).collect();
        let days = scale.place(stamps);
        Ok(Located { places, numbers: days.values, notes: days.notes })
    }

    fn place(&self, time: Decimal) -> Option<Place> {
        let sample = self.instants.partition_point(|own| own.minus(time) <= 0.0).checked_sub(1)?;
        let past = time.minus(self.instants[sample]);
        let share = if past > 0.0 {
            past / self.instants.get(sample + 1)?.minus(self.instants[sample])
        } else {
            0.0
        };
        Some(Place { sample, share })
    }
}
