//! `suffstat select`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use suffstat::{
    Budget, Summary,
    info::{Scope, Search},
    solvers::Prune,
};
use suffstat_io::Outputs;

use super::{
    input::InputFlags,
    model::ModelFlags,
    outcome::{self, OutputFlags},
};
use crate::{
    flags::{self, Effort},
    progress,
    report::{self, Report},
};

/// Keep the samples of a signal or image that lose the least information
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat select camera.png --keep 5% -o kept.json --plot features.png"
)]
pub(crate) struct Select {
    #[command(flatten)]
    input: InputFlags,
    /// Keep this many samples, this share of the valid ones, or as many as are worth ln n nats each [default: 5%]
    #[arg(long, group = "budget", value_name = "N|P%|auto", value_parser = flags::keep, help_heading = "Budget")]
    keep: Option<Budget>,
    /// Keep as few samples as can be found within this loss
    #[arg(long, group = "budget", value_name = "NATS", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_loss: Option<f64>,
    /// Keep the samples that are worth more than this many nats each
    #[arg(long, group = "budget", value_name = "L", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// How long to search
    #[arg(long, value_enum, default_value_t, help_heading = "Search")]
    effort: Effort,
    /// The seed of the search
    #[arg(long, default_value_t, value_name = "N", help_heading = "Search")]
    seed: u64,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    output: OutputFlags,
    /// Write the price in nats of dropping each kept sample (.npy, NaN elsewhere)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["npy"]))]
    scores: Option<PathBuf>,
}

impl Select {
    pub(crate) fn run(&self) -> Result<Report> {
        let paths = || self.output.paths().chain(self.scores.as_deref());
        Outputs::check(paths(), [&self.input.input].into_iter().chain(&self.model.guide))?;
        let input = self.input.read()?;
        let field = self.model.field(&input)?;
        let budget = self
            .keep
            .or(self.max_loss.map(Budget::MaxCost))
            .or(self.lambda.map(Budget::Lambda))
            .unwrap_or(Budget::Share(0.05));
        if matches!(budget, Budget::Count(count) if count > input.samples.observed_count()) {
            report::note(format!(
                "there are only {} {}, so all are kept",
                input.samples.observed_count(),
                input.noun()
            ));
        }

        let mut search = field.search().with_context(|| input.name())?;
        let selection = Prune::new(budget)
            .effort(self.effort.into())
            .seed(self.seed)
            .observer(progress::bar())
            .run(&mut *search);
        let summary = Summary::new(&field, &selection.with_context(|| input.name())?)?;

        let mut outputs = self.output.stage(&input, &summary)?;
        if let Some(path) = &self.scores {
            input.source().write_values(
                &mut outputs,
                path,
                input.samples.grid(),
                &drop_prices(&mut *search)?,
            )?;
        }
        outputs.commit()?;
        let mut report = outcome::report(&input, field.parameters(), &summary);
        report.wrote(paths());
        if self.output.is_for_restore() {
            report
                .line("Tip", "`suffstat thin` chooses the samples that restore best on their own");
        }
        Ok(report)
    }
}

fn drop_prices(search: &mut dyn Search) -> Result<Vec<f64>> {
    let (mut flips, mut prices) = (Vec::new(), vec![f64::NAN; search.sample_count()]);
    search.prices(Scope::Drops, &mut flips)?;
    flips.iter().for_each(|flip| prices[flip.sample] = flip.price);
    Ok(prices)
}
