//! A regression's coordinate in a table: a column of numbers, or times.

use std::ops::Range;

use suffstat_io::{DayScale, Days, Table, TimeCells};

use crate::{error::Result, message::Message};

pub(super) enum Coordinate<'a> {
    Numbers(usize),
    Times(TimeCells<'a>),
}

impl<'a> Coordinate<'a> {
    /// Times if the column holds them, with any neighbour that has their time of day.
    pub(super) fn at(table: &'a Table, column: usize) -> Self {
        table.times(column).map_or(Self::Numbers(column), Self::Times)
    }

    /// As a model read it: digits that it took for numbers stay numbers.
    pub(super) fn as_fitted(table: &'a Table, column: usize, scale: Option<&DayScale>) -> Self {
        scale.and_then(|_| table.required_times(column)).map_or(Self::Numbers(column), Self::Times)
    }

    /// Each of `columns`, but a date and its time of day only once.
    pub(super) fn all(table: &'a Table, columns: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let mut all: Vec<_> = columns.into_iter().map(|column| Self::at(table, column)).collect();
        all.dedup_by(|a, b| a.columns().len() > 1 && a.columns() == b.columns());
        all
    }

    pub(super) fn columns(&self) -> Range<usize> {
        match self {
            Self::Numbers(column) => *column..column + 1,
            Self::Times(cells) => cells.columns(),
        }
    }

    pub(super) fn name(&self, table: &Table) -> String {
        table.names()[self.columns()].join(" ")
    }

    /// Its values, and for times the scale that they are on: `fitted`, or else their own.
    pub(super) fn read(
        &self,
        table: &Table,
        fitted: Option<&DayScale>,
        notes: &mut Vec<Message>,
    ) -> Result<(Vec<f64>, Option<DayScale>)> {
        let (scale, Days { values, notes: doubts, .. }) = match (self, fitted) {
            (Self::Numbers(column), _) => return Ok((table.numbers(*column)?, None)),
            (Self::Times(cells), Some(scale)) => (scale.clone(), scale.days(cells)?),
            (Self::Times(cells), None) => DayScale::of(cells)?,
        };
        notes.extend(doubts);
        Ok((values, Some(scale)))
    }

    /// Each row's time as it was written.
    pub(super) fn texts(&self, table: &Table) -> Option<Vec<String>> {
        let Self::Times(cells) = self else { return None };
        Some((0..table.row_count()).map(|row| cells.text(row).into()).collect())
    }
}
