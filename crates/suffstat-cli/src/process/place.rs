//! `suffstat place`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, Keep, PlaceOptions, Readings, Report, Scale};

use crate::{dialect_flags::HoledFlags, flags, printing, progress, search_flags::SearchFlags};

/// Choose sensors or pixels before measuring, from a history of what all of them read
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat place stations.csv --keep 3 -o model.json --plot error.png"
)]
pub(crate) struct Place {
    /// A table with a column for each candidate and a row for each reading, or an N×H×W .npy stack of images; holes are allowed
    history: PathBuf,
    /// The candidates [default: all columns of numbers that are not times]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    column: Vec<String>,
    /// The time column, which is no candidate, or "none" [default: the evident one]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    #[command(flatten)]
    form: HoledFlags,
    /// Choose this many sensors, or this share of them [default: those that each explain 1% of the variance]
    #[arg(long, value_name = "N|P%", value_parser = Keep::size)]
    keep: Option<Keep>,
    /// Choose as few as can be found whose error on later rows is within this
    #[arg(long, value_name = "E", value_parser = flags::non_negative, allow_negative_numbers = true)]
    max_rmse: Option<f64>,
    /// Sensors that are there already; they stay, and count toward --keep
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    installed: Vec<String>,
    /// Count errors in each column's own stds, or in the unit that they have in common [default: each; common for images and under --max-rmse]
    #[arg(long, value_parser = flags::word::<Scale>())]
    scale: Option<Scale>,
    /// Save the model, with which `query` fills in the other columns, as .json
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["json"]))]
    output: Option<PathBuf>,
    /// Draw the error against the number of sensors: .png or .svg
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    search: SearchFlags,
}

impl Place {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        let paths = || self.output.iter().chain(&self.plot);
        Files::check(paths(), [&self.history])?;
        let mut options = PlaceOptions::default();
        (options.columns, options.time) = (self.column.clone(), self.time.clone());
        (options.keep, options.max_rmse) = (self.keep, self.max_rmse);
        (options.scale, options.installed) = (self.scale, self.installed.clone());
        options.search = self.search.options();
        let placed = jobs::place(
            &Readings::read(&self.history, &self.form.dialect())?,
            &options,
            &progress::bar(),
        )?;
        printing::finish(placed.report(), paths(), |files| {
            self.output.iter().try_for_each(|path| placed.model().save(files, path))?;
            self.plot.iter().try_for_each(|path| files.picture(path, |format| placed.plot(format)))
        })
    }
}
