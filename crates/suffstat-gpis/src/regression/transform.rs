//! The scale on which the values are taken to be Gaussian.

use serde::{Deserialize, Serialize};

/// The scale on which a [`Regression`](crate::Regression) models its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Transform {
    /// As they are.
    #[default]
    None,
    /// Their natural logarithms, so that effects multiply and no limit is negative. Answers are in the values'
    /// own units, but the kernel, the noise std and the prior mean are those of the logarithms.
    Log,
}

impl Transform {
    pub(super) fn apply(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Log => value.ln(),
        }
    }

    pub(super) fn undo(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Log => bounded_exp(value),
        }
    }

    /// What the density of the values gains over that of their transforms, which are given.
    pub(super) fn log_jacobian(self, transformed: &[f64]) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Log => -transformed.iter().sum::<f64>(),
        }
    }
}

/// At most 10⁵⁰, so that a product of several stays finite.
pub(super) fn bounded_exp(exponent: f64) -> f64 {
    exponent.min(115.0).exp()
}
