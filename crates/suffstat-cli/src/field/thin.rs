//! `suffstat thin`.

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, Keep, Report, ThinOptions};

use super::{
    input_flags::{InputFlags, read_guide},
    model_flags::GuideFlag,
    output_flags::OutputFlags,
};
use crate::{flags, printing, progress, search_flags::SearchFlags};

/// Keep the samples of a signal or image that restore best on their own
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat thin log.csv --max-rmse 0.5 -o kept.json --plot thinned.png"
)]
pub(crate) struct Thin {
    #[command(flatten)]
    input: InputFlags,
    /// Keep this many samples, or this share of the valid ones [default: 5%]
    #[arg(long, group = "budget", value_name = "N|P%", value_parser = Keep::size, help_heading = "Budget")]
    keep: Option<Keep>,
    /// Keep as few samples as can be found within this root-mean-square error, in the input's units
    #[arg(long, group = "budget", value_name = "E", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_rmse: Option<f64>,
    /// Keep as few samples of a signal as can be found with no sample restored further off than this
    #[arg(long, group = "budget", value_name = "E", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true, conflicts_with = "refit_values")]
    max_error: Option<f64>,
    /// Store the values that restore best, in place of the measured ones
    #[arg(long, help_heading = "Restoring")]
    refit_values: bool,
    #[command(flatten, next_help_heading = "Restoring")]
    guide: GuideFlag,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
}

impl Thin {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.output.paths(), [&self.input.input].into_iter().chain(&self.guide.path))?;
        let input = self.input.read()?;
        let mut options = ThinOptions::default();
        options.keep = self.keep;
        options.max_rmse = self.max_rmse;
        options.max_error = self.max_error;
        options.refit_values = self.refit_values;
        options.guide = read_guide(self.guide.path.as_deref())?;
        options.search = self.search.options();
        let thinned = jobs::thin(&input, &options, &progress::bar())?;
        printing::finish(thinned.report(), self.output.paths(), |files| {
            self.output.save(files, &thinned)
        })
    }
}
