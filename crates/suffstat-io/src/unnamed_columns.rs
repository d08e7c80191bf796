//! The roles of a point's columns where no names tell them.
//!
//! 1. A first column that numbers the rows is passed over.
//! 2. The coordinates come first.
//! 3. Adjacent columns after them are the normal if they have unit length.
//! 4. Any others are passed over, with a note.

use crate::{Cause, Error, Message, ReadOption, Table};

/// A point with its intensity, colour, normal and one more. A wider array is more likely an image.
const MAX_WIDTH: usize = 11;

/// What a file's extension says of its columns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Convention {
    /// Nothing: they could as well be 2-D points, or start with a time.
    Table,
    /// Three coordinates come first.
    Xyz,
    /// A normal follows them.
    XyzNormal,
    /// A colour follows them.
    XyzColour,
}

pub(crate) struct UnnamedColumns<'a> {
    pub(crate) table: &'a Table,
    pub(crate) convention: Convention,
    /// The number of coordinates, if the caller knows it.
    pub(crate) dimension: Option<usize>,
    pub(crate) seeks_normals: bool,
}

pub(crate) struct Reading {
    pub(crate) coords: Vec<usize>,
    pub(crate) normals: Vec<usize>,
    pub(crate) notes: Vec<Message>,
}

impl UnnamedColumns<'_> {
    /// Shares out the `spare` columns. `None` if the coordinates are in doubt.
    pub(crate) fn read(&self, mut spare: &[usize]) -> Result<Option<Reading>, Error> {
        if !(2..=MAX_WIDTH).contains(&spare.len()) {
            return Ok(None);
        }
        let mut notes = Vec::new();
        if self.starts_with_index(spare)? {
            let choice = Message::from("the first column numbers the rows and was passed over; ");
            notes.push(choice.then(ReadOption::Coords).then(" sets the coordinates"));
            spare = &spare[1..];
        }
        let columns = numbers(self.table, spare)?;
        let Some(dimension) = self.coordinate_count(&columns) else { return Ok(None) };
        if dimension == 3 && rises(&columns[0]) {
            let doubt = format!(
                "column {} was read as x, but only rises; if it is a time, give ",
                spare[0]
            );
            notes.push(Message::from(doubt).then(ReadOption::Coords));
        }
        let (coords, rest) = spare.split_at(dimension);
        let normals = self.normals(rest, &columns[dimension..], dimension)?;
        let others: Vec<_> = rest.iter().filter(|column| !normals.contains(column)).collect();
        if !others.is_empty() {
            let note = Message::from(format!("columns {others:?} were passed over"));
            notes.push(
                match self.seeks_normals && normals.is_empty() && others.len() >= dimension {
                    true => note
                        .then(" as colours or the like; if they hold normals, name them with ")
                        .then(ReadOption::Normals),
                    false => note,
                },
            );
        }
        Ok(Some(Reading { coords: coords.to_vec(), normals, notes }))
    }

    /// pandas' header leaves its index without a name, so that two columns are called 0. Without a
    /// header, a column that counts by ones could be x, unless the width is then an unusual one.
    fn starts_with_index(&self, spare: &[usize]) -> Result<bool, Error> {
        if spare[0] == 0 && self.table.has_header() && self.table.names()[1] == "0" {
            return Ok(spare.len() > 2);
        }
        let first = self.table.numbers(spare[0])?;
        let counts = rises(&first) && first.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        Ok(counts && ![2, 3, 6].contains(&spare.len()))
    }

    fn coordinate_count(&self, columns: &[Vec<f64>]) -> Option<usize> {
        let is_planar =
            || self.dimension.map_or_else(|| has_unit_length(&columns[2..]), |d| d == 2);
        // An identifier or a time would shift the coordinates by one.
        let may_be_shifted =
            || rises(&columns[0]) || is_whole(&columns[0]) && !is_whole(&columns[1]);
        let ends_in_counts =
            || columns[3..].iter().all(|column| is_whole(column)) && !is_whole(&columns[2]);
        match columns.len() {
            count @ ..=3 => Some(count),
            4 if is_planar() => Some(2),
            _ if self.convention != Convention::Table => Some(3),
            6 => Some(3),
            _ if may_be_shifted() => None,
            4 | 5 => ends_in_counts().then_some(3),
            _ => Some(3),
        }
    }

    fn normals(
        &self,
        rest: &[usize],
        columns: &[Vec<f64>],
        dimension: usize,
    ) -> Result<Vec<usize>, Error> {
        let starts = 0..(rest.len() + 1).saturating_sub(dimension);
        let vector = |start: usize| &columns[start..start + dimension];
        let mut found: Vec<_> = match self.convention {
            _ if !self.seeks_normals => Vec::new(),
            Convention::XyzNormal => starts.take(1).collect(),
            Convention::XyzColour => {
                starts.skip(3).filter(|&start| has_unit_length(vector(start))).collect()
            }
            _ => starts.filter(|&start| has_unit_length(vector(start))).collect(),
        };
        // Pure red has unit length too, but no colour is negative.
        let is_signed = |&start: &usize| vector(start).iter().flatten().any(|&x| x < 0.0);
        if found.iter().any(is_signed) {
            found.retain(is_signed);
        }
        match found[..] {
            [] => Ok(Vec::new()),
            [start] => Ok(rest[start..start + dimension].to_vec()),
            _ => {
                let candidates = self.table.listed(rest.iter().copied());
                Err(self.table.error(Cause::WhichNormals { candidates }))
            }
        }
    }
}

/// Whether the header, if any, only numbers the columns, as pandas' does.
pub(crate) fn is_unnamed(table: &Table) -> bool {
    !table.has_header() || table.names().iter().all(|name| name.parse::<usize>().is_ok())
}

pub(crate) fn numbers(table: &Table, columns: &[usize]) -> Result<Vec<Vec<f64>>, Error> {
    columns.iter().map(|&column| table.numbers(column)).collect()
}

/// Whether nine in ten of the vectors that are neither missing nor zero have length 1.
pub(crate) fn has_unit_length(components: &[Vec<f64>]) -> bool {
    /// Twice what rounding to two decimals can change.
    const TOLERANCE: f64 = 0.02;
    let length = |row: usize| components.iter().map(|axis| axis[row].powi(2)).sum::<f64>().sqrt();
    let lengths = (0..components[0].len()).map(length).filter(|&length| length > 0.0);
    let units = lengths.clone().filter(|length| (length - 1.0).abs() <= TOLERANCE).count();
    units > 0 && 10 * units >= 9 * lengths.count()
}

pub(crate) fn is_whole(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0)
}

/// Fewer than ten numbers may rise by chance.
fn rises(numbers: &[f64]) -> bool {
    numbers.len() >= 10 && numbers.is_sorted_by(|a, b| a < b)
}
