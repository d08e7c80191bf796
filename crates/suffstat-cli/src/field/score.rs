//! `suffstat score`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, Positions, Report};

use super::{input_flags::InputFlags, model_flags::ModelFlags, output_flags::OutputFlags};
use crate::progress;

/// Grade your own choice of samples as `select` grades its own
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat score camera.png --kept kept.csv")]
pub(crate) struct Score {
    #[command(flatten)]
    input: InputFlags,
    /// The kept positions, from 0: a table with an `index` column, or `row` and `col`; or a kept .json
    #[arg(long, value_name = "FILE")]
    kept: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
}

impl Score {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(
            self.output.paths(),
            [&self.input.input, &self.kept].into_iter().chain(&self.model.guide.path),
        )?;
        let (input, kept) = (self.input.read()?, Positions::File(self.kept.clone()));
        let scored = jobs::score(&input, &kept, &self.model.options()?, &progress::bar())?;
        self.output.finish(&scored)
    }
}
