//! What a feature of the data loses about a state, from a table of samples.

use suffstat::info::{self, Bound, Draws, Estimate, Observer};
use suffstat_io::Table;

use crate::{
    coordinate::Coordinate,
    error::{Error, Result, bad_data, noting, usage},
    information::{bound_name, stride_note},
    message::{Message, message},
    origin::Origin,
    report::{Report, count},
};

/// Fewer rows leave nothing to hold out.
const LEAST_ROWS: usize = 20;

/// Some columns of a table, of numbers, times or labels, with a row for each sample.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    table: &'a Table,
    columns: Vec<usize>,
}

impl<'a> Variable<'a> {
    /// All its columns, but for the row numbers that pandas and R save.
    pub fn whole(table: &'a Table) -> Self {
        let first = usize::from(table.starts_with_row_numbers() && table.names().len() > 1);
        Self { table, columns: (first..table.names().len()).collect() }
    }

    /// Columns by name or number.
    ///
    /// # Errors
    /// The table lacks one.
    pub fn named(table: &'a Table, names: &[String]) -> Result<Self, Error> {
        Ok(Self {
            table,
            columns: names.iter().map(|name| table.column(name)).collect::<Result<_, _>>()?,
        })
    }

    /// Without the columns of another variable of the same table.
    #[must_use]
    pub fn without(mut self, other: &Self) -> Self {
        self.columns.retain(|column| !other.columns.contains(column));
        self
    }

    /// For each coordinate, its values, with NaN for an empty cell.
    fn read(&self, notes: &mut Vec<Message>) -> Result<Vec<Vec<f64>>> {
        let read = |coordinate: Coordinate<'_>| {
            let coded = coordinate.read(self.table, None, notes)?;
            let empty = coded.labels.and_then(|labels| labels.iter().position(String::is_empty));
            let holed = |value: f64| {
                if Some(value) == empty.map(|code| code as f64) { f64::NAN } else { value }
            };
            Ok(coded.values.into_iter().map(holed).collect())
        };
        Coordinate::all(self.table, self.columns.iter().copied()).into_iter().map(read).collect()
    }
}

/// Estimates what `feature` loses of what `data` tell about `state`: the paper's eq. 1.
///
/// Rows that lack a state are passed over. An empty cell of the data or the feature is a value of its own.
///
/// # Errors
/// A variable without columns, a state that is among the others' columns, numbers of rows that differ or are
/// below 20, a cell that cannot be read, or a stop by the observer.
pub fn sufficiency(
    state: &Variable<'_>,
    data: &Variable<'_>,
    feature: &Variable<'_>,
    observer: &Observer,
) -> Result<Report, Error> {
    noting(|notes| {
        let named = [("state", state), ("data", data), ("feature", feature)];
        check(named)?;
        for (_, variable) in named {
            notes.extend(Vec::from_iter(
                variable.table.notes().iter().filter(|&note| !notes.contains(note)).cloned(),
            ));
        }
        let [states, datas, features] =
            [state.read(notes)?, data.read(notes)?, feature.read(notes)?];
        let has_state = |&row: &usize| states.iter().all(|column| !column[row].is_nan());
        let rows: Vec<usize> = (0..state.table.row_count()).filter(has_state).collect();
        if let skipped @ 1.. = state.table.row_count() - rows.len() {
            notes.push(message![format!("skipped {} row(s) that lack a state", count(skipped))]);
        }
        if rows.len() < LEAST_ROWS {
            let lack = format!(
                "there are {} row(s) with a state, and at least {LEAST_ROWS} are needed",
                rows.len()
            );
            return Origin::of(state.table).blame(Err(bad_data![lack]));
        }
        let mut holes = 0;
        let mut draws = |columns: &[Vec<f64>]| {
            let cells = rows.iter().flat_map(|&row| columns.iter().map(move |column| column[row]));
            let filled = cells
                .inspect(|cell| holes += usize::from(cell.is_nan()))
                .map(|cell| cell.max(f64::MIN));
            Draws::vectors(columns.len(), &filled.collect::<Vec<_>>())
        };
        let [state, data, feature] = [draws(&states)?, draws(&datas)?, draws(&features)?];
        if holes > 0 {
            notes.push(message![format!(
                "{} empty cell(s) count as a value of their own",
                count(holes)
            )]);
        }
        let found = info::sufficiency(&state, &data, &feature, observer)?;
        notes.extend(stride_note(found.stride));
        if found.copies > 0 {
            notes.push(message![format!(
                "{} row(s) are copies of others, and count once",
                count(found.copies)
            )]);
        }

        let mut report = Report::new(notes);
        report
            .line("Lost", format!("{}, from {} rows", worded(found.lost), count(found.count)))
            .line(
                "Feature",
                format!("tells {}, in {} column(s)", worded(found.of_feature), features.len()),
            )
            .line(
                "Data",
                format!(
                    "tell {}, in {} column(s) and the feature",
                    worded(found.of_data),
                    datas.len()
                ),
            );
        if found.lost.bound == Bound::Loose {
            report
                .line("", "both are only lower bounds, so the true loss may be larger or smaller");
        }
        let keyed = |estimate: Estimate| serde_json::json!({"nats": estimate.nats, "std": estimate.std, "bound": bound_name(estimate)});
        report
            .key("nats", found.lost.nats)
            .key("std", found.lost.std)
            .key("bound", bound_name(found.lost));
        report.key("feature", keyed(found.of_feature)).key("data", keyed(found.of_data));
        report.key("rows", found.count);
        Ok(report)
    })
}

fn check(named: [(&str, &Variable<'_>); 3]) -> Result<()> {
    let state = named[0].1;
    for (place, (name, variable)) in named.into_iter().enumerate() {
        if variable.columns.is_empty() {
            return Err(usage![format!("no column is left for the {name}")]);
        }
        let [own, wanted] = [variable, state].map(|variable| variable.table.row_count());
        if own != wanted {
            return Err(bad_data![format!(
                "the state has {} row(s) and the {name} {}, but they must be paired",
                count(wanted),
                count(own)
            )]);
        }
        let shared = variable.columns.iter().find(|column| state.columns.contains(column));
        if let Some(&column) =
            shared.filter(|_| place > 0 && std::ptr::eq(variable.table, state.table))
        {
            return Err(usage![format!(
                "column {:?} is the state, so it cannot be part of the {name}",
                state.table.names()[column]
            )]);
        }
    }
    Ok(())
}

fn worded(estimate: Estimate) -> String {
    let words = match estimate.bound {
        Bound::Tight => "",
        Bound::Lower => "at least ",
        Bound::Upper => "at most ",
        Bound::Loose => "roughly ",
    };
    format!("{words}{:.3} ± {:.3} nats", estimate.nats, estimate.std)
}
