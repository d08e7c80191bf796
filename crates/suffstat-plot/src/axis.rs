//! Ranges of values and the round numbers that label them.

/// An interval with `low < high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
}

pub(crate) struct Tick {
    /// Where it lies, from 0 at the axis's low end to 1 at its high end.
    pub share: f64,
    pub label: String,
}

impl Range {
    /// The span of the finite values, opened up if they differ by no more than rounding.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
        if low > high {
            Self { low: 0.0, high: 1.0 }
        } else if high - low > (1e-13 * low.abs()).max(f64::MIN_POSITIVE) {
            Self { low, high }
        } else {
            Self { low, high }.grown_by(if low.abs() < 1e-300 { 1.0 } else { 0.05 * low.abs() })
        }
    }

    /// With this share of its length added at each end.
    pub(crate) fn padded(self, share: f64) -> Self {
        self.grown_by(2.0 * share * self.half_length())
    }

    fn grown_by(self, margin: f64) -> Self {
        Self { low: (self.low - margin).max(f64::MIN), high: (self.high + margin).min(f64::MAX) }
    }

    /// Finite even where the whole length would overflow.
    fn half_length(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// Where `value` lies, from 0 to 1; values beyond an end lie at that end.
    pub(crate) fn share(self, value: f64) -> f64 {
        ((value / 2.0 - self.low / 2.0) / self.half_length()).clamp(0.0, 1.0)
    }

    /// At most `steps + 1` multiples of 1, 2 or 5 times a power of ten.
    pub(crate) fn ticks(self, steps: usize) -> Vec<Tick> {
        self.ticks_apart(self.half_length() / steps.max(2) as f64 * 2.0)
    }

    /// As [`Self::ticks`], at whole numbers only.
    pub(crate) fn whole_ticks(self, steps: usize) -> Vec<Tick> {
        self.ticks_apart((self.half_length() / steps.max(2) as f64 * 2.0).max(1.0))
    }

    /// At these places, with these labels.
    pub(crate) fn ticks_at(self, labels: &[(f64, String)]) -> Vec<Tick> {
        labels
            .iter()
            .map(|(at, label)| Tick { share: self.share(*at), label: label.clone() })
            .collect()
    }

    fn ticks_apart(self, least_step: f64) -> Vec<Tick> {
        let decade = least_step.log10().floor() as i32;
        let (digit, exponent) = [(1, decade), (2, decade), (5, decade)]
            .into_iter()
            .find(|&(digit, _)| digit as f64 * 10f64.powf(decade.into()) >= least_step)
            .unwrap_or((1, decade + 1));
        let unit = 10f64.powf(exponent.into());
        let step = digit as f64 * unit;
        let largest = self.low.abs().max(self.high.abs());
        let leading = largest.log10().floor() as i32;
        let plain = leading >= -4 && (leading < 7 || (exponent < leading - 2 && leading < 16));
        let multiples = (self.low / step - 1e-9).ceil() as i64..=(self.high / step + 1e-9) as i64;
        let values = multiples.map(|multiple| (multiple * digit) as f64 * unit);
        let tick = |value: f64| {
            let label = if plain {
                format!("{value:.*}", (-exponent).max(0) as usize)
            } else if value == 0.0 {
                "0".to_owned()
            } else {
                let mantissa = value / 10f64.powf(leading.into());
                format!("{mantissa:.*}e{leading}", (leading - exponent).max(0) as usize)
            };
            Tick { share: self.share(value), label: label.replace('-', "−") }
        };
        values.filter(|&value| value - self.high <= 1e-6 * step).map(tick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> Vec<String> {
        Range::of([low, high]).ticks(4).into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn labels_are_round_and_short() {
        assert_eq!(labels(-0.11, 0.21), ["−0.1", "0.0", "0.1", "0.2"]);
        assert_eq!(labels(-37.0, -3.0), ["−30", "−20", "−10"]);
        assert_eq!(labels(0.0, 3.1e-9), ["0", "1e−9", "2e−9", "3e−9"]);
        assert_eq!(labels(1.7e9, 1.7e9 + 25.0), ["1700000000", "1700000010", "1700000020"]);
    }

    #[test]
    fn labels_tell_their_position_at_any_magnitude() {
        for exponent in (-290..300).step_by(7) {
            for (low, high) in [(-1.3, 4.1), (1.0, 1.000_001), (-7.0, -6.9), (2.0, 2.0)] {
                let range = Range::of([low, high].map(|end| end * 10f64.powi(exponent)));
                let ticks = range.ticks(6);
                assert!((2..=7).contains(&ticks.len()), "{range:?}");
                for Tick { share, label } in ticks {
                    let read = label.replace('−', "-").parse().unwrap();
                    assert!((range.share(read) - share).abs() < 1e-6, "{label} in {range:?}");
                }
            }
        }
    }
}
