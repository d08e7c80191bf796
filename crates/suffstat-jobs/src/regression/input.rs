//! A table's columns, as the numbers that a regression is fitted to.

use suffstat::gpis::Coordinate;
use suffstat_io::{DayScale, ReadOption, Table};

use super::{globe, roles::Roles, rows::Rows};
use crate::{
    array::Columns,
    coordinate::Coded,
    error::Result,
    files::distinct_name,
    message::{Message, Setting, message},
    report::count,
};

pub(super) struct Input<'a> {
    pub(super) roles: Roles<'a>,
    /// The coordinates, the value, and any noise and weight.
    pub(super) rows: Rows<'a>,
    /// For each coordinate.
    pub(super) names: Vec<String>,
    pub(super) times: Vec<Option<DayScale>>,
    pub(super) labels: Vec<Option<Vec<String>>>,
}

impl<'a> Input<'a> {
    pub(super) fn read(
        table: &'a Table,
        roles: Roles<'a>,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let names: Vec<String> =
            roles.coordinates.iter().map(|coordinate| coordinate.name(table)).collect();
        let (mut columns, mut all_times, mut all_labels) = (Vec::new(), Vec::new(), Vec::new());
        for (coordinate, name) in roles.coordinates.iter().zip(&names) {
            let Coded { values, times, labels } = coordinate.read(table, None, notes)?;
            notes.extend(times.as_ref().map(|scale| {
                message![format!("{name:?} holds times, and is counted in {}", scale.unit())]
            }));
            columns.push(values);
            all_times.push(times);
            all_labels.push(labels);
        }
        for column in [roles.value].into_iter().chain(roles.noise).chain(roles.weight) {
            columns.push(table.numbers(column)?);
        }
        Ok(Self {
            rows: Rows::new(table, columns),
            roles,
            names,
            times: all_times,
            labels: all_labels,
        })
    }

    /// What each coordinate holds.
    pub(super) fn kinds(&self) -> Vec<Coordinate> {
        let kind = |(times, labels): (&Option<DayScale>, &Option<_>)| match times
            .as_ref()
            .and_then(DayScale::origin)
        {
            Some(origin) => Coordinate::Date { origin },
            None if labels.is_some() => Coordinate::Label,
            None => Coordinate::Number,
        };
        let mut kinds: Vec<_> = self.times.iter().zip(&self.labels).map(kind).collect();
        globe::mark(&mut kinds, &self.names, &self.rows.columns);
        kinds
    }

    /// Counts the rows that are skipped, and names the coordinate that costs the most.
    pub(super) fn note_incomplete(&self, table: &Table) -> Option<Message> {
        let skipped = Some(self.rows.incomplete()).filter(|&skipped| skipped > 0)?;
        let (note, values) = (
            format!("skipped {} row(s) with a missing cell", count(skipped)),
            &self.rows.columns[self.names.len()],
        );
        let holes = |column: &Vec<f64>| {
            column.iter().zip(values).filter(|(x, y)| x.is_nan() && !y.is_nan()).count()
        };
        let (holes, name) = self.rows.columns.iter().map(holes).zip(&self.names).max()?;
        Some(match self.names.len() > 1 && 10 * holes > table.row_count() {
            true => {
                let cause = format!("; {name:?} lacks {}, and can be left out of ", count(holes));
                message![note, cause, Setting::Reading(ReadOption::Coords)]
            }
            false => message![note],
        })
    }

    /// The index and cells of some rows of the table, and for each of the first columns any texts.
    pub(super) fn cells(
        &self,
        table: &Table,
        kept: &[usize],
    ) -> (Columns, Vec<Option<Vec<String>>>) {
        let (mut cells, Roles { coordinates, value, noise, weight }) =
            (Columns::default(), &self.roles);
        cells.push("index", kept.iter().map(|&row| row as f64));
        let others =
            [value].into_iter().chain(noise).chain(weight).map(|&column| &table.names()[column]);
        for (name, column) in self.names.iter().chain(others).zip(&self.rows.columns) {
            let taken: Vec<_> = cells.iter().map(|(name, _)| name).collect();
            cells.push(&distinct_name(name, &taken), kept.iter().map(|&row| column[row]));
        }
        let of_kept = |all: Vec<String>| kept.iter().map(|&row| all[row].clone()).collect();
        let texts = coordinates.iter().map(|coordinate| coordinate.texts(table).map(of_kept));
        (cells, [None].into_iter().chain(texts).collect())
    }
}
