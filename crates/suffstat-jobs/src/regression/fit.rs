//! Fitting one column of a table, as a function of the others.

use std::path::Path;

use suffstat::{
    gpis::Regression,
    info::{Accuracy, Cost, Observer},
};
use suffstat_io::{ReadOption, Table};
use suffstat_plot::Format;

use super::{
    figure::render,
    model::RegressionModel,
    options::{Checked, FitOptions},
    record::RegressionRecord,
    roles::Roles,
    rows::{Rows, place_of},
    summary::describe,
};
use crate::{
    array::Columns,
    error::{Error, Result, bad_data, noting},
    files::{Files, distinct_name},
    given::set_given,
    memory::Need,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, accuracy, count, figure},
    solver::Solver,
};

/// The discounted rows that a note names.
const NAMED_ROWS: usize = 5;

/// A regression, and how it was fitted.
#[derive(Clone, Debug)]
pub struct FittedRegression {
    model: RegressionModel,
    origin: Origin,
    coordinates: Vec<String>,
    value: String,
    kept: Vec<usize>,
    /// The index and cells of the kept rows, and for each of the first columns its texts if it is a time.
    cells: Columns,
    times: Vec<Option<Vec<String>>>,
    report: Report,
}

/// Fits a Gaussian process to the column `value` of a table. Rows with a missing cell are skipped.
///
/// # Errors
/// A column that is absent or named twice, rows that cannot be fitted, or a stop by the observer.
pub fn fit(
    table: &Table,
    value: &str,
    options: &FitOptions,
    observer: &Observer,
) -> Result<FittedRegression, Error> {
    let checked = options.check()?;
    noting(|notes| {
        notes.extend_from_slice(table.notes());
        let roles =
            Roles::assign(table, value, &options.coords, options.noise_column.as_deref(), notes)?;
        let (mut columns, mut times) = (Vec::new(), Vec::new());
        for coordinate in &roles.coordinates {
            let (values, scale) = coordinate.read(table, None, notes)?;
            if let Some(scale) = &scale {
                let name = coordinate.name(table);
                notes.push(message![format!(
                    "{name:?} holds times, and is counted in {}",
                    scale.unit()
                )]);
            }
            columns.push(values);
            times.push(scale);
        }
        for column in [roles.value].into_iter().chain(roles.noise) {
            columns.push(table.numbers(column)?);
        }
        let rows = Rows::new(table, columns);
        let whole = Origin::of(table)
            .blame(fit_rows(table, &roles, &rows, options, &checked, observer, notes))?;
        let value = table.names()[roles.value].clone();
        let coordinates: Vec<String> =
            roles.coordinates.iter().map(|coordinate| coordinate.name(table)).collect();
        let (used, discounted) = (whole.values().len(), rows.in_table(&whole.discounted()));
        notes.extend(note_discounted(table, &discounted));
        let (log_evidence, candidates) = (whole.log_evidence(), whole.candidates().to_vec());

        let (regression, kept, loss) = match checked.budget {
            None => (whole, (0..used).collect(), Cost::new(0.0, Accuracy::Exact)),
            Some(budget) => {
                let solver =
                    Solver { method: options.method, budget, search: options.search, observer };
                let chosen =
                    Origin::of(table).blame(solver.solve(&whole, || whole.search()))?.selection;
                if chosen.kept().is_empty() {
                    return Err(bad_data![
                        "no row is worth keeping within this budget; give a count to ",
                        Setting::Keep
                    ]);
                }
                (whole.keeping(chosen.kept())?, chosen.kept().to_vec(), chosen.cost())
            }
        };
        let (record, kept) = (RegressionRecord { regression, times }, rows.in_table(&kept));
        let mut report = Report::new(notes);
        report
            .key("points", used)
            .key("kept", kept.len())
            .key("loss_nats", loss.value)
            .key("loss_exact", loss.is_exact())
            .key("value", &*value)
            .key("coords", &*coordinates)
            .key("discounted", discounted)
            .key("log_evidence", log_evidence)
            .line(
                "Fitted",
                format!("{value} from {} at {} points", coordinates.join(", "), count(used)),
            );
        if checked.budget.is_some() {
            report.line("Kept", format!("{} of them", count(kept.len())));
            report.line("Lost", format!("{} nats ({})", figure(loss.value), accuracy(loss)));
        }
        describe(&mut report, &record, &candidates);
        report.line("Evidence", format!("{} nats (log)", figure(log_evidence)));

        let mut cells = Columns::default();
        cells.push("index", kept.iter().map(|&row| row as f64));
        let names = coordinates
            .iter()
            .chain([&value])
            .chain(roles.noise.map(|column| &table.names()[column]));
        for (name, column) in names.zip(&rows.columns) {
            let taken: Vec<_> = cells.iter().map(|(name, _)| name).collect();
            cells.push(&distinct_name(name, &taken), kept.iter().map(|&row| column[row]));
        }
        let of_kept = |all: Vec<String>| kept.iter().map(|&row| all[row].clone()).collect();
        let texts = roles.coordinates.iter().map(|coordinate| coordinate.texts(table).map(of_kept));
        let times = [None].into_iter().chain(texts).collect();
        let (model, origin) = (RegressionModel::new(record), Origin::of(table));
        Ok(FittedRegression { model, origin, coordinates, value, kept, cells, times, report })
    })
}

