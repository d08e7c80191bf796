//! Which columns of a table are which.

use std::collections::BTreeSet;

use suffstat_io::{ReadOption, Table};

use super::{options::FitOptions, record::RegressionRecord};
use crate::{
    coordinate::Coordinate,
    error::{Result, bad_data, usage},
    message::{Message, Setting, message},
    origin::Origin,
};

pub(super) struct Roles<'a> {
    pub(super) coordinates: Vec<Coordinate<'a>>,
    pub(super) value: usize,
    pub(super) noise: Option<usize>,
    pub(super) weight: Option<usize>,
}

impl<'a> Roles<'a> {
    /// Without `coords`, every other column of numbers, times or labels is a coordinate.
    pub(super) fn assign(
        table: &'a Table,
        value_name: &str,
        options: &FitOptions,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let value = table.column(value_name)?;
        let optional =
            |name: &Option<String>| name.as_ref().map(|name| table.column(name)).transpose();
        let (noise, weight) = (optional(&options.noise_column)?, optional(&options.weight_column)?);
        let called = |names: &[String]| {
            names.iter().map(|name| column_called(table, name)).collect::<Result<Vec<_>>>()
        };
        let (mut chosen, labels) = (called(&options.coords)?, called(&options.labels)?);
        let others: Vec<usize> = [value].into_iter().chain(noise).chain(weight).collect();
        if chosen.is_empty() {
            let columns = (0..table.names().len()).filter(|column| !others.contains(column));
            chosen = informative(table, columns, options.takes_labels(), &labels, notes);
        }
        chosen.extend(Vec::from_iter(labels.iter().filter(|column| !chosen.contains(column))));
        if chosen.is_empty() {
            let lack = format!(
                "no other column holds numbers, times or labels to predict {value_name:?} from"
            );
            return Origin::of(table).blame(Err(bad_data![lack]));
        }
        let mut coordinates = Coordinate::all(table, chosen);
        for coordinate in &mut coordinates {
            let column = coordinate.columns().start;
            if labels.contains(&column) {
                *coordinate = Coordinate::Labels(column);
            }
        }
        let mut all: Vec<usize> =
            coordinates.iter().flat_map(Coordinate::columns).chain(others).collect();
        all.sort_unstable();
        if let Some(pair) = all.windows(2).find(|pair| pair[0] == pair[1]) {
            let twice = format!("column {:?} is named twice among ", table.names()[pair[0]]);
            let coords = Setting::Reading(ReadOption::Coords);
            return Err(usage![
                twice,
                Setting::Value,
                ", ",
                coords,
                ", ",
                Setting::Labels,
                ", ",
                Setting::NoiseColumn,
                " and ",
                Setting::WeightColumn
            ]);
        }
        Ok(Self { coordinates, value, noise, weight })
    }
}

/// The columns that can tell something of the value. A note names each of the others.
fn informative(
    table: &Table,
    columns: impl Iterator<Item = usize>,
    takes_labels: bool,
    named: &[usize],
    notes: &mut Vec<Message>,
) -> Vec<usize> {
    let (numeric, rows, mut columns) =
        (table.numeric_columns(), table.row_count(), Vec::from_iter(columns));
    let fault_of = |column: usize| {
        let coordinate = Coordinate::at(table, column, &numeric);
        if named.contains(&column) {
            return None;
        }
        if column == 0 && table.starts_with_row_numbers() {
            return Some(Fault::RowNumbers);
        }
        if matches!(coordinate, Coordinate::Numbers(_)) {
            return table
                .numbers(column)
                .is_ok_and(|values| values.iter().all(|x| x.is_nan()))
                .then_some(Fault::Empty);
        }
        match (coordinate.is_labels(), BTreeSet::from_iter(coordinate.texts(table)?).len()) {
            (false, distinct) => (distinct == 1).then_some(Fault::OneTime),
            _ if !takes_labels => Some(Fault::NoScale),
            (_, 1) => Some(Fault::OneLabel),
            (_, distinct) => (2 * distinct > rows).then_some(Fault::Names),
        }
    };
    let mut faults: Vec<_> =
        columns.iter().filter_map(|&column| Some((column, fault_of(column)?))).collect();
    // Row numbers or one time will do if there is nothing else.
    if faults.len() == columns.len() {
        faults.retain(|(_, fault)| !matches!(fault, Fault::RowNumbers | Fault::OneTime));
    }
    columns.retain(|column| faults.iter().all(|(faulty, _)| faulty != column));
    for (column, fault) in faults {
        let name = format!("column {:?}", table.names()[column]);
        let cause = match fault {
            Fault::RowNumbers => "the unnamed first column numbers the rows".into(),
            Fault::Empty => format!("{name} is empty"),
            Fault::OneTime => format!("{name} holds one time throughout"),
            Fault::OneLabel => format!("{name} holds one label throughout"),
            Fault::Names => format!("{name} holds labels that seldom repeat"),
            Fault::NoScale => {
                format!("{name} holds labels, which the given kernel has no scale for")
            }
        };
        notes.push(message![cause, ", so it is not a coordinate"]);
    }
    columns
}

