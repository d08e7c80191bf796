//! Grading anyone's choice of samples.

use std::path::{Path, PathBuf};

use suffstat::{ScoreOptions, info::Observer, mrf::KeptSamples};
use suffstat_io::Table;

use super::{
    footprint::Footprint,
    input::{Layout, SampleInput},
    kept::{Kept, KeptRecord},
    model::FieldOptions,
    selection::Selection,
};
use crate::{
    error::{Error, Result, bad_data, noting},
    files::extension,
    origin::Origin,
};

/// Which samples were kept. Positions count from 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Positions {
    /// A table with an `index` column, or `row` and `col`; or a kept `.json`.
    File(PathBuf),
    /// Rows of a signal, or pixels of an image counted row by row.
    Indices(Vec<usize>),
    /// What a job kept from an input of the same shape.
    Kept(Box<Kept>),
}

impl Positions {
    pub(super) fn samples_of(&self, input: &SampleInput) -> Result<Vec<usize>> {
        match self {
            Self::File(path) if ["json", "suff"].contains(&&*extension(path)) => {
                stored_positions(&KeptRecord::read(path)?.kept, &Origin::file(path), input)
            }
            Self::File(path) => listed_positions(path, input),
            Self::Indices(indices) => indices
                .iter()
                .map(|&index| {
                    sample_at(Some(index), input)
                        .map_err(|error| error.at(format!("index {index}")))
                })
                .collect(),
            Self::Kept(kept) => stored_positions(&kept.samples, &kept.origin, input),
        }
    }
}

/// Grades anyone's choice of samples.
///
/// # Errors
/// No position, one outside the input or in a hole, a model out of range, or a stop by the observer.
pub fn score(
    input: &SampleInput,
    kept: &Positions,
    model: &FieldOptions,
    observer: &Observer,
) -> Result<Selection, Error> {
    noting(|notes| {
        input.check_memory(&Footprint::SCORE)?;
        let options =
            ScoreOptions { model: model.checked(input, notes)?, observer: observer.clone() };
        let summary =
            input.blame(suffstat::score(&input.samples, &kept.samples_of(input)?, options))?;
        Ok(Selection::of_summary(input, summary, notes))
    })
}

fn stored_positions(
    kept: &KeptSamples,
    origin: &Origin,
    input: &SampleInput,
) -> Result<Vec<usize>> {
    if kept.grid() != input.samples.grid() {
        return origin.blame(Err(bad_data!["its samples were not kept from ", input.name.name()]));
    }
    Ok(kept.indices().to_vec())
}

/// The sample of a signal's row or an image's pixel; `None` is a position outside the input.
fn sample_at(index: Option<usize>, input: &SampleInput) -> Result<usize> {
    let sample = match &input.layout {
        Layout::Signal(signal) => index.and_then(|row| signal.sample_of_row(row)),
        Layout::Image(_) => index.filter(|&pixel| pixel < input.samples.grid().sample_count()),
    };
    match sample {
        None => Err(bad_data![
            "this position lies outside ",
            input.name.name(),
            "; positions count from 0"
        ]),
        Some(sample) if !input.samples.is_observed(sample) => {
            Err(bad_data!["this position is a hole in ", input.name.name(), ", and cannot be kept"])
        }
        Some(sample) => Ok(sample),
    }
}

fn listed_positions(path: &Path, input: &SampleInput) -> Result<Vec<usize>> {
    let table = Table::read(path)?;
    let grid = input.samples.grid();
    let is_named = |name: &str| table.column(name).is_ok();
    let by_row_and_column = grid.is_lattice()
        && if table.has_header() { !is_named("index") } else { table.names().len() > 1 };
    let names: &[&str] = if by_row_and_column { &["row", "col"] } else { &["index"] };
    let read = |(place, name): (usize, &&str)| {
        table.numbers(if table.has_header() { table.column(name)? } else { place })
    };
    let columns = names.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;

    let sample_in = |row: usize| -> Result<usize> {
        let whole = |value: f64| match value >= 0.0 && value.fract() == 0.0 {
            true => Ok(value as usize),
            false => Err(bad_data![format!(
                "{value} is not a position; positions are whole numbers from 0"
            )]),
        };
        let index = match whole(columns[0][row])? {
            r if by_row_and_column => Some(whole(columns[1][row])?)
                .filter(|&c| r < grid.height() && c < grid.width())
                .map(|c| r * grid.width() + c),
            index => Some(index),
        };
        sample_at(index, input)
    };
    let place = |row| format!("{}, line {}", path.display(), table.line(row).unwrap_or_default());
    (0..table.row_count()).map(|row| sample_in(row).map_err(|error| error.at(place(row)))).collect()
}
