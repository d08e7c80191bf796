//! A signal's times as numbers that mean the same in another table, and round ones for an axis.

use crate::error::{Result, bad_data};
use suffstat_io::{DayScale, Signal, Table};

/// The most times from which a plot learns how they are written.
const SAMPLED: usize = 2000;

pub(super) struct Timeline {
    /// In days if there is a scale.
    pub(super) places: Vec<f64>,
    scale: Option<DayScale>,
}

impl Timeline {
    pub(super) fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Self> {
        Self::of_column(&Table::of_column("time", texts), 0)
    }

    pub(super) fn of_column(table: &Table, column: usize) -> Result<Self> {
        Ok(match table.times(column) {
            Some(cells) => DayScale::of(&cells)
                .map(|(scale, days)| Self { places: days.values, scale: Some(scale) })?,
            None => Self::of_numbers(table.numbers(column)?),
        })
    }

    pub(super) fn of_numbers(places: Vec<f64>) -> Self {
        Self { places, scale: None }
    }

    /// Another table's column of times, in the units of these, and its texts if they are dates.
    pub(super) fn read(
        &self,
        table: &Table,
        column: usize,
    ) -> Result<(Vec<f64>, Option<Vec<String>>)> {
        let Some(scale) = &self.scale else { return Ok((table.numbers(column)?, None)) };
        let cells = table
            .required_times(column)
            .ok_or_else(|| bad_data!["the signal's times are dates, so these must be too"])?;
        Ok((
            scale.days(&cells)?.values,
            Some((0..table.row_count()).map(|row| cells.text(row).into()).collect()),
        ))
    }
}

/// Where a plot puts each sample, and the dates to mark if its times are such.
pub(super) fn axis(signal: &Signal) -> (Vec<f64>, Vec<(f64, String)>) {
    let count = signal.sample_count();
    let Some((time, offsets)) = signal.time().map(|time| (time, time.offsets())) else {
        return ((0..count).map(|sample| sample as f64).collect(), Vec::new());
    };
    let samples = (0..count).step_by(count / SAMPLED + 1).chain([count - 1]);
    let Ok(Timeline { places, scale }) =
        Timeline::of_texts(samples.filter_map(|sample| time.text(sample)))
    else {
        return (offsets.to_vec(), Vec::new());
    };
    let ends = [places[0], places[places.len() - 1]];
    let stretch = Some((ends[1] - ends[0]) / offsets[count - 1])
        .filter(|stretch| stretch.is_finite() && *stretch > 0.0)
        .unwrap_or(1.0);
    (
        offsets.iter().map(|offset| ends[0] + stretch * offset).collect(),
        scale.map_or(Vec::new(), |scale| scale.ticks(ends, 9)),
    )
}
