//! Lists of texts: as ticks if they are times in one pattern, as choices among a few, or spelled out.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    coder::Coder,
    integers::Integers,
    lists::{Lists, has_room},
    pattern::Pattern,
};
use crate::time::zone::Zone;

/// Writes a text, or ignores it and reads one: the bytes that it shares with `last`, the number of others, and those.
pub(super) struct PrefixCoder {
    last: Vec<u8>,
    models: [Integers; 3],
}

impl PrefixCoder {
    pub(super) fn new() -> Self {
        Self { last: Vec::new(), models: Default::default() }
    }

    pub(super) fn code(&mut self, coder: &mut Coder<'_>, text: &str) -> Option<String> {
        let ([shares, lengths, letters], text) = (&mut self.models, text.as_bytes());
        let shared = self.last.iter().zip(text).take_while(|(old, new)| old == new).count();
        self.last.truncate(usize::try_from(shares.code(coder, shared as i64)).ok()?);
        for place in 0..usize::try_from(lengths.code(coder, (text.len() - shared) as i64)).ok()? {
            let letter = letters.code(coder, text.get(shared + place).copied().unwrap_or(0).into());
            self.last.push(u8::try_from(letter).ok().filter(|_| !coder.is_spent())?);
        }
        String::from_utf8(self.last.clone()).ok()
    }
}

/// The distinct texts in the order of their first use, and each text's place among them.
fn choices<'a>(texts: impl Iterator<Item = &'a str>) -> (Vec<&'a str>, Vec<i64>) {
    let (mut distinct, mut places) = (Vec::new(), FxHashMap::default());
    let place = |text| {
        *places.entry(text).or_insert_with(|| {
            distinct.push(text);
            distinct.len() as i64 - 1
        })
    };
    let chosen = texts.map(place).collect();
    (distinct, chosen)
}

/// A time's text, and what follows its clock, such as a zone.
fn split_zone(text: &str) -> (&str, &str) {
    let ends_clock = |c: char| !c.is_ascii_digit() && !matches!(c, ':' | '.');
    let end = text.find(':').and_then(|colon| Some(colon + text[colon..].find(ends_clock)?));
    let end = end.map(|end| {
        end + if text[end..].starts_with(" AM") || text[end..].starts_with(" PM") { 3 } else { 0 }
    });
    text.split_at(end.unwrap_or(text.len()))
}

fn write_spelled(lists: &mut Lists<'_>, prefixes: &mut PrefixCoder, texts: &[&str]) {
    texts.iter().for_each(|text| _ = prefixes.code(&mut lists.coder, text));
}

fn read_spelled(
    lists: &mut Lists<'_>,
    prefixes: &mut PrefixCoder,
    count: usize,
) -> Option<Vec<String>> {
    (0..count)
        .map(|_| prefixes.code(&mut lists.coder, "").filter(|_| !lists.coder.is_spent()))
        .collect()
}

/// The number of distinct texts, those, and unless there is one or each is new, each text's place among them.
fn write_choices(
    lists: &mut Lists<'_>,
    prefixes: &mut PrefixCoder,
    (distinct, chosen): &(Vec<&str>, Vec<i64>),
) {
    lists.number(distinct.len() as i64);
    write_spelled(lists, prefixes, distinct);
    if (2..chosen.len()).contains(&distinct.len()) {
        lists.write(chosen);
    }
}

fn read_choices(
    lists: &mut Lists<'_>,
    prefixes: &mut PrefixCoder,
    count: usize,
) -> Option<(Vec<String>, Vec<usize>)> {
    let kinds =
        usize::try_from(lists.number(0)).ok().filter(|kinds| (1..=count).contains(kinds))?;
    let distinct = read_spelled(lists, prefixes, kinds)?;
    has_room(count)?;
    let place = |place: i64| usize::try_from(place).ok().filter(|&place| place < kinds);
    let chosen = match kinds {
        1 => vec![0; count],
        _ if kinds == count => (0..count).collect(),
        _ => lists.read(count)?.into_iter().map(place).collect::<Option<_>>()?,
    };
    Some((distinct, chosen))
}

