//! Fitting one column of a table, as a function of the others.

use suffstat::{gpis::Regression, info::Observer};
use suffstat_io::ReadOption;
use suffstat_plot::Format;

use super::{
    figure::{describe, render},
    model::RegressionModel,
    record::RegressionRecord,
    roles::Roles,
};
use crate::{
    checks::at_most_one,
    error::{Error, Result, bad_data, noting},
    given::set_given,
    kernel::KernelOptions,
    memory::Need,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, count, figure},
    table::{Rows, Table},
};

/// The options of [`fit`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// The columns to predict from, which share one length scale; all other numbers and times if
    /// empty. Times are counted in days.
    pub coords: Vec<String>,
    /// A column holding each measurement's noise, as a standard deviation.
    pub noise_column: Option<String>,
    /// The prior and the noise.
    pub model: KernelOptions,
}

/// A regression, and how it was fitted.
#[derive(Clone, Debug)]
pub struct FittedRegression {
    model: RegressionModel,
    origin: Origin,
    coordinates: Vec<String>,
    value: String,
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
    let FitOptions { coords, noise_column, model: given } = options;
    given.check()?;
    at_most_one(&[
        (Setting::NoiseColumn, noise_column.is_some()),
        (Setting::Noise, given.noise.is_some()),
    ])?;
    noting(|notes| {
        notes.extend(table.notes());
        let roles = Roles::assign(table, value, coords, noise_column.as_deref(), notes)?;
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
        let model = table.origin.blame(fit_rows(table, &roles, &rows, given, observer, notes))?;
        let value = table.names()[roles.value].clone();
        let coordinates: Vec<String> =
            roles.coordinates.iter().map(|coordinate| coordinate.name(table)).collect();

        let (kernel, used) = (model.kernel(), model.values().len());
        let mut report = Report::new(notes);
        report
            .key("points", used)
            .key("kept", used)
            .key("value", &*value)
            .key("coords", &*coordinates)
            .key("kernel", kernel.kind().to_string())
            .key("length_scale", kernel.length_scale())
            .key("signal_std", kernel.signal_std())
            .key("noise", model.noise_std())
            .key("normal_noise", None::<f64>)
            .key("prior_mean", model.prior_mean())
            .key("log_evidence", model.log_evidence());
        report
            .line(
                "Fitted",
                format!("{value} from {} at {} points", coordinates.join(", "), count(used)),
            )
            .line("Model", describe(&model))
            .line("Evidence", format!("{} nats (log)", figure(model.log_evidence())));
        let model = RegressionModel::new(RegressionRecord { regression: model, times });
        let origin = table.origin.clone();
        Ok(FittedRegression { model, origin, coordinates, value, report })
    })
}

fn fit_rows(
    table: &Table,
    roles: &Roles,
    rows: &Rows,
    given: &KernelOptions,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<Regression> {
    let dimension = roles.coordinates.len();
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
        let bytes = size_of::<f64>() as f64 * (values.len() as f64).powi(2);
        Need { bytes, multiplies_matrices: true }.check("fit fewer rows")?;
    }
    let mut builder = Regression::builder(dimension, &points, &values)
        .kernel(given.kernel.unwrap_or_default())
        .observer(observer.clone());
    if table.has_header() {
        let names = roles.coordinates.iter().map(|coordinate| coordinate.name(table));
        builder = builder.names(names, &table.names()[roles.value]);
    }
    set_given!(builder:
        length_scale(given.length_scale),
        signal_std(given.signal_std),
        noise_std(given.noise),
        noise_stds(&noise_stds),
        prior_mean(given.prior_mean),
    );
    let model = builder.fit().map_err(|error| rows.locate(error))?;
    if values.iter().all(|&value| value == values[0]) {
        notes.push(message![
            "the values do not vary, so they say nothing about the length scale or the stds"
        ]);
    }
    Ok(model)
}

impl FittedRegression {
    /// The model, to query or to save.
    pub fn model(&self) -> &RegressionModel {
        &self.model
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
