//! Laws of noise, as negative log-likelihoods.

use crate::error::{Error, positive};

/// The negative log-likelihood of a sample, in nats and up to a constant.
///
/// Any `Fn(f64) -> f64` is one. It need not be symmetric, convex or smooth, but must be finite.
pub trait Misfit {
    /// The misfit of the residual r = (sample − field) / σ.
    fn of(&self, residual: f64) -> f64;

    /// Checks the misfit's own parameters, before it is used.
    ///
    /// # Errors
    /// A parameter is out of range.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }
}

impl<F: Fn(f64) -> f64> Misfit for F {
    fn of(&self, residual: f64) -> f64 {
        self(residual)
    }
}

/// The usual misfits of a residual r, in units of σ.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum StandardMisfit {
    /// r²/2: Gaussian noise.
    #[default]
    Quadratic,
    /// √2 |r|: Laplace noise of standard deviation σ.
    Absolute,
    /// r²/2 up to a threshold, and its tangent beyond.
    Huber {
        /// In units of σ; positive.
        threshold: f64,
    },
    /// ½ (ν + 1) log(1 + r²/ν): Student-t noise of scale σ.
    Student {
        /// ν; positive. The fewer, the heavier the tails.
        degrees_of_freedom: f64,
    },
}

impl StandardMisfit {
    /// Huber's misfit with a threshold of 1.345 σ, which is 95% efficient on Gaussian noise.
    pub const fn huber() -> Self {
        Self::Huber { threshold: 1.345 }
    }

    /// Student's misfit with 4 degrees of freedom.
    pub const fn student() -> Self {
        Self::Student { degrees_of_freedom: 4.0 }
    }
}

impl Misfit for StandardMisfit {
    fn of(&self, residual: f64) -> f64 {
        let size = residual.abs();
        match *self {
            Self::Absolute => std::f64::consts::SQRT_2 * size,
            Self::Huber { threshold } if size > threshold => threshold * (size - 0.5 * threshold),
            Self::Quadratic | Self::Huber { .. } => 0.5 * size * size,
            Self::Student { degrees_of_freedom: nu } => {
                0.5 * (nu + 1.0) * (size * size / nu).ln_1p()
            }
        }
    }

    fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Quadratic | Self::Absolute => Ok(()),
            Self::Huber { threshold } => positive("the Huber threshold", threshold).map(drop),
            Self::Student { degrees_of_freedom } => {
                positive("the degrees of freedom", degrees_of_freedom).map(drop)
            }
        }
    }
}
