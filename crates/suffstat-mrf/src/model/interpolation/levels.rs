//! Evenly spaced values that are stored as small whole numbers.

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::data::range_of;

/// Whole numbers up to this, and ten to powers up to this, are exact as doubles.
const MOST_UNITS: f64 = (1u64 << 52) as f64;
const MOST_DECIMALS: i32 = 22;
/// Where readings have no decimal unit of their own, a bound is so many powers of ten above ours.
const BOUND_DIGITS: i32 = 2;

/// Level `k` is (`origin` + `k` × `step`) / 10^`decimals`, brought within `low` and `high`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels {
    decimals: i32,
    origin: i64,
    step: i64,
    low: f64,
    high: f64,
}

/// Ten to the size of `decimals`. It is exact, and so the same on every machine.
#[inline]
fn ten_to(decimals: i32) -> f64 {
    const POWERS: [f64; MOST_DECIMALS as usize + 1] = {
        let (mut powers, mut power) = ([1.0; _], 1);
        while power < powers.len() {
            powers[power] = 10.0 * powers[power - 1];
            power += 1;
        }
        powers
    };
    POWERS[decimals.unsigned_abs() as usize]
}

fn in_units(value: f64, decimals: i32) -> f64 {
    if decimals < 0 { value / ten_to(decimals) } else { value * ten_to(decimals) }
}

fn of_units(units: f64, decimals: i32) -> f64 {
    in_units(units, -decimals)
}

impl Levels {
    /// Levels over these values, at most `step` apart, and a round number apart. `None` if doubles cannot hold those.
    pub(super) fn about(step: f64, values: &[f64], is_whole: bool) -> Option<Self> {
        let (low, high) = range_of(values).into_inner();
        let resolves = |&decimals: &i32| in_units(step, decimals) >= 3.0;
        let decimals =
            if is_whole { 0 } else { (-MOST_DECIMALS..=MOST_DECIMALS).find(resolves)? };
        let step = (in_units(step, decimals) as i64).max(1);
        (in_units(low.abs().max(high.abs()), decimals) < MOST_UNITS).then_some(Self {
            decimals,
            origin: 0,
            step,
            low,
            high,
        })
    }

    pub(super) fn is_valid(&self) -> bool {
        self.decimals.unsigned_abs() <= MOST_DECIMALS.unsigned_abs()
            && self.step > 0
            && self.low <= self.high
    }

    pub(crate) fn step(&self) -> f64 {
        of_units(self.step as f64, self.decimals)
    }

    #[inline]
    pub(crate) fn value(&self, level: i64) -> f64 {
        let units = self.origin as f64 + level as f64 * self.step as f64;
        of_units(units, self.decimals).clamp(self.low, self.high)
    }

    #[inline]
    fn position(&self, value: f64) -> f64 {
        (in_units(value, self.decimals) - self.origin as f64) / self.step as f64
    }

    /// The level whose value is closest.
    #[inline]
    pub(crate) fn nearest(&self, value: f64) -> i64 {
        Near::nearer(self.around(value)).level
    }

    /// The level whose value is closest, but for the last digits and for `low` and `high`.
    #[inline]
    pub(super) fn near(&self, value: f64) -> i64 {
        floor(self.position(value) + 0.5)
    }

    /// The closest value of a level. Holes stay NaN.
    #[inline]
    pub(crate) fn rounded(&self, value: f64) -> f64 {
        if value.is_nan() { value } else { self.value(self.nearest(value)) }
    }

    /// The levels on either side of a value; the same one twice if that is the value.
    #[inline]
    pub(crate) fn around(&self, value: f64) -> [Near; 2] {
        let below = floor(self.position(value));
        let near = |level| Near { level, error: self.value(level) - value };
        match [near(below), near(below.saturating_add(1))] {
            [exact, _] | [_, exact] if exact.error == 0.0 => [exact; 2],
            both => both,
        }
    }

    /// The lowest and the highest level with a value from `low` to `high`.
    #[inline]
    pub(crate) fn between(&self, low: f64, high: f64) -> Option<[i64; 2]> {
        let lowest = match low <= self.low {
            true => self.around(self.low)[0].level,
            false => floor(-self.position(low)).saturating_neg(),
        };
        let highest = match high >= self.high {
            true => self.around(self.high)[1].level,
            false => floor(self.position(high)),
        };
        (lowest <= highest && low <= self.high && high >= self.low).then_some([lowest, highest])
    }
}

