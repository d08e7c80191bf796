//! Probabilities of finitely many outcomes.

use crate::{Error, nats::non_negative};

/// How far from 1 probabilities may sum: room for values that were once single precision.
const SUM_TOLERANCE: f64 = 1e-6;

/// A checked distribution over the outcomes 0, 1, 2, …
///
/// ```
/// use suffstat_info::{Distribution, nats_to_bits};
///
/// let fair = Distribution::new(&[0.5, 0.5])?;
/// let certain = Distribution::from_weights(&[7.0, 0.0])?;
/// assert_eq!(nats_to_bits(fair.entropy()), 1.0);
/// assert_eq!(fair.kl_divergence(&certain)?, f64::INFINITY);
/// assert!(Distribution::new(&[0.5, 0.6]).is_err());
/// # Ok::<(), suffstat_info::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution(pub(crate) Vec<f64>);

impl Distribution {
    /// Takes probabilities that sum to 1 within 10⁻⁶, and divides them by their sum.
    ///
    /// # Errors
    /// An entry that is negative or not finite, or any other sum.
    pub fn new(probabilities: &[f64]) -> Result<Self, Error> {
        check_masses("probability", probabilities)?;
        let sum: f64 = probabilities.iter().sum();
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            return Err(Error::NotNormalised { sum: non_negative(sum) });
        }
        Ok(Self(probabilities.iter().map(|p| p / sum).collect()))
    }

    /// Normalises counts or weights.
    ///
    /// # Errors
    /// An entry that is negative or not finite, or no positive entry.
    pub fn from_weights(weights: &[f64]) -> Result<Self, Error> {
        check_masses("weight", weights)?;
        // Dividing by the largest first keeps the sum finite.
        let largest = weights.iter().copied().fold(0.0, f64::max);
        if largest == 0.0 {
            return Err(Error::Empty);
        }
        let sum: f64 = weights.iter().map(|weight| weight / largest).sum();
        Ok(Self(weights.iter().map(|weight| weight / largest / sum).collect()))
    }

    /// The probability of each outcome.
    pub fn probabilities(&self) -> &[f64] {
        &self.0
    }

    /// H(p) = −Σ p log p, in nats.
    pub fn entropy(&self) -> f64 {
        non_negative(self.0.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum())
    }

    /// −Σ p log q in nats, with p this distribution; infinite if q = 0 where p > 0.
    ///
    /// # Errors
    /// `q` has another number of outcomes.
    pub fn cross_entropy(&self, q: &Self) -> Result<f64, Error> {
        self.mean_against(q, |_, q| -q.ln())
    }

    /// KL(p ‖ q) = Σ p log(p/q) in nats, with p this distribution; infinite if q = 0 where p > 0.
    ///
    /// # Errors
    /// `q` has another number of outcomes.
    pub fn kl_divergence(&self, q: &Self) -> Result<f64, Error> {
        // The ratio itself would overflow for a subnormal q.
        self.mean_against(q, |p, q| p.ln() - q.ln())
    }

    fn mean_against(&self, q: &Self, term: impl Fn(f64, f64) -> f64) -> Result<f64, Error> {
        Error::check_length("outcomes", self.0.len(), q.0.len())?;
        let support = self.0.iter().zip(&q.0).filter(|(p, _)| **p > 0.0);
        Ok(non_negative(support.map(|(&p, &q)| p * term(p, q)).sum()))
    }
}

pub(crate) fn check_masses(what: &'static str, masses: &[f64]) -> Result<(), Error> {
    Error::check_entries(what, masses, "finite and not negative", |mass| {
        (0.0..f64::INFINITY).contains(&mass)
    })
}
