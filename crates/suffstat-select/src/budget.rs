//! How many samples to keep.

use crate::Error;

/// How many samples to keep; 5% by default.
///
/// `Bound` is the unit of a bound on the cost. A job whose cost is the loss takes `Budget<Nats>`. A solver
/// runs on any [`Search`](suffstat_info::Search), so it takes a plain number in the unit of that search.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Budget<Bound = f64> {
    /// Exactly this many, or all if there are fewer.
    Count(usize),
    /// This share of the observed samples, above 0 and at most 1; rounded, and at least one sample.
    Share(f64),
    /// As few as the solver can find whose cost is at most this.
    MaxCost(Bound),
    /// Each sample must lower the cost by more than this: the λ of the paper's eq. 3.
    Lambda(f64),
    /// λ = ln n nats for n observed samples.
    ///
    /// That is the cost of saying where a kept sample lies, and about the most that any of n samples
    /// of pure Gaussian noise is worth, so what is kept is structure and not noise. Precise
    /// contacts may all be worth that much. It has no meaning for a cost that is not in nats.
    Auto,
}

/// An amount of information. One nat is 1.44 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nats(pub f64);

impl<Bound> Default for Budget<Bound> {
    fn default() -> Self {
        Self::Share(0.05)
    }
}

/// The budget of a solver on a search of the loss.
impl From<Budget<Nats>> for Budget {
    fn from(budget: Budget<Nats>) -> Self {
        match budget {
            Budget::Count(count) => Self::Count(count),
            Budget::Share(share) => Self::Share(share),
            Budget::MaxCost(Nats(loss)) => Self::MaxCost(loss),
            Budget::Lambda(lambda) => Self::Lambda(lambda),
            Budget::Auto => Self::Auto,
        }
    }
}

/// A checked budget for a known number of samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    Count(usize),
    MaxCost(f64),
    Lambda(f64),
}

impl Budget {
    pub(crate) fn goal(self, observed: usize, needed: usize) -> Result<Goal, Error> {
        let non_negative = |name, value: f64| match value.is_finite() && value >= 0.0 {
            true => Ok(value),
            false => Err(Error::BadBudget { name, range: "finite and not negative", value }),
        };
        match self {
            Self::Count(asked) if asked < needed => Err(Error::TooFew { asked, needed }),
            Self::Count(count) => Ok(Goal::Count(count.min(observed))),
            Self::Share(share) if share > 0.0 && share <= 1.0 => {
                let count = (share * observed as f64).round() as usize;
                Ok(Goal::Count(count.max(needed).max(1).min(observed)))
            }
            Self::Share(value) => {
                Err(Error::BadBudget { name: "the share", range: "above 0 and at most 1", value })
            }
            Self::MaxCost(cost) => non_negative("the greatest cost", cost).map(Goal::MaxCost),
            Self::Lambda(lambda) => non_negative("lambda", lambda).map(Goal::Lambda),
            Self::Auto => Ok(Goal::Lambda((observed.max(2) as f64).ln())),
        }
    }
}

/// Which way a subset changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Drop,
    Add,
}

impl Goal {
    /// Whether a subset of this size and cost should take one more flip at this price.
    pub(crate) fn wants(self, direction: Direction, kept: usize, cost: f64, price: f64) -> bool {
        match (self, direction) {
            (Self::Count(count), Direction::Drop) => kept > count,
            (Self::Count(count), Direction::Add) => kept < count,
            (Self::MaxCost(limit), Direction::Drop) => cost + price <= limit,
            (Self::MaxCost(limit), Direction::Add) => cost > limit,
            (Self::Lambda(lambda), Direction::Drop) => price < lambda,
            (Self::Lambda(lambda), Direction::Add) => price < -lambda,
        }
    }
}