/// Without the library call that `f64::floor` is on a plain x86-64.
#[inline]
fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole.saturating_sub(i64::from(whole as f64 > value))
}

/// A level, and how far it lies above some value.
#[derive(Clone, Copy)]
pub(crate) struct Near {
    pub(crate) level: i64,
    pub(crate) error: f64,
}

impl Near {
    #[inline]
    pub(crate) fn nearer([below, above]: [Self; 2]) -> Self {
        if below.error.abs() <= above.error.abs() { below } else { above }
    }
}

/// Fine levels, of which a channel's are every so many.
#[derive(Clone, Copy)]
pub(crate) struct Resolution {
    finest: Levels,
    /// Levels so many of those apart leave no reading beyond its bound.
    widest: i64,
}

impl Resolution {
    /// The share of a bound that is set aside for rounding.
    pub(crate) const MARGIN: f64 = 1e-7;

    /// That of the readings, if they were rounded to any; and one that suits the bound, unless that is too fine
    /// for them. `anchor` is a level of each, and is one of the readings.
    pub(crate) fn of(values: &[f64], anchor: f64, bound: f64, kind: Kind) -> [Option<Self>; 2] {
        let ((low, high), is_whole) = (range_of(values).into_inner(), kind.is_whole);
        let holds = |decimals: &i32| in_units(low.abs().max(high.abs()), *decimals) < MOST_UNITS;
        let units = |value: f64, decimals| in_units(value, decimals).round();
        let levels = |decimals, step| Levels {
            decimals,
            origin: units(anchor, decimals) as i64,
            step,
            low,
            high,
        };
        // A bound past the range allows no more than the range does.
        let bound = bound.min(high - low) * if is_whole { 1.0 } else { 1.0 - Self::MARGIN };
        // An odd count puts each level amid the readings that round to it.
        let of_readings = |decimals, step| Self {
            finest: levels(decimals, step),
            widest: 2 * (in_units(bound, decimals) as i64 / step) + 1,
        };
        let is_exact = |&decimals: &i32| {
            let stored = |value: f64| if kind.is_single { f64::from(value as f32) } else { value };
            values.iter().all(|&value| stored(of_units(units(value, decimals), decimals)) == value)
        };
        let own = (0..=MOST_DECIMALS).take_while(holds).find(is_exact).map(|decimals| {
            let origin = units(anchor, decimals);
            let steps = values.iter().map(|&value| (units(value, decimals) - origin).abs() as i64);
            of_readings(decimals, steps.fold(0, common_divisor).max(1))
        });
        if is_whole && own.is_some() {
            return [own, own.map(|_| of_readings(0, 1))];
        }
        let resolves = |&decimals: &i32| in_units(bound, decimals) >= ten_to(BOUND_DIGITS);
        let decimals = (-MOST_DECIMALS..=MOST_DECIMALS).find(resolves).filter(holds);
        [
            own,
            decimals.map(|own| Self {
                finest: levels(own, 1),
                widest: in_units(2.0 * bound, own) as i64,
            }),
        ]
    }

    /// Levels at most this share as far apart as they could be, or else the finest.
    pub(crate) fn levels(&self, share: f64) -> Levels {
        Levels {
            step: self.finest.step * ((share * self.widest as f64) as i64).max(1),
            ..self.finest
        }
    }

    /// The same, moved aside if a level would mark a hole.
    pub(super) fn avoiding(&self, share: f64, kind: Kind) -> Levels {
        let (levels, plain) = (self.levels(share), Kind { reserved: None, ..kind });
        let half = (levels.step / self.finest.step + 1) / 2 * self.finest.step;
        match kind
            .reserved
            .map(|own| levels.rounded(own))
            .is_some_and(|near| plain.rounded(near) != kind.rounded(near))
        {
            true => Levels { origin: levels.origin + half, ..levels },
            false => levels,
        }
    }

    pub(crate) fn step(&self) -> f64 {
        self.finest.step()
    }
}

fn common_divisor(mut divisor: i64, mut other: i64) -> i64 {
    while other > 0 && divisor != 1 {
        (divisor, other) = (other, divisor % other);
    }
    divisor
}
