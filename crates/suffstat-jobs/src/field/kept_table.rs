//! A signal's kept rows as a table: how it is written, and how it is read back.
//!
//! It has `index`, the channels, `time`, and then any further columns. What `restore` needs beyond the rows
//! shows in the table, so that it gives what the whole record would or is refused:
//!
//! - A channel that is not whole has a decimal point in its numbers.
//! - A channel that comes round has a second column, `NAME_unwrapped`.
//! - The first index after a hole, or after the clock was set back, has a leading 0.

use std::path::Path;

use suffstat::mrf::{Interpolation, KeptSamples, Kind};
use suffstat_io::{Column, Dialect, Role, SampleOptions, Table};

use super::{
    input::SampleInput,
    log::{Log, RestoredColumn, headings},
};
use crate::{
    error::{Result, bad_data},
    message::Setting,
    origin::Origin,
};

const UNWRAPPED: &str = "_unwrapped";

/// Some kept rows, in the order in which they are written.
pub(super) struct KeptRows {
    pub(super) rows: Vec<usize>,
    /// The row whose index gets a leading 0.
    pub(super) marked: Option<usize>,
    pub(super) channels: Vec<RestoredColumn>,
    /// For each channel that comes round, its place and the values that its lines join.
    pub(super) unwrapped: Vec<(usize, Vec<f64>)>,
    pub(super) time: Option<RestoredColumn>,
    pub(super) texts: Vec<RestoredColumn>,
}

impl KeptRows {
    /// Hands its columns to `write`.
    pub(super) fn write<T>(mut self, write: impl FnOnce(&[Column]) -> T) -> T {
        if let [only] = &mut self.channels[..] {
            only.name = "value".into();
        }
        let own: &[&str] = if self.time.is_some() { &["index", "time"] } else { &["index"] };
        let count = self.channels.len();
        let mut columns = self.channels;
        let names = headings(&columns, own);
        for (channel, values) in self.unwrapped {
            let name = names[channel].clone() + UNWRAPPED;
            columns.push(RestoredColumn::of_values(&name, values, columns[channel].is_whole, 0));
        }
        columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        columns.extend(self.texts.into_iter().filter(|text| text.role != Role::TimePart));
        let names = headings(&columns, own);

        let index =
            |&row: &usize| format!("{}{row}", if self.marked == Some(row) { "0" } else { "" });
        let indices: Vec<String> = self.rows.iter().map(index).collect();
        let mut all = vec![Column::written("index", indices.iter().map(String::as_str))];
        all.extend(
            columns.iter().zip(&names).map(|(own, name)| own.column(name, Column::fractions)),
        );
        if let Some(time) = &self.time {
            all.insert(1 + count, time.column("time", Column::numbers));
        }
        write(&all)
    }
}

/// The first kept sample after a stretch that the kept rows alone would restore wrongly.
pub(super) fn marked_sample(kept: &KeptSamples, log: &Log) -> Option<usize> {
    let first = kept.indices()[0];
    let fold = log.first_fold.filter(|&fold| fold > first);
    let start = kept.next_hole(first).into_iter().chain(fold).min()?;
    kept.indices().iter().copied().find(|&sample| sample >= start)
}

/// A kept `.csv` as a signal whose every sample is kept.
pub(super) fn read(
    path: &Path,
    dialect: &Dialect,
    fills_holes: bool,
) -> Result<(SampleInput, KeptSamples)> {
    let table = Table::read_with(
        path,
        &Dialect { time_format: dialect.time_format.clone(), ..Dialect::default() },
    )?;
    let (index, names) = (table.column("index")?, table.names());
    let cells = |column| {
        (0..table.row_count()).filter_map(|row| table.text(row, column)).collect::<Vec<_>>()
    };
    let refusal = if names
        .iter()
        .any(|name| name.strip_suffix(UNWRAPPED).is_some_and(|own| table.column(own).is_ok()))
    {
        Some(bad_data!["a kept table does not hold a column's period; restore from .suff or .json"])
    } else if !fills_holes
        && cells(index).iter().any(|cell| cell.len() > 1 && cell.starts_with('0'))
    {
        Some(bad_data![
            "the log had holes, or an hour that came twice, which a kept table does not hold; restore from .suff or .json, or draw lines across them with ",
            Setting::FillHoles
        ])
    } else {
        None
    };
    Origin::file(path).blame(refusal.map_or(Ok(()), Err))?;

    let time = names.iter().position(|name| name == "time");
    let is_channel = |&column: &usize| {
        column != index && time.is_none_or(|time| column != time && (column < time || time <= 1))
    };
    let channels: Vec<usize> = table.numeric_columns().into_iter().filter(is_channel).collect();
    let options = SampleOptions {
        columns: channels.iter().map(|&column| names[column].clone()).collect(),
        time: Some(names[time.unwrap_or(index)].clone()),
        ..SampleOptions::default()
    };
    let input = SampleInput::of_table(&table, &options)?;
    let kind = |&column: &usize| Kind {
        is_whole: !cells(column).iter().any(|cell| cell.contains(['.', ',', 'e', 'E'])),
        ..Kind::default()
    };
    let lines = Interpolation::new(&input.samples).kinds(channels.iter().map(kind).collect())?;
    let filled: Vec<usize> =
        (0..table.row_count()).filter(|&own| input.samples.is_observed(own)).collect();
    // An empty cell is a place where that channel keeps no value, and its line goes on.
    let kept = lines.keep(&filled)?.kept().clone().fill_holes();
    Ok((input, kept))
}
