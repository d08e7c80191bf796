//! Fitting a noise that varies, to the held-out residuals.
//!
//! With the other rows' predictions held, the slope of the evidence by a row's noise is that of its held-out
//! density. So fitting those densities, and then the kernel, in turn climbs the evidence. A profile has a smooth
//! prior, and Laplace's approximation prices it.

use faer::Mat;
use suffstat_numeric::{Cholesky, dense::dot, parallel, upper_median};

use super::comparison::{Comparison, FittedLaw, PENALTY};
use crate::{
    Error, KernelKind,
    kernel::Metric,
    regression::{
        noise::{Between, NoiseSource, Profile},
        process::Cavity,
    },
};

/// Fewer rows cannot show how the noise varies.
const FEW_ROWS: usize = 30;
const MAX_PROFILES: usize = 3;
const ROUNDS: usize = 3;
/// A law may multiply the held-out squared error by no more than this.
const MAX_LOSS: f64 = 1.25;
/// A profile has a knot for so many rows, up to a limit.
const ROWS_PER_KNOT: usize = 8;
const MAX_KNOTS: usize = 24;
const MAX_LABELS: usize = 64;
/// The least gap between the knots of a profile by level, in stds of the level.
const LEVELS_APART: f64 = 4.0;
/// The priors of a log variance: its std, and its length scale as a share of the knots.
const PRIORS: [[f64; 2]; 5] = [[0.6, 1.0], [2.5, 1.5], [1.0, 0.25], [3.0, 0.35], [3.0, 0.1]];
/// A profile multiplies the noise std by at most e to half of this.
const MAX_HEIGHT: f64 = 8.0;
const NEWTON_STEPS: usize = 20;

/// A held-out residual, whose variance is `latent` and its noise.
#[derive(Clone, Copy)]
struct Residual {
    square: f64,
    latent: f64,
    noise: f64,
}

impl Residual {
    fn variance(self, height: f64) -> f64 {
        self.latent + self.noise * height.exp()
    }

    fn log_density(self, height: f64) -> f64 {
        let variance = self.variance(height);
        -0.5 * (variance.ln() + self.square / variance)
    }
}

struct Fit {
    heights: Vec<f64>,
    /// In the residuals' log density, less the price.
    gain: f64,
    price: f64,
    parameters: f64,
}

