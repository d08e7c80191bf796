//! Writing and reporting a choice of samples.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use suffstat::{Budget, Summary, mrf::FieldParameters};
use suffstat_io::Outputs;

use super::{figure, input::Input, source::KeptFile};
use crate::{
    flags,
    report::{Report, count, figure, note},
};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Write the kept samples: .csv to read, .json for `suffstat restore`; may be repeated
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["csv", "json"]))]
    output: Vec<PathBuf>,
    /// Draw the data, the kept samples, the reconstruction and its uncertainty (.png or .svg)
    #[arg(long, value_name = "FILE", value_parser = flags::file(flags::PLOT_EXTENSIONS))]
    plot: Option<PathBuf>,
}

/// What the samples were chosen for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Information,
    Restoring,
}

impl OutputFlags {
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.output.iter().chain(&self.plot).map(PathBuf::as_path)
    }

    pub(super) fn is_for_restore(&self) -> bool {
        self.output.iter().any(|path| flags::extension(path) == "json")
    }

    pub(super) fn stage(
        &self,
        input: &Input,
        summary: &Summary,
        purpose: Purpose,
    ) -> Result<Outputs> {
        let mut outputs = Outputs::new();
        for path in &self.output {
            match &*flags::extension(path) {
                "json" => {
                    outputs.json(path, &KeptFile::new(summary.kept().clone(), input.source()))?
                }
                _ => input.source().write_kept(&mut outputs, path, summary.kept())?,
            }
        }
        if let Some(path) = &self.plot {
            outputs
                .bytes(path, &figure::render(input, summary, purpose, flags::plot_format(path))?)?;
        }
        Ok(outputs)
    }
}

/// The budget that was asked for, or else 5%.
pub(super) fn noted_budget(asked: Option<Budget>, input: &Input) -> Budget {
    let available = input.samples.observed_count();
    if matches!(asked, Some(Budget::Count(count)) if count > available) {
        note(format!("there are only {} {}, so all are kept", count(available), input.noun()));
    }
    asked.unwrap_or(Budget::Share(0.05))
}

/// "13,107 of 262,144 pixels (5.000%)".
pub(super) fn share_kept(input: &Input, summary: &Summary) -> String {
    let (kept, all) = (summary.kept().indices().len(), input.samples.observed_count());
    let percent = figure(100.0 * kept as f64 / all as f64);
    let percent = if percent.contains('.') {
        percent.trim_end_matches('0').trim_end_matches('.')
    } else {
        &percent
    };
    format!("{} of {} {} ({percent}%)", count(kept), count(all), input.noun())
}

pub(super) fn loss(summary: &Summary) -> String {
    let accuracy = if summary.loss().is_exact() { "exact" } else { "approximate" };
    format!("{} nats of information ({accuracy})", figure(summary.loss().value))
}

/// A report with its keys, and no lines yet.
pub(super) fn keys(input: &Input, parameters: FieldParameters, summary: &Summary) -> Report {
    let loss = summary.loss();
    let FieldParameters { noise_std, smoothness, edge_sensitivity, .. } = parameters;
    let mut report = Report::default();
    report
        .key("samples", input.samples.observed_count())
        .key("missing", input.samples.grid().sample_count() - input.samples.observed_count())
        .key("kept", summary.kept().indices().len())
        .key("loss_nats", loss.value)
        .key("loss_exact", loss.is_exact())
        .key("sigma", noise_std)
        .key("mu", smoothness)
        .key("rho", edge_sensitivity)
        .key("rmse_with_prior", summary.rmse_with_prior())
        .key("rmse_kept_only", summary.rmse_kept_only());
    report
}

pub(super) fn report(input: &Input, parameters: FieldParameters, summary: &Summary) -> Report {
    let FieldParameters { noise_std, smoothness, edge_sensitivity, .. } = parameters;
    let mut report = keys(input, parameters, summary);
    let [mu, rho] = [smoothness, edge_sensitivity].map(|value| figure(value.unwrap_or(f64::NAN)));
    report
        .line("Kept", format!("{} from {}", share_kept(input, summary), input.name()))
        .line("Lost", loss(summary))
        .line(
            "Error",
            format!(
                "{} RMS if the edges of the whole input are still known",
                figure(summary.rmse_with_prior())
            ),
        )
        .line(
            "",
            format!(
                "{} RMS from the kept {} alone, as `restore` gives",
                figure(summary.rmse_kept_only()),
                input.noun()
            ),
        )
        .line(
            "Model",
            format!(
                "noise sigma {}, smoothness mu {mu}, edge sensitivity rho {rho}",
                figure(noise_std)
            ),
        );
    report
}
