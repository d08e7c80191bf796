//! `suffstat select`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, Keep, Method, Misfit, Report, SelectOptions};

use super::{input_flags::InputFlags, model_flags::ModelFlags, output_flags::OutputFlags};
use crate::{
    flags, printing, progress,
    search_flags::{SearchFlags, method},
};

/// Study which samples tell most about a signal or image: keep those that lose the least information
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat select camera.png --keep 5% -o kept.json --plot features.png"
)]
pub(crate) struct Select {
    #[command(flatten)]
    input: InputFlags,
    /// Keep this many samples, this share of the valid ones, or as many as are worth ln n nats each [default: 5%]
    #[arg(long, group = "budget", value_name = "N|P%|auto", value_parser = str::parse::<Keep>, help_heading = "Budget")]
    keep: Option<Keep>,
    /// Keep as few samples as can be found within this loss
    #[arg(long, group = "budget", value_name = "NATS", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_loss: Option<f64>,
    /// Keep the samples that are worth more than this many nats each
    #[arg(long, group = "budget", value_name = "L", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// The solver
    #[arg(long, value_parser = method(), default_value = "prune", help_heading = "Search")]
    method: Method,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
    /// The law of a signal's noise; all but the first put the signal on a grid of levels, and make --rho 0 by default
    #[arg(long, value_parser = flags::word::<Misfit>(), default_value = "quadratic")]
    misfit: Misfit,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    /// Draw the loss against the number of samples kept, to choose a budget (.png or .svg)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS))]
    plot_loss: Option<PathBuf>,
    /// Write one number for each sample (.npy): the price of dropping it if kept (prune), its weight
    /// (continuation), or its effective variance (direct)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["npy"]))]
    scores: Option<PathBuf>,
}

impl Select {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        let paths = || self.output.paths().chain(&self.plot_loss).chain(&self.scores);
        Files::check(paths(), [&self.input.input].into_iter().chain(&self.model.guide.path))?;
        let selection = jobs::select(&self.input.read()?, &self.options()?, &progress::bar())?;
        let mut report = printing::finish(&self.output.report(&selection)?, paths(), |files| {
            self.output.save(files, &selection)?;
            self.scores.iter().try_for_each(|path| selection.save_scores(files, path))?;
            let plot = |format| selection.plot_loss(format);
            self.plot_loss.iter().try_for_each(|path| files.picture(path, plot))
        })?;
        if self.output.is_for_restore() {
            report
                .line("Tip", "`suffstat thin` chooses the samples that restore best on their own");
        }
        Ok(report)
    }

    fn options(&self) -> Result<SelectOptions, Error> {
        let mut options = SelectOptions::default();
        options.keep = self.keep;
        options.max_loss = self.max_loss;
        options.lambda = self.lambda;
        options.method = self.method;
        options.search = self.search.options();
        options.model = self.model.options()?;
        options.scores = self.scores.is_some();
        options.misfit = self.misfit;
        Ok(options)
    }
}
