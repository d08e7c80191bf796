//! Lists of whole numbers: their differences, in the largest unit that divides them.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    coder::Coder,
    integers::Integers,
    series::{MOST_LAG, Series},
};

/// The numbers on which the ways of coding a list are compared.
const TRIAL: usize = 2000;
/// The earlier lists of its length that help to predict a list, and the shortest list that they do.
const COMPANIONS: usize = 3;
const LEAST_PREDICTED: usize = 64;
/// A list this long is coded in a part of its own, so that several can be written at once.
const LEAST_APART: usize = 2048;

type Unwritten = Box<dyn FnOnce(&mut Coder<'_>) + Send>;

/// A coder, and what it remembers of the lists so far.
pub(super) struct Lists<'a> {
    pub(super) coder: Coder<'a>,
    pub(super) is_first_version: bool,
    /// The entries of the latest lists that varied, as they were modelled, each at its place in its list.
    earlier: Vec<Arc<[f32]>>,
    /// The parts that are yet to be written, or to be read.
    unwritten: Vec<Unwritten>,
    unread: std::vec::IntoIter<&'a [u8]>,
}

/// The modelled entries of a list of `count`, which are all but the first `order`.
struct Quotients {
    /// Empty until they are read.
    values: Vec<i64>,
    count: usize,
    order: usize,
    lag: usize,
    companions: Vec<Arc<[f32]>>,
}

impl Quotients {
    /// Writes them, or reads them.
    fn code(&self, coder: &mut Coder<'_>) -> Option<Vec<i64>> {
        let mut model = Series::new(self.count, self.lag);
        let entry = |place: usize| {
            let beside: [f32; COMPANIONS] =
                std::array::from_fn(|at| self.companions.get(at).map_or(0.0, |own| own[place]));
            let given = self.values.get(place - self.order).copied().unwrap_or(0);
            Some(model.code(coder, given, beside)).filter(|_| !coder.is_spent())
        };
        (self.order..self.count).map(entry).collect()
    }
}

/// Whether so many entries can each become a value of a record, and then one of its typed form.
pub(super) fn has_room(count: usize) -> Option<()> {
    crate::check_memory(250.0 * count as f64, Vec::new).ok()
}

fn differences(values: &[i64]) -> Vec<i64> {
    let step = |last: &mut i64, &next: &i64| Some(next.wrapping_sub(std::mem::replace(last, next)));
    values.iter().scan(0, step).collect()
}

fn accumulate(values: &mut [i64]) {
    (1..values.len())
        .for_each(|place| values[place] = values[place].wrapping_add(values[place - 1]));
}

/// A list as `centre` + `divisor` × each quotient.
struct Reduced {
    centre: i64,
    /// 0 if all the entries are equal.
    divisor: i64,
    quotients: Vec<i64>,
}

impl Reduced {
    fn of(entries: &[i64]) -> Self {
        let mut probes: Vec<i64> =
            entries.iter().step_by(entries.len() / 100 + 1).copied().collect();
        probes.sort_unstable();
        let centre = probes.get(probes.len() / 2).copied().unwrap_or(0);
        let offsets = || entries.iter().map(|entry| entry.wrapping_sub(centre));
        let divisor = offsets().fold(0, |mut divisor: u64, offset| {
            let mut other = offset.unsigned_abs();
            while other > 0 && divisor != 1 {
                (divisor, other) = (other, divisor % other);
            }
            divisor
        });
        let divisor = i64::try_from(divisor).unwrap_or(1);
        let quotients =
            offsets().map(|offset| if divisor > 1 { offset / divisor } else { offset }).collect();
        Self { centre, divisor, quotients }
    }

    /// A rough figure, to compare ways of coding by.
    fn bits(&self) -> f64 {
        let bits = |quotient: &i64| (quotient.unsigned_abs() as f64 * 2.0 + 1.0).log2();
        self.quotients.iter().map(bits).sum()
    }
}

/// How often to take differences, and about the bits that the start of the list then takes.
pub(super) fn best_order(values: &[i64]) -> (usize, f64) {
    let mut entries = values[..values.len().min(TRIAL)].to_vec();
    let bits = |order: usize| {
        let bits = Reduced::of(entries.get(order..).unwrap_or_default()).bits();
        entries = differences(&entries);
        // The model predicts from the last entries, and so gains most of what a second difference does.
        (order, if order == 2 { 2.0 * bits } else { bits })
    };
    (0..3).map(bits).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0))
}

/// The lag at which the entries are most alike, if that is worth using; otherwise 0.
fn season(entries: &[i64]) -> usize {
    const { assert!(9 * TRIAL <= i16::MAX as usize) };
    let signs: Vec<i16> =
        entries.iter().take(TRIAL).map(|entry| (*entry).clamp(-3, 3) as i16).collect();
    let alike = |lag: usize| signs.iter().zip(&signs[lag..]).map(|(a, b)| a * b).sum::<i16>();
    let sums: Vec<i32> = (0..(signs.len() / 4).min(MOST_LAG)).map(alike).map(i32::from).collect();
    // A peak, and not the slope down from lag 0.
    let is_peak = |&lag: &usize| sums[lag] - sums[lag / 2] > sums[0] / 8;
    (4..sums.len()).filter(is_peak).min_by_key(|&lag| -sums[lag]).unwrap_or(0)
}

