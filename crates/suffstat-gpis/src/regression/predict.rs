//! The posterior at new points, in the values' units.

use faer::{Mat, MatRef};
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_numeric::dense::{dot, eigenvectors};
use suffstat_numeric::parallel;

use super::{
    Coordinate, Prediction, Regression, Transform, band::Units, data::check_domain,
    process::Moments,
};
use crate::{Error, Kernel, kernel::point_count};

/// The most numbers that one call draws.
const MAX_DRAWN: usize = 1 << 27;

/// What the process expects at one point, on its own scale.
#[derive(Clone, Copy)]
struct Latent {
    moments: Moments,
    noise_variance: f64,
}

/// The codes that the rows have along one axis, in ascending order.
struct KnownLabels {
    axis: usize,
    codes: Vec<f64>,
}

impl KnownLabels {
    /// The variance under a new label. How far labels differ was estimated from only these, which Student's t allows
    /// for. And the next may be the one that differs as much as the values do, whose variance is `spread`.
    fn widened(&self, variance: f64, spread: f64) -> f64 {
        variance + (4.0 * variance + spread) / self.codes.len() as f64
    }
}

impl<K: Kernel> Regression<K> {
    /// All that it expects at each point. A new reading lies within the interval with this `probability`.
    ///
    /// If each value had a noise of its own, a new one has their root mean square.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean), and on a probability that is not between 0 and 1.
    pub fn predict(&self, points: &[f64], probability: f64) -> Result<Vec<Prediction>, Error> {
        let (ends, units) = (self.band.ends(probability)?, self.units());
        let latents = self.latents(&self.embedded(points, usize::MAX)?)?;
        Ok(latents
            .iter()
            .map(|one| units.prediction(one.moments, one.noise_variance, ends))
            .collect())
    }

    /// The posterior mean at each point, in the values' units. Without a transform, its time is linear in the data.
    ///
    /// # Errors
    /// If the coordinates do not make whole points, are not finite, or leave the kernel's domain.
    pub fn mean(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        if self.transform != Transform::None {
            return Ok(self.predict(points, 0.5)?.iter().map(|one| one.mean).collect());
        }
        let (means, units) =
            (self.process.means(&self.embedded(points, usize::MAX)?), self.units());
        Ok(finite("mean", means, 1)?.into_iter().map(|mean| units.bounds.clamp(mean)).collect())
    }

