//! The rows of a table, or of one stretch of it after another, as a signal.

use super::{
    clocks::tells_when,
    order::{Ordering, RowOrder},
    roles::{Role, Roles},
    values::Channel,
};
use crate::{
    Cause, Error, Message, SampleOptions, Table, TimeAxis, TimeCells,
    cells::Texts,
    error::{excerpt, name_the_encoding},
    marker::matched_nothing,
    message,
    time_column::TimeReader,
};

/// One or more channels of samples in ascending time, with any columns of text.
#[derive(Debug, Clone)]
pub struct Signal {
    channel_names: Vec<String>,
    values: Vec<f64>,
    origins: Vec<i128>,
    clocks: Vec<bool>,
    texts: Vec<TextColumn>,
    columns: Vec<(Role, Option<usize>)>,
    time: Option<TimeAxis>,
    /// `None` if sample `i` is row `i`.
    order: Option<RowOrder>,
    /// Those of the table above this stretch of it.
    rows_before: usize,
    pub(crate) notes: Vec<Message>,
}

/// A column that is kept as it was written.
#[derive(Debug, Clone)]
pub struct TextColumn {
    name: String,
    cells: Texts,
}

impl TextColumn {
    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its cell in each sample.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cells.iter()
    }
}

impl Signal {
    /// Reads a table that is already in memory. Its own dialect counts, and not that of the options.
    ///
    /// # Errors
    /// Its columns or times are unreadable or ambiguous, or a channel has no value.
    pub fn of_table(table: &Table, options: &SampleOptions) -> Result<Self, Error> {
        let (mut reader, channels) =
            SignalReader::new(table, options, Ordering::Whole(options.repeated_times))?;
        if let Some(empty) = channels.iter().find(|channel| channel.is_empty()) {
            let name = table.names()[empty.column].clone();
            return Err(table.error(if channels.len() > 1 {
                Cause::EmptyColumn { name }
            } else {
                Cause::AllMissing
            }));
        }
        let is_matched = channels.iter().any(|channel| table.has_marker(channel.column));
        let mut signal = reader.assemble(table, channels)?;
        signal.notes.extend((table.dialect.missing.is_some() && !is_matched).then(matched_nothing));
        Ok(signal)
    }

    /// One evenly spaced channel, called `value`.
    pub fn in_sequence(values: Vec<f64>) -> Self {
        Self {
            channel_names: vec!["value".into()],
            values,
            origins: vec![0],
            clocks: vec![false],
            texts: Vec::new(),
            columns: vec![(Role::Number, Some(0))],
            time: None,
            order: None,
            rows_before: 0,
            notes: Vec::new(),
        }
    }

    /// The number of samples in each channel, holes included.
    pub fn sample_count(&self) -> usize {
        self.values.len() / self.channel_names.len()
    }

    /// One name a channel: its column's, or `value` for an array.
    pub fn channel_names(&self) -> &[String] {
        &self.channel_names
    }

    /// Sample `i` of channel `c` is at `c * sample_count + i`, in the file's units and less the channel's
    /// [origin](Self::origins). Holes are NaN.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// For each channel 0, or its first value if its whole numbers are too large for doubles.
    pub fn origins(&self) -> &[i128] {
        &self.origins
    }

    /// For each channel, whether it is a clock or a counter beside measurements. None is if they were named.
    pub fn clocks(&self) -> &[bool] {
        &self.clocks
    }

    /// The columns that are neither the time axis nor channels. There are none if channels were named.
    pub fn texts(&self) -> &[TextColumn] {
        &self.texts
    }

    /// Its columns in order, each with its place in the table if it had one. Those that are no time axis
    /// and no channel are its [`texts`](Self::texts).
    pub fn columns(&self) -> &[(Role, Option<usize>)] {
        &self.columns
    }

    /// The samples' times; `None` if they are simply in sequence.
    pub fn time(&self) -> Option<&TimeAxis> {
        self.time.as_ref()
    }

    /// The data row that a sample came from, or the first of them if several were averaged.
    /// Both count from 0; `None` past the end.
    pub fn row_of_sample(&self, sample: usize) -> Option<usize> {
        let row = || self.order.as_ref().map_or(sample, |order| order.rows_of(sample)[0] as usize);
        (sample < self.sample_count()).then(|| self.rows_before + row())
    }

    /// The sample that a data row went into; `None` past the end, or if the row has no time.
    pub fn sample_of_row(&self, row: usize) -> Option<usize> {
        let row = row.checked_sub(self.rows_before)?;
        match &self.order {
            Some(order) => order.sample_of(row),
            None => (row < self.sample_count()).then_some(row),
        }
    }

    /// Choices made in reading that the user should hear of.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }
}

