//! Colours that stand for values.

use image::Rgb;
use plotters::style::RGBColor;

use crate::axis::Range;
use crate::theme;

#[derive(Clone, Copy)]
pub(crate) enum Ramp {
    /// Black to white in even steps, which leaves a photograph as it is.
    Grey,
    /// White to black.
    Ink,
    Value,
    Uncertainty,
    /// Nowhere so dark that shading is lost on it.
    Surface,
    /// Nowhere so pale that a thin line is lost on white.
    Curve,
}

#[derive(Clone, Copy)]
pub(crate) struct ColourScale {
    pub ramp: Ramp,
    pub range: Range,
    /// Whether some values lie beyond the range, and so share the colour of its end.
    pub saturates: bool,
}

impl Ramp {
    pub(crate) fn at(self, share: f64) -> Rgb<u8> {
        Rgb(match self {
            Self::Grey => [(255.0 * share).round() as u8; 3],
            Self::Ink => [(255.0 * (1.0 - share)).round() as u8; 3],
            Self::Value => colorous::VIRIDIS.eval_continuous(share).into_array(),
            Self::Surface => colorous::VIRIDIS.eval_continuous(0.28 + 0.72 * share).into_array(),
            Self::Curve => colorous::PLASMA.eval_continuous(0.82 * share).into_array(),
            Self::Uncertainty => colorous::INFERNO.eval_continuous(share).into_array(),
        })
    }
}

impl ColourScale {
    pub(crate) fn new(ramp: Ramp, range: Range) -> Self {
        Self { ramp, range, saturates: false }
    }

    /// A scale up to the 98th percentile, so that a few extreme values do not flatten the rest.
    pub(crate) fn robust(ramp: Ramp, values: &[f64]) -> Self {
        let mut finite: Vec<f64> = values.iter().copied().filter(|v| v.is_finite()).collect();
        finite.sort_unstable_by(f64::total_cmp);
        let (Some(&least), Some(&most)) = (finite.first(), finite.last()) else {
            return Self::new(ramp, Range::of([]));
        };
        let percentile = finite[finite.len() * 98 / 100];
        let high = if percentile > least { percentile } else { most };
        let range = if high == 0.0 && least == 0.0 { [0.0, 1.0] } else { [least, high] };
        Self { ramp, range: Range::of(range), saturates: high < most }
    }

    /// The colour of a value; NaN is a hole.
    pub(crate) fn colour(self, value: f64) -> Rgb<u8> {
        let RGBColor(red, green, blue) = theme::HOLE;
        if value.is_nan() { Rgb([red, green, blue]) } else { self.ramp.at(self.range.share(value)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_does_not_set_a_robust_scale() {
        let values: Vec<f64> = (0..999).map(f64::from).chain([1e9, f64::NAN]).collect();
        let scale = ColourScale::robust(Ramp::Uncertainty, &values);
        assert_eq!(scale.range, Range { low: 0.0, high: 980.0 });
        assert!(scale.saturates);
    }
}