impl<'a> Lists<'a> {
    pub(super) fn new(coder: Coder<'a>, parts: Vec<&'a [u8]>, is_first_version: bool) -> Self {
        let (earlier, unwritten) = Default::default();
        Self { coder, is_first_version, earlier, unwritten, unread: parts.into_iter() }
    }

    /// Leaves something to be written in a part of its own.
    pub(super) fn write_apart(&mut self, write: impl FnOnce(&mut Coder<'_>) + Send + 'static) {
        self.unwritten.push(Box::new(write));
    }

    pub(super) fn next_part(&mut self) -> Option<&'a [u8]> {
        self.unread.next()
    }

    /// The parts that were left apart, and then the part with all else.
    pub(super) fn finish(self) -> Vec<Vec<u8>> {
        let part = |write: Unwritten| {
            let mut coder = Coder::writer();
            write(&mut coder);
            coder.finish()
        };
        self.unwritten
            .into_par_iter()
            .with_max_len(1)
            .map(part)
            .chain([self.coder.finish()])
            .collect()
    }

    /// Writes one number, or ignores it and reads one.
    pub(super) fn number(&mut self, value: i64) -> i64 {
        Integers::default().code(&mut self.coder, value)
    }

    /// How often differences were taken; that many first entries; the centre and divisor of the rest; and unless
    /// those are all equal, a season and their quotients.
    pub(super) fn write(&mut self, values: &[i64]) {
        if values.is_empty() {
            return;
        }
        let order = best_order(values).0.min(values.len());
        let entries = (0..order).fold(values.to_vec(), |entries, _| differences(&entries));
        let Reduced { centre, divisor, quotients } = Reduced::of(&entries[order..]);
        self.coder.raw(order as u64, 2);
        entries[..order]
            .iter()
            .chain([&centre, &divisor])
            .for_each(|&number| _ = self.number(number));
        if divisor != 0 {
            let lag = self.number(season(&quotients) as i64) as usize;
            let list = Quotients { values: quotients, ..self.unknown(values.len(), order, lag) };
            self.remember(order, &list.values);
            match list.count < LEAST_APART {
                true => _ = list.code(&mut self.coder),
                false => self.write_apart(move |coder| _ = list.code(coder)),
            }
        }
    }

    pub(super) fn read(&mut self, count: usize) -> Option<Vec<i64>> {
        if self.is_first_version {
            return self.read_first_version(count);
        }
        if count == 0 {
            return Some(Vec::new());
        }
        let order = Some(self.coder.raw(0, 2) as usize).filter(|&order| order <= count.min(2))?;
        let mut values: Vec<i64> = (0..order).map(|_| self.number(0)).collect();
        let [centre, divisor] = [(); 2].map(|()| self.number(0));
        has_room(count)?;
        if divisor == 0 {
            values.resize(count, centre);
        } else {
            let lag = usize::try_from(self.number(0)).ok().filter(|&lag| lag < MOST_LAG)?;
            let list = self.unknown(count, order, lag);
            let quotients = match count < LEAST_APART {
                true => list.code(&mut self.coder)?,
                false => list.code(&mut Coder::reader(self.next_part()?))?,
            };
            self.remember(order, &quotients);
            values
                .extend(quotients.iter().map(|own| own.wrapping_mul(divisor).wrapping_add(centre)));
        }
        (0..order).for_each(|_| accumulate(&mut values));
        (!self.coder.is_spent()).then_some(values)
    }

    fn unknown(&self, count: usize, order: usize, lag: usize) -> Quotients {
        let alike = self.earlier.iter().rev().filter(|other| other.len() == count);
        let companions = alike.take(COMPANIONS).cloned().collect();
        Quotients { values: Vec::new(), count, order, lag, companions }
    }

    fn remember(&mut self, order: usize, quotients: &[i64]) {
        if order + quotients.len() >= LEAST_PREDICTED {
            let entries = quotients.iter().map(|&own| own as f32);
            self.earlier.push(std::iter::repeat_n(0.0, order).chain(entries).collect());
            self.earlier.drain(..self.earlier.len().saturating_sub(8 * COMPANIONS));
        }
    }

    /// A bit for differences or not; the first entry; a divisor of the rest; their quotients.
    fn read_first_version(&mut self, count: usize) -> Option<Vec<i64>> {
        let (is_stepped, mut model) = (self.coder.raw(0, 1) == 1, Integers::default());
        if count == 0 {
            return Some(Vec::new());
        }
        let [first, divisor] = [(); 2].map(|()| self.number(0));
        // The list grows only as its entries are read, so a false count sets nothing aside.
        let mut values = vec![first];
        while values.len() < count && !self.coder.is_spent() {
            values.push(model.code(&mut self.coder, 0).wrapping_mul(divisor));
        }
        if is_stepped {
            accumulate(&mut values);
        }
        (!self.coder.is_spent()).then_some(values)
    }
}
