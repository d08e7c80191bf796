//! The samples that restore best on their own.

use suffstat::{
    Budget, Summary,
    info::Observer,
    mrf::{FieldParameters, GaussianField, Restoration, Wrap},
};

use super::{
    figure::Purpose,
    footprint::Footprint,
    input::SampleInput,
    model::FieldOptions,
    selection::{Selection, noted_budget},
};
use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, noting, usage},
    message::{Message, Setting},
    names::Named,
    report::figure,
    solver::{Keep, Method, SearchOptions, Solver},
};

/// The options of [`thin`]. At most one budget may be given; without any, 5% are kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ThinOptions {
    /// A budget: a count or a share.
    pub keep: Option<Keep>,
    /// A budget: as few samples as can be found within this root-mean-square error.
    pub max_rmse: Option<f64>,
    /// A budget for a signal: no sample is restored further off than this.
    pub max_error: Option<f64>,
    /// A budget: such a bound for each channel.
    pub max_errors: Vec<f64>,
    /// Keep the least and the greatest value of each channel. Not with `refit_values`.
    pub keep_extremes: bool,
    /// What a signal's squared error is counted for.
    pub weight: Weight,
    /// A signal's values come round with this period, as angles do.
    pub period: Option<f64>,
    /// Store the values that restore best, in place of the measured ones. Under a bound on every sample of
    /// a signal, store those that take the fewest bytes.
    pub refit_values: bool,
    /// How an image is restored. By default it is Laplace's equation, or triangles under a bound on every pixel.
    pub interpolate: Option<Interpolate>,
    /// Take the edges from this image; restoring a saved file needs it too.
    pub guide: Option<SampleInput>,
    /// How the solver searches.
    pub search: SearchOptions,
}

/// What a signal's squared error is counted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weight {
    /// Each sample.
    #[default]
    Samples,
    /// Each unit of time.
    Time,
}

impl Named for Weight {
    const SETTING: Setting = Setting::Weight;
    const NAMES: &[(&str, Self)] = &[("samples", Self::Samples), ("time", Self::Time)];
}

/// How an image is restored between its kept pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolate {
    /// By Laplace's equation.
    Laplace,
    /// As flat Delaunay triangles.
    Triangles,
}

impl Named for Interpolate {
    const SETTING: Setting = Setting::Interpolate;
    const NAMES: &[(&str, Self)] = &[("laplace", Self::Laplace), ("triangles", Self::Triangles)];
}

/// A bound for each channel, from one for all or one for each.
pub(super) fn bounds_for(given: &[f64], channels: usize) -> Result<Vec<f64>> {
    given
        .iter()
        .try_for_each(|&bound| in_range(&[(Setting::MaxError, Some(bound), Range::NonNegative)]))?;
    match given {
        [bound] => Ok(vec![*bound; channels]),
        _ if given.len() == channels => Ok(given.to_vec()),
        _ => Err(usage![
            Setting::MaxError,
            format!(
                " takes one bound, or one for each of the {channels} channel(s), not {}",
                given.len()
            )
        ]),
    }
}

/// Keeps the samples of a signal or image that restore best on their own.
///
/// # Errors
/// Options that are out of range or do not suit the input, or a stop by the observer.
pub fn thin(
    input: &SampleInput,
    options: &ThinOptions,
    observer: &Observer,
) -> Result<Selection, Error> {
    noting(|notes| {
        options.check(input)?;
        input.check_memory(&Footprint::THIN)?;
        if options.draws_triangles(input)? {
            return super::triangles::thin(input, options, observer, notes);
        }
        let unwrapped =
            options.period.map(|period| Wrap::undo(&input.samples, period)).transpose()?;
        let unwrapped = unwrapped.map(|(samples, wrap)| SampleInput {
            samples,
            wrap: Some(wrap),
            ..input.clone()
        });
        let input = unwrapped.as_ref().unwrap_or(input);
        let field = FieldOptions { guide: options.guide.clone(), ..FieldOptions::default() }
            .field(input, observer, notes)?;
        let restoration = input.name.blame(options.choose(input, &field, observer, notes))?;
        let summary = input.name.blame(Summary::of_restoration(&field, restoration))?;

        Ok(described(input, Some(field.parameters()), summary, options.refit_values, notes))
    })
}

