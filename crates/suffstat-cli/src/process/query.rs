//! `suffstat query`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, Model, Places, Report};

use crate::{dialect_flags::DialectFlags, flags, printing, progress};

/// Ask a saved model for its mean and standard deviation at new points
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat query model.json places.csv -o answers.csv")]
pub(crate) struct Query {
    /// The .json file that `fit`, `place` or `surface --save` wrote
    #[arg(value_parser = flags::file(&["json"]))]
    model: PathBuf,
    /// The points, or a placement's readings; columns are matched by name, or else by position
    points: PathBuf,
    /// The coordinates, `mean` and `std` (without noise), and for a surface `p_inside`, the normal, the signed distance, its gradient and `seen`: .csv, or - for standard output
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS))]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    form: DialectFlags,
}

impl Query {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check([&self.output], [&self.model, &self.points])?;
        let (model, places) =
            (Model::read(&self.model)?, Places::File(self.points.clone(), self.form.dialect()));
        let answers = jobs::query(&model, &places, &progress::bar())?;
        printing::finish(answers.report(), [&self.output], |files| {
            answers.save(files, &self.output)
        })
    }
}
