//! Information in Gaussian vectors, in closed form.

use std::f64::consts::TAU;

use crate::{Error, cholesky::Cholesky, nats::non_negative};

/// How far mirrored correlations may differ: room for rounding in the caller's matrix products.
const SYMMETRY_TOLERANCE: f64 = 1e-9;

/// A checked multivariate normal distribution. It is dense: the work is cubic in its dimension.
///
/// ```
/// use suffstat_info::Gaussian;
///
/// let pair = Gaussian::centred(&[1.0, 0.8, 0.8, 1.0])?;
/// let information = pair.mutual_information(&[0], &[1])?;
/// assert!((information + 0.5 * (1.0 - 0.64_f64).ln()).abs() < 1e-12);
/// println!("measuring only the first loses {} nats", pair.graded_sufficiency(&[0.5, 0.5], &[0])?);
/// # Ok::<(), suffstat_info::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    mean: Vec<f64>,
    covariance: Vec<f64>,
    factor: Cholesky,
}

impl Gaussian {
    /// Takes the mean, and the covariance row after row.
    ///
    /// # Errors
    /// Lengths that do not match, an entry that is not finite, or a covariance that is not symmetric
    /// and positive definite. No jitter is added.
    pub fn new(mean: &[f64], covariance: &[f64]) -> Result<Self, Error> {
        let n = mean.len();
        Error::check_length("covariance entries", n.saturating_mul(n), covariance.len())?;
        Error::check_entries("mean", mean, "finite", f64::is_finite)?;
        Error::check_entries("covariance entry", covariance, "finite", f64::is_finite)?;
        let entry = |i: usize, j: usize| covariance[i * n + j];
        for (row, column) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let scale = entry(row, row).sqrt() * entry(column, column).sqrt();
            if (entry(row, column) - entry(column, row)).abs() > SYMMETRY_TOLERANCE * scale {
                return Err(Error::NotSymmetric { row, column });
            }
        }
        let factor = Cholesky::new(&Vec::from_iter(0..n), entry)?;
        Ok(Self { mean: mean.to_vec(), covariance: covariance.to_vec(), factor })
    }

    /// A Gaussian of mean zero.
    ///
    /// # Errors
    /// Those of [`new`](Self::new).
    pub fn centred(covariance: &[f64]) -> Result<Self, Error> {
        Self::new(&vec![0.0; covariance.len().isqrt()], covariance)
    }

    /// The number of variables.
    pub fn dimension(&self) -> usize {
        self.mean.len()
    }

    /// The differential entropy ½ log det(2πe Σ), in nats. It depends on the units, and may be negative.
    pub fn entropy(&self) -> f64 {
        0.5 * self.dimension() as f64 * (1.0 + TAU.ln()) + self.factor.half_log_det_from(0)
    }

    /// KL(p ‖ q) in nats, with p this distribution.
    ///
    /// # Errors
    /// `q` has another dimension.
    pub fn kl_divergence(&self, q: &Self) -> Result<f64, Error> {
        let n = self.dimension();
        Error::check_length("variables", n, q.dimension())?;
        let shift = q.factor.squared_length(self.mean.iter().zip(&q.mean).map(|(p, q)| p - q));
        let trace: f64 = (0..n).map(|j| q.factor.squared_length(self.factor.column(j))).sum();
        let log_volume_ratio = q.factor.half_log_det_from(0) - self.factor.half_log_det_from(0);
        Ok(non_negative(0.5 * (trace - n as f64 + shift) + log_volume_ratio))
    }

    /// The mutual information of two sets of variables, in nats; infinite if they share one.
    ///
    /// # Errors
    /// An index that is out of range, or a numerically singular covariance.
    pub fn mutual_information(&self, first: &[usize], second: &[usize]) -> Result<f64, Error> {
        let (first, second) = (self.set_of(first)?, self.set_of(second)?);
        if first.iter().any(|variable| second.binary_search(variable).is_ok()) {
            return Ok(f64::INFINITY);
        }
        let alone = Cholesky::new(&second, |i, j| self.entry(i, j))?;
        let both = Cholesky::new(&[&first[..], &second].concat(), |i, j| self.entry(i, j))?;
        Ok(non_negative(alone.half_log_det_from(0) - both.half_log_det_from(first.len())))
    }

    /// The graded sufficiency of a mask, M(f; I) − M(f; I_kept) = ½ (log det Q₁ − log det Q_w), in nats.
    ///
    /// This distribution is the prior of f, Iᵢ is fᵢ plus independent noise of standard deviation
    /// `noise_stds[i]`, and Q is the posterior precision. The result is the **mean** of the loss over
    /// all data (the paper's eq. 1). One data set's loss is another number: see [`Loss`](crate::Loss).
    ///
    /// # Errors
    /// Not one positive, finite noise level for each variable, or an index that is out of range.
    pub fn graded_sufficiency(&self, noise_stds: &[f64], kept: &[usize]) -> Result<f64, Error> {
        Error::check_length("noise levels", self.dimension(), noise_stds.len())?;
        Error::check_entries("noise level", noise_stds, "positive and finite", |std| {
            std > 0.0 && std.is_finite()
        })?;
        let kept = self.set_of(kept)?;
        let dropped = (0..self.dimension()).filter(|i| kept.binary_search(i).is_err());
        let order: Vec<usize> = kept.iter().copied().chain(dropped).collect();
        // det Q_w / det Q_0 is the determinant of the kept data's covariance in units of the noise.
        // With the kept data first, their part of the two determinants never has to cancel.
        let data = Cholesky::new(&order, |i, j| {
            self.entry(i, j) / noise_stds[i] / noise_stds[j] + f64::from(i == j)
        })?;
        Ok(non_negative(data.half_log_det_from(kept.len())))
    }

    fn entry(&self, i: usize, j: usize) -> f64 {
        self.covariance[i * self.dimension() + j]
    }

    /// The listed variables, ascending and each once.
    fn set_of(&self, variables: &[usize]) -> Result<Vec<usize>, Error> {
        let (mut set, count) = (variables.to_vec(), self.dimension());
        set.sort_unstable();
        set.dedup();
        match set.last() {
            Some(&variable) if variable >= count => Err(Error::NoSuchVariable { variable, count }),
            _ => Ok(set),
        }
    }
}
