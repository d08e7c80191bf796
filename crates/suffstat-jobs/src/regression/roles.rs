//! Which columns of a table are which.

use suffstat::gpis::Regression;
use suffstat_io::ReadOption;

use crate::{
    error::{Result, bad_data, usage},
    message::{Message, Setting, message},
    table::Table,
};

pub(super) struct Roles {
    pub(super) coordinates: Vec<usize>,
    pub(super) value: usize,
    pub(super) noise: Option<usize>,
}

impl Roles {
    /// Without `coords`, every other column of numbers is a coordinate.
    pub(super) fn assign(
        table: &Table,
        value_name: &str,
        coords: &[String],
        noise: Option<&str>,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let value = table.column(value_name)?;
        let noise = noise.map(|name| table.column(name)).transpose()?;
        let mut coordinates =
            coords.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
        if coordinates.is_empty() {
            let numeric = table.numeric_columns();
            for column in (0..table.names().len()).filter(|&c| c != value && Some(c) != noise) {
                match numeric.contains(&column) {
                    true => coordinates.push(column),
                    false => notes.push(message![format!(
                        "column {:?} does not hold numbers, so it is not a coordinate",
                        table.names()[column]
                    )]),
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
            return table.origin.blame(Err(bad_data![lack]));
        }
        let mut all: Vec<usize> = coordinates.iter().copied().chain([value]).chain(noise).collect();
        all.sort_unstable();
        if let Some(pair) = all.windows(2).find(|pair| pair[0] == pair[1]) {
            let twice = format!("column {:?} is named twice among ", table.names()[pair[0]]);
            let coords = Setting::Reading(ReadOption::Coords);
            return Err(usage![twice, Setting::Value, ", ", coords, " and ", Setting::NoiseColumn]);
        }
        Ok(Self { coordinates, value, noise })
    }
}

/// By the model's names if the table uses any of them, and otherwise its numeric columns in order.
pub(super) fn coordinate_columns(
    table: &Table,
    model: &Regression,
    notes: &mut Vec<Message>,
) -> Result<Vec<usize>> {
    let wanted = model.coordinate_names().filter(|_| table.has_header()).unwrap_or_default();
    let is_present = |name: &String| {
        table.names().iter().any(|other| other.to_lowercase() == name.to_lowercase())
    };
    if wanted.iter().any(is_present) {
        if let Some(absent) = wanted.iter().find(|name| !is_present(name)) {
            return Err(bad_data![format!(
                "the model's coordinates are {wanted:?}, but no column is called {absent:?}"
            )]);
        }
        return wanted.iter().map(|name| table.column(name)).collect();
    }
    let numeric = table.numeric_columns();
    if numeric.len() != model.dimension() {
        let by_name = model.coordinate_names().map(|names| format!(", or name them {names:?}"));
        return Err(bad_data![format!(
            "the model has {} coordinate(s), but {} column(s) hold numbers; give just those, in order{}",
            model.dimension(),
            numeric.len(),
            by_name.unwrap_or_default(),
        )]);
    }
    if !wanted.is_empty() {
        let found: Vec<_> = numeric.iter().map(|&column| &table.names()[column]).collect();
        notes.push(message![format!(
            "columns {found:?} were taken as the model's {wanted:?}, in that order"
        )]);
    }
    Ok(numeric)
}
