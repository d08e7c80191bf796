//! `suffstat thin`.

use anyhow::{Context, Result, bail};
use clap::Args;
use suffstat::{
    Budget, Summary,
    mrf::{GaussianField, Restoration},
};
use suffstat_io::Outputs;

use super::{
    input::{Input, InputFlags},
    model::GuideFlag,
    outcome::{self, OutputFlags, Purpose},
};
use crate::{
    flags::{self, Usage},
    report::{Report, figure},
    solver::SearchFlags,
};

/// Keep the samples of a signal or image that restore best on their own
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat thin log.csv --max-rmse 0.5 -o kept.json --plot thinned.png"
)]
pub(crate) struct Thin {
    #[command(flatten)]
    input: InputFlags,
    /// Keep this many samples, or this share of the valid ones [default: 5%]
    #[arg(long, group = "budget", value_name = "N|P%", value_parser = flags::size, help_heading = "Budget")]
    keep: Option<Budget>,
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
    output: OutputFlags,
}

impl Thin {
    pub(crate) fn run(&self) -> Result<Report> {
        Outputs::check(
            self.output.paths(),
            [&self.input.input].into_iter().chain(&self.guide.path),
        )?;
        let input = self.input.read()?;
        if self.max_error.is_some() && input.samples.grid().height() > 1 {
            bail!(Usage("--max-error is for signals; give an image --max-rmse".into()));
        }
        let field = self.guide.field(&input, GaussianField::builder(&input.samples))?;
        let restoration = self.choose(&input, &field).with_context(|| input.name())?;
        let summary = Summary::of_restoration(&field, restoration).with_context(|| input.name())?;
        self.output.stage(&input, &summary, Purpose::Restoring)?.commit()?;

        let pairs = input.samples.values().iter().zip(summary.kept_only());
        let max_error = pairs.map(|(data, restored)| (data - restored).abs()).fold(0.0, f64::max);
        let mut report = outcome::keys(&input, field.parameters(), &summary);
        let values = if self.refit_values { ", with refitted values" } else { "" };
        let [rmse, worst] = [summary.rmse_kept_only(), max_error].map(figure);
        report
            .key("max_error", max_error)
            .line(
                "Kept",
                format!("{} from {}{values}", outcome::share_kept(&input, &summary), input.name()),
            )
            .line("Error", format!("{rmse} RMS and {worst} at most, as `restore` gives"))
            .line("Lost", outcome::loss(&summary))
            .wrote(self.output.paths());
        Ok(report)
    }

    fn choose(&self, input: &Input, field: &GaussianField) -> Result<Restoration> {
        let interpolation = field.interpolation().refit_values(self.refit_values);
        if let Some(bound) = self.max_error {
            return Ok(interpolation.within(bound)?);
        }
        let max_cost = self.max_rmse.map(|rmse| Budget::MaxCost((rmse * rmse).min(f64::MAX)));
        // The columns of a log seldom share a unit, but a bound on their error says that they do.
        let interpolation = interpolation
            .balance_channels(max_cost.is_none() && !input.samples.grid().is_lattice());
        let budget = outcome::noted_budget(self.keep.or(max_cost), input);
        Ok(suffstat::thin_with(&interpolation, &self.search.prune(budget))?)
    }
}
