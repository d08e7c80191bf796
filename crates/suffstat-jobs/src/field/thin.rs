//! The samples that restore best on their own.

use suffstat::{Budget, ErrorBound, Interpolate, Weight, info::Observer};

use super::{
    footprint::Footprint,
    input::SampleInput,
    per_column::{Bound, PerColumn},
    selection::{Selection, note_surplus},
};
use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, noting, usage},
    message::{Message, Setting, message},
    names::Named,
    solver::{Keep, SearchOptions},
};

/// The options of [`thin`]. At most one budget may be given; without any, 5% are kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ThinOptions {
    /// A budget: a count or a share.
    pub keep: Option<Keep>,
    /// A budget: as few samples as can be found within this root-mean-square error.
    pub max_rmse: Option<f64>,
    /// A budget, unless empty: no value is restored further off than its column's bound. A column without
    /// one is kept exactly.
    pub max_error: PerColumn<Bound>,
    /// Keep the least and the greatest value of each channel. Not with `refit_values`.
    pub keep_extremes: bool,
    /// What a signal's squared error is counted for.
    pub weight: Weight,
    /// The columns that come round, as angles do, and their periods. Only a lone column needs no name.
    pub period: PerColumn<f64>,
    /// Store the values that restore best, in place of the measured ones. Under a bound on every value, store
    /// those that take the fewest bytes.
    pub refit_values: bool,
    /// How an image is restored. By default it is triangles, or Laplace's equation with a guide.
    pub interpolate: Option<Interpolate>,
    /// Under a bound on every pixel, make the meshes of tiles that share a row or a column meet exactly.
    pub seamless: bool,
    /// Take the edges from this image; restoring a saved file needs it too.
    pub guide: Option<SampleInput>,
    /// How the solver searches.
    pub search: SearchOptions,
}

impl Named for Weight {
    const SETTING: Setting = Setting::Weight;
    const NAMES: &[(&str, Self)] = &[("samples", Self::Samples), ("time", Self::Time)];
}

impl Named for Interpolate {
    const SETTING: Setting = Setting::Interpolate;
    const NAMES: &[(&str, Self)] = &[("laplace", Self::Laplace), ("triangles", Self::Triangles)];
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
        notes.extend(input.notes(options.guide.as_ref()));
        let asked = options.checked(input, observer, notes)?;
        let is_laplace =
            options.guide.is_some() || options.interpolate == Some(Interpolate::Laplace);
        input.check_memory(if is_laplace { &Footprint::LAPLACE } else { &Footprint::THIN })?;
        let thinned = input.blame(suffstat::thin(&input.samples, asked))?;

        notes.extend(note_surplus(options.keep, input));
        let keeps_most = 2 * thinned.kept().indices().len() > input.samples.observed_count();
        if keeps_most
            && !options.max_error.is_empty()
            && !options.refit_values
            && input.samples.channel_count() > 1
        {
            notes.push(message![
                "most samples are kept, as all channels share them; for a far smaller file, give ",
                Setting::RefitValues
            ]);
        }
        Ok(Selection::of_thinned(input, thinned, options.refit_values, notes))
    })
}

impl ThinOptions {
    /// As the facade takes them.
    fn checked(
        &self,
        input: &SampleInput,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<suffstat::ThinOptions> {
        at_most_one(&[
            (Setting::Keep, self.keep.is_some()),
            (Setting::MaxRmse, self.max_rmse.is_some()),
            (Setting::MaxError, !self.max_error.is_empty()),
        ])?;
        in_range(&[(Setting::MaxRmse, self.max_rmse, Range::NonNegative)])?;
        let (names, signal) = (&input.channel_names(), input.signal());
        let budget = match (self.keep, self.max_rmse) {
            (Some(keep), _) => keep.budget()?,
            (_, Some(rmse)) => Budget::MaxCost(ErrorBound::Rmse(rmse)),
            _ if self.max_error.is_empty() => Budget::default(),
            _ => {
                let ranges = input.samples.ranges();
                let span = |channel: usize| match self.seamless {
                    true => Err(usage![
                        Setting::Seamless,
                        " needs one bound for all tiles, and a share of each one's range is not"
                    ]),
                    false => Ok(ranges[channel].end() - ranges[channel].start()),
                };
                Budget::MaxCost(ErrorBound::Max(self.max_error.bounds(names, signal, span, notes)?))
            }
        };
        Ok(suffstat::ThinOptions {
            budget,
            keep_extremes: self.keep_extremes,
            weight: self.weight,
            periods: self.period.periods(names, signal)?,
            refit_values: self.refit_values,
            interpolate: self.interpolate,
            seamless: self.seamless,
            guide: self.guide.as_ref().map(SampleInput::picture).transpose()?,
            search: self.search,
            observer: observer.clone(),
        })
    }
}
