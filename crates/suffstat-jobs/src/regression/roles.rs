//! Which columns of a table are which.

use suffstat_io::{ReadOption, Table};

use super::{coordinate::Coordinate, record::RegressionRecord};
use crate::{
    error::{Result, bad_data, usage},
    message::{Message, Setting, message},
    origin::Origin,
};

pub(super) struct Roles<'a> {
    pub(super) coordinates: Vec<Coordinate<'a>>,
    pub(super) value: usize,
    pub(super) noise: Option<usize>,
}

impl<'a> Roles<'a> {
    /// Without `coords`, every other column of numbers or times is a coordinate.
    pub(super) fn assign(
        table: &'a Table,
        value_name: &str,
        coords: &[String],
        noise: Option<&str>,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let value = table.column(value_name)?;
        let noise = noise.map(|name| table.column(name)).transpose()?;
        let mut coordinates =
            coords.iter().map(|name| column_called(table, name)).collect::<Result<Vec<_>>>()?;
        if coordinates.is_empty() {
            let numeric = table.numeric_columns();
            for column in (0..table.names().len()).filter(|&c| c != value && Some(c) != noise) {
                match numeric.contains(&column) || table.times(column).is_some() {
                    true => coordinates.push(column),
                    false => notes.push(message![format!(
                        "column {:?} holds neither numbers nor times, so it is not a coordinate",
                        table.names()[column]
                    )]),
                }
            }
            let is_one_time = |column: &usize| {
                table.times(*column).is_some_and(|times| {
                    (1..table.row_count()).all(|row| times.text(row) == times.text(0))
                })
            };
            if !coordinates.iter().all(is_one_time) {
                for column in coordinates.extract_if(.., |column| is_one_time(column)) {
                    let name = &table.names()[column];
                    notes.push(message![format!(
                        "column {name:?} holds one time throughout, so it is not a coordinate"
                    )]);
                }
            }
            if coordinates.len() > 1 && coordinates[0] == 0 && table.starts_with_row_numbers() {
                notes.push(message![
                    "the unnamed first column numbers the rows, so it is not a coordinate"
                ]);
                coordinates.remove(0);
            }
        }
        if coordinates.is_empty() {
            let lack = format!("no other column holds numbers to predict {value_name:?} from");
            return Origin::of(table).blame(Err(bad_data![lack]));
        }
        let coordinates = Coordinate::all(table, coordinates);
        let mut all: Vec<usize> =
            coordinates.iter().flat_map(Coordinate::columns).chain([value]).chain(noise).collect();
        all.sort_unstable();
        if let Some(pair) = all.windows(2).find(|pair| pair[0] == pair[1]) {
            let twice = format!("column {:?} is named twice among ", table.names()[pair[0]]);
            let coords = Setting::Reading(ReadOption::Coords);
            return Err(usage![twice, Setting::Value, ", ", coords, " and ", Setting::NoiseColumn]);
        }
        Ok(Self { coordinates, value, noise })
    }
}

/// A column by its name or number, or the first of a date and a time of day by both their names.
fn column_called(table: &Table, name: &str) -> Result<usize> {
    let spells = |pair: &[String]| pair.join(" ").to_lowercase() == name.to_lowercase();
    Ok(table
        .column(name)
        .or_else(|error| table.names().windows(2).position(spells).ok_or(error))?)
}

/// By the model's names if the table uses any of them, and otherwise its columns in order.
pub(super) fn model_coordinates<'a>(
    table: &'a Table,
    record: &RegressionRecord,
    notes: &mut Vec<Message>,
) -> Result<Vec<Coordinate<'a>>> {
    let model = &record.regression;
    let as_fitted = |columns: Vec<usize>| {
        let scales = columns.into_iter().zip(&record.times);
        scales
            .map(|(column, scale)| Coordinate::as_fitted(table, column, scale.as_ref()))
            .collect::<Vec<_>>()
    };
    let wanted = model.coordinate_names().filter(|_| table.has_header()).unwrap_or_default();
    let is_present = |name: &String| {
        let spans = (1..=2).flat_map(|width| table.names().windows(width));
        spans.map(|names| names.join(" ")).any(|other| other.to_lowercase() == name.to_lowercase())
    };
    if wanted.iter().any(is_present) {
        if let Some(absent) = wanted.iter().find(|name| !is_present(name)) {
            return Err(bad_data![format!(
                "the model's coordinates are {wanted:?}, but no column is called {absent:?}"
            )]);
        }
        return Ok(as_fitted(
            wanted.iter().map(|name| column_called(table, name)).collect::<Result<_>>()?,
        ));
    }
    let (numeric, is_dated) = (table.numeric_columns(), record.times.iter().any(Option::is_some));
    let is_usable =
        |column: &usize| numeric.contains(column) || is_dated && table.times(*column).is_some();
    let usable = (0..table.names().len()).filter(is_usable);
    let usable: Vec<_> = match is_dated {
        true => Coordinate::all(table, usable).iter().map(|found| found.columns().start).collect(),
        false => usable.collect(),
    };
    if usable.len() != model.dimension() {
        let by_name = model.coordinate_names().map(|names| format!(", or name them {names:?}"));
        return Err(bad_data![format!(
            "the model has {} coordinate(s), but {} column(s) hold numbers{}; give just those, in order{}",
            model.dimension(),
            usable.len(),
            if is_dated { " or times" } else { "" },
            by_name.unwrap_or_default(),
        )]);
    }
    let coordinates = as_fitted(usable);
    if !wanted.is_empty() {
        let found: Vec<_> = coordinates.iter().map(|found| found.name(table)).collect();
        notes.push(message![format!(
            "columns {found:?} were taken as the model's {wanted:?}, in that order"
        )]);
    }
    Ok(coordinates)
}
