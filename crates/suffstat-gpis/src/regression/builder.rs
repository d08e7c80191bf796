//! The settings of a regression, and checking its data.

use std::sync::OnceLock;

use suffstat_info::Observer;

use super::{
    Coordinate, Regression, Tails, Transform,
    band::Band,
    choice::{Chosen, Fixed, Request},
    coordinates::Embedding,
    data::{Data, check_domain, gather},
    model::Names,
    process::{GivenMean, Process},
    screening::Screened,
};
use crate::{Error, Kernel, KernelFormula, KernelKind, error, kernel::point_count};

/// The settings of a [`Regression`]. Parameters that are not given take their most probable values.
///
/// Unless a kernel, length scale or signal std is given, the evidence chooses the model, and
/// [`Regression::candidates`] lists what it compared:
///
/// - a Matérn or squared-exponential curve, with a linear trend, and in a plane a turned grain;
/// - along one coordinate or a [date](Coordinate::Date), a level, a slope and seasons that wander, and steps;
/// - the values or their [logarithms](Transform::Log), and likewise for [skewed coordinates](Regression::log_coordinates);
/// - a noise that [varies](crate::NoiseSource), and [Student's noise](Tails::Student) if a few isolated values are wild.
///
/// Unless a length scale is given, it chooses whether each coordinate has its own.
///
/// With s the root mean square of the values about the prior mean if it is given, or else about their
/// average, and r the greatest distance of a point from the centroid, the search covers:
///
/// | Parameter | Range |
/// |---|---|
/// | length scale | half the narrow gaps between points to 500 times their range; for the thin plate from 6 r, so that its domain reaches to 2 r |
/// | period | around a peak of the spectrum |
/// | shape | 0.02 to 50 |
/// | signal std | 10⁻⁴ s to 10³ s; less for one step of a walk |
/// | noise std | 10⁻⁶ s to 10 s, and at least 3 × 10⁻⁶ of the prior std |
/// | prior mean | any value |
///
/// Above 1,500 points the search maximises Vecchia's approximation of the evidence, on at most 12,288 of them. Along one
/// coordinate it takes the exact evidence of 4,096. The model itself holds all points.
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
    transform: Option<Transform>,
    coordinates: Option<Vec<Coordinate>>,
    weights: Option<&'a [f64]>,
    noise: Noise<'a>,
    prior_mean: Option<f64>,
    prior_mean_std: Option<f64>,
    neighbours: Option<usize>,
    seeks_steps: bool,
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
            transform: None,
            coordinates: None,
            weights: None,
            noise: Noise::Unknown,
            prior_mean: None,
            prior_mean_std: None,
            neighbours: None,
            seeks_steps: true,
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

    /// Whether a series may have [steps](KernelKind::Steps), as by default. They are found only where there are rows, so a
    /// model with them is too sure that none lies in a gap.
    pub fn steps(self, seeks_steps: bool) -> Self {
        Self { seeks_steps, ..self }
    }

    /// Fixes the scale on which the values are modelled. The signal std, the noise and the prior mean are
    /// then given on that scale. Without this, giving any of them means [`Transform::None`].
    pub fn transform(self, transform: Transform) -> Self {
        Self { transform: Some(transform), ..self }
    }

    /// Says what each coordinate holds. Without this, all are plain numbers.
    pub fn coordinates(self, coordinates: impl IntoIterator<Item = Coordinate>) -> Self {
        Self { coordinates: Some(coordinates.into_iter().collect()), ..self }
    }

    /// Makes each value's noise variance inversely proportional to its weight. A weight of 0 leaves it out. The
    /// common noise, and that of a new reading, are those of the mean weight.
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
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

    /// Predicts each point from this many [nearest rows](Regression::neighbours), however few rows there are. It is at most
    /// [`Regression::MAX_NEIGHBOURS`], but as many as there are rows make it exact, for up to [`Regression::MAX_EXACT_POINTS`]. A series is exact in any case.
    pub fn neighbours(self, neighbours: usize) -> Self {
        Self { neighbours: Some(neighbours), ..self }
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
    /// On no points or [too many](Regression::MAX_POINTS), lists that do not match, numbers that are
    /// not finite or out of range, points outside the kernel's domain, a covariance that the given
    /// noise leaves singular, or an observer that stops the call.
    pub fn fit(self) -> Result<Regression, Error> {
        let request = self.request();
        let is_flat = self.fixed.length_scales.is_some()
            || self.formula.as_ref().is_some_and(|formula| formula.contains(KernelKind::ThinPlate));
        let rows = self.screen(request.is_open(), |flat| match (is_flat, request.is_open()) {
            (true, _) => flat,
            (_, false) => flat.on_globe(self.points),
            (_, true) => flat.on_globe(self.points).with_calendar(),
        })?;
        let _span = tracing::debug_span!("regression", points = rows.data.count()).entered();
        if let Some(scales) = &self.fixed.length_scales {
            error::length("length scales", self.dimension, scales.len())?;
        }
        let may_widen = request.noise_std.is_none() && self.fixed.signal_std.is_none();
        let fitted = request.choose(&rows.data, &rows.embedding, |chosen| {
            self.conclude(&rows, chosen(1.0), |factor| may_widen.then(|| chosen(factor)))
        });
        fitted.map_err(|error| rows.screened.locate(error))
    }

    /// Like [`fit`](Self::fit), with this kernel in place of the family, length scale and signal std.
    ///
    /// Each of its [parameters](Kernel::log_parameters) is estimated, within a factor of 10⁴ of its value.
    /// It sees the points as they are given.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_with<K: Kernel>(self, kernel: K) -> Result<Regression<K>, Error> {
        let rows = self.screen_for(&kernel)?;
        let _span = tracing::debug_span!("regression", points = rows.data.count()).entered();
        self.conclude(&rows, self.request().estimate(&rows.data, kernel)?, |_| None)
    }

    /// Like [`fit_with`](Self::fit_with), but the kernel stays as it is. A noise that is not given is a
    /// hundredth of the prior std.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_fixed<K: Kernel>(self, kernel: K) -> Result<Regression<K>, Error> {
        let rows = self.screen_for(&kernel)?;
        self.condition(&rows, self.request().as_given(&rows.data, kernel))
    }

    fn screen_for(&self, kernel: &impl Kernel) -> Result<Rows, Error> {
        let rows = self.screen(false, |flat| flat)?;
        check_domain(kernel, self.dimension, self.points)?;

        Ok(rows)
    }

    /// Checks the rows, and leaves out those that are no measurements.
    pub(super) fn screen(
        &self,
        is_open: bool,
        embed: impl FnOnce(Embedding) -> Embedding,
    ) -> Result<Rows, Error> {
        let count = self.check()?;
        let coordinates =
            self.coordinates.clone().unwrap_or_else(|| vec![Coordinate::Number; self.dimension]);
        let embedding = embed(Embedding::flat(coordinates));
        let mut all =
            Data::new(embedding.width(), embedding.embed(self.points)?, self.values.to_vec());
        if let Noise::PerPoint(stds) = self.noise {
            all.own_noise = stds.to_vec();
        }
        let weight = |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        let mut screened = Screened::of((0..count).filter(|&row| weight(row) > 0.0).collect());
        if screened.rows.is_empty() {
            return Err(Error::NoPoints);
        }
        if self.tails.map_or(is_open, |tails| tails == Tails::Student) {
            screened.drop_fills(self.values);
        }
        if matches!(self.noise, Noise::Unknown) {
            screened.drop_copies(&all);
        }
        let mean_weight =
            screened.rows.iter().map(|&row| weight(row)).sum::<f64>() / screened.rows.len() as f64;
        all.loudness = (0..count).map(|row| mean_weight / weight(row)).collect();
        let is_unfit =
            |row: &&usize| self.transform == Some(Transform::Log) && self.values[**row] <= 0.0;
        if let Some(&index) = screened.rows.iter().find(is_unfit) {
            return Err(Error::NoLogarithm { index, value: self.values[index] });
        }
        Ok(Rows { data: all.subset(&screened.rows), embedding, screened })
    }

    /// The number of points, if the lists and numbers are usable.
    fn check(&self) -> Result<usize, Error> {
        let count = point_count(self.dimension, self.points)?;
        if count > Regression::MAX_POINTS {
            return Err(Error::TooManyPoints { count, limit: Regression::MAX_POINTS });
        }
        match self.neighbours {
            Some(neighbours)
                if neighbours >= count
                    && self.dimension > 1
                    && count > Regression::MAX_EXACT_POINTS =>
            {
                return Err(Error::TooManyPoints { count, limit: Regression::MAX_EXACT_POINTS });
            }
            Some(neighbours)
                if neighbours < count
                    && !(1..=Regression::MAX_NEIGHBOURS).contains(&neighbours) =>
            {
                let (name, range) =
                    ("the number of neighbours", "from 1 to 1,024, or that of all rows");
                return Err(Error::BadParameter { name, range, value: neighbours as f64 });
            }
            _ => {}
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
        if let Some(coordinates) = &self.coordinates {
            error::length("kinds of coordinate", self.dimension, coordinates.len())?;
        }
        for (name, std) in [
            ("the noise std", self.request().noise_std),
            ("the prior mean's std", self.prior_mean_std),
        ] {
            if let Some(value) = std
                && error::finite(name, value)? < 0.0
            {
                return Err(Error::BadParameter { name, range: "at least 0", value });
            }
        }
        let stds = if let Noise::PerPoint(stds) = self.noise { Some(stds) } else { None };
        for (plural, what, list) in
            [("noise stds", "noise std", stds), ("weights", "weight", self.weights)]
        {
            let Some(list) = list else { continue };
            error::length(plural, count, list.len())?;
            error::all_finite(what, list, 1)?;
            if let Some(index) = list.iter().position(|&number| number < 0.0) {
                return Err(Error::BadPoint { index, what, value: list[index] });
            }
        }
        Ok(count)
    }

    pub(super) fn request(&self) -> Request<'_> {
        Request {
            formula: self.formula.as_ref(),
            fixed: &self.fixed,
            tails: self.tails,
            seeks_steps: self.seeks_steps,
            transform: self.transform,
            noise_std: match self.noise {
                Noise::Unknown => None,
                Noise::Common(std) => Some(std),
                Noise::PerPoint(_) => Some(0.0),
            },
            prior_mean: self.prior_mean,
            observer: &self.observer,
        }
    }

    /// Conditions, and if anything was estimated, calibrates.
    fn conclude<K: Kernel>(
        &self,
        rows: &Rows,
        chosen: Chosen<K>,
        widened: impl FnOnce(f64) -> Option<Chosen<K>>,
    ) -> Result<Regression<K>, Error> {
        self.observer.report("fitting", 0.0)?;
        let (parameters, mut model) = (chosen.parameters, self.condition(rows, chosen)?);
        model.log_evidence = model.find_log_evidence()?.into();
        if parameters > 0.0 {
            self.observer.report("fitting", 0.5)?;
            model = model
                .calibrated(parameters, |factor| Some(self.condition(rows, widened(factor)?)))?;
        }
        self.observer.report("fitting", 1.0)?;
        Ok(model)
    }

    pub(super) fn condition<K: Kernel>(
        &self,
        rows: &Rows,
        chosen: Chosen<K>,
    ) -> Result<Regression<K>, Error> {
        let Chosen { data, kernel, noise_std, transform, compressions, law, candidates, .. } =
            chosen;
        let mut embedding = rows.embedding.clone();
        embedding.compressions.extend(compressions);
        check_domain(&kernel, data.dimension, &data.points)?;
        let given = GivenMean { mean: self.prior_mean, std: self.prior_mean_std };
        let process = Process::new(data, kernel, noise_std, given, self.neighbours)?;
        Ok(Regression {
            points: gather(self.points, self.dimension, &rows.screened.rows),
            values: gather(self.values, 1, &rows.screened.rows),
            screened: rows.screened.clone(),
            names: self.names.clone(),
            embedding,
            has_own_noises: matches!(self.noise, Noise::PerPoint(_)),
            band: Band::default(),
            widening: 1.0,
            log_evidence: OnceLock::new(),
            held_out: OnceLock::new(),
            transform,
            process,
            law,
            candidates,
        })
    }
}

/// The rows that are measurements, with their points as the kernel sees them.
pub(super) struct Rows {
    pub(super) data: Data,
    embedding: Embedding,
    screened: Screened,
}
