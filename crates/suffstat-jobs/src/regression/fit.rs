//! Fitting one column of a table, as a function of the others.

use std::path::Path;

use suffstat::{
    gpis::Regression,
    info::{Accuracy, Cost, Observer},
};
use suffstat_io::{ReadOption, Table};
use suffstat_plot::Format;

use super::{
    doubted::Doubted,
    figure::render,
    input::Input,
    model::RegressionModel,
    options::{Checked, FitOptions},
    record::RegressionRecord,
    roles::Roles,
    summary::{Estimation, describe},
};
use crate::{
    array::Columns,
    error::{Error, Result, bad_data, noting},
    files::Files,
    given::set_given,
    memory::Need,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, accuracy, count, figure},
    solver::Solver,
};

/// A regression, and how it was fitted.
#[derive(Clone, Debug)]
pub struct FittedRegression {
    model: RegressionModel,
    origin: Origin,
    coordinates: Vec<String>,
    value: String,
    kept: Vec<usize>,
    /// The index and cells of the kept rows, and for each of the first columns its texts if it is a time or a label.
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
        let input = Input::read(table, Roles::assign(table, value, options, notes)?, notes)?;
        let whole =
            Origin::of(table).blame(fit_rows(table, &input, options, &checked, observer, notes))?;
        let (value, rows) = (table.names()[input.roles.value].clone(), &input.rows);
        let (used, coordinates) = (table.row_count() - rows.incomplete(), input.names.clone());
        let doubted = Doubted::of(&whole, rows);
        notes.extend(doubted.notes(table));
        let estimation = Estimation::of(&whole);

        let (regression, loss) = match checked.budget {
            None => (whole, Cost::new(0.0, Accuracy::Exact)),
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
                (whole.keeping(chosen.kept())?, chosen.cost())
            }
        };
        let kept = rows.in_table(regression.rows());
        let (cells, times) = input.cells(table, &kept);
        let record = RegressionRecord { regression, times: input.times, labels: input.labels };
        let mut report = Report::new(notes);
        report
            .key("points", used)
            .key("kept", kept.len())
            .key("loss_nats", loss.value)
            .key("loss_exact", loss.is_exact())
            .key("value", &*value)
            .key("coords", &*coordinates)
            .key("discounted", doubted.discounted)
            .key("fills", doubted.fills)
            .key("copies", doubted.copies)
            .line(
                "Fitted",
                format!("{value} from {} at {} points", coordinates.join(", "), count(used)),
            );
        if checked.budget.is_some() {
            report.line("Kept", format!("{} of them", count(kept.len())));
            report.line("Lost", format!("{} nats ({})", figure(loss.value), accuracy(loss)));
        }
        describe(&mut report, &record, &estimation);

        let (model, origin) = (RegressionModel::new(record), Origin::of(table));
        Ok(FittedRegression { model, origin, coordinates, value, kept, cells, times, report })
    })
}

fn fit_rows(
    table: &Table,
    input: &Input,
    options: &FitOptions,
    checked: &Checked,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<Regression> {
    let Input { roles, rows, names, .. } = input;
    let (dimension, given) = (names.len(), &options.model);
    if rows.incomplete() == table.row_count() {
        let lack =
            "every row lacks its value or a coordinate; fill them in, or choose columns with ";
        return Err(bad_data![lack, Setting::Value, " and ", Setting::Reading(ReadOption::Coords)]);
    }
    notes.extend(input.note_incomplete(table));
    let (points, values) = (rows.numbers(0..dimension), rows.numbers(dimension..dimension + 1));
    let mut extras = (dimension + 1..).map(|column| rows.numbers(column..column + 1));
    let [noise_stds, weights] =
        [roles.noise, roles.weight].map(|role| role.and_then(|_| extras.next()));

    // Past a stated limit, that limit is the error, whatever memory there is.
    let is_exact = dimension > 1 && options.neighbours.is_some_and(|count| count >= values.len());
    let most = if is_exact { Regression::MAX_EXACT_POINTS } else { Regression::MAX_POINTS };
    if values.len() <= most {
        need(values.len(), dimension, options, checked).check("fit fewer rows")?;
    }
    let mut builder = Regression::builder(dimension, &points, &values)
        .coordinates(input.kinds())
        .observer(observer.clone());
    if table.has_header() {
        builder = builder.names(names, &table.names()[roles.value]);
    }
    set_given!(builder:
        kernel(checked.formula.clone()),
        tails(checked.tails),
        transform(options.transform),
        weights(&weights),
        period(options.period),
        length_scale(given.length_scale),
        length_scales(&options.length_scales),
        signal_std(given.signal_std),
        noise_std(given.noise),
        noise_stds(&noise_stds),
        prior_mean(given.prior_mean),
        prior_mean_std(options.prior_mean_std),
        neighbours(options.neighbours),
    );
    let model = builder.fit().map_err(|error| rows.locate(error))?;
    if values.iter().all(|&value| value == values[0]) {
        notes.push(message![
            "the values do not vary, so they say nothing about the length scale or the stds"
        ]);
    }
    for (axis, name) in names.iter().enumerate() {
        if values.len() > 1
            && points.iter().skip(axis).step_by(dimension).all(|&x| x == points[axis])
        {
            notes.push(message![format!(
                "{name:?} is constant, so nothing is known of how the value depends on it"
            )]);
        }
    }
    Ok(model)
}

/// The figures are fitted to the peak resident size of runs on up to 5 million rows.
fn need(rows: usize, dimension: usize, options: &FitOptions, checked: &Checked) -> Need {
    const ROW_BYTES: f64 = 330.0;
    const COORDINATE_BYTES: f64 = 110.0;
    let is_series = dimension == 1 && checked.formula.is_none();
    let most_factored = match (is_series, checked.budget) {
        (true, None) => 0,
        (true, Some(_)) => Regression::MAX_EXACT_POINTS,
        _ => {
            options.neighbours.unwrap_or(Regression::EXACT_POINTS).min(Regression::MAX_EXACT_POINTS)
        }
    };
    // A covariance is factored in place, and a second time to be widened or to choose rows.
    let matrices =
        if checked.budget.is_some() || options.model.noise.is_none() { 2.0 } else { 1.0 };
    let factored = if rows <= most_factored { (rows as f64).powi(2) } else { 0.0 };
    let bytes = rows as f64 * (ROW_BYTES + COORDINATE_BYTES * dimension as f64)
        + matrices * size_of::<f64>() as f64 * factored;
    Need { bytes, multiplies_matrices: !is_series || checked.budget.is_some() }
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

    /// Draws the fit, and how well it predicts held-out rows.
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
