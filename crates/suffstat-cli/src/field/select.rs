//! `suffstat select`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use suffstat::{
    Budget, Summary,
    info::{Cavity, Loss, Model},
    mrf::{DiscreteChain, GaussianField, StandardMisfit},
};
use suffstat_io::Outputs;

use super::{
    input::InputFlags,
    model::ModelFlags,
    outcome::{self, OutputFlags, Purpose},
};
use crate::{
    flags::{self, Usage},
    report::{self, Report},
    solver::{Method, SearchFlags, Solved},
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
    /// The solver
    #[arg(long, value_enum, default_value_t, help_heading = "Search")]
    method: Method,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
    /// The law of a signal's noise; all but the first put the signal on a grid of levels, and make --rho 0 by default
    #[arg(long, value_enum, default_value_t)]
    misfit: Misfit,
    #[command(flatten)]
    output: OutputFlags,
    /// Draw the loss against the number of samples kept, to choose a budget (.png or .svg)
    #[arg(long, value_name = "FILE", value_parser = flags::file(flags::PLOT_EXTENSIONS))]
    plot_loss: Option<PathBuf>,
    /// Write one number for each sample (.npy): the price of dropping it if kept (prune), its weight
    /// (continuation), or its effective variance (direct)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["npy"]))]
    scores: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Misfit {
    #[default]
    Quadratic,
    Absolute,
    Huber,
    Student,
}

/// What selecting under one model gave.
struct Chosen {
    solved: Solved,
    summary: Summary,
    scores: Option<Vec<f64>>,
    /// The number of levels, if the signal was put on a grid of them.
    levels: Option<usize>,
}

impl Select {
    pub(crate) fn run(&self) -> Result<Report> {
        let paths =
            || self.output.paths().chain(self.plot_loss.as_deref()).chain(self.scores.as_deref());
        Outputs::check(paths(), [&self.input.input].into_iter().chain(&self.model.guide.path))?;
        let input = self.input.read()?;
        // Couplings that loosen around a spike would take it for signal, whatever the misfit.
        let is_robust =
            !matches!(self.misfit, Misfit::Quadratic) && !input.samples.grid().is_lattice();
        let field = self.model.field(&input, is_robust.then_some(0.0))?;
        let budget =
            self.keep.or(self.max_loss.map(Budget::MaxCost)).or(self.lambda.map(Budget::Lambda));
        let budget = outcome::noted_budget(budget, &input);
        let Chosen { solved, summary, scores, levels } =
            self.choose(&field, budget).with_context(|| input.name())?;

        let mut outputs = self.output.stage(&input, &summary, Purpose::Information)?;
        if let (Some(path), Some(scores)) = (&self.scores, scores) {
            input.source().write_values(&mut outputs, path, input.samples.grid(), &scores)?;
        }
        if let Some(path) = &self.plot_loss {
            outputs.bytes(
                path,
                &solved.draw_losses(&report::file_name(&input.path), flags::plot_format(path))?,
            )?;
        }
        outputs.commit()?;

        let mut report = outcome::report(&input, field.parameters(), &summary);
        if let Some(levels) = levels {
            report
                .key("levels", levels)
                .line("", format!("the loss is that of the signal on a grid of {levels} levels"));
        }
        if let Some(path) = &solved.path {
            let bound = path.lower_bound(summary.kept().indices().len());
            report
                .key("lambda", path.last().lambda())
                .key("loss_lower_bound", bound)
                .key("relaxed_gap", path.last().gap());
            report.line(
                "Bound",
                format!("no subset of this size loses less than {} nats", report::figure(bound)),
            );
        }
        report.wrote(paths());
        if self.output.is_for_restore() {
            report
                .line("Tip", "`suffstat thin` chooses the samples that restore best on their own");
        }
        Ok(report)
    }

    fn choose(&self, field: &GaussianField, budget: Budget) -> Result<Chosen> {
        let misfit = match self.misfit {
            Misfit::Quadratic => {
                let solved = self.search.solve(self.method, budget, field, || field.search())?;
                let scores = self.scores(field, &solved, || Ok(field.effective_variances()?))?;
                return Ok(Chosen {
                    summary: suffstat::score(field, solved.selection.kept())?,
                    solved,
                    scores,
                    levels: None,
                });
            }
            _ if field.samples().grid().is_lattice() => {
                return Err(Usage("--misfit is for signals, and this is an image".into()).into());
            }
            Misfit::Absolute => StandardMisfit::Absolute,
            Misfit::Huber => StandardMisfit::huber(),
            Misfit::Student => StandardMisfit::student(),
        };
        let chain = DiscreteChain::new(field, misfit)?;
        let solved = self.search.solve(self.method, budget, &chain, || chain.search())?;
        // The variance that has the same entropy over that of the noise.
        let as_variance =
            |entropy: f64| field.parameters().noise_std.powi(2) * (2.0 * entropy).exp();
        let scores = self.scores(&chain, &solved, || {
            Ok(chain.effective_entropies()?.into_iter().map(as_variance).collect())
        })?;
        Ok(Chosen {
            summary: Summary::of_discrete(&chain, solved.selection.kept())?,
            solved,
            scores,
            levels: Some(chain.state_count()),
        })
    }

    fn scores(
        &self,
        model: &impl Model,
        solved: &Solved,
        effective_variances: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Option<Vec<f64>>> {
        let scores = match (&solved.path, self.method) {
            _ if self.scores.is_none() => return Ok(None),
            (Some(path), _) => path.last().weights().to_vec(),
            (None, Method::Direct) => effective_variances()?,
            (None, _) => {
                let weights = model.subset_weights(solved.selection.kept())?;
                let prices = Loss::new(model)?.flip_prices(&weights, &model.condition(&weights)?);
                prices
                    .into_iter()
                    .zip(weights)
                    .map(|(price, weight)| if weight > 0.0 { price } else { f64::NAN })
                    .collect()
            }
        };
        Ok(Some(scores))
    }
}