pub(super) fn described(
    input: &SampleInput,
    parameters: Option<FieldParameters>,
    summary: Summary,
    is_refitted: bool,
    notes: &[Message],
) -> Selection {
    let pairs = input.samples.values().iter().zip(summary.kept_only());
    let max_error = pairs.map(|(data, restored)| (data - restored).abs()).fold(0.0, f64::max);
    let [rmse, worst] = [summary.rmse_kept_only(), max_error].map(figure);
    let mut selection = Selection::new(input, parameters, summary, Purpose::Restoring, notes);
    let (kept, lost) = (selection.kept_line(), selection.lost_line());
    let values = if is_refitted { ", with refitted values" } else { "" };
    selection
        .report
        .key("max_error", max_error)
        .line("Kept", kept + values)
        .line("Error", format!("{rmse} RMS and {worst} at most, as `restore` gives"));
    if parameters.is_some() {
        selection.report.line("Lost", lost);
    }
    selection
}

impl ThinOptions {
    fn check(&self, input: &SampleInput) -> Result<()> {
        let bounded = (Setting::MaxError, !self.bounds().is_empty());
        at_most_one(&[
            (Setting::Keep, self.keep.is_some()),
            (Setting::MaxRmse, self.max_rmse.is_some()),
            bounded,
        ])?;
        at_most_one(&[
            (Setting::KeepExtremes, self.keep_extremes),
            (Setting::RefitValues, self.refit_values),
        ])?;
        let for_signals = [
            (Setting::Period, self.period.is_some()),
            (Setting::Weight, self.weight == Weight::Time),
        ];
        if let Some((setting, _)) = for_signals
            .into_iter()
            .find(|&(_, is_given)| is_given && input.samples.grid().height() > 1)
        {
            return Err(usage![setting, " is for signals"]);
        }
        in_range(&[
            (Setting::MaxRmse, self.max_rmse, Range::NonNegative),
            (Setting::MaxError, self.max_error, Range::NonNegative),
            (Setting::Period, self.period, Range::Positive),
        ])
    }

    fn draws_triangles(&self, input: &SampleInput) -> Result<bool> {
        let (is_image, is_bounded) = (input.samples.grid().height() > 1, !self.bounds().is_empty());
        match self.interpolate {
            Some(Interpolate::Triangles) if !is_image => {
                Err(usage![Setting::Interpolate, " is for images"])
            }
            Some(Interpolate::Laplace) if is_image && is_bounded => Err(usage![
                Setting::MaxError,
                " on an image needs triangles; give Laplace's equation ",
                Setting::MaxRmse
            ]),
            chosen => {
                Ok(chosen.map_or(is_image && is_bounded, |chosen| chosen == Interpolate::Triangles))
            }
        }
    }

    pub(super) fn solver<'a>(
        &self,
        input: &SampleInput,
        observer: &'a Observer,
        notes: &mut Vec<Message>,
    ) -> Result<Solver<'a>> {
        let max_cost = self.max_rmse.map(|rmse| Budget::MaxCost((rmse * rmse).min(f64::MAX)));
        let budget =
            noted_budget(self.keep.map(Keep::budget).transpose()?.or(max_cost), input, notes);
        Ok(Solver { method: Method::Prune, budget, search: self.search, observer })
    }

    pub(super) fn bounds(&self) -> Vec<f64> {
        self.max_error.into_iter().chain(self.max_errors.iter().copied()).collect()
    }

    fn choose(
        &self,
        input: &SampleInput,
        field: &GaussianField,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<Restoration> {
        let mut interpolation = field.interpolation().weigh_time(self.weight == Weight::Time);
        if self.keep_extremes {
            interpolation = interpolation.keep_extremes();
        }
        if !self.bounds().is_empty() {
            let bounds = bounds_for(&self.bounds(), input.samples.channel_count())?;
            let gridded = if self.refit_values {
                interpolation.on_grids(&bounds, observer)?
            } else {
                Vec::new()
            };
            let bytes = |one: &Restoration| {
                suffstat_io::pack(one.kept()).map_or(usize::MAX, |bytes| bytes.len())
            };
            return Ok(gridded
                .into_iter()
                .min_by_key(bytes)
                .map_or_else(|| interpolation.within_each(&bounds), Ok)?);
        }
        let interpolation = interpolation.refit_values(self.refit_values);
        let solver = self.solver(input, observer, notes)?;
        Ok(suffstat::thin_balanced(&interpolation, &solver.prune())?)
    }
}
