//! Colours for standard deviations, which may span decades.

use crate::axis::{Range, Tick};
use crate::canvas::{Canvas, Rect};
use crate::colour_scale::{ColourScale, Ramp};

/// The ratio of the highest to the lowest value from which the scale is logarithmic.
const WIDE: f64 = 12.0;
/// A few values near zero must not take up a logarithmic scale.
const MOST_DECADES: f64 = 5.0;

#[derive(Clone, Copy)]
pub(crate) struct StdScale {
    /// Over the decimal logarithms if `logarithmic`.
    scale: ColourScale,
    logarithmic: bool,
}

/// The sRGB colour that a mesh figure gives each of these standard deviations, before shading.
pub fn std_colours(stds: &[f64]) -> Vec<[u8; 3]> {
    let scale = StdScale::new(Ramp::Surface, stds);
    stds.iter().map(|&std| scale.colour(std)).collect()
}

impl StdScale {
    pub(crate) fn new(ramp: Ramp, stds: &[f64]) -> Self {
        let mut scale = ColourScale::robust(ramp, stds);
        let Range { low, high } = scale.range;
        let logarithmic = low > 0.0 && high > WIDE * low;
        if logarithmic {
            scale.range = Range::of([low.log10().max(high.log10() - MOST_DECADES), high.log10()]);
        }
        Self { scale, logarithmic }
    }

    pub(crate) fn colour(self, std: f64) -> [u8; 3] {
        self.scale.colour(if self.logarithmic { std.log10() } else { std }).0
    }

    fn ticks(self) -> Vec<Tick> {
        let range = self.scale.range;
        if !self.logarithmic {
            return range.ticks(6);
        }
        let digits: &[u8] = if range.high - range.low < 2.5 { &[1, 2, 5] } else { &[1] };
        let plain = range.low > -5.0 && range.high < 6.0;
        let mut ticks = Vec::new();
        for exponent in range.low.floor() as i32..=range.high.floor() as i32 {
            for &digit in digits {
                let value = f64::from(digit) * 10f64.powi(exponent);
                let label = if plain {
                    format!("{value:.*}", (-exponent).max(0) as usize)
                } else {
                    format!("{digit}e{exponent}").replace('-', "−")
                };
                if (range.low..=range.high).contains(&value.log10()) {
                    ticks.push(Tick { share: range.share(value.log10()), label });
                }
            }
        }
        ticks
    }

    /// Draws the colour bar centred on `x`. With its labels it is 65 pixels high.
    pub(crate) fn draw(self, canvas: &mut Canvas, x: f64, top: f64) {
        let bar = Rect { left: x - 280.0, top, width: 560.0, height: 14.0 };
        let note = if self.logarithmic { " (log scale)" } else { "" };
        canvas.colour_bar(bar, self.scale, &self.ticks(), &format!("standard deviation{note}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wide_range_is_logarithmic() {
        let middle = Ramp::Surface.at(0.5).0;
        assert_eq!(std_colours(&[1.0, 2.0, 3.0])[1], middle);
        assert_eq!(std_colours(&[1.0, 100.0, 10_000.0])[1], middle);
        let ticks = StdScale::new(Ramp::Surface, &[0.004, 0.06]).ticks();
        let labels: Vec<&str> = ticks.iter().map(|tick| tick.label.as_str()).collect();
        assert_eq!(labels, ["0.005", "0.01", "0.02", "0.05"]);
    }
}
