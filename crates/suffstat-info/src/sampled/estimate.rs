//! An estimate of information, and how far to trust it.

/// The nats that name the best of some predictors and their settings, which were chosen on the same draws.
pub(super) const CHOICE: f64 = 4.0;

/// On which side of an [`Estimate`] the truth may lie by more than its std suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Neither: it is an estimate of the value itself.
    Tight,
    /// It is only a lower bound. A better predictor, or more draws, might find more.
    Lower,
    /// It is only an upper bound.
    Upper,
    /// It is a difference of two lower bounds: what the predictors that were tried lose.
    Loose,
}

/// Nats that were estimated from draws.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Never negative.
    pub nats: f64,
    /// How much `nats` would vary between sets of as many independent draws.
    pub std: f64,
    /// Whether it is only a bound.
    pub bound: Bound,
}

impl Estimate {
    pub(super) fn no_surer_than(self, std: f64) -> Self {
        Self { std: self.std.max(std), ..self }
    }
}

/// What each draw adds to an estimate, which is their mean.
#[derive(Clone, Debug)]
pub(super) struct Terms(pub(super) Vec<f64>);

impl Terms {
    pub(super) fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// The std of their mean.
    pub(super) fn std(&self) -> f64 {
        let (mean, count) = (self.mean(), self.0.len() as f64);
        (self.0.iter().map(|term| (term - mean).powi(2)).sum::<f64>()
            / (count * (count - 1.0).max(1.0)))
        .sqrt()
    }

    /// Draw by draw, so that what they share does not count toward the std.
    pub(super) fn less(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own - other).collect())
    }

    /// Whether their mean exceeds another's by more than chance, and than `least`.
    pub(super) fn beats(&self, other: &Self, least: f64) -> bool {
        let lead = self.less(other);
        lead.mean() > least.max(2.0 * lead.std())
    }
}
