//! The kernels that depend only on distance, written so that loops over them use vector instructions.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A built-in family of kernels. With r the distance over the length scale, as in scikit-learn:
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum KernelKind {
    /// exp(−r²/2): infinitely smooth.
    #[serde(rename = "se")]
    SquaredExponential,
    /// (1 + √3 r) exp(−√3 r): once differentiable, so it follows corners.
    #[default]
    Matern32,
    /// (1 + √5 r + 5r²/3) exp(−√5 r): twice differentiable.
    Matern52,
    /// 2r³ − 3r² + 1, the cubic thin plate. It is a covariance only on a domain whose diameter is at
    /// most 2/3 of the length scale, and points outside that are refused.
    ThinPlate,
    /// 1 + x·x′/ℓ², with x measured from a centre: a straight line or plane. For regression only.
    Linear,
    /// exp(−2 Σ sin²(π rᵢ) / s²), with rᵢ the offset along each axis over its period, and s the
    /// [shape](crate::KernelFactor::shape). The period takes the length scale's place. For regression only.
    Periodic,
    /// (1 + r²/2s)⁻ˢ, with s the [shape](crate::KernelFactor::shape): a mixture of length scales. For
    /// regression only.
    #[serde(rename = "rq")]
    RationalQuadratic,
    /// exp(−r): continuous but rough, as a first-order autoregression is. For regression only.
    Matern12,
    /// 1 + min(t, t′)/ℓ, with t the time since the first row: a random walk. For regression only.
    Walk,
    /// Σ j⁻ˢ cos(2π j r) over some harmonics j, scaled to 1 at r = 0, with r the offset in time over
    /// the period and s the [shape](crate::KernelFactor::shape). For regression only.
    Season,
    /// The number of [breaks](crate::KernelFactor::breaks) that lie before both times: a level that jumps
    /// at each. A regression finds the breaks itself, so this cannot be asked for.
    Steps,
}

impl fmt::Display for KernelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SquaredExponential => "se",
            Self::Matern32 => "matern32",
            Self::Matern52 => "matern52",
            Self::ThinPlate => "thin-plate",
            Self::Linear => "linear",
            Self::Periodic => "periodic",
            Self::RationalQuadratic => "rq",
            Self::Matern12 => "matern12",
            Self::Walk => "walk",
            Self::Season => "season",
            Self::Steps => "steps",
        })
    }
}

/// The thin plate's length scale over the diameter of its domain.
pub(crate) const THIN_PLATE_SCALE: f64 = 1.5;

/// A kernel of unit variance and unit length scale that depends only on distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Radial {
    SquaredExponential,
    Matern32,
    Matern52,
    ThinPlate,
}

/// A radial kernel k and its derivatives at one distance r. With d = x − x′:
/// ∂k/∂x′ = `slope` d, ∂²k/∂x∂x′ = `slope` I − `curvature` d dᵀ, and ∂k/∂log ℓ = `slope` r².
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) value: f64,
    /// −k′/r.
    pub(crate) slope: f64,
    /// −`slope`′/r.
    pub(crate) curvature: f64,
    /// −r `curvature`′.
    pub(crate) bend: f64,
}

impl KernelKind {
    pub(crate) fn radial(self) -> Option<Radial> {
        match self {
            Self::SquaredExponential => Some(Radial::SquaredExponential),
            Self::Matern32 => Some(Radial::Matern32),
            Self::Matern52 => Some(Radial::Matern52),
            Self::ThinPlate => Some(Radial::ThinPlate),
            _ => None,
        }
    }

    /// Whether it is a function of time alone.
    pub(crate) fn is_timed(self) -> bool {
        matches!(self, Self::Walk | Self::Season | Self::Steps)
    }

    /// Whether its scale is a period.
    pub fn has_period(self) -> bool {
        matches!(self, Self::Periodic | Self::Season)
    }
}

