//! A table as a signal: which column is the time, which are values, and their order.

use crate::{
    Cause, Error, Message, RepeatedTimes, SampleOptions, Table, TimeAxis,
    number::Decimal,
    signal_roles::SignalRoles,
    time::stamp::is_clock,
    time_column::{Instants, TimeCells},
};

/// One or more channels of samples in ascending time.
#[derive(Debug, Clone)]
pub struct Signal {
    channel_names: Vec<String>,
    values: Vec<f64>,
    time: Option<TimeAxis>,
    /// `None` if sample `i` is row `i`.
    order: Option<RowOrder>,
    pub(crate) notes: Vec<Message>,
}

#[derive(Debug, Clone)]
struct RowOrder {
    row_of_sample: Vec<u32>,
    sample_of_row: Vec<Option<u32>>,
}

impl Signal {
    /// From [`values`](Self::values) in ascending time, with the row that each sample came from.
    /// `None` if there are no values, or the lists do not fit each other.
    pub fn new(
        channel_names: Vec<String>,
        values: Vec<f64>,
        time: Option<TimeAxis>,
        rows: &[usize],
    ) -> Option<Self> {
        let mut sample_of_row = vec![None; rows.len()];
        for (&row, sample) in rows.iter().zip(0..) {
            *sample_of_row.get_mut(row)? = Some(sample);
        }
        let fits = !values.is_empty()
            && values.len() == channel_names.len() * rows.len()
            && time.as_ref().is_none_or(|time| time.offsets.len() == rows.len());
        let row_of_sample = rows.iter().map(|&row| row as u32).collect();
        let order = Some(RowOrder { row_of_sample, sample_of_row });
        fits.then_some(Self { channel_names, values, time, order, notes: Vec::new() })
    }
    /// The number of samples in each channel, holes included; at least 1.
    pub fn sample_count(&self) -> usize {
        self.values.len() / self.channel_names.len()
    }

    /// One name a channel: its column's, or `value` for an array.
    pub fn channel_names(&self) -> &[String] {
        &self.channel_names
    }

    /// Sample `i` of channel `c` is at `c * sample_count + i`, in the file's units. Holes are NaN.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The samples' times; `None` if they are simply in sequence.
    pub fn time(&self) -> Option<&TimeAxis> {
        self.time.as_ref()
    }

    /// The data row that a sample came from, or the first of them if several were averaged.
    /// Both count from 0; `None` past the end.
    pub fn row_of_sample(&self, sample: usize) -> Option<usize> {
        match &self.order {
            Some(order) => order.row_of_sample.get(sample).map(|&row| row as usize),
            None => (sample < self.sample_count()).then_some(sample),
        }
    }

    /// The sample that a data row went into; `None` past the end, or if the row has no time.
    pub fn sample_of_row(&self, row: usize) -> Option<usize> {
        match &self.order {
            Some(order) => order.sample_of_row.get(row)?.map(|sample| sample as usize),
            None => (row < self.sample_count()).then_some(row),
        }
    }

    /// Choices made in reading that the user should hear of.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    pub(crate) fn in_sequence(values: Vec<f64>) -> Self {
        let channel_names = vec!["value".into()];
        Self { channel_names, values, time: None, order: None, notes: Vec::new() }
    }

    pub(crate) fn from_table(table: &Table, options: &SampleOptions) -> Result<Self, Error> {
        let SignalRoles { time, channels, notes } = SignalRoles::assign(table, options)?;
        let mut notes = [table.notes(), &notes].concat();
        let mut values = Vec::new();
        for &column in &channels {
            values.extend(table.numbers(column)?);
        }
        notes.extend(options.missing.as_ref().and_then(|marker| marker.punch_holes(&mut values)));
        let channel_names = channels.iter().map(|&column| table.names()[column].clone()).collect();
        let mut signal = Self { channel_names, values, time: None, order: None, notes };
        if let Some(cells) = time {
            signal.order_by_time(table, &cells, options.repeated_times)?;
        }
        Ok(signal)
    }

    fn order_by_time(
        &mut self,
        table: &Table,
        cells: &TimeCells,
        repeats: RepeatedTimes,
    ) -> Result<(), Error> {
        let Instants { of_row, note } = Instants::read(cells)?;
        self.notes.extend(note.map(Message::from));
        let mut timed = Vec::with_capacity(table.row_count());
        for (row, instant) in of_row.into_iter().enumerate() {
            let is_hole = |channel: &[f64]| channel[row].is_nan();
            match instant {
                Some(instant) => timed.push(TimedRow { instant, row }),
                None if self.values.chunks(table.row_count()).all(is_hole) => {}
                None => return Err(cells.error(row, "is missing; fill it in or remove the row")),
            }
        }
        let origin = timed.first().ok_or_else(|| table.error(Cause::AllMissing))?.instant;
        if let Some(fall) = timed.windows(2).find(|pair| pair[1].after(&pair[0]) < 0.0) {
            if timed.windows(2).any(|pair| pair[1].after(&pair[0]) > 0.0) {
                if is_clock(&cells.text(fall[1].row)) {
                    return Err(
                        cells.error(fall[1].row, "goes back, perhaps past midnight; add the dates")
                    );
                }
                self.notes.push("the rows were not in order of time, and were sorted".into());
            }
            let offset = |entry: &TimedRow| entry.instant.minus(origin);
            timed.sort_by(|a, b| offset(a).total_cmp(&offset(b)));
        }

        let mut axis = TimeAxis::new(cells.name(), Vec::new(), []);
        let mut order =
            RowOrder { row_of_sample: Vec::new(), sample_of_row: vec![None; table.row_count()] };
        let mut channels = vec![Vec::new(); self.channel_names.len()];
        for group in timed.chunk_by(|a, b| b.after(a) == 0.0) {
            let (row, offset) = (group[0].row, group[0].after(&timed[0]));
            let text = cells.text(row);
            if let (Some(repeat), RepeatedTimes::Refuse) = (group.get(1), repeats) {
                let first_line = table.line(row).unwrap_or_default();
                let cause =
                    Cause::RepeatedTime { column: axis.name, text: text.into(), first_line };
                return Err(table.error_at(repeat.row, cause));
            }
            if !offset.is_finite() || axis.offsets.last().is_some_and(|&last| offset <= last) {
                return Err(cells.error(
                    row,
                    "is too far from the first time to tell from its neighbour; split the record",
                ));
            }
            for entry in group {
                order.sample_of_row[entry.row] = Some(axis.offsets.len() as u32);
            }
            for (channel, by_row) in channels.iter_mut().zip(self.values.chunks(table.row_count()))
            {
                channel.push(mean_of_present(group.iter().map(|entry| by_row[entry.row])));
            }
            order.row_of_sample.push(row as u32);
            axis.offsets.push(offset);
            axis.texts.push(&text);
        }
        (self.values, self.time, self.order) = (channels.concat(), Some(axis), Some(order));
        Ok(())
    }
}

struct TimedRow {
    instant: Decimal,
    row: usize,
}

impl TimedRow {
    fn after(&self, other: &Self) -> f64 {
        self.instant.minus(other.instant)
    }
}

/// NaN if all are. Each term is divided first, so that the sum cannot overflow.
fn mean_of_present(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let present = values.filter(|value| !value.is_nan());
    let count = present.clone().count() as f64;
    present.map(|value| value / count).reduce(|sum, term| sum + term).unwrap_or(f64::NAN)
}
