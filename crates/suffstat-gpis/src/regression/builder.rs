//! Checking a regression's data, and choosing where the search for its parameters starts.

use std::slice;

use suffstat_info::Observer;

use super::{
    Names, Regression,
    data::{Data, average, check_domain},
    evidence::{Estimate, Search, Solved},
};
use crate::{
    Error, Kernel, KernelKind, StandardKernel, error, kernel::distance, kernel::point_count,
    radial::THIN_PLATE_REACH,
};

/// The settings of a [`Regression`]. Parameters that are not given take their most probable values.
///
/// With r the greatest distance of a point from the centroid, and s the root mean square of the values
/// about the prior mean if it is given, or else about their average, the search covers:
///
/// | Parameter | Range |
/// |---|---|
/// | length scale | 10⁻⁴ r to 10³ r; for the thin plate from 6 r, so that its domain reaches to 2 r |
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
    kind: KernelKind,
    length_scale: Option<f64>,
    signal_std: Option<f64>,
    noise: Noise<'a>,
    prior_mean: Option<f64>,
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
            kind: KernelKind::default(),
            length_scale: None,
            signal_std: None,
            noise: Noise::Unknown,
            prior_mean: None,
            names: None,
            observer: Observer::default(),
        }
    }
}

impl<'a> RegressionBuilder<'a> {
    /// The kernel's family; by default Matérn 3/2. It is [centred](StandardKernel::new) on the centroid.
    pub fn kernel(self, kind: KernelKind) -> Self {
        Self { kind, ..self }
    }

    /// Fixes the length scale, in the coordinates' units.
    pub fn length_scale(self, length_scale: f64) -> Self {
        Self { length_scale: Some(length_scale), ..self }
    }

    /// Fixes the prior standard deviation, in the values' units.
    pub fn signal_std(self, signal_std: f64) -> Self {
        Self { signal_std: Some(signal_std), ..self }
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
        let centre: Vec<f64> = data.batch().axes().map(average).collect();
        let distances =
            self.points.chunks_exact(self.dimension).map(|point| distance(point, &centre));
        let radius = or_one(distances.fold(0.0, f64::max));
        let size = self.spread().unwrap_or(or_one(self.values[0].abs()));
        let least = 4.0 * THIN_PLATE_REACH;
        let (shares, shortest): (&[f64], _) = match self.kind {
            KernelKind::ThinPlate => (&[least], least),
            KernelKind::Linear => (&[1.0], 1e-4),
            _ => (&[1.0, 0.25, 0.06, 0.015, 0.003], 1e-4),
        };
        let lengths = match self.length_scale {
            Some(given) => vec![given],
            None => shares.iter().map(|share| share * radius).collect(),
        };
        let signal_std = self.signal_std.unwrap_or(size);
        let starts = lengths
            .into_iter()
            .map(|length| StandardKernel::new(self.kind, length, signal_std, &centre));
        let range = |given: Option<f64>, range: [f64; 2]| {
            given.map_or(range, |value| [value; 2]).map(f64::ln)
        };
        let bounds = vec![
            range(self.length_scale, [shortest * radius, 1e3 * radius]),
            range(self.signal_std, [1e-3 * size, 1e3 * size]),
        ];
        let starts = starts.collect::<Result<_, _>>()?;
        self.search(data, starts, bounds)
    }

    /// Like [`fit`](Self::fit), with this kernel in place of the family, length scale and signal std.
    ///
    /// Each of its [parameters](Kernel::log_parameters) is estimated, within a factor of 10⁴ of its value.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_with<K: Kernel>(self, kernel: K) -> Result<Regression<K>, Error> {
        let (data, reach) = (self.data()?, 1e4f64.ln());
        let around = |value| {
            error::finite("a log parameter", value).map(|value| [value - reach, value + reach])
        };
        let bounds = kernel.log_parameters().into_iter().map(around).collect::<Result<_, _>>()?;
        self.search(data, vec![kernel], bounds)
    }

    /// Conditions on the data with a kernel that stays as it is.
    pub(super) fn fit_fixed<K: Kernel>(self, kernel: K) -> Result<Regression<K>, Error> {
        let data = self.data()?;
        self.search(data, vec![kernel], Vec::new())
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
        let own_noise = match self.noise {
            Noise::Common(value) if error::finite("the noise std", value)? < 0.0 => {
                return Err(Error::BadParameter {
                    name: "the noise std",
                    range: "at least 0",
                    value,
                });
            }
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

    fn spread(&self) -> Option<f64> {
        let level = self.prior_mean.unwrap_or_else(|| average(self.values));
        let squares: f64 = self.values.iter().map(|value| (value - level).powi(2)).sum();
        Some((squares / self.values.len() as f64).sqrt()).filter(|&spread| spread > 0.0)
    }

    fn search<K: Kernel>(
        self,
        data: Data,
        starts: Vec<K>,
        bounds: Vec<[f64; 2]>,
    ) -> Result<Regression<K>, Error> {
        let _span = tracing::debug_span!("regression", points = data.count()).entered();
        check_domain(&starts[0], self.dimension, self.points)?;
        let noise_std = match self.noise {
            Noise::Unknown => None,
            Noise::Common(std) => Some(std),
            Noise::PerPoint(_) => Some(0.0),
        };
        let (prior_mean, spread, observer) = (self.prior_mean, self.spread(), &self.observer);
        let Estimate { kernel, noise_std } =
            Search { starts, bounds, noise_std, prior_mean, spread, observer }.run(&data)?;
        check_domain(&kernel, self.dimension, self.points)?;
        observer.report("fitting", 0.0)?;
        let factor = data.factor(&kernel, noise_std.powi(2))?;
        let Solved { prior_mean, weights, log_evidence } =
            Solved::new(slice::from_ref(&data), slice::from_ref(&factor), prior_mean);
        observer.report("fitting", 1.0)?;
        Ok(Regression {
            noise_std: (!matches!(self.noise, Noise::PerPoint(_))).then_some(noise_std),
            log_evidence: error::finite("the log evidence", log_evidence)?,
            weights: weights.concat(),
            names: self.names,
            data,
            kernel,
            prior_mean,
            factor,
        })
    }
}

fn or_one(size: f64) -> f64 {
    if size > 0.0 { size } else { 1.0 }
}
