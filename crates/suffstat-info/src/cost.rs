//! A number that says how far it can be trusted.

/// How a figure was obtained, from most to least trustworthy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Accuracy {
    /// True up to floating-point rounding.
    #[default]
    Exact,
    /// A Monte Carlo estimate.
    Sampled,
    /// Computed on a simplified model, such as separate tiles or patches.
    Approximate,
}

/// The value of an objective for one subset: nats for the sufficiency loss.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// The value, in the objective's units.
    pub value: f64,
    /// How the value was obtained.
    pub accuracy: Accuracy,
}

impl Cost {
    /// A cost of the stated accuracy.
    pub fn new(value: f64, accuracy: Accuracy) -> Self {
        Self { value, accuracy }
    }

    /// A cost that is true up to rounding.
    pub fn exact(value: f64) -> Self {
        Self::new(value, Accuracy::Exact)
    }

    /// Whether the value is true up to rounding.
    pub fn is_exact(&self) -> bool {
        self.accuracy == Accuracy::Exact
    }
}