/// Why a column is no coordinate by default.
enum Fault {
    RowNumbers,
    Empty,
    OneTime,
    OneLabel,
    Names,
    NoScale,
}

/// A column by its name or number, or the first of a date and a time of day by both their names.
fn column_called(table: &Table, name: &str) -> Result<usize> {
    let spells = |pair: &[String]| pair.join(" ").to_lowercase() == name.to_lowercase();
    Ok(table
        .column(name)
        .or_else(|error| table.names().windows(2).position(spells).ok_or(error))?)
}

/// By the model's names if the table uses any of them, and otherwise its columns in order. Labels may be absent.
pub(super) fn model_coordinates<'a>(
    table: &'a Table,
    record: &RegressionRecord,
    notes: &mut Vec<Message>,
) -> Result<Vec<Coordinate<'a>>> {
    let names = record.regression.coordinate_names();
    let wanted = names.filter(|_| table.has_header()).unwrap_or_default();
    let columns: Vec<Option<usize>> =
        wanted.iter().map(|name| column_named(table, name)).collect::<Result<_>>()?;
    let columns = match columns.iter().any(Option::is_some) {
        true => columns,
        false => {
            let columns = columns_in_order(table, record)?;
            let found: Vec<_> =
                columns.iter().flatten().map(|&column| &table.names()[column]).collect();
            notes.extend((!wanted.is_empty()).then(|| {
                message![format!(
                    "columns {found:?} were taken as the model's {wanted:?}, in that order"
                )]
            }));
            columns
        }
    };
    let coordinate = |(axis, column): (usize, Option<usize>)| {
        let (coding, name) = (record.coding(axis), names.map_or("", |names| &names[axis]));
        match column {
            Some(column) => Ok(Coordinate::as_fitted(table, column, coding)),
            None if coding.labels.is_some() => {
                notes.push(message![format!(
                    "there is no column of the labels {name:?}, so the answers are for a new label"
                )]);
                Ok(Coordinate::Absent)
            }
            None => Err(bad_data![format!(
                "the model's coordinates are {wanted:?}, but no column is called {name:?}"
            )]),
        }
    };
    columns.into_iter().enumerate().map(coordinate).collect()
}

fn column_named(table: &Table, name: &str) -> Result<Option<usize>> {
    let mut spans = (1..=2).flat_map(|width| table.names().windows(width));
    let is_present = spans.any(|names| names.join(" ").to_lowercase() == name.to_lowercase());
    is_present.then(|| column_called(table, name)).transpose()
}

/// A column for each of the model's coordinates, or for each but its labels.
fn columns_in_order(table: &Table, record: &RegressionRecord) -> Result<Vec<Option<usize>>> {
    let (model, is_dated) = (&record.regression, record.times.iter().any(Option::is_some));
    let (every, numeric) = (0..table.names().len(), table.numeric_columns());
    let all: Vec<usize> = match is_dated {
        true => Coordinate::all(table, every).iter().map(|found| found.columns().start).collect(),
        false => every.collect(),
    };
    if record.labels.iter().any(Option::is_some) && all.len() == model.dimension() {
        return Ok(all.into_iter().map(Some).collect());
    }
    let is_usable =
        |column: &usize| numeric.contains(column) || is_dated && table.times(*column).is_some();
    let mut usable = Vec::from_iter(all.into_iter().filter(is_usable)).into_iter();
    if usable.len() != record.labels.iter().filter(|labels| labels.is_none()).count() {
        let by_name = model.coordinate_names().map(|names| format!(", or name them {names:?}"));
        return Err(bad_data![format!(
            "the model has {} coordinate(s), but {} column(s) hold numbers{}; give just those, in order{}",
            model.dimension(),
            usable.len(),
            if is_dated { " or times" } else { "" },
            by_name.unwrap_or_default(),
        )]);
    }
    Ok(record
        .labels
        .iter()
        .map(|labels| if labels.is_none() { usable.next() } else { None })
        .collect())
}
