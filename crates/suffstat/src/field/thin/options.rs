//! What `thin` may be asked, and which of that goes together.

use suffstat_info::Observer;
use suffstat_mrf::{self as mrf, Samples};
use suffstat_select::{Budget, SearchOptions};

use crate::error::{Error, Unsuited};

/// The options of [`thin`](crate::thin). A budget or a bound alone converts to them.
#[derive(Clone, Debug, Default)]
pub struct ThinOptions {
    /// How many samples to keep; 5% by default. `Lambda` and `Auto` are in nats, and are refused.
    ///
    /// The columns of a log seldom share a unit, so under a count or a share a signal's channels are scaled
    /// to be equally rough. Under an RMSE, and on an image, their errors are added up as they are.
    /// Each channel of a signal keeps its first and last value.
    pub budget: Budget<ErrorBound>,
    /// Keep the least and the greatest value of each channel. Not with `refit_values`.
    pub keep_extremes: bool,
    /// What a signal's squared error is counted for.
    pub weight: Weight,
    /// For each channel of a signal, the period with which it comes round, as an angle does. Empty if none does.
    pub periods: Vec<Option<f64>>,
    /// Store the values that restore best, in place of the measured ones, rounded to a quarter of the RMSE. Under
    /// [`ErrorBound::Max`], store those that take the least room: for an image, a level for every pixel, or triangles
    /// if those are smaller or are asked for.
    pub refit_values: bool,
    /// How an image is restored. By default it is triangles, or Laplace's equation with a `guide`.
    pub interpolate: Option<Interpolate>,
    /// Under [`ErrorBound::Max`], let the vertices on each side of an image depend on that side's values alone. The
    /// meshes of tiles that share a row or a column then meet exactly.
    pub seamless: bool,
    /// Take the edges from these samples; restoring a stored record needs them too.
    pub guide: Option<Samples>,
    /// How the solver searches.
    pub search: SearchOptions,
    /// Who watches the progress.
    pub observer: Observer,
}

/// A bound on the error of restoring, in the samples' units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ErrorBound {
    /// On the root mean square of all errors.
    Rmse(f64),
    /// On every error: one bound for all channels, or one for each.
    Max(Vec<f64>),
    /// On every error, as a share of its channel's range: 0.01 is 1%.
    MaxShare(f64),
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

/// How an image is restored between its kept pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolate {
    /// By Laplace's equation.
    Laplace,
    /// As flat Delaunay triangles.
    Triangles,
}

impl From<Budget<ErrorBound>> for ThinOptions {
    fn from(budget: Budget<ErrorBound>) -> Self {
        Self { budget, ..Self::default() }
    }
}

impl From<ErrorBound> for ThinOptions {
    fn from(bound: ErrorBound) -> Self {
        Budget::MaxCost(bound).into()
    }
}

/// An image's corners are always vertices of its triangles.
pub(super) const CORNERS: usize = 4;

/// What is kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Samples for lines along a signal, or for Laplace's equation on an image.
    Smooth,
    Triangles,
    /// An image's every pixel on levels, or triangles if those are smaller.
    Smallest,
}

/// A budget in the terms of the searches.
pub(super) enum Goal {
    /// Its cost is the mean squared error.
    MeanSquare(Budget),
    /// A bound on every error, for each channel.
    Within(Vec<f64>),
}

impl ThinOptions {
    pub(super) fn goal(&self, samples: &Samples) -> Result<Goal, Error> {
        Ok(match self.budget {
            Budget::Count(count) => Goal::MeanSquare(Budget::Count(count)),
            Budget::Share(share) => Goal::MeanSquare(Budget::Share(share)),
            Budget::MaxCost(ErrorBound::Rmse(rmse)) if rmse >= 0.0 && rmse.is_finite() => {
                Goal::MeanSquare(Budget::MaxCost((rmse * rmse).min(f64::MAX)))
            }
            Budget::MaxCost(ErrorBound::Rmse(value)) => {
                let (name, range) = ("the greatest RMSE", "finite and not negative");
                return Err(mrf::Error::BadParameter { name, range, value }.into());
            }
            Budget::MaxCost(ErrorBound::Max(ref bounds)) => Goal::Within(match bounds[..] {
                [bound] => vec![bound; samples.channel_count()],
                _ => bounds.clone(),
            }),
            Budget::MaxCost(ErrorBound::MaxShare(share)) => Goal::Within(
                samples
                    .ranges()
                    .iter()
                    .map(|range| share * (range.end() - range.start()))
                    .collect(),
            ),
            _ => return Err(Unsuited::BudgetInNats.into()),
        })
    }

    /// How these samples are kept, if the options suit them and each other.
    pub(super) fn form(&self, samples: &Samples) -> Result<Form, Unsuited> {
        let is_image = samples.grid().height() > 1;
        let bounds_pixels = is_image
            && matches!(self.budget, Budget::MaxCost(ErrorBound::Max(_) | ErrorBound::MaxShare(_)));
        let has_room = samples.grid().width() > 1
            && !matches!(self.budget, Budget::Count(count) if count < CORNERS);
        let suit_triangles = bounds_pixels || is_image && has_room && self.guide.is_none();
        let draws_triangles =
            self.interpolate.map_or(suit_triangles, |chosen| chosen == Interpolate::Triangles);
        let shares_bound = is_image && matches!(self.budget, Budget::MaxCost(ErrorBound::Max(_)));
        let faults = [
            (self.seamless && !shares_bound, Unsuited::SeamsWithoutBound),
            (
                self.seamless && (self.refit_values || self.keep_extremes),
                Unsuited::SeamsOfWholeTile,
            ),
            (self.keep_extremes && self.refit_values, Unsuited::RefittedExtremes),
            (is_image && self.periods.iter().any(Option::is_some), Unsuited::PeriodOnImage),
            (is_image && self.weight == Weight::Time, Unsuited::TimeOnImage),
            (draws_triangles && !is_image, Unsuited::TrianglesOnSignal),
            (bounds_pixels && !draws_triangles, Unsuited::MaxErrorOnLaplace),
            (draws_triangles && self.guide.is_some(), Unsuited::GuidedTriangles),
        ];
        match faults.into_iter().find(|(applies, _)| *applies) {
            Some((_, fault)) => Err(fault),
            None if bounds_pixels && self.refit_values && self.interpolate.is_none() => {
                Ok(Form::Smallest)
            }
            None if draws_triangles => Ok(Form::Triangles),
            None => Ok(Form::Smooth),
        }
    }
}
