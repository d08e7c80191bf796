//! The samples that restore best on their own.

mod choice;
mod options;

use std::sync::OnceLock;

use suffstat_info::{ModelError, Observer};
use suffstat_mrf::{ChannelFit, Interpolation, KeptSamples, Restoration, Samples, Triangles};
use suffstat_select::Budget;

pub use self::options::{ErrorBound, Interpolate, ThinOptions, Weight};
use self::options::{Form, Goal};
use super::{kinds::in_kind, model::ModelOptions, summary::Summary};
use crate::error::Error;

/// Some kept samples, and what they restore on their own.
#[derive(Clone, Debug)]
pub struct Thinned {
    restoration: Restoration,
    /// The input, unwrapped.
    samples: Samples,
    /// Unless the search needed the model, it is found when it is asked for.
    summary: OnceLock<Option<Summary>>,
}

/// Finds the samples that restore with the least error on their own, as `suffstat thin` does.
///
/// ```
/// use suffstat::{Budget, ErrorBound, ThinOptions, mrf::Samples};
///
/// let wave = Samples::signal((0..1000).map(|i| (i as f64 / 50.0).sin()).collect())?;
/// let thinned = suffstat::thin(&wave, ErrorBound::Rmse(0.01))?;
/// assert!(thinned.rmse() <= 0.01 && thinned.kept().indices().len() < 50);
///
/// let options = ThinOptions { refit_values: true, ..Budget::Count(50).into() };
/// assert!(suffstat::thin(&wave, options)?.rmse() < thinned.rmse());
/// # Ok::<(), suffstat::Error>(())
/// ```
///
/// A bound on the loss is not one on the error:
///
/// ```compile_fail,E0277
/// use suffstat::{Budget, Nats, mrf::Samples};
///
/// let signal = Samples::signal(vec![0.0, 1.0]).unwrap();
/// suffstat::thin(&signal, Budget::MaxCost(Nats(2.0)));
/// ```
///
/// # Errors
/// Options that are out of range or do not suit the samples, or a stop by the observer.
pub fn thin(samples: &Samples, options: impl Into<ThinOptions>) -> Result<Thinned, Error> {
    options.into().thin(samples)
}

impl ThinOptions {
    fn thin(&self, samples: &Samples) -> Result<Thinned, Error> {
        let (form, goal) = (self.form(samples)?, self.goal(samples)?);
        if form != Form::Smooth {
            let interpolation = self.applied_to(in_kind(Interpolation::new(samples), &[])?);
            let restoration = match goal {
                Goal::Within(bounds) if form == Form::Smallest => {
                    choice::smallest(interpolation, bounds, self)?
                }
                goal => choice::as_triangles(interpolation, goal, self)?,
            };
            // What rounding loses is no loss of samples.
            let is_rounded = form == Form::Smallest && restoration.kept().keeps_all();
            let summary = if is_rounded { None.into() } else { OnceLock::new() };
            return Ok(Thinned { restoration, samples: samples.clone(), summary });
        }
        let model = ModelOptions { guide: self.guide.clone(), ..ModelOptions::default() };
        let is_image = samples.grid().is_lattice();
        let field =
            (is_image || self.guide.is_some()).then(|| model.field(samples, &self.observer));
        let field = field.transpose()?;
        let plain =
            field.as_ref().map_or_else(|| Interpolation::new(samples), |own| own.interpolation());
        let mut interpolation = self.applied_to(in_kind(plain, &self.periods_under(&goal))?);
        if !is_image {
            interpolation = with_ends(interpolation, &goal);
        }
        let samples = interpolation.samples().clone();
        let restoration = choice::smoothly(interpolation, goal, self)?;
        let summary = match field.map(|own| Summary::of_restoration(&own, restoration.clone())) {
            // A band that is drawn through stand-ins alone has no posterior.
            Some(Err(Error::Model(ModelError::NothingKept))) => None.into(),
            Some(graded) => Some(graded?).into(),
            None => OnceLock::new(),
        };
        Ok(Thinned { restoration, samples, summary })
    }

    /// A channel that must be exact is not unwrapped, which would round its values.
    fn periods_under(&self, goal: &Goal) -> Vec<Option<f64>> {
        let is_exact =
            |channel| matches!(goal, Goal::Within(all) if all.get(channel) == Some(&0.0));
        let periods = self.periods.iter().enumerate();
        periods.map(|(channel, period)| period.filter(|_| !is_exact(channel))).collect()
    }

    fn applied_to(&self, interpolation: Interpolation) -> Interpolation {
        let interpolation = interpolation
            .weigh_time(self.weight == Weight::Time)
            .refit_values(self.refit_values)
            .observer(self.observer.clone());
        if self.keep_extremes { interpolation.keep_extremes() } else { interpolation }
    }
}

/// With each channel's first and last value, unless they all have the same ones and the count leaves no room.
fn with_ends(interpolation: Interpolation, goal: &Goal) -> Interpolation {
    let ended = interpolation.clone().keep_ends();
    let ends = Interpolation::new(interpolation.samples()).keep_ends().required().len();
    match *goal {
        Goal::MeanSquare(Budget::Count(count)) if count < ended.required().len() && ends <= 2 => {
            interpolation
        }
        _ => ended,
    }
}

impl Thinned {
    /// The kept samples, which can be stored and restored on their own.
    pub fn kept(&self) -> &KeptSamples {
        self.restoration.kept()
    }

    /// What [`KeptSamples::restore`] gives. [`Samples::interleaved`] has it in rows or pixels.
    pub fn restored(&self) -> &Samples {
        self.restoration.restored()
    }

    /// The root-mean-square error of that against the input, in its units.
    pub fn rmse(&self) -> f64 {
        self.restoration.rmse()
    }

    /// The greatest error of any restored value.
    pub fn max_error(&self) -> f64 {
        ChannelFit::pooled(self.fits()).max_error
    }

    /// Each channel's number of values, and its own errors.
    pub fn fits(&self) -> &[ChannelFit] {
        self.restoration.fits()
    }

    /// The surface of an image of one band, with its holes cut out: see [`KeptSamples::mesh`].
    ///
    /// # Errors
    /// Those of [`KeptSamples::mesh`].
    pub fn mesh(&self) -> Result<Option<Triangles>, Error> {
        Ok(self.kept().mesh(Some(&self.samples))?)
    }

    /// The input and its restoration, with whole periods added where a channel comes round.
    pub fn unwrapped(&self) -> [&Samples; 2] {
        [&self.samples, self.restoration.unwrapped()]
    }

    /// Whether the [`summary`](Self::summary) is yet to be worked out. For a large image that can take more time and
    /// memory than the thinning did.
    pub fn has_summary_pending(&self) -> bool {
        self.summary.get().is_none()
    }

    /// What the paper's model says of the kept samples, such as their loss. It may be worked out at the
    /// first call, and is of the [unwrapped](Self::unwrapped) values. An image that keeps every pixel on levels is not
    /// graded, nor are samples that the model cannot hold.
    pub fn summary(&self) -> Option<&Summary> {
        // Not `get_or_init`: the model runs on rayon, which may steal a job that asks again.
        if self.summary.get().is_none() {
            let field = ModelOptions::default().field(&self.samples, &Observer::default());
            let graded =
                field.and_then(|own| Summary::of_restoration(&own, self.restoration.clone()));
            let _ = self.summary.set(graded.ok());
        }
        self.summary.wait().as_ref()
    }
}