impl Radial {
    /// The terms at a squared distance. Those that the caller does not use cost nothing.
    #[inline(always)]
    pub(crate) fn terms(self, square: f64) -> Terms {
        let r = square.sqrt();
        // What is infinite at r = 0 is only ever multiplied by d dᵀ = 0.
        let inverse = 1.0 / (r + 1e-100);
        match self {
            Self::SquaredExponential => {
                let value = decay(0.5 * square);
                Terms { value, slope: value, curvature: value, bend: square * value }
            }
            Self::Matern32 => {
                let (rate, fall) = (3f64.sqrt(), decay(3f64.sqrt() * r));
                let value = (1.0 + rate * r) * fall;
                Terms {
                    value,
                    slope: 3.0 * fall,
                    curvature: 3.0 * rate * fall * inverse,
                    bend: 3.0 * rate * value * inverse,
                }
            }
            Self::Matern52 => {
                let s = 5f64.sqrt() * r;
                let fall = decay(s);
                let curvature = 25.0 / 3.0 * fall;
                Terms {
                    value: (1.0 + s + 5.0 / 3.0 * square) * fall,
                    slope: 5.0 / 3.0 * (1.0 + s) * fall,
                    curvature,
                    bend: s * curvature,
                }
            }
            Self::ThinPlate => Terms {
                value: 1.0 + square * (2.0 * r - 3.0),
                slope: 6.0 - 6.0 * r,
                curvature: 6.0 * inverse,
                bend: 6.0 * inverse,
            },
        }
    }
}

/// Compiles `$body` once for each kernel, with `$name` a constant, and runs it through `with_simd`.
/// What it calls must be `#[inline(always)]`.
macro_rules! vectorised {
    ($radial:expr, |$name:ident| $body:expr) => {
        $crate::radial::vectorised!(@each $radial, $name, $body, SquaredExponential Matern32 Matern52 ThinPlate)
    };
    (@each $radial:expr, $name:ident, $body:expr, $($variant:ident)*) => {
        match $radial {
            $($crate::radial::Radial::$variant => suffstat_numeric::with_simd(
                #[inline(always)]
                || {
                    let $name = $crate::radial::Radial::$variant;
                    $body
                },
            ),)*
        }
    };
}
pub(crate) use vectorised;

/// exp(−x) for x ≥ 0, to two units in the last place, with no branch or call.
///
/// It is 0 beyond x = 230, where it is under 10⁻¹⁰⁰, so that products never become subnormal.
#[inline(always)]
pub(crate) fn decay(x: f64) -> f64 {
    /// Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    /// What `LN_2` lacks of ln 2.
    const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
    const TAYLOR: [f64; 13] = {
        let (mut terms, mut k) = ([1.0; 13], 1);
        while k < 13 {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let shifted = x.mul_add(-std::f64::consts::LOG2_E, ROUNDER);
    let power = shifted - ROUNDER;
    let rest = power.mul_add(-LN_2_REST, power.mul_add(-std::f64::consts::LN_2, -x));
    // Estrin's scheme for the small terms, so that few steps wait for one another.
    let square = rest * rest;
    let (fourth, pair) = (
        square * square,
        #[inline(always)]
        |k: usize| TAYLOR[k + 1].mul_add(rest, TAYLOR[k]),
    );
    let [low, middle] = [pair(4).mul_add(square, pair(2)), pair(8).mul_add(square, pair(6))];
    let tail = TAYLOR[12].mul_add(square, pair(10)).mul_add(fourth, middle).mul_add(fourth, low);
    let series = 1.0 + tail.mul_add(square, rest);
    let value = f64::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 52));
    if x > 230.0 { 0.0 } else { value }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Radial, decay};

    proptest! {
        #![proptest_config(suffstat_testkit::config(256))]

        #[test]
        fn decay_is_the_exponential(x in 0.0..229.0f64) {
            prop_assert!((decay(x) / (-x).exp() - 1.0).abs() < 7e-16);
        }

        #[test]
        fn terms_are_derivatives(r in 0.05..3.0f64) {
            for kernel in [Radial::SquaredExponential, Radial::Matern32, Radial::Matern52, Radial::ThinPlate] {
                let [below, at, above] = [r - 1e-6, r, r + 1e-6].map(|r| kernel.terms(r * r));
                let close = |ours: f64, fall: f64| (ours - fall / 2e-6).abs() < 1e-6 * (1.0 + ours.abs());
                prop_assert!(close(at.slope * r, below.value - above.value));
                prop_assert!(close(at.curvature * r, below.slope - above.slope));
                prop_assert!(close(at.bend / r, below.curvature - above.curvature));
            }
        }
    }
}
