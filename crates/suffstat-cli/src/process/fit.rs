//! `suffstat fit`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{
    self as jobs, Error, Files, FitOptions, Keep, Method, Misfit, Report, Table, Transform,
};

use super::kernel_flags::ParameterFlags;
use crate::{
    dialect_flags::HoledFlags,
    flags, printing, progress,
    search_flags::{SearchFlags, method},
};

/// Learn to predict or forecast one column of a table from the others, with intervals
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat fit soil.csv --value zinc -o model.json --plot fit.png"
)]
pub(crate) struct Fit {
    /// A table with a row for each measurement; - is standard input
    table: PathBuf,
    /// The column to predict, by name or by number from 0
    #[arg(long, value_name = "COLUMN")]
    value: String,
    /// The columns to predict it from [default: all other numbers and labels, and times in days]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    coords: Vec<String>,
    /// Columns of numbers that are labels, such as the number of a shop
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    labels: Vec<String>,
    /// A column of weights; a measurement's noise variance is inversely proportional to its weight
    #[arg(long, value_name = "COLUMN")]
    weight_column: Option<String>,
    /// A column holding each measurement's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", conflicts_with = "noise")]
    noise_column: Option<String>,
    #[command(flatten)]
    form: HoledFlags,
    /// Save the model for `query`, as .json
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["json"]))]
    output: Option<PathBuf>,
    /// Draw the fit and how well it predicts held-out rows: .png or .svg
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS))]
    plot: Option<PathBuf>,
    /// Save the kept rows, after a column `index`: .csv
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS))]
    save_kept: Option<PathBuf>,
    /// Keep only this many rows, this share of them, or as many as are worth ln n nats each [default: all]
    #[arg(long, value_name = "N|P%|auto", value_parser = str::parse::<Keep>, help_heading = "Budget")]
    keep: Option<Keep>,
    /// Keep as few rows as can be found within this loss
    #[arg(long, value_name = "NATS", value_parser = flags::non_negative, allow_negative_numbers = true, help_heading = "Budget")]
    max_loss: Option<f64>,
    #[command(flatten)]
    model: ParameterFlags,
    /// A length scale for each coordinate, as a report gives them
    #[arg(long, value_name = "L,L…", value_delimiter = ',', value_parser = flags::positive)]
    length_scales: Option<Vec<f64>>,
    /// The standard error of the prior mean, as a report gives it [default: 0 if --prior-mean is given]
    #[arg(long, value_name = "S", value_parser = flags::non_negative, allow_negative_numbers = true)]
    prior_mean_std: Option<f64>,
    /// se, matern12, matern32, matern52, rq, periodic, linear, walk, season, or sums and products such as 'walk+season*walk'; or thin-plate [default: chosen by the evidence; matern32 if its parameters are given]
    #[arg(long)]
    kernel: Option<String>,
    /// The period of a season or a periodic kernel, in the coordinates' units; for times, in days
    #[arg(long, value_name = "P", value_parser = flags::positive, allow_negative_numbers = true)]
    period: Option<f64>,
    /// Model the values or their logarithms; the numbers above are then on that scale [default: chosen with the kernel and the noise, and otherwise none]
    #[arg(long, value_parser = flags::word::<Transform>())]
    transform: Option<Transform>,
    /// The noise's law; student discounts wild values [default: chosen with the kernel, and otherwise quadratic]
    #[arg(long, value_parser = flags::among::<Misfit>(["quadratic", "student"]))]
    misfit: Option<Misfit>,
    /// Predict each point from this many nearest rows, up to 1,024; as many as there are rows make it exact, for up to 20,000 [default: exact for a series or up to 4,096 rows, and otherwise chosen]
    #[arg(long, value_name = "N")]
    neighbours: Option<usize>,
    /// The solver that chooses the rows
    #[arg(long, value_parser = method(), default_value = "prune", help_heading = "Search")]
    method: Method,
    #[command(flatten)]
    search: SearchFlags,
}

impl Fit {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.save_kept).chain(&self.plot)
    }

    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.paths(), [&self.table])?;
        let mut options = FitOptions::default();
        options.coords = self.coords.clone();
        options.noise_column = self.noise_column.clone();
        options.model = self.model.options();
        options.model.kernel = self.kernel.clone();
        options.length_scales = self.length_scales.clone();
        options.prior_mean_std = self.prior_mean_std;
        (options.period, options.neighbours) = (self.period, self.neighbours);
        (options.misfit, options.transform) = (self.misfit, self.transform);
        (options.labels, options.weight_column) = (self.labels.clone(), self.weight_column.clone());
        (options.keep, options.max_loss) = (self.keep, self.max_loss);
        (options.method, options.search) = (self.method, self.search.options());
        let fitted = jobs::fit(
            &Table::read_with(&self.table, &self.form.dialect())?,
            &self.value,
            &options,
            &progress::bar(),
        )?;
        printing::finish(fitted.report(), self.paths(), |files| {
            self.output.iter().try_for_each(|path| fitted.model().save(files, path))?;
            self.save_kept.iter().try_for_each(|path| fitted.save_kept(files, path))?;
            self.plot.iter().try_for_each(|path| files.picture(path, |format| fitted.plot(format)))
        })
    }
}
