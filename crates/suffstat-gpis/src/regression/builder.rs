//! The settings of a regression, and checking its data.

use std::cell::Cell;

use suffstat_info::Observer;

use super::{
    Names, Regression, Tails,
    blocks::Blocking,
    choice::{Chosen, Comparison},
    data::{Data, check_domain},
    evidence::{Evidence, Given, Limits},
    spacing::{Spacing, or_one},
    starts::{Fixed, Start, Starts},
};
use crate::{
    Error, Kernel, KernelFormula, KernelKind, error,
    kernel::{point_count, prior_variance},
};

/// The settings of a [`Regression`]. Parameters that are not given take their most probable values.
///
/// Unless a kernel, length scale or signal std is given, the evidence chooses among Matérn 3/2, Matérn 5/2
/// and the squared exponential; in one dimension, also a trend and seasons; and [Student's
/// noise](Tails::Student) if a few isolated values are wild. Unless a length scale is given, it chooses
/// whether each coordinate has its own. [`Regression::candidates`] lists what it compared.
///
/// With s the root mean square of the values about the prior mean if it is given, or else about their
/// average, and r the greatest distance of a point from the centroid, the search covers:
///
/// | Parameter | Range |
/// |---|---|
/// | length scale | half the narrow gaps between points to 500 times their range; for the thin plate from 6 r, so that its domain reaches to 2 r |
/// | period | around a peak of the spectrum |
/// | shape | 0.02 to 50 |
/// | signal std | 10⁻³ s to 10³ s |
/// | noise std | 10⁻⁶ s to 10 s, and at least 3 × 10⁻⁶ of the prior std |
/// | prior mean | any value |
///
/// Above 1,500 points the search maximises an approximation: the summed evidence of spatial blocks of
/// at most 750 points. The model, its prior mean and its reported evidence still use all points jointly.
///
/// Values that do not vary give the evidence no maximum. The length scale is then r, the signal std the
/// values' size and the noise std a hundredth of the prior's, with 1 standing in for a size or r of 0.
#[derive(Clone, Debug)]
#[must_use]
pub struct RegressionBuilder<'a> {
    dimension: usize,
    points: &'a [f64],
    values: &'a [f64],
    formula: Option<KernelFormula>,
    fixed: Fixed,
    tails: Option<Tails>,
    noise: Noise<'a>,
    prior_mean: Option<f64>,
    prior_mean_std: Option<f64>,
    names: Option<Names>,
    observer: Observer,
}

#[derive(Clone, Copy, Debug)]
enum Noise<'a> {
    Unknown,
    Common(f64),
    PerPoint(&'a [f64]),
}

impl Regression {
    /// Starts a regression of `values` on `points`, which holds `dimension` coordinates for each in turn.
    pub fn builder<'a>(
        dimension: usize,
        points: &'a [f64],
        values: &'a [f64],
    ) -> RegressionBuilder<'a> {
        RegressionBuilder {
            dimension,
            points,
            values,
            formula: None,
            fixed: Fixed::default(),
            tails: None,
            noise: Noise::Unknown,
            prior_mean: None,
            prior_mean_std: None,
            names: None,
            observer: Observer::default(),
        }
    }
}

impl<'a> RegressionBuilder<'a> {
    /// The kernel's family, or a [sum of products](KernelFormula) of families. It is
    /// [centred](crate::StandardKernel::new) on the centroid. If only its parameters are given, it is Matérn 3/2.
    pub fn kernel(self, formula: impl Into<KernelFormula>) -> Self {
        Self { formula: Some(formula.into()), ..self }
    }

    /// Fixes the length scale of every coordinate and factor, in the coordinates' units.
    pub fn length_scale(self, length_scale: f64) -> Self {
        let scales = vec![length_scale; self.dimension.min(self.points.len())];
        self.length_scales(&scales)
    }

    /// Fixes a length scale for each coordinate, in every factor.
    pub fn length_scales(self, scales: &[f64]) -> Self {
        Self { fixed: Fixed { length_scales: Some(scales.into()), ..self.fixed }, ..self }
    }

    /// Fixes the prior standard deviation of each term, in the values' units.
    pub fn signal_std(self, signal_std: f64) -> Self {
        Self { fixed: Fixed { signal_std: Some(signal_std), ..self.fixed }, ..self }
    }

