//! The samples that restore best on their own.

use suffstat::{
    Budget, Summary,
    info::Observer,
    mrf::{GaussianField, Restoration},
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
    /// Store the values that restore best, in place of the measured ones. Not with `max_error`.
    pub refit_values: bool,
    /// Take the edges from this image; restoring a saved file needs it too.
    pub guide: Option<SampleInput>,
    /// How the solver searches.
    pub search: SearchOptions,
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
        let field = FieldOptions { guide: options.guide.clone(), ..FieldOptions::default() }
            .field(input, observer, notes)?;
        let restoration = input.name.blame(options.choose(input, &field, observer, notes))?;
        let summary = input.name.blame(Summary::of_restoration(&field, restoration))?;

        let pairs = input.samples.values().iter().zip(summary.kept_only());
        let max_error = pairs.map(|(data, restored)| (data - restored).abs()).fold(0.0, f64::max);
        let [rmse, worst] = [summary.rmse_kept_only(), max_error].map(figure);
        let mut selection =
            Selection::new(input, field.parameters(), summary, Purpose::Restoring, notes);
        let (kept, lost) = (selection.kept_line(), selection.lost_line());
        let values = if options.refit_values { ", with refitted values" } else { "" };
        selection
            .report
            .key("max_error", max_error)
            .line("Kept", kept + values)
            .line("Error", format!("{rmse} RMS and {worst} at most, as `restore` gives"))
            .line("Lost", lost);
        Ok(selection)
    })
}

impl ThinOptions {
    fn check(&self, input: &SampleInput) -> Result<()> {
        let Self { keep, max_rmse, max_error, refit_values, .. } = *self;
        let bounded = (Setting::MaxError, max_error.is_some());
        at_most_one(&[
            (Setting::Keep, keep.is_some()),
            (Setting::MaxRmse, max_rmse.is_some()),
            bounded,
        ])?;
        at_most_one(&[bounded, (Setting::RefitValues, refit_values)])?;
        if max_error.is_some() && input.samples.grid().height() > 1 {
            return Err(usage![
                Setting::MaxError,
                " is for signals; give an image ",
                Setting::MaxRmse
            ]);
        }
        in_range(&[
            (Setting::MaxRmse, max_rmse, Range::NonNegative),
            (Setting::MaxError, max_error, Range::NonNegative),
        ])
    }

    fn choose(
        &self,
        input: &SampleInput,
        field: &GaussianField,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<Restoration> {
        let interpolation = field.interpolation().refit_values(self.refit_values);
        if let Some(bound) = self.max_error {
            return Ok(interpolation.within(bound)?);
        }
        let max_cost = self.max_rmse.map(|rmse| Budget::MaxCost((rmse * rmse).min(f64::MAX)));
        let budget =
            noted_budget(self.keep.map(Keep::budget).transpose()?.or(max_cost), input, notes);
        let solver = Solver { method: Method::Prune, budget, search: self.search, observer };
        Ok(suffstat::thin_balanced(&interpolation, &solver.prune())?)
    }
}
