//! Checking a regression on held-out rows, and setting its intervals by them.

use super::{
    Regression,
    band::{Band, Bounds},
    held_out::{self, Calibration, HeldOut, Trial},
    process::GivenMean,
};
use crate::{Error, Kernel};

/// A smaller widening is not worth another factor.
const NEGLIGIBLE: f64 = 1.005;

/// Forecasts along an axis.
struct Future {
    axis: usize,
    trials: Vec<Trial>,
}

impl<K: Kernel> Regression<K> {
    /// How it did on rows that it had not seen: the future for a series, and otherwise points with their repeats.
    /// `None` if there is only one point.
    ///
    /// A model that was loaded, or cut down to some rows, finds this anew, at about the cost of a fit.
    pub fn held_out(&self) -> Option<&HeldOut> {
        self.held_out
            .get_or_init(|| match self.future() {
                Some(future) => self.summarise(&future.trials),
                None => self.summarise(&self.left_out().ok()?),
            })
            .as_ref()
    }

    /// A prior mean that is not exact is estimated again from the rows that are left.
    fn given_mean(&self) -> GivenMean {
        GivenMean { mean: (self.prior_mean_std() == 0.0).then(|| self.prior_mean()), std: None }
    }

    fn left_out(&self) -> Result<Vec<Trial>, Error> {
        held_out::among_rows(&self.process, self.given_mean())
    }

    fn future(&self) -> Option<Future> {
        let axis = held_out::time_axis(&self.process, self.embedding.date())?;
        let trials = held_out::in_the_future(&self.process, self.given_mean(), axis);
        (!trials.is_empty()).then_some(Future { axis, trials })
    }

    fn summarise(&self, trials: &[Trial]) -> Option<HeldOut> {
        let (units, ends) =
            (self.units(), Band { freedom: self.band.freedom, ..Band::default() }.ends(0.95).ok()?);
        let prediction = |&Trial { row, moments, .. }: &Trial| {
            units.prediction(
                moments,
                self.process.noise_variance(row) / self.process.data.inflation[row],
                ends,
            )
        };
        Some(HeldOut {
            horizon: Some(held_out::horizon(trials)?).filter(|&horizon| horizon > 0.0),
            values: trials.iter().map(|trial| self.values[trial.row]).collect(),
            predictions: trials.iter().map(prediction).collect(),
        })
    }

    /// With intervals that allow for so many estimated parameters. `widened` gives the model with every std
    /// multiplied by a factor, if they may be.
    pub(super) fn calibrated(
        mut self,
        parameters: f64,
        widened: impl FnOnce(f64) -> Option<Result<Self, Error>>,
    ) -> Result<Self, Error> {
        let (rows, future) = (self.left_out()?, self.future());
        let mut calibration = Calibration::new(&self.process, parameters, &rows);
        if let Some(Future { axis, trials }) = &future {
            calibration.widen_forecasts(&self.process, *axis, trials);
        }
        let Calibration { band, widening } = calibration;
        self.band = Band { bounds: Bounds::of(&self.values), ..band };
        self.held_out =
            self.summarise(future.as_ref().map_or(&rows, |future| &future.trials)).into();
        match (widening > NEGLIGIBLE).then(|| widened(widening)).flatten() {
            Some(wider) => Ok(Self { process: wider?.process, widening, ..self }),
            None => Ok(self),
        }
    }
}
