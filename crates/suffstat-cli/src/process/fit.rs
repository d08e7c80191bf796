//! `suffstat fit`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use suffstat::gpis::{Regression, Residual};
use suffstat_io::{Outputs, Table};

use super::{
    kernel_flags::KernelFlags,
    rows::{Rows, read_table},
};
use crate::{
    flags::{self, Usage},
    plot::{FitCurve, FitFigure, Format},
    progress,
    report::{Report, count, figure, file_name, note},
};

const CURVE_POINTS: usize = 600;

/// Fit a Gaussian process to one column of a table, as a function of the others
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat fit soil.csv --value zinc -o model.json --plot fit.png"
)]
pub(crate) struct Fit {
    /// A table with a row for each measurement, at most 20,000; - is standard input
    table: PathBuf,
    /// The column to predict, by name or by number from 0
    #[arg(long, value_name = "COLUMN")]
    value: String,
    /// The columns to predict it from, which share one length scale [default: all other numbers]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    coords: Vec<String>,
    /// A column holding each measurement's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", conflicts_with = "noise")]
    noise_column: Option<String>,
    /// Save the model for `query`, as .json
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["json"]))]
    output: Option<PathBuf>,
    /// Draw the fit and how well it predicts each value left out: .png or .svg
    #[arg(long, value_name = "FILE", value_parser = flags::file(flags::PLOT_EXTENSIONS))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    model: KernelFlags,
}

/// Which columns of the table are which.
struct Roles {
    coordinates: Vec<usize>,
    value: usize,
    noise: Option<usize>,
}

impl Fit {
    pub(crate) fn run(&self) -> Result<Report> {
        let targets = || self.output.iter().chain(&self.plot).map(PathBuf::as_path);
        Outputs::check(targets(), [&self.table])?;
        let table = read_table(&self.table)?;
        let roles = self.roles(&table)?;
        let columns = roles.coordinates.iter().copied().chain([roles.value]).chain(roles.noise);
        let rows = Rows::read(&table, columns)?;
        let model =
            self.fit(&table, &roles, &rows).with_context(|| self.table.display().to_string())?;
        let value = &*table.names()[roles.value];
        let coordinates: Vec<&str> =
            roles.coordinates.iter().map(|&c| &*table.names()[c]).collect();

        let mut outputs = Outputs::new();
        if let Some(path) = &self.output {
            outputs.json(path, &model)?;
        }
        if let Some(path) = &self.plot {
            outputs
                .bytes(path, &self.draw(&model, &coordinates, value, flags::plot_format(path))?)?;
        }
        outputs.commit()?;

        let (kernel, used) = (model.kernel(), model.values().len());
        let mut report = Report::default();
        report
            .key("points", used)
            .key("kept", used)
            .key("value", value)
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
            .line("Evidence", format!("{} nats (log)", figure(model.log_evidence())))
            .wrote(targets());
        Ok(report)
    }

    fn roles(&self, table: &Table) -> Result<Roles> {
        let value = table.column(&self.value)?;
        let noise = self.noise_column.as_ref().map(|name| table.column(name)).transpose()?;
        let mut coordinates =
            self.coords.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()?;
        if coordinates.is_empty() {
            let numeric = table.numeric_columns();
            for column in (0..table.names().len()).filter(|&c| c != value && Some(c) != noise) {
                match numeric.contains(&column) {
                    true => coordinates.push(column),
                    false => note(format!(
                        "column {:?} does not hold numbers, so it is not a coordinate",
                        table.names()[column]
                    )),
                }
            }
            if coordinates.len() > 1 && coordinates[0] == 0 && starts_with_row_numbers(table) {
                note("the unnamed first column numbers the rows, so it is not a coordinate");
                coordinates.remove(0);
            }
        }
        ensure!(
            !coordinates.is_empty(),
            "{}: no other column holds numbers to predict {:?} from",
            self.table.display(),
            self.value
        );
        let mut all: Vec<usize> = coordinates.iter().copied().chain([value]).chain(noise).collect();
        all.sort_unstable();
        if let Some(pair) = all.windows(2).find(|pair| pair[0] == pair[1]) {
            let name = &table.names()[pair[0]];
            bail!(Usage(format!(
                "column {name:?} is named twice among --value, --coords and --noise-column"
            )));
        }
        Ok(Roles { coordinates, value, noise })
    }

