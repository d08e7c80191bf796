//! A choice of samples: its report, pictures and files.

use std::{path::Path, sync::OnceLock};

use serde_json::{Value, json};
use suffstat::{
    Summary, Thinned,
    mrf::{ChannelFit, FieldParameters, KeptSamples},
};
use suffstat_plot::Format;

use super::{
    figure::{render, render_losses},
    footprint::Footprint,
    input::SampleInput,
    kept::Kept,
    log,
    outcome::Outcome,
};
use crate::{
    array::Array,
    error::{Error, usage},
    files::Files,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, accuracy, count, figure},
    solver::Keep,
};

/// The samples that a job chose or graded.
#[derive(Clone, Debug)]
pub struct Selection {
    input: SampleInput,
    outcome: Outcome,
    is_refitted: bool,
    notes: Vec<Message>,
    report: OnceLock<Report>,
    kept: OnceLock<Kept>,
}

impl Selection {
    /// What was kept, what was lost, and under which model. The loss of a thinning is worked out at the first call.
    pub fn report(&self) -> &Report {
        // Not `get_or_init`: the model runs on rayon, which may steal a job that asks again.
        if self.report.get().is_none() {
            let _ = self.report.set(self.described());
        }
        self.report.wait()
    }

    /// The notes of the [`report`](Self::report).
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The kept samples on their own, to save or to restore.
    pub fn kept(&self) -> Kept {
        let (samples, original) = (self.outcome.kept(), Some(self.input.samples.clone()));
        let kept = || Kept::new(Origin::default(), samples.clone(), self.input.source(), original);
        self.kept.get_or_init(kept).clone()
    }

    /// The [`report`](Self::report), with the size of the `.suff` file as `bytes`.
    ///
    /// # Errors
    /// The samples cannot be packed.
    pub fn report_with_bytes(&self) -> Result<Report, Error> {
        let (mut report, bytes) = (self.report().clone(), self.kept().packed()?.len());
        report.key("bytes", bytes).line("Size", format!("{} bytes as .suff", count(bytes)));
        Ok(report)
    }

    /// See [`Kept::indices`].
    pub fn indices(&self) -> Vec<usize> {
        self.kept().indices()
    }

    /// One number for each sample, in the input's shape, if they were asked for.
    pub fn scores(&self) -> Option<Array> {
        Some(self.input.array(self.outcome.scores()?))
    }

    /// Saves the [scores](Self::scores) in the format of `path`.
    ///
    /// # Errors
    /// They were not asked for, or the file cannot be made.
    pub fn save_scores(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        let scores = self
            .outcome
            .scores()
            .ok_or_else(|| usage!["there are no scores; select with ", Setting::Scores])?;
        self.input.save_floats(files, path, scores)
    }

    /// Draws the data, the kept samples, the reconstruction and its uncertainty.
    ///
    /// # Errors
    /// The uncertainty cannot be found, or the picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let title = self.input.origin.title(&share_kept(&self.input, self.outcome.kept()));
        render(&self.input, &self.outcome, title, format)
    }

    /// Draws the loss against the number of samples kept.
    ///
    /// # Errors
    /// The samples were not chosen by `select`, or the picture cannot be encoded.
    pub fn plot_loss(&self, format: Format) -> Result<Vec<u8>, Error> {
        let solved = self.outcome.summary().and_then(Summary::solved);
        let solved = solved.ok_or_else(|| usage!["only `select` traces the loss"])?;
        render_losses(solved, &self.input.origin, format)
    }

    pub(super) fn of_summary(input: &SampleInput, summary: Summary, notes: &[Message]) -> Self {
        Self::new(input, Outcome::Graded(summary.into()), notes)
    }

    pub(super) fn of_thinned(
        input: &SampleInput,
        thinned: Thinned,
        is_refitted: bool,
        notes: &[Message],
    ) -> Self {
        let is_costly = thinned.has_summary_pending() && input.signal().is_none();
        if is_costly && input.check_memory(&Footprint::GRADE).is_err() {
            let note = message![
                "the loss is not reported, as working it out would take more memory than is free"
            ];
            let notes = [notes, &[note]].concat();
            return Self {
                is_refitted,
                ..Self::new(input, Outcome::Ungraded(thinned.into()), &notes)
            };
        }
        Self { is_refitted, ..Self::new(input, Outcome::Thinned(thinned.into()), notes) }
    }

    fn new(input: &SampleInput, outcome: Outcome, notes: &[Message]) -> Self {
        Self {
            input: input.clone(),
            outcome,
            is_refitted: false,
            notes: notes.to_vec(),
            report: OnceLock::new(),
            kept: OnceLock::new(),
        }
    }

    /// The keys of the model are null for an image that keeps every pixel on levels.
    fn described(&self) -> Report {
        let Self { input, outcome, .. } = self;
        let (summary, observed) = (outcome.summary(), input.samples.observed_count());
        let (loss, parameters) = (summary.map(Summary::loss), summary.map(Summary::parameters));
        let mut report = Report::new(&self.notes);
        report
            .key("samples", observed)
            .key("missing", input.samples.grid().sample_count() - observed)
            .key("kept", outcome.kept().indices().len())
            .key("loss_nats", loss.map(|loss| loss.value))
            .key("loss_exact", loss.is_some_and(|loss| loss.is_exact()))
            .key("sigma", parameters.map(|own| own.noise_std))
            .key("mu", parameters.and_then(|own| own.smoothness))
            .key("rho", parameters.and_then(|own| own.edge_sensitivity))
            .key("rmse_with_prior", summary.map(Summary::rmse_with_prior))
            .key("rmse_kept_only", outcome.rmse());
        match outcome {
            Outcome::Graded(summary) => describe_information(&mut report, input, summary),
            Outcome::Thinned(thinned) | Outcome::Ungraded(thinned) => {
                self.describe_errors(&mut report, thinned)
            }
        }
        if input.signal().is_none() && outcome.fits().len() > 1 {
            describe_columns(&mut report, "Channels", &input.channel_names(), outcome.fits());
        }
        if let Some(signal) = input.signal() {
            describe_columns(&mut report, "Columns", signal.channel_names(), outcome.fits());
            let texts: Vec<_> = log::text_names(signal).collect();
            if !texts.is_empty() {
                report.line("Text", format!("{}, exactly", texts.join(", ")));
            }
        }
        report
    }

    fn describe_errors(&self, report: &mut Report, thinned: &Thinned) {
        let kept = thinned.kept();
        let is_rounded =
            self.is_refitted && kept.indices().len() == self.input.samples.observed_count();
        let refitted = match self.is_refitted {
            true if is_rounded => ", rounded within the bound",
            true => ", with refitted values",
            false => "",
        };
        report
            .key("max_error", thinned.max_error())
            .line("Kept", kept_line(&self.input, kept) + refitted);
        // Columns in different units have no error in common.
        if self.input.signal().is_none_or(|signal| signal.channel_names().len() == 1) {
            report
                .line("Error", errors(ChannelFit::pooled(thinned.fits())) + ", as `restore` gives");
        }
        // The loss is that of dropping rows, and would say 0 of values that were all rounded.
        if let Some(summary) = self.outcome.summary().filter(|_| !is_rounded) {
            report.line("Lost", lost_line(summary));
        }
    }
}

