//! `suffstat query`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, Model, Places, Report};

use crate::{dialect_flags::HoledFlags, flags, printing, progress};

/// Ask a saved model for its mean and standard deviation at new points
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat query model.json places.csv -o answers.csv")]
pub(crate) struct Query {
    /// The .json file that `fit`, `place` or `surface --save` wrote
    #[arg(value_parser = flags::file(&["json"]))]
    model: PathBuf,
    /// The points, or a placement's readings; columns are matched by name, or else by position
    points: PathBuf,
    /// The coordinates, `mean` and `std` (without noise); for a regression a new reading's `noise`, `lower` and `upper`; for a surface `p_inside`, the normal, the signed distance, its gradient and `seen`: .csv, or - for standard output
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS))]
    pub(crate) output: PathBuf,
    /// The probability that a new reading lies from `lower` to `upper` [default: 0.95]
    #[arg(long, value_name = "P", value_parser = flags::finite, allow_negative_numbers = true)]
    interval: Option<f64>,
    #[command(flatten)]
    form: HoledFlags,
}

impl Query {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check([&self.output], [&self.model, &self.points])?;
        let (model, places) =
            (Model::read(&self.model)?, Places::File(self.points.clone(), self.form.dialect()));
        let answers = jobs::query(&model, &places, self.interval, &progress::bar())?;
        printing::finish(answers.report(), [&self.output], |files| {
            answers.save(files, &self.output)
        })
    }
}