    fn fit(&self, table: &Table, roles: &Roles, rows: &Rows) -> Result<Regression> {
        let (dimension, given) = (roles.coordinates.len(), &self.model);
        if rows.incomplete() > 0 {
            note(format!("skipped {} row(s) with a missing cell", count(rows.incomplete())));
        }
        let (points, values) = (rows.numbers(0..dimension), rows.numbers(dimension..dimension + 1));
        let noise_stds = roles.noise.map(|_| rows.numbers(dimension + 1..dimension + 2));

        let mut builder = Regression::builder(dimension, &points, &values)
            .kernel(given.kernel.kind())
            .observer(progress::bar());
        if table.has_header() {
            let names = table.names();
            builder =
                builder.names(roles.coordinates.iter().map(|&c| &names[c]), &names[roles.value]);
        }
        if let Some(length_scale) = given.length_scale {
            builder = builder.length_scale(length_scale);
        }
        if let Some(signal_std) = given.signal_std {
            builder = builder.signal_std(signal_std);
        }
        if let Some(noise) = given.noise {
            builder = builder.noise_std(noise);
        }
        if let Some(stds) = &noise_stds {
            builder = builder.noise_stds(stds);
        }
        if let Some(prior_mean) = given.prior_mean {
            builder = builder.prior_mean(prior_mean);
        }
        let model = builder.fit().map_err(|error| rows.locate(error))?;
        if values.iter().all(|&value| value == values[0]) {
            note("the values do not vary, so they say nothing about the length scale or the stds");
        }
        Ok(model)
    }

    fn draw(
        &self,
        model: &Regression,
        coordinates: &[&str],
        value_name: &str,
        format: Format,
    ) -> Result<Vec<u8>> {
        let (residuals, observed) = (model.leave_one_out(), model.values());
        let predicted: Vec<f64> =
            observed.iter().zip(&residuals).map(|(y, residual)| y - residual.value).collect();
        let predicted_std: Vec<f64> = residuals.iter().map(|&Residual { std, .. }| std).collect();
        let mut grid = Vec::new();
        if model.dimension() == 1 {
            let [low, high] = [f64::min, f64::max]
                .map(|pick| model.points().iter().copied().fold(f64::NAN, pick));
            let place = |step| (low + (high - low) * step as f64 / CURVE_POINTS as f64).min(high);
            grid.extend((0..=CURVE_POINTS).map(place));
        }
        let (mean, std) = (model.mean(&grid)?, model.std(&grid)?);
        let curve = (model.dimension() == 1).then(|| FitCurve {
            x_name: coordinates[0],
            xs: model.points(),
            grid: &grid,
            mean: &mean,
            std: &std,
        });
        let (title, subtitle) = (&file_name(&self.table), &describe(model));
        FitFigure {
            title,
            subtitle,
            value_name,
            curve,
            observed,
            predicted: &predicted,
            predicted_std: &predicted_std,
        }
        .render(format)
    }
}

/// Whether the table begins with the unnamed index that pandas and R save.
fn starts_with_row_numbers(table: &Table) -> bool {
    let is_unnamed = table.has_header() && table.names()[0] == "0" && table.names()[1] != "1";
    is_unnamed
        && (0..table.row_count())
            .all(|row| table.text(row, 0).is_some_and(|cell| cell.parse::<u32>().is_ok()))
}

fn describe(model: &Regression) -> String {
    format!(
        "{}, length scale {}, signal std {}, noise {}, prior mean {}",
        model.kernel().kind(),
        figure(model.kernel().length_scale()),
        figure(model.kernel().signal_std()),
        model.noise_std().map_or("per point".into(), figure),
        figure(model.prior_mean()),
    )
}
