//! The samples that restore best on their own.

mod choice;
mod options;

use suffstat_mrf::{Interpolation, KeptSamples, Restoration, Samples, Wrap};

pub use self::options::{ErrorBound, Interpolate, ThinOptions, Weight};
use super::{model::ModelOptions, summary::Summary};
use crate::error::Error;

/// Some kept samples, and what they restore on their own.
#[derive(Clone, Debug)]
pub struct Thinned {
    restoration: Restoration,
    max_error: f64,
    summary: Option<Summary>,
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
        let (draws_triangles, goal) = (self.draws_triangles(samples)?, self.goal(samples)?);
        if draws_triangles {
            let interpolation = self.applied_to(Interpolation::new(samples));
            return Ok(Thinned::new(samples, choice::as_triangles(interpolation, goal, self)?));
        }
        let unwrapped = self.period.map(|period| Wrap::undo(samples, period)).transpose()?;
        let samples = unwrapped.as_ref().map_or(samples, |(samples, _)| samples);
        let model = ModelOptions { guide: self.guide.clone(), ..ModelOptions::default() };
        let field = model.field(samples, &self.observer)?;
        let restoration = choice::smoothly(self.applied_to(field.interpolation()), goal, self)?;

        let mut thinned = Thinned::new(samples, restoration.clone());
        thinned.summary = Some(Summary::of_restoration(&field, restoration)?);
        if let Some((_, wrap)) = unwrapped {
            thinned.restoration = thinned.restoration.wrapped(wrap)?;
        }
        Ok(thinned)
    }

    fn applied_to(&self, interpolation: Interpolation) -> Interpolation {
        let interpolation = interpolation
            .weigh_time(self.weight == Weight::Time)
            .refit_values(self.refit_values)
            .observer(self.observer.clone());
        if self.keep_extremes { interpolation.keep_extremes() } else { interpolation }
    }
}

impl Thinned {
    fn new(samples: &Samples, restoration: Restoration) -> Self {
        let pairs = samples.values().iter().zip(restoration.values());
        let max_error = pairs.map(|(data, restored)| (data - restored).abs()).fold(0.0, f64::max);
        Self { restoration, max_error, summary: None }
    }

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
        self.max_error
    }

    /// What the paper's model says of the kept samples, such as their loss. Triangles are not graded.
    /// With a period, it is of the [unwrapped](Wrap::undo) signal.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }
}
