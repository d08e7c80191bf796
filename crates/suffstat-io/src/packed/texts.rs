//! Lists of texts: as ticks if they are times in one pattern, with any others spelled out.

use super::{
    coder::Coder,
    integers::{Integers, read_list, write_list},
};
use crate::time::Pattern;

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

/// Returns the ticks, in which an exception repeats the one before.
pub(super) fn write(coder: &mut Coder<'_>, prefixes: &mut PrefixCoder, texts: &[&str]) -> Vec<i64> {
    let pattern = Pattern::of(texts).filter(|_| texts.len() > 4);
    coder.raw(pattern.is_some().into(), 1);
    let Some(pattern) = pattern else {
        texts.iter().for_each(|text| _ = prefixes.code(coder, text));
        return Vec::new();
    };
    coder.raw(pattern.number.into(), 8);
    prefixes.code(coder, &pattern.suffix);
    let found: Vec<Option<i64>> = texts.iter().map(|text| pattern.exact_ticks(text)).collect();
    let first = found.iter().flatten().next().copied().unwrap_or(0);
    let ticks: Vec<i64> = found
        .iter()
        .scan(first, |last, tick| {
            *last = tick.unwrap_or(*last);
            Some(*last)
        })
        .collect();
    write_list(coder, &ticks);
    let exceptions: Vec<i64> = (0..texts.len())
        .filter(|&index| found[index].is_none())
        .map(|index| index as i64)
        .collect();
    Integers::default().code(coder, exceptions.len() as i64);
    write_list(coder, &exceptions);
    exceptions.iter().for_each(|&index| _ = prefixes.code(coder, texts[index as usize]));
    ticks
}

pub(super) fn read(
    coder: &mut Coder<'_>,
    prefixes: &mut PrefixCoder,
    count: usize,
) -> Option<(Vec<String>, Vec<i64>)> {
    if coder.raw(0, 1) == 0 {
        let texts = (0..count).map(|_| prefixes.code(coder, "").filter(|_| !coder.is_spent()));
        return Some((texts.collect::<Option<_>>()?, Vec::new()));
    }
    let pattern = Pattern::new(coder.raw(0, 8) as u8, prefixes.code(coder, "")?)?;
    let ticks = read_list(coder, count)?;
    let mut texts: Vec<String> =
        ticks.iter().map(|&tick| pattern.text(tick)).collect::<Option<_>>()?;
    let exceptions =
        usize::try_from(Integers::default().code(coder, 0)).ok().filter(|&found| found <= count)?;
    for index in read_list(coder, exceptions)? {
        *texts.get_mut(usize::try_from(index).ok()?)? = prefixes.code(coder, "")?;
    }
    Some((texts, ticks))
}