    /// The posterior variance at each point, without noise. Where rounding leaves it negative, it is 0.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean).
    pub fn variance(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.std(points)?.into_iter().map(|std| std * std).collect())
    }

    /// The square root of [`variance`](Self::variance), in the values' units.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean).
    pub fn std(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.predict(points, 0.5)?.iter().map(|one| one.std).collect())
    }

    /// The posterior covariance of every pair of points, without noise, row by row. If the model is
    /// [approximate](Self::neighbours), the correlations come from the 6,000 rows that tell most of them.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean), on more than [`Regression::MAX_JOINT_POINTS`], and for a series of more
    /// than [`Regression::MAX_EXACT_POINTS`].
    pub fn covariance(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        let ((latents, mut covariance), units) = (self.joint(points)?, self.units());
        let means: Vec<f64> =
            latents.iter().map(|one| units.mean(one.moments, one.noise_variance)).collect();
        for (place, entry) in covariance.iter_mut().enumerate() {
            *entry =
                units.covariance(*entry, means[place / means.len()] * means[place % means.len()]);
        }
        Ok(covariance)
    }

    /// `count` joint draws of the posterior at the points, without noise. A greater count extends the list.
    ///
    /// No jitter is added: directions whose variance rounding leaves negative do not vary.
    ///
    /// # Errors
    /// As for [`covariance`](Self::covariance), and on more than 2²⁷ numbers in all.
    pub fn draws(&self, points: &[f64], count: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        let size = point_count(self.dimension(), points)?;
        if count > MAX_DRAWN / size.max(1) {
            let (name, range) = ("the number of draws", "at most 2²⁷ over the number of points");
            return Err(Error::BadParameter { name, range, value: count as f64 });
        }
        let ((latents, covariance), units) = (self.joint(points)?, self.units());
        let (mean, root) = (
            Vec::from_iter(latents.iter().map(|one| one.moments.mean)),
            square_root(&covariance, size)?,
        );
        let draw = |stream: usize| {
            // The multiplier spreads neighbouring seeds and streams over the generator's states.
            let state = (u128::from(seed) << 64 | stream as u128)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
            let (mut rng, mut drawn) = (Pcg64::new(state, stream as u128), mean.clone());
            for direction in 0..size {
                let step: f64 = rng.sample(StandardNormal);
                drawn
                    .iter_mut()
                    .zip(root.col_as_slice(direction))
                    .for_each(|(value, x)| *value += step * x);
            }
            let value = |(mean, one): (f64, &Latent)| {
                units.mean(Moments { mean, variance: 0.0 }, one.noise_variance)
            };
            drawn.into_iter().zip(&latents).map(value).collect()
        };
        Ok(parallel::tasks(0..count, |stream, _| draw(stream)))
    }

    pub(super) fn units(&self) -> Units {
        let variance = self.process.data.spread(None).unwrap_or(0.0).powi(2);
        let greatest = self.process.data.values.iter().copied().fold(f64::MIN, f64::max);
        Units { transform: self.transform, variance, greatest, bounds: self.band.bounds }
    }

    /// The points as the kernel sees them, if they may be queried.
    pub(super) fn embedded(&self, points: &[f64], limit: usize) -> Result<Vec<f64>, Error> {
        let count = point_count(self.dimension(), points)?;
        if count > limit {
            return Err(Error::TooManyPoints { count, limit });
        }
        let embedded = self.embedding.embed(points)?;
        check_domain(self.kernel(), self.embedding.width(), &embedded).map(|()| embedded)
    }

    /// That of a new reading, before it varies.
    pub(super) fn typical_noise_variance(&self) -> f64 {
        let own = &self.process.data.own_noise;
        self.process.noise_std.powi(2) + dot(own, own) / own.len() as f64
    }

    fn latents(&self, embedded: &[f64]) -> Result<Vec<Latent>, Error> {
        let moments = self.process.moments(embedded);
        finite("mean", moments.iter().map(|one| one.mean).collect(), 1)?;
        finite("variance", moments.iter().map(|one| one.variance).collect(), 1)?;
        let typical = self.typical_noise_variance();
        let (labels, spread) = (self.known_labels(), self.units().variance);
        let latent = |(Moments { mean, variance }, point): (Moments, &[f64])| {
            let new = labels.iter().filter(|known| {
                known.codes.binary_search_by(|code| code.total_cmp(&point[known.axis])).is_err()
            });
            let variance =
                new.map(|known| known.widened(variance, spread)).fold(variance, f64::max);
            let noise_variance = typical * self.law.loudness(point, mean);
            let variance = self.band.widened(point, variance, noise_variance);
            Latent { moments: Moments { mean, variance }, noise_variance }
        };
        Ok(moments
            .into_iter()
            .zip(embedded.chunks_exact(self.embedding.width()))
            .map(latent)
            .collect())
    }

    /// None, if no parameter was estimated.
    fn known_labels(&self) -> Vec<KnownLabels> {
        let axes = (0..self.dimension()).filter(|&axis| {
            self.coordinates()[axis] == Coordinate::Label && self.band.freedom.is_some()
        });
        let known = |axis| {
            let mut codes = self.process.data.axis(axis).to_vec();
            codes.sort_by(f64::total_cmp);
            codes.dedup();
            KnownLabels { axis, codes }
        };
        axes.map(known).collect()
    }

    /// The covariance on the process's scale, in which widened points keep their correlations.
    fn joint(&self, points: &[f64]) -> Result<(Vec<Latent>, Vec<f64>), Error> {
        let embedded = self.embedded(points, Regression::MAX_JOINT_POINTS)?;
        let (latents, mut covariance) =
            (self.latents(&embedded)?, self.process.covariance(&embedded)?);
        let count = latents.len();
        if self.band.forecast.is_some()
            || self.neighbours().is_some()
            || self.process.is_state_space()
            || self.coordinates().contains(&Coordinate::Label)
        {
            let ratio = |(index, one): (usize, &Latent)| match covariance[index * (count + 1)] {
                own if own > 0.0 => (one.moments.variance / own).sqrt(),
                _ => 1.0,
            };
            let ratios: Vec<f64> = latents.iter().enumerate().map(ratio).collect();
            for (place, entry) in covariance.iter_mut().enumerate() {
                *entry *= ratios[place / count] * ratios[place % count];
            }
        }
        Ok((latents, finite("covariance", covariance, count)?))
    }
}

/// Refuses results that overflowed, or that a kernel made NaN.
fn finite(what: &'static str, results: Vec<f64>, stride: usize) -> Result<Vec<f64>, Error> {
    match results.iter().position(|value| !value.is_finite()) {
        Some(place) => Err(Error::BadPoint { index: place / stride, what, value: results[place] }),
        None => Ok(results),
    }
}

/// S with S Sᵀ = `covariance`. Nearby points make that singular, so it comes from eigenvectors.
fn square_root(covariance: &[f64], size: usize) -> Result<Mat<f64>, Error> {
    let matrix = MatRef::from_column_major_slice(covariance, size, size);
    let (variances, mut root) = eigenvectors(matrix).ok_or(Error::Singular { index: 0 })?;
    for (direction, variance) in variances.iter().enumerate() {
        let std = variance.max(0.0).sqrt();
        root.col_as_slice_mut(direction).iter_mut().for_each(|entry| *entry *= std);
    }
    Ok(root)
}