impl Comparison<'_> {
    /// Lets the noise vary, if that pays.
    pub(super) fn try_varying_noise(&mut self) -> Result<(), Error> {
        // Where nearly all values are the same, the rest carry the signal, and a law would drown them.
        let data = &self.evidence.data;
        if self.evidence.given.noise_std.is_some()
            || data.count() < FEW_ROWS
            || 4 * data.untied_count() < data.count()
        {
            return Ok(());
        }
        let allowed = MAX_LOSS * self.held_out_squares();
        for _ in 0..ROUNDS {
            let Some(mut varying) = self.with_fitted_law() else { break };
            varying.refit()?;
            varying.record();
            // A peak can pass for a loud stretch, but is then no longer predicted.
            let is_as_close = varying.held_out_squares() < allowed;
            let gain = if is_as_close { varying.score() - self.score() } else { 0.0 };
            self.settle_with(varying, gain > 0.0);
            if gain < PENALTY {
                break;
            }
        }
        Ok(())
    }

    /// The sum over the rows, each in units of the noise that it has without a law.
    fn held_out_squares(&self) -> f64 {
        let (cavities, data) = (self.evidence.cavities(&self.best), &self.evidence.data);
        let square = |(row, one): (usize, &Cavity)| {
            one.residual.powi(2) / (self.unshaped[row] * data.inflation[row])
        };
        cavities.map_or(f64::INFINITY, |all| all.iter().enumerate().map(square).sum())
    }

    /// Sets each row's loudness by the law.
    pub(super) fn apply_law(&mut self, levels: &[f64]) {
        self.evidence = self.evidence.with(|data| {
            let loudness =
                |row| self.unshaped[row] * self.noise.law.loudness(data.point(row), levels[row]);
            data.loudness = (0..data.count()).map(loudness).collect();
        });
    }

    fn sources(&self) -> Vec<NoiseSource> {
        let spans = self.starts.embedding.spans().into_iter();
        let coordinates = spans.map(|span| match span.metric {
            Metric::Label => NoiseSource::Label(span.axis),
            _ => NoiseSource::Coordinate(span.axis),
        });
        let coordinate = self.starts.time.axis;
        let seasons = self.best.kernel.factors().filter(|factor| factor.kind == KernelKind::Season);
        let seasons = seasons
            .filter(|factor| factor.spans[0].axis == coordinate || factor.scales[0] > 31.0)
            .map(|factor| NoiseSource::Season { coordinate, period: factor.scales[0] });
        [NoiseSource::Level].into_iter().chain(coordinates).chain(seasons).collect()
    }

    /// Adds profiles one by one, the best first, while they pay.
    fn with_fitted_law(&self) -> Option<Self> {
        let (data, cavities) = (&self.evidence.data, self.evidence.cavities(&self.best)?);
        let common = self.evidence.noise_variance(&self.best.kernel, self.best.noise_std);
        let levels: Vec<f64> =
            data.values.iter().zip(&cavities).map(|(y, one)| y - one.residual).collect();
        let residual = |row: usize| Residual {
            square: cavities[row].residual.powi(2),
            latent: (cavities[row].variance - data.noise_variance(row, common)).max(0.0),
            noise: common * self.unshaped[row] * data.inflation[row],
        };
        let mut residuals: Vec<Residual> = (0..data.count()).map(residual).collect();
        let (mut sources, mut varying) =
            (self.sources(), Self { noise: FittedLaw::default(), ..self.branch() });
        // A run of zeros would pass for a stretch without noise.
        let most_knots = (data.untied_count() / ROWS_PER_KNOT).clamp(2, MAX_KNOTS);
        let choice = PENALTY + (sources.len() as f64).ln();
        for _ in 0..MAX_PROFILES {
            // A profile is not to be credited with what a change of the common noise would gain.
            let level = fit(
                &residuals,
                &vec![Between::new(&[0.0, 1.0], 0.0); residuals.len()],
                &Mat::identity(2, 2),
                [10.0, 1.0],
            )?
            .heights[0];
            residuals.iter_mut().for_each(|residual| residual.noise *= level.exp());
            varying.best.noise_std *= (0.5 * level).exp();
            let fits = parallel::tasks(&sources, |_, &source| {
                let places: Vec<f64> =
                    (0..data.count()).map(|row| source.at(data.point(row), levels[row])).collect();
                best_profile(source, &places, &residuals, most_knots)
            });
            let best = fits.into_iter().flatten().max_by(|a, b| a.1.gain.total_cmp(&b.1.gain));
            let Some((profile, found)) = best.filter(|(_, found)| found.gain > choice) else {
                break;
            };
            for (row, residual) in residuals.iter_mut().enumerate() {
                residual.noise *= profile.height(data.point(row), levels[row]).exp();
            }
            sources.retain(|&source| source != profile.source);
            varying.noise.law.0.push(profile);
            varying.noise.price += found.price + choice;
            varying.noise.parameters += found.parameters;
        }
        // The common noise is that of a typical row.
        for profile in &mut varying.noise.law.0 {
            let heights = (0..data.count()).map(|row| profile.height(data.point(row), levels[row]));
            let mean = heights.sum::<f64>() / data.count() as f64;
            profile.heights.iter_mut().for_each(|height| *height -= mean);
            varying.best.noise_std *= (0.5 * mean).exp();
        }
        varying.apply_law(&levels);
        Some(varying).filter(|varying| !varying.noise.law.0.is_empty())
    }
}