/// The roles that the top of a table gave to its columns, and what its rows so far have settled.
#[derive(Debug, Clone)]
pub(super) struct SignalReader {
    roles: Roles,
    /// For each channel, once it has had a value.
    origins: Vec<Option<i128>>,
    clocks: Vec<bool>,
    pub(super) times: TimeReader,
    ordering: Ordering,
}

impl SignalReader {
    /// With the channels of `top`, which are to be [assembled](Self::assemble) first.
    pub(super) fn new(
        top: &Table,
        options: &SampleOptions,
        ordering: Ordering,
    ) -> Result<(Self, Vec<Channel>), Error> {
        let (mut roles, channels) = Roles::assign(top, options)?;
        let names = roles.places(|_| true).map(|(_, column)| &top.names()[column]);
        let garbled = names.filter(|name| name.contains(char::REPLACEMENT_CHARACTER)).map(|name| {
            message![format!("the name {name:?} is not in UTF-8; "), name_the_encoding()]
        });
        let garbled: Vec<Message> = garbled.filter(|_| top.line(0).is_some()).take(1).collect();
        roles.notes.extend(garbled);
        let has_percent =
            |own: &usize| top.is_text(*own) && top.mostly(*own, |cell| cell.ends_with('%'));
        let percents = top.listed(channels.iter().map(|own| own.column).filter(has_percent));
        if !percents.is_empty() {
            roles
                .notes
                .push(format!("the percent signs in {percents:?} were left out: 45% is 45").into());
        }
        let origins = vec![None; channels.len()];
        let is_clock = |own: &Channel| {
            options.columns.is_empty() && tells_when(&top.names()[own.column], &own.values)
        };
        let mut clocks: Vec<bool> = channels.iter().map(is_clock).collect();
        if !clocks.contains(&false) {
            clocks.fill(false);
        }
        Ok((Self { roles, origins, clocks, times: TimeReader::default(), ordering }, channels))
    }

    /// The next stretch of the table.
    pub(super) fn read(&mut self, table: &Table) -> Result<Signal, Error> {
        let columns = self.roles.places(|role| role == Role::Number).zip(&self.origins);
        let channels = columns.map(|((_, column), &origin)| Channel::read(table, column, origin));
        self.assemble(table, channels.collect::<Result<_, _>>()?)
    }

    pub(super) fn assemble(
        &mut self,
        table: &Table,
        channels: Vec<Channel>,
    ) -> Result<Signal, Error> {
        let mut notes = [table.notes(), &self.roles.notes].concat();
        let has_values = |row: usize| channels.iter().any(|channel| !channel.values[row].is_nan());
        let timed = self.roles.time.clone().map(|form| {
            let cells = TimeCells { table, form };
            self.ordering.apply(&cells, self.times.read(&cells)?, has_values, &mut notes)
        });
        let (time, order) = timed.transpose()?.unzip();
        let mut values = Vec::with_capacity(channels.len() * table.row_count());
        for (channel, origin) in channels.iter().zip(&mut self.origins) {
            match &order {
                Some(order) => values.extend(order.values(&channel.values)),
                None => values.extend(&channel.values),
            }
            *origin = origin.or((!channel.is_empty()).then_some(channel.origin));
        }
        let texts = self.roles.places(|role| !matches!(role, Role::Time | Role::Number));
        Ok(Signal {
            channel_names: channels.iter().map(|own| table.names()[own.column].clone()).collect(),
            values,
            origins: channels.iter().map(|channel| channel.origin).collect(),
            clocks: self.clocks.clone(),
            texts: texts
                .map(|(_, column)| text_column(table, column, order.as_ref()))
                .collect::<Result<_, _>>()?,
            columns: self.roles.columns.clone(),
            time,
            order,
            rows_before: table.rows_before,
            notes,
        })
    }
}

/// Rows that share a time have the text of the first.
fn text_column(
    table: &Table,
    column: usize,
    order: Option<&RowOrder>,
) -> Result<TextColumn, Error> {
    let by_row: Vec<&str> = table.verbatim(column).collect();
    let is_decoded = table.line(0).is_some() && table.dialect.encoding.is_none();
    let garbled =
        by_row.iter().position(|cell| is_decoded && cell.contains(char::REPLACEMENT_CHARACTER));
    if let Some(row) = garbled {
        return Err(table.error_at(row, Cause::NotUtf8 { text: excerpt(by_row[row], 60) }));
    }
    let cells = match order {
        Some(order) => {
            (0..order.sample_count()).map(|own| by_row[order.rows_of(own)[0] as usize]).collect()
        }
        None => by_row.into_iter().collect(),
    };
    Ok(TextColumn { name: table.names()[column].clone(), cells })
}