    /// Fixes the period of any periodic factor, in the coordinates' units.
    pub fn period(self, period: f64) -> Self {
        Self { fixed: Fixed { period: Some(period), ..self.fixed }, ..self }
    }

    /// Fixes the law of the noise. It does not bear on [`fit_with`](Self::fit_with).
    pub fn tails(self, tails: Tails) -> Self {
        Self { tails: Some(tails), ..self }
    }

    /// Fixes one standard deviation, in the values' units, for the noise on every value. It may be 0.
    pub fn noise_std(self, noise_std: f64) -> Self {
        Self { noise: Noise::Common(noise_std), ..self }
    }

    /// Gives each value its own noise standard deviation, in place of a common one.
    pub fn noise_stds(self, noise_stds: &'a [f64]) -> Self {
        Self { noise: Noise::PerPoint(noise_stds), ..self }
    }

    /// Fixes the constant prior mean, in the values' units.
    pub fn prior_mean(self, prior_mean: f64) -> Self {
        Self { prior_mean: Some(prior_mean), ..self }
    }

    /// Fixes the [standard error of the prior mean](Regression::prior_mean_std). Without it, a prior mean
    /// that is given is exact.
    pub fn prior_mean_std(self, prior_mean_std: f64) -> Self {
        Self { prior_mean_std: Some(prior_mean_std), ..self }
    }

    /// Names each coordinate and the value. The names are stored with the model.
    pub fn names(
        self,
        coordinates: impl IntoIterator<Item = impl Into<String>>,
        value: impl Into<String>,
    ) -> Self {
        let coordinates = coordinates.into_iter().map(Into::into).collect();
        Self { names: Some(Names { coordinates, value: value.into() }), ..self }
    }

    /// Watches the fit, and can stop it.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Estimates what was not given, and conditions on the data.
    ///
    /// # Errors
    /// On no points or more than [`Regression::MAX_POINTS`], lists that do not match, numbers that are
    /// not finite or out of range, points outside the kernel's domain, a covariance that the given
    /// noise leaves singular, or an observer that stops the call.
    pub fn fit(self) -> Result<Regression, Error> {
        let data = self.data()?;
        let _span = tracing::debug_span!("regression", points = data.count()).entered();
        if let Some(scales) = &self.fixed.length_scales {
            error::length("length scales", self.dimension, scales.len())?;
        }
        let (starts, given) =
            (Starts { fixed: self.fixed.clone(), spacing: Spacing::of(&data) }, self.given());
        let formula = self.formula.clone().unwrap_or(KernelKind::default().into());
        let (sizes, spread) = (starts.round(), data.spread(self.prior_mean));
        let size = spread.unwrap_or(or_one(self.values[0].abs()));
        let start = Start { sizes: &sizes, share: 1.0, spread: size, level: 1.0, periods: &sizes };
        let first = starts.kernel(&formula, start).checked()?;
        check_domain(&first, self.dimension, self.points)?;
        let is_free =
            starts.limits(&first, size).iter().any(Limits::is_free) || given.noise_std.is_none();
        if spread.is_none() || !is_free && self.tails != Some(Tails::Student) {
            return self.condition(self.as_given(data, first));
        }

        let is_open = self.formula.is_none()
            && self.fixed.length_scales.is_none()
            && self.fixed.signal_std.is_none();
        let evidence = Evidence::new(&given, data, Blocking::QUICK);
        let mut comparison = Comparison::new(&starts, evidence, &formula, Tails::Gaussian)?;
        if self.tails.map_or(is_open, |tails| tails == Tails::Student) {
            comparison = comparison.with_heavy_tails(self.tails.is_some())?;
        }
        if is_open {
            comparison.try_other_kernels()?;
        }
        self.condition(comparison.finish()?)
    }

