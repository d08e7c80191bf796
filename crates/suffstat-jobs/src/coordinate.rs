//! A coordinate in a table: a column of numbers, times or labels.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use suffstat_io::{DayScale, Days, Table, TimeCells};

use crate::{
    error::Result,
    message::{Message, message},
    report::count,
};

/// The new labels that a note names.
const NAMED_LABELS: usize = 3;

pub(crate) enum Coordinate<'a> {
    Numbers(usize),
    Times(TimeCells<'a>),
    Labels(usize),
    /// A model's labels, which the table lacks.
    Absent,
}

/// How a model turned one coordinate's cells into numbers.
#[derive(Clone, Copy)]
pub(crate) struct Coding<'a> {
    pub(crate) times: Option<&'a DayScale>,
    pub(crate) labels: Option<&'a [String]>,
}

/// A coordinate's numbers, and the coding that was made for them.
#[derive(Default)]
pub(crate) struct Coded {
    pub(crate) values: Vec<f64>,
    pub(crate) times: Option<DayScale>,
    pub(crate) labels: Option<Vec<String>>,
}

impl<'a> Coordinate<'a> {
    /// Times if the column holds them, with any neighbour that has their time of day, and labels if it holds words.
    pub(crate) fn at(table: &'a Table, column: usize, numeric: &[usize]) -> Self {
        match table.times(column) {
            Some(cells) => Self::Times(cells),
            None if numeric.contains(&column) || truths(table, column).is_some() => {
                Self::Numbers(column)
            }
            None => Self::Labels(column),
        }
    }

    /// As a model read it: digits that it took for numbers stay numbers.
    pub(crate) fn as_fitted(table: &'a Table, column: usize, coding: Coding<'_>) -> Self {
        match coding.times.and_then(|_| table.required_times(column)) {
            Some(cells) => Self::Times(cells),
            None if coding.labels.is_some() => Self::Labels(column),
            None => Self::Numbers(column),
        }
    }

    /// Each of `columns`, but a date and its time of day only once.
    pub(crate) fn all(table: &'a Table, columns: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let numeric = table.numeric_columns();
        let mut all: Vec<_> =
            columns.into_iter().map(|column| Self::at(table, column, &numeric)).collect();
        all.dedup_by(|a, b| a.columns().len() > 1 && a.columns() == b.columns());
        all
    }

    pub(crate) fn is_labels(&self) -> bool {
        matches!(self, Self::Labels(_) | Self::Absent)
    }

    pub(crate) fn columns(&self) -> Range<usize> {
        match self {
            Self::Numbers(column) | Self::Labels(column) => *column..column + 1,
            Self::Times(cells) => cells.columns(),
            Self::Absent => 0..0,
        }
    }

    pub(crate) fn name(&self, table: &Table) -> String {
        table.names()[self.columns()].join(" ")
    }

    /// Its values, under a model's coding or else a new one.
    pub(crate) fn read(
        &self,
        table: &Table,
        fitted: Option<Coding<'_>>,
        notes: &mut Vec<Message>,
    ) -> Result<Coded> {
        let (scale, Days { values, notes: doubts, .. }) =
            match (self, fitted.and_then(|coding| coding.times)) {
                (Self::Numbers(column), _) => {
                    let values =
                        truths(table, *column).map_or_else(|| table.numbers(*column), Ok)?;
                    return Ok(Coded { values, ..Coded::default() });
                }
                (Self::Labels(_) | Self::Absent, _) => {
                    return Ok(self.read_labels(
                        table,
                        fitted.and_then(|coding| coding.labels),
                        notes,
                    ));
                }
                (Self::Times(cells), Some(scale)) => (scale.clone(), scale.days(cells)?),
                (Self::Times(cells), None) => DayScale::of(cells)?,
            };
        notes.extend(doubts);
        Ok(Coded { values, times: Some(scale), labels: None })
    }

    /// An empty cell is a label of its own. Those that a model does not know get codes after its own.
    fn read_labels(
        &self,
        table: &Table,
        known: Option<&[String]>,
        notes: &mut Vec<Message>,
    ) -> Coded {
        let (cells, old) = (self.texts(table).unwrap_or_default(), known.unwrap_or_default());
        let code_of =
            |cell: &String| old.binary_search(cell).ok().filter(|_| !matches!(self, Self::Absent));
        let new = Vec::from_iter(BTreeSet::from_iter(
            cells.iter().filter(|cell| code_of(cell).is_none()),
        ));
        let code = |cell| {
            code_of(cell).unwrap_or_else(|| old.len() + new.partition_point(|&other| other < cell))
        };
        if known.is_some() && !new.is_empty() && !matches!(self, Self::Absent) {
            let more = if new.len() > NAMED_LABELS { " and others" } else { "" };
            notes.push(message![format!(
                "{} label(s) of {:?} were not in the fit, and get wide answers: {:?}{more}",
                count(new.len()),
                self.name(table),
                &new[..new.len().min(NAMED_LABELS)]
            )]);
        }
        let mut spellings = BTreeMap::new();
        let mut with_twin = new.iter().filter_map(|label| {
            Some((spellings.insert(label.trim_end_matches('.').to_lowercase(), label)?, label))
        });
        notes.extend(with_twin.next().map(|(one, other)| {
            message![format!(
                "{one:?} and {other:?} in {:?} count as different labels",
                self.name(table)
            )]
        }));
        let values = cells.iter().map(|cell| code(cell) as f64).collect();
        Coded { values, times: None, labels: Some(new.into_iter().cloned().collect()) }
    }

    /// Each row's time or label as it was written.
    pub(crate) fn texts(&self, table: &Table) -> Option<Vec<String>> {
        let rows = 0..table.row_count();
        match self {
            Self::Numbers(_) => None,
            Self::Times(cells) => Some(rows.map(|row| cells.text(row).into()).collect()),
            Self::Absent => Some(rows.map(|_| String::new()).collect()),
            Self::Labels(column) => {
                // A number is one label however it is written.
                let spell = |x: &f64| if x.is_nan() { String::new() } else { x.to_string() };
                let text = |row| {
                    table.text(row, *column).map(|text| {
                        text.parse()
                            .ok()
                            .filter(|x: &f64| x.abs() < 1e15 && text.contains('.'))
                            .map_or(text.into(), |x| spell(&x))
                    })
                };
                rows.map(text)
                    .collect::<Option<_>>()
                    .or_else(|| Some(table.numbers(*column).ok()?.iter().map(spell).collect()))
            }
        }
    }
}

/// True and false as 1 and 0, as a frame hands them over, if the column holds nothing else.
fn truths(table: &Table, column: usize) -> Option<Vec<f64>> {
    let truth = |row| match &*table.text(row, column)?.to_ascii_lowercase() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        "" | "na" => Some(f64::NAN),
        _ => None,
    };
    let truths: Vec<f64> = (0..table.row_count()).map(truth).collect::<Option<_>>()?;
    truths.iter().any(|truth| !truth.is_nan()).then_some(truths)
}