/// If they are times, returns their ticks, in which an exception repeats the one before.
pub(super) fn write(lists: &mut Lists<'_>, prefixes: &mut PrefixCoder, texts: &[&str]) -> Vec<i64> {
    let (readings, zones): (Vec<&str>, Vec<&str>) =
        texts.iter().map(|text| split_zone(text)).unzip();
    let pattern = (texts.len() > 4).then(|| Pattern::of(&readings)).flatten();
    lists.coder.raw(pattern.is_some().into(), 1);
    let Some(pattern) = pattern else {
        write_choices(lists, prefixes, &choices(texts.iter().copied()));
        return Vec::new();
    };
    lists.coder.raw(pattern.number.into(), 8);
    let zones = choices(zones.into_iter());
    write_choices(lists, prefixes, &zones);
    let ahead = |zone: &&str| {
        let seconds = Zone::parse(zone.trim()).map_or(0, |zone| zone.standard().1);
        (i128::from(seconds) * 1_000_000_000 / pattern.nanoseconds_per_tick()) as i64
    };
    let shifts: Vec<i64> = zones.0.iter().map(ahead).collect();
    lists.write(&shifts);
    let tick = |(text, &zone): (&&str, &i64)| {
        Some(pattern.exact_ticks(text)?.wrapping_sub(shifts[zone as usize]))
    };
    let found: Vec<Option<i64>> =
        readings.par_iter().zip(&zones.1).with_min_len(1024).map(tick).collect();
    let mut last = found.iter().flatten().next().copied().unwrap_or(0);
    let held = |tick: &Option<i64>| {
        last = tick.unwrap_or(last);
        last
    };
    let ticks: Vec<i64> = found.iter().map(held).collect();
    lists.write(&ticks);
    let exceptions: Vec<i64> =
        (0..texts.len()).filter(|&at| found[at].is_none()).map(|at| at as i64).collect();
    lists.number(exceptions.len() as i64);
    lists.write(&exceptions);
    write_spelled(
        lists,
        prefixes,
        &exceptions.iter().map(|&at| texts[at as usize]).collect::<Vec<_>>(),
    );
    ticks
}

/// The first version has no choices, and one zone that shifts nothing.
pub(super) fn read(
    lists: &mut Lists<'_>,
    prefixes: &mut PrefixCoder,
    count: usize,
) -> Option<(Vec<String>, Vec<i64>)> {
    if lists.coder.raw(0, 1) == 0 {
        if lists.is_first_version {
            return Some((read_spelled(lists, prefixes, count)?, Vec::new()));
        }
        let (distinct, chosen) = read_choices(lists, prefixes, count)?;
        return Some((
            chosen.into_iter().map(|place| distinct[place].clone()).collect(),
            Vec::new(),
        ));
    }
    let pattern = Pattern::new(lists.coder.raw(0, 8) as u8)?;
    let (zones, chosen) = match lists.is_first_version {
        true => (read_spelled(lists, prefixes, 1)?, Vec::new()),
        false => read_choices(lists, prefixes, count)?,
    };
    let shifts = if lists.is_first_version { vec![0] } else { lists.read(zones.len())? };
    let ticks = lists.read(count)?;
    let text = |(place, tick): (usize, &i64)| {
        let zone = chosen.get(place).copied().unwrap_or(0);
        // An exception's tick may lie outside the calendar in its own zone.
        pattern.text(tick.wrapping_add(shifts[zone])).unwrap_or_default() + &zones[zone]
    };
    let mut texts: Vec<String> = ticks.iter().enumerate().map(text).collect();
    let exceptions = usize::try_from(lists.number(0)).ok().filter(|&found| found <= count)?;
    for index in lists.read(exceptions)? {
        *texts.get_mut(usize::try_from(index).ok()?)? = prefixes.code(&mut lists.coder, "")?;
    }
    Some((texts, ticks))
}
