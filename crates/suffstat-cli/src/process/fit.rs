//! `suffstat fit`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, FitOptions, Report, Table};

use super::kernel_flags::KernelFlags;
use crate::{flags, printing, progress};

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
    /// The columns to predict it from, which share one length scale [default: all other numbers, and times in days]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    coords: Vec<String>,
    /// A column holding each measurement's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", conflicts_with = "noise")]
    noise_column: Option<String>,
    /// Save the model for `query`, as .json
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["json"]))]
    output: Option<PathBuf>,
    /// Draw the fit and how well it predicts each value left out: .png or .svg
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    model: KernelFlags,
}

impl Fit {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        let paths = || self.output.iter().chain(&self.plot);
        Files::check(paths(), [&self.table])?;
        let mut options = FitOptions::default();
        options.coords = self.coords.clone();
        options.noise_column = self.noise_column.clone();
        options.model = self.model.options();
        let fitted =
            jobs::fit(&Table::read(&self.table)?, &self.value, &options, &progress::bar())?;
        printing::finish(fitted.report(), paths(), |files| {
            self.output.iter().try_for_each(|path| fitted.model().save(files, path))?;
            self.plot.iter().try_for_each(|path| files.picture(path, |format| fitted.plot(format)))
        })
    }
}