fn note_discounted(table: &Table, rows: &[usize]) -> Option<Message> {
    let places: Vec<_> = rows.iter().take(NAMED_ROWS).map(|&row| place_of(table, row)).collect();
    let more = if rows.len() > NAMED_ROWS { ", …" } else { "" };
    (!rows.is_empty()).then(|| {
        message![
            format!(
                "{} wild value(s) count for little ({}{more}); to believe them, set ",
                count(rows.len()),
                places.join(", ")
            ),
            Setting::Misfit,
            " to quadratic"
        ]
    })
}

fn fit_rows(
    table: &Table,
    roles: &Roles,
    rows: &Rows,
    options: &FitOptions,
    checked: &Checked,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<Regression> {
    let (dimension, given) = (roles.coordinates.len(), &options.model);
    if rows.incomplete() == table.row_count() {
        let lack =
            "every row lacks its value or a coordinate; fill them in, or choose columns with ";
        return Err(bad_data![lack, Setting::Value, " and ", Setting::Reading(ReadOption::Coords)]);
    }
    if rows.incomplete() > 0 {
        notes.push(message![format!(
            "skipped {} row(s) with a missing cell",
            count(rows.incomplete())
        )]);
    }
    let (points, values) = (rows.numbers(0..dimension), rows.numbers(dimension..dimension + 1));
    let noise_stds = roles.noise.map(|_| rows.numbers(dimension + 1..dimension + 2));

    // The covariance of all rows is factored in place. Too many rows are the builder's to refuse.
    if values.len() <= Regression::MAX_POINTS {
        let matrices = if checked.budget.is_some() { 2.0 } else { 1.0 };
        let bytes = matrices * size_of::<f64>() as f64 * (values.len() as f64).powi(2);
        Need { bytes, multiplies_matrices: true }.check("fit fewer rows")?;
    }
    let mut builder = Regression::builder(dimension, &points, &values).observer(observer.clone());
    if table.has_header() {
        let names = roles.coordinates.iter().map(|coordinate| coordinate.name(table));
        builder = builder.names(names, &table.names()[roles.value]);
    }
    set_given!(builder:
        kernel(checked.formula.clone()),
        tails(checked.tails),
        period(options.period),
        length_scale(given.length_scale),
        length_scales(&options.length_scales),
        signal_std(given.signal_std),
        noise_std(given.noise),
        noise_stds(&noise_stds),
        prior_mean(given.prior_mean),
        prior_mean_std(options.prior_mean_std),
    );
    let model = builder.fit().map_err(|error| rows.locate(error))?;
    if values.iter().all(|&value| value == values[0]) {
        notes.push(message![
            "the values do not vary, so they say nothing about the length scale or the stds"
        ]);
    }
    for (axis, coordinate) in roles.coordinates.iter().enumerate() {
        if values.len() > 1
            && points.iter().skip(axis).step_by(dimension).all(|&x| x == points[axis])
        {
            notes.push(message![format!(
                "{:?} is constant, so nothing is known of how the value depends on it",
                coordinate.name(table)
            )]);
        }
    }
    Ok(model)
}

impl FittedRegression {
    /// The model, to query or to save.
    pub fn model(&self) -> &RegressionModel {
        &self.model
    }

    /// The rows of the table that the model holds, counted from 0.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// Saves those rows as `.csv`, after a column `index`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save_kept(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.written_table(path, &self.cells, &self.times)
    }

    /// Its columns, parameters and evidence.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Draws the fit, and how well it predicts each value left out.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let name = self.origin.file_name();
        render(
            &self.model.0,
            name.as_ref().unwrap_or(&self.value),
            &self.coordinates[0],
            &self.value,
            format,
        )
    }
}