fn errors(fit: ChannelFit) -> String {
    format!("{} RMS and {} at most", figure(fit.rmse), figure(fit.max_error))
}

/// The key `columns`, and if there are several a line for each.
pub(super) fn describe_columns(
    report: &mut Report,
    heading: &'static str,
    names: &[String],
    fits: &[ChannelFit],
) {
    const SHOWN: usize = 30;
    let column = |(name, fit): (&String, &ChannelFit)| json!({"name": name, "valid": fit.valid, "rmse": fit.rmse, "max_error": fit.max_error});
    report.key("columns", Value::from_iter(names.iter().zip(fits).map(column)));
    let width = names.iter().take(SHOWN).map(|name| name.chars().count()).max().unwrap_or(0);
    for (place, (name, &fit)) in
        names.iter().zip(fits).enumerate().take(SHOWN).filter(|_| names.len() > 1)
    {
        let line = format!("{name:width$}  {} values, off by {}", count(fit.valid), errors(fit));
        report.line(if place == 0 { heading } else { "" }, line);
    }
    if names.len() > SHOWN {
        report.line("", format!("and {} more", count(names.len() - SHOWN)));
    }
}

fn describe_information(report: &mut Report, input: &SampleInput, summary: &Summary) {
    let FieldParameters { noise_std, smoothness, edge_sensitivity, .. } = summary.parameters();
    let [sigma, mu, rho] = [Some(noise_std), smoothness, edge_sensitivity]
        .map(|value| figure(value.unwrap_or(f64::NAN)));
    let [with_prior, alone] = [summary.rmse_with_prior(), summary.rmse_kept_only()].map(figure);
    let noun = input.noun();
    report
        .line("Kept", kept_line(input, summary.kept()))
        .line("Lost", lost_line(summary))
        .line("Error", format!("{with_prior} RMS if the edges of the whole input are still known"))
        .line("", format!("{alone} RMS from the kept {noun} alone, as `restore` gives"))
        .line(
            "Model",
            format!("noise sigma {sigma}, smoothness mu {mu}, edge sensitivity rho {rho}"),
        );
    if let Some(levels) = summary.levels().map(|levels| levels.count) {
        report
            .key("levels", levels)
            .line("", format!("the loss is that of the signal on a grid of {levels} levels"));
    }
    if let Some(path) = summary.solved().and_then(|solved| solved.path.as_ref()) {
        let bound = path.lower_bound(summary.kept().indices().len());
        report
            .key("lambda", path.last().lambda())
            .key("loss_lower_bound", bound)
            .key("relaxed_gap", path.last().gap())
            .line(
                "Bound",
                format!("no subset of this size loses less than {} nats", figure(bound)),
            );
    }
}

fn kept_line(input: &SampleInput, kept: &KeptSamples) -> String {
    format!("{} from {}", share_kept(input, kept), input.name.name())
}

fn lost_line(summary: &Summary) -> String {
    format!("{} nats of information ({})", figure(summary.loss().value), accuracy(summary.loss()))
}

/// "13,107 of 262,144 pixels (5%)".
fn share_kept(input: &SampleInput, kept: &KeptSamples) -> String {
    let (kept, all) = (kept.indices().len(), input.samples.observed_count());
    let percent = figure(100.0 * kept as f64 / all as f64);
    let percent = if percent.contains('.') {
        percent.trim_end_matches('0').trim_end_matches('.')
    } else {
        &percent
    };
    format!("{} of {} {} ({percent}%)", count(kept), count(all), input.noun())
}

/// A note if more samples were asked for than there are.
pub(super) fn note_surplus(keep: Option<Keep>, input: &SampleInput) -> Option<Message> {
    let available = input.samples.observed_count();
    matches!(keep, Some(Keep::Count(asked)) if asked > available).then(|| {
        message![format!("there are only {} {}, so all are kept", count(available), input.noun())]
    })
}
