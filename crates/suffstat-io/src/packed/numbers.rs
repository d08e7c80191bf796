//! Lists of floats, as whole numbers of some unit and the last places by which each differs from that.

use super::lists::{Lists, best_order};

const MAX_DECIMALS: i64 = 15;

#[derive(Clone, Copy)]
enum Unit {
    /// A whole number over 10 to this power.
    Decimal(i64),
    /// A whole number times 2 to this power.
    Binary(i64),
    /// The ticks of the latest list of times, from the first, over this.
    Ticks(i64),
    /// The bits themselves.
    Plain,
}

impl Unit {
    fn whole(self, value: f64) -> i64 {
        match self {
            Self::Decimal(power) => (value * Self::ten_to(power)).round() as i64,
            Self::Binary(power) => (value / Self::two_to(power)).round() as i64,
            Self::Ticks(_) | Self::Plain => 0,
        }
    }

    fn ten_to(power: i64) -> f64 {
        10u64.pow(power.clamp(0, MAX_DECIMALS) as u32) as f64
    }

    fn two_to(power: i64) -> f64 {
        f64::from_bits(((power.clamp(-1022, 1023) + 1023) as u64) << 52)
    }

    /// The bits of a whole number of these.
    fn bits(self, whole: i64) -> i64 {
        let value = match self {
            Self::Decimal(power) => whole as f64 / Self::ten_to(power),
            Self::Binary(power) => whole as f64 * Self::two_to(power),
            Self::Ticks(per_unit) => whole as f64 / per_unit.max(1) as f64,
            Self::Plain => 0.0,
        };
        value.to_bits() as i64
    }

    /// The whole numbers of it, and what is left of each value's bits.
    fn split(self, values: &[f64], ticks: &[i64]) -> [Vec<i64>; 2] {
        let wholes: Vec<i64> = match self {
            Self::Ticks(_) => since_first(&ticks[..values.len()]),
            _ => values.iter().map(|&value| self.whole(value)).collect(),
        };
        let rest =
            |(value, &whole): (&f64, _)| (value.to_bits() as i64).wrapping_sub(self.bits(whole));
        let rests = values.iter().zip(&wholes).map(rest).collect();
        [wholes, rests]
    }

    /// About the bits that the start of a list takes.
    fn cost(self, values: &[f64], ticks: &[i64]) -> f64 {
        let [wholes, rests] = self.split(values, ticks);
        let missed = rests.iter().filter(|&&rest| rest != 0).count();
        missed as f64
            + best_order(&rests).1
            + if let Self::Ticks(_) = self { 0.0 } else { 1.0 + best_order(&wholes).1 }
    }

    fn write(self, lists: &mut Lists<'_>, values: &[f64], ticks: &[i64]) {
        let (tag, parameter) = match self {
            Self::Decimal(power) => (0, power),
            Self::Binary(power) => (1, power),
            Self::Ticks(per_unit) => (2, per_unit),
            Self::Plain => (3, 0),
        };
        lists.coder.raw(tag, 2);
        lists.number(parameter);
        let [wholes, rests] = self.split(values, ticks);
        if tag < 2 {
            lists.write(&wholes);
        }
        if lists.coder.raw(rests.iter().any(|&rest| rest != 0).into(), 1) == 1 {
            lists.write(&rests);
        }
    }
}

fn since_first(ticks: &[i64]) -> Vec<i64> {
    ticks.iter().map(|tick| tick.wrapping_sub(ticks[0])).collect()
}

/// The values must be finite.
pub(super) fn write(lists: &mut Lists<'_>, values: &[f64], ticks: &[i64]) {
    let lowest_bit = |value: &f64| {
        (value.to_bits() >> 52 & 2047) as i64 - 1075
            + i64::from((value.to_bits() | 1 << 52).trailing_zeros())
    };
    let mut units = vec![Unit::Binary(
        values.iter().filter(|&&value| value != 0.0).map(lowest_bit).min().unwrap_or(0),
    )];
    units.extend(values.iter().any(|value| value.to_bits() != 0).then_some(Unit::Plain));
    let is_near = |power: i64| {
        let near = values.iter().take(200).filter(|&&value| {
            Unit::Decimal(power)
                .bits(Unit::Decimal(power).whole(value))
                .abs_diff(value.to_bits() as i64)
                < 8
        });
        10 * near.count() >= 9 * values.len().min(200)
    };
    units.extend((0..=MAX_DECIMALS).filter(|&power| is_near(power)).take(3).map(Unit::Decimal));
    if let (Some(&span), Some(&last), true) =
        (since_first(ticks).last(), values.last(), ticks.len() == values.len())
    {
        units.push(Unit::Ticks((span as f64 / last).round() as i64));
    }
    // Entries from all along the list show any that a unit cannot hold.
    let stride = values.len() / 500 + 1;
    let spread: Vec<f64> = values.iter().step_by(stride).copied().collect();
    let spread_ticks: Vec<i64> = ticks.iter().step_by(stride).copied().collect();
    let costs = units.into_iter().map(|unit| {
        (unit.cost(&spread, &spread_ticks) + unit.cost(&values[..spread.len()], ticks), unit)
    });
    costs
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(Unit::Plain, |best| best.1)
        .write(lists, values, ticks);
}

pub(super) fn read(lists: &mut Lists<'_>, count: usize, ticks: &[i64]) -> Option<Vec<f64>> {
    let (tag, parameter) = (lists.coder.raw(0, 2), lists.number(0));
    let (unit, wholes) = match tag {
        0 => (Unit::Decimal(parameter), lists.read(count)?),
        1 => (Unit::Binary(parameter), lists.read(count)?),
        2 => (Unit::Ticks(parameter), since_first(ticks)),
        _ => (Unit::Plain, Vec::new()),
    };
    let rests = if lists.coder.raw(0, 1) == 1 { lists.read(count)? } else { Vec::new() };
    let entry = |list: &[i64], index: usize| list.get(index).copied().unwrap_or(0);
    let value = |index| {
        f64::from_bits(unit.bits(entry(&wholes, index)).wrapping_add(entry(&rests, index)) as u64)
    };
    (wholes.len().max(rests.len()) == count).then(|| (0..count).map(value).collect())
}