fn best_profile(
    source: NoiseSource,
    places: &[f64],
    residuals: &[Residual],
    most_knots: usize,
) -> Option<(Profile, Fit)> {
    let is_label = matches!(source, NoiseSource::Label(_));
    let mut knots = places.to_vec();
    knots.sort_by(f64::total_cmp);
    if !is_label {
        knots = (0..most_knots)
            .map(|knot| knots[knot * (places.len() - 1) / (most_knots - 1)])
            .collect();
    }
    knots.dedup();
    if source == NoiseSource::Level {
        // Within its own error, a held-out level mirrors the residual, and would seem to foretell it.
        let error = upper_median(residuals.iter().map(|one| one.latent)).sqrt();
        knots.dedup_by(|next, last| *next - *last < LEVELS_APART * error);
    }
    let count = Some(knots.len()).filter(|count| (2..=MAX_LABELS).contains(count))?;
    let between: Vec<Between> = places.iter().map(|&place| Between::new(&knots, place)).collect();
    let fits = PRIORS.iter().filter_map(|&[std, length]| {
        let correlation = Mat::from_fn(count, count, |i, j| {
            let gap = 3f64.sqrt() * i.abs_diff(j) as f64 / (length * count as f64);
            if is_label { f64::from(i == j) } else { (1.0 + gap) * (-gap).exp() }
        });
        let first = fit(residuals, &between, &correlation, [std, 1.0])?;
        let squares = residuals
            .iter()
            .zip(&between)
            .map(|(one, place)| one.square / one.variance(place.height(&first.heights)));
        match worth(squares.collect()) {
            worth if worth < 1.0 => fit(residuals, &between, &correlation, [std, worth]),
            _ => Some(first),
        }
    });
    let best = fits.max_by(|a, b| a.gain.total_cmp(&b.gain))?;
    Some((Profile { source, knots, heights: best.heights.clone() }, best))
}

/// What one of these squared deviations tells of its variance, where a Gaussian's tells 1. Under heavy tails,
/// a quiet stretch may be chance.
fn worth(squares: Vec<f64>) -> f64 {
    let mean = squares.iter().sum::<f64>() / squares.len() as f64;
    2.0 / (dot(&squares, &squares) / squares.len() as f64 / (mean * mean) - 1.0)
}

/// The most probable heights at the knots, by Fisher's scoring, if each residual has this [`worth`].
fn fit(
    residuals: &[Residual],
    places: &[Between],
    correlation: &Mat<f64>,
    [std, worth]: [f64; 2],
) -> Option<Fit> {
    let count = correlation.nrows();
    let prior =
        Cholesky::new(Mat::from_fn(count, count, |i, j| std * std * correlation[(i, j)])).ok()?;
    let (precision, mut heights, mut posterior) = (prior.inverse(), vec![0.0; count], None);
    for _ in 0..NEWTON_STEPS {
        let (mut curvature, mut slopes) = (precision.clone(), prior.solved(heights.clone()));
        slopes.iter_mut().for_each(|slope| *slope = -*slope);
        for (residual, place) in residuals.iter().zip(places) {
            let noise = residual.noise * place.height(&heights).exp();
            let variance = residual.latent + noise;
            let (share, Between { knots: [low, high], shares: [a, b] }) =
                (noise / variance, *place);
            let (slope, weight) = (
                0.5 * worth * share * (residual.square / variance - 1.0),
                0.5 * worth * share * share,
            );
            slopes[low] += a * slope;
            slopes[high] += b * slope;
            curvature[(low, low)] += a * a * weight;
            curvature[(high, low)] += a * b * weight;
            curvature[(high, high)] += b * b * weight;
        }
        let step = posterior.insert(Cholesky::new(curvature).ok()?).solved(slopes);
        let longest = step.iter().fold(0.0, |most, step| step.abs().max(most));
        for (height, step) in heights.iter_mut().zip(step) {
            *height = (*height + step / longest.max(1.0)).clamp(-MAX_HEIGHT, MAX_HEIGHT);
        }
        if longest < 0.02 {
            break;
        }
    }
    let posterior = posterior?;
    let price = 0.5
        * (dot(&heights, &prior.solved(heights.clone())) + prior.log_det() + posterior.log_det());
    let gains = residuals
        .iter()
        .zip(places)
        .map(|(one, place)| one.log_density(place.height(&heights)) - one.log_density(0.0));
    // The knots less the trace of the posterior covariance over the prior's.
    let mut whitened = prior.inverse_root().transpose().to_owned();
    posterior.whiten(whitened.as_mut());
    let parameters = count as f64 - whitened.squared_norm_l2();
    let gain: f64 = gains.sum();
    let price = price + (1.0 - worth) * gain.max(0.0);
    Some(Fit { gain: gain - price, heights, price, parameters })
}
