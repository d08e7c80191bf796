//! The samples that restore best on their own.

use suffstat::{Budget, ErrorBound, Interpolate, Weight, info::Observer};

use super::{
    footprint::Footprint,
    input::SampleInput,
    selection::{Selection, note_surplus},
};
use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, noting, usage},
    message::{Setting, message},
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
    /// A budget, unless empty: no value is restored further off than this; one bound, or one for each channel.
    pub max_error: Vec<f64>,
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

impl Named for Weight {
    const SETTING: Setting = Setting::Weight;
    const NAMES: &[(&str, Self)] = &[("samples", Self::Samples), ("time", Self::Time)];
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
        let asked = options.checked(input, observer)?;
        input.check_memory(&Footprint::THIN)?;
        notes.extend(input.notes(options.guide.as_ref()));
        let thinned = input.blame(suffstat::thin(&input.samples, asked))?;

        notes.extend(note_surplus(options.keep, input));
        let bounds_triangles = thinned.summary().is_none() && !options.max_error.is_empty();
        if options.refit_values && bounds_triangles {
            notes.push(message![
                "refitting could break the bound, so the triangles keep their measured values"
            ]);
        }
        Ok(Selection::of_thinned(input, thinned, options.refit_values && !bounds_triangles, notes))
    })
}

impl ThinOptions {
    /// As the facade takes them.
    fn checked(&self, input: &SampleInput, observer: &Observer) -> Result<suffstat::ThinOptions> {
        at_most_one(&[
            (Setting::Keep, self.keep.is_some()),
            (Setting::MaxRmse, self.max_rmse.is_some()),
            (Setting::MaxError, !self.max_error.is_empty()),
        ])?;
        in_range(&[
            (Setting::MaxRmse, self.max_rmse, Range::NonNegative),
            (Setting::Period, self.period, Range::Positive),
        ])?;
        let budget = match (self.keep, self.max_rmse, &self.max_error[..]) {
            (Some(keep), ..) => keep.budget()?,
            (_, Some(rmse), _) => Budget::MaxCost(ErrorBound::Rmse(rmse)),
            (.., []) => Budget::default(),
            (.., given) => {
                Budget::MaxCost(ErrorBound::Max(bounds_for(given, input.samples.channel_count())?))
            }
        };
        Ok(suffstat::ThinOptions {
            budget,
            keep_extremes: self.keep_extremes,
            weight: self.weight,
            period: self.period,
            refit_values: self.refit_values,
            stored_size: Some(|kept| {
                suffstat_io::pack(kept).map_or(usize::MAX, |bytes| bytes.len())
            }),
            interpolate: self.interpolate,
            guide: self.guide.as_ref().map(|guide| guide.samples.clone()),
            search: self.search,
            observer: observer.clone(),
        })
    }
}
