//! A choice of samples: its report, pictures and files.

use std::path::Path;

use suffstat::{
    Budget, Summary,
    mrf::{FieldParameters, KeptSamples},
};
use suffstat_plot::Format;

use super::{
    figure::{Purpose, render},
    input::SampleInput,
    kept::Kept,
};
use crate::{
    array::Array,
    error::{Error, usage},
    files::Files,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, accuracy, count, figure},
    solver::Solved,
};

/// The samples that a job chose or graded.
#[derive(Clone, Debug)]
pub struct Selection {
    input: SampleInput,
    summary: Summary,
    purpose: Purpose,
    pub(super) solved: Option<Solved>,
    pub(super) scores: Option<Vec<f64>>,
    pub(super) report: Report,
}

impl Selection {
    /// What was kept, what was lost, and under which model.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The kept samples on their own, to save or to restore.
    pub fn kept(&self) -> Kept {
        Kept {
            origin: Origin::default(),
            samples: self
                .input
                .wrap
                .into_iter()
                .fold(self.summary.kept().clone(), KeptSamples::wrapped),
            source: self.input.source(),
        }
    }

    /// The [`report`](Self::report), with the size of the `.suff` file as `bytes`.
    ///
    /// # Errors
    /// The samples cannot be packed.
    pub fn report_with_bytes(&self) -> Result<Report, Error> {
        let (mut report, bytes) = (self.report.clone(), self.kept().packed()?.len());
        report.key("bytes", bytes).line("Size", format!("{} bytes as .suff", count(bytes)));
        Ok(report)
    }

    /// See [`Kept::indices`].
    pub fn indices(&self) -> Vec<usize> {
        self.kept().indices()
    }

    /// One number for each sample, in the input's shape, if they were asked for.
    pub fn scores(&self) -> Option<Array> {
        Some(self.input.source().array(self.input.samples.grid(), self.scores.as_ref()?))
    }

    /// Saves the [scores](Self::scores) in the format of `path`.
    ///
    /// # Errors
    /// They were not asked for, or the file cannot be made.
    pub fn save_scores(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        let scores = self.scores.as_ref();
        let scores =
            scores.ok_or_else(|| usage!["there are no scores; select with ", Setting::Scores])?;
        self.input.source().in_floats().save_values(files, path, self.input.samples.grid(), scores)
    }

    /// Draws the data, the kept samples, the reconstruction and its uncertainty.
    ///
    /// # Errors
    /// The uncertainty cannot be found, or the picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let title = self.input.origin.title(&self.share_kept());
        render(&self.input, &self.summary, self.purpose, title, format)
    }

    /// Draws the loss against the number of samples kept.
    ///
    /// # Errors
    /// The samples were not chosen by `select`, or the picture cannot be encoded.
    pub fn plot_loss(&self, format: Format) -> Result<Vec<u8>, Error> {
        let solved = self.solved.as_ref().ok_or_else(|| usage!["only `select` traces the loss"])?;
        solved.draw_losses(&self.input.origin, format)
    }

    /// A selection with the keys and lines that every job of this purpose reports.
    pub(super) fn new(
        input: &SampleInput,
        parameters: Option<FieldParameters>,
        summary: Summary,
        purpose: Purpose,
        notes: &[Message],
    ) -> Self {
        let (loss, observed) = (summary.loss(), input.samples.observed_count());
        let mut report = Report::new(notes);
        report
            .key("samples", observed)
            .key("missing", input.samples.grid().sample_count() - observed)
            .key("kept", summary.kept().indices().len())
            .key("loss_nats", loss.value)
            .key("loss_exact", loss.is_exact())
            .key("sigma", parameters.map(|own| own.noise_std))
            .key("mu", parameters.and_then(|own| own.smoothness))
            .key("rho", parameters.and_then(|own| own.edge_sensitivity))
            .key("rmse_with_prior", summary.rmse_with_prior())
            .key("rmse_kept_only", summary.rmse_kept_only());
        let mut selection =
            Self { input: input.clone(), summary, purpose, solved: None, scores: None, report };
        if let Some(parameters) = parameters.filter(|_| purpose == Purpose::Information) {
            selection.describe_information(parameters);
        }
        selection
    }

    fn describe_information(&mut self, parameters: FieldParameters) {
        let FieldParameters { noise_std, smoothness, edge_sensitivity, .. } = parameters;
        let [sigma, mu, rho] = [Some(noise_std), smoothness, edge_sensitivity]
            .map(|value| figure(value.unwrap_or(f64::NAN)));
        let [with_prior, alone] =
            [self.summary.rmse_with_prior(), self.summary.rmse_kept_only()].map(figure);
        let (kept, lost, noun) = (self.kept_line(), self.lost_line(), self.input.noun());
        self.report
            .line("Kept", kept)
            .line("Lost", lost)
            .line(
                "Error",
                format!("{with_prior} RMS if the edges of the whole input are still known"),
            )
            .line("", format!("{alone} RMS from the kept {noun} alone, as `restore` gives"))
            .line(
                "Model",
                format!("noise sigma {sigma}, smoothness mu {mu}, edge sensitivity rho {rho}"),
            );
    }

    pub(super) fn kept_line(&self) -> String {
        format!("{} from {}", self.share_kept(), self.input.name.name())
    }

    pub(super) fn lost_line(&self) -> String {
        let loss = self.summary.loss();
        format!("{} nats of information ({})", figure(loss.value), accuracy(loss))
    }

    /// "13,107 of 262,144 pixels (5%)".
    fn share_kept(&self) -> String {
        let (kept, all) =
            (self.summary.kept().indices().len(), self.input.samples.observed_count());
        let percent = figure(100.0 * kept as f64 / all as f64);
        let percent = if percent.contains('.') {
            percent.trim_end_matches('0').trim_end_matches('.')
        } else {
            &percent
        };
        format!("{} of {} {} ({percent}%)", count(kept), count(all), self.input.noun())
    }
}

/// The budget that was asked for, or else 5%.
pub(super) fn noted_budget(
    asked: Option<Budget>,
    input: &SampleInput,
    notes: &mut Vec<Message>,
) -> Budget {
    let available = input.samples.observed_count();
    if matches!(asked, Some(Budget::Count(count)) if count > available) {
        notes.push(message![format!(
            "there are only {} {}, so all are kept",
            count(available),
            input.noun()
        )]);
    }
    asked.unwrap_or(Budget::Share(0.05))
}