    /// Like [`fit`](Self::fit), with this kernel in place of the family, length scale and signal std.
    ///
    /// Each of its [parameters](Kernel::log_parameters) is estimated, within a factor of 10⁴ of its value.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_with<K: Kernel>(self, kernel: K) -> Result<Regression<K>, Error> {
        let (data, span, given) = (self.data()?, 1e4f64.ln(), self.given());
        let _span = tracing::debug_span!("regression", points = data.count()).entered();
        let around = |value| {
            error::finite("a log parameter", value).map(|value| Limits {
                low: value - span,
                high: value + span,
                step: 1.0,
            })
        };
        let limits: Vec<_> =
            kernel.log_parameters().into_iter().map(around).collect::<Result<_, _>>()?;
        check_domain(&kernel, self.dimension, self.points)?;
        if data.spread(self.prior_mean).is_none() || limits.is_empty() && given.noise_std.is_some()
        {
            return self.condition(self.as_given(data, kernel));
        }
        let evidence = Evidence::new(&given, data, Blocking::FINE);
        let best = evidence.maximise(&|_| vec![kernel.clone()], &|_| limits.clone())?;
        self.condition(Chosen::of(evidence, best))
    }

    /// Like [`fit_with`](Self::fit_with), but the kernel stays as it is. A noise that is not given is a
    /// hundredth of the prior std.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_fixed<K: Kernel>(self, kernel: K) -> Result<Regression<K>, Error> {
        self.fit_inflated(kernel, None)
    }

    pub(super) fn fit_inflated<K: Kernel>(
        self,
        kernel: K,
        inflation: Option<Vec<f64>>,
    ) -> Result<Regression<K>, Error> {
        let mut data = self.data()?;
        if let Some(inflation) = inflation {
            error::length("inflations", data.count(), inflation.len())?;
            inflation.iter().try_for_each(|&one| error::positive("an inflation", one).map(drop))?;
            data.inflation = inflation;
        }
        check_domain(&kernel, self.dimension, self.points)?;
        self.condition(self.as_given(data, kernel))
    }

    fn data(&self) -> Result<Data, Error> {
        let count = point_count(self.dimension, self.points)?;
        if count > Regression::MAX_POINTS {
            return Err(Error::TooManyPoints { count, limit: Regression::MAX_POINTS });
        }
        error::length("values", count, self.values.len())?;
        if count == 0 {
            return Err(Error::NoPoints);
        }
        error::all_finite("coordinate", self.points, self.dimension)?;
        error::all_finite("value", self.values, 1)?;
        self.prior_mean.map(|mean| error::finite("the prior mean", mean)).transpose()?;
        if let Some(names) = &self.names {
            error::length("coordinate names", self.dimension, names.coordinates.len())?;
        }
        for (name, std) in [
            ("the noise std", self.given().noise_std),
            ("the prior mean's std", self.prior_mean_std),
        ] {
            if let Some(value) = std
                && error::finite(name, value)? < 0.0
            {
                return Err(Error::BadParameter { name, range: "at least 0", value });
            }
        }
        let own_noise = match self.noise {
            Noise::PerPoint(stds) => stds.to_vec(),
            _ => vec![0.0; count],
        };
        error::length("noise stds", count, own_noise.len())?;
        error::all_finite("noise std", &own_noise, 1)?;
        if let Some(index) = own_noise.iter().position(|&std| std < 0.0) {
            return Err(Error::BadPoint { index, what: "noise std", value: own_noise[index] });
        }
        Ok(Data::new(self.dimension, self.points.to_vec(), self.values.to_vec(), own_noise))
    }

    fn given(&self) -> Given<'_> {
        let noise_std = match self.noise {
            Noise::Unknown => None,
            Noise::Common(std) => Some(std),
            Noise::PerPoint(_) => Some(0.0),
        };
        Given {
            noise_std,
            prior_mean: self.prior_mean,
            observer: &self.observer,
            evaluations: Cell::default(),
        }
    }

    fn as_given<K: Kernel>(&self, data: Data, kernel: K) -> Chosen<K> {
        let variances =
            self.points.chunks_exact(self.dimension).map(|point| prior_variance(&kernel, point));
        let noise_std =
            self.given().noise_std.unwrap_or_else(|| 0.01 * variances.fold(0.0, f64::max).sqrt());
        Chosen { data, kernel, noise_std, candidates: Vec::new() }
    }

    fn condition<K: Kernel>(&self, chosen: Chosen<K>) -> Result<Regression<K>, Error> {
        let Chosen { data, kernel, noise_std, candidates } = chosen;
        check_domain(&kernel, self.dimension, self.points)?;
        self.observer.report("fitting", 0.0)?;
        let noise_std = (!matches!(self.noise, Noise::PerPoint(_))).then_some(noise_std);
        let model = Regression::conditioned(data, kernel, noise_std, self.prior_mean)?;
        self.observer.report("fitting", 1.0)?;
        let prior_mean_std = self.prior_mean_std.unwrap_or(model.prior_mean_std);
        Ok(Regression { names: self.names.clone(), candidates, prior_mean_std, ..model })
    }
}
