//! The structure of a record.

use serde_json::{Map, Value};

use super::{
    integers::Integers,
    lists::Lists,
    numbers,
    rasters::Rasters,
    strip::Raster,
    texts::{self, PrefixCoder},
};
use crate::MAX_VALUES;

/// Keys and texts that take six bits. This list is part of the format.
const WORDS: [&str; 63] = [
    "source",
    "format",
    "version",
    "grid",
    "steps",
    "values",
    "holes",
    "errors",
    "guide",
    "local_errors",
    "wrap",
    "triangles",
    "chain",
    "times",
    "lattice",
    "width",
    "height",
    "overall",
    "at_kept",
    "cell",
    "levels",
    "signal",
    "image",
    "channels",
    "time",
    "name",
    "texts",
    "rows",
    "depth",
    "missing",
    "suffstat-kept",
    "value",
    "timestamp",
    "date",
    "eight",
    "sixteen",
    "ladder",
    "decimals",
    "origin",
    "step",
    "low",
    "high",
    "whole",
    "period",
    "origins",
    "others",
    "cells",
    "columns",
    "number",
    "written",
    "label",
    "time_part",
    "first_fold",
    "single",
    "corners",
    "residuals",
    "georeference",
    "pixel_scale",
    "tiepoints",
    "key_directory",
    "ascii_params",
    "pyramid",
    "limits",
];
const SPELLED: u64 = 63;
const MAX_DEPTH: usize = 16;

/// What a value is. Its number takes four bits.
#[derive(Clone, Copy)]
enum Tag {
    Null,
    False,
    True,
    Text,
    Integer,
    Unsigned,
    Float,
    Object,
    List,
    Integers,
    Floats,
    Texts,
    /// A float of few digits.
    Decimal,
    Raster,
}

const TAGS: [Tag; 14] = {
    use Tag::*;
    [
        Null, False, True, Text, Integer, Unsigned, Float, Object, List, Integers, Floats, Texts,
        Decimal, Raster,
    ]
};

/// A float as its digits and the number of its decimals, if those are fewer than its bits.
fn few_digits(float: f64) -> Option<[i64; 2]> {
    let parts = (0..12)
        .map(|decimals| [(float * 10i64.pow(decimals) as f64).round() as i64, decimals.into()]);
    let is_exact = |&[digits, decimals]: &[i64; 2]| {
        of_digits(digits, decimals).map(f64::to_bits) == Some(float.to_bits())
    };
    parts.take_while(|[digits, _]| digits.unsigned_abs() < 1 << 40).find(is_exact)
}

fn of_digits(digits: i64, decimals: i64) -> Option<f64> {
    Some(digits as f64 / 10i64.checked_pow(decimals.try_into().ok()?)? as f64)
}

pub(super) struct Tree<'a> {
    pub(super) lists: Lists<'a>,
    prefixes: PrefixCoder,
    counts: Integers,
    rasters: Rasters,
    /// Of the latest list of times.
    ticks: Vec<i64>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(lists: Lists<'a>) -> Self {
        Self {
            lists,
            prefixes: PrefixCoder::new(),
            counts: Integers::default(),
            rasters: Rasters::default(),
            ticks: Vec::new(),
        }
    }

    fn word(&mut self, text: &str) -> Option<String> {
        match self.lists.coder.raw(
            WORDS.iter().position(|&word| word == text).map_or(SPELLED, |place| place as u64),
            6,
        ) {
            SPELLED => self.prefixes.code(&mut self.lists.coder, text),
            place => WORDS.get(place as usize).map(|&word| word.into()),
        }
    }

    fn count(&mut self, count: usize) -> Option<usize> {
        usize::try_from(self.counts.code(&mut self.lists.coder, count as i64))
            .ok()
            .filter(|&count| count <= MAX_VALUES)
    }

    fn open(&mut self, tag: Tag, count: Option<usize>) {
        self.lists.coder.raw(tag as u64, 4);
        count.map(|count| self.count(count));
    }

    pub(super) fn write(&mut self, value: &Value) {
        match value {
            Value::Null => self.open(Tag::Null, None),
            Value::Bool(truth) => self.open(if *truth { Tag::True } else { Tag::False }, None),
            Value::String(text) => {
                self.open(Tag::Text, None);
                self.word(text);
            }
            Value::Number(number) => match (number.as_i64(), number.as_u64(), number.as_f64()) {
                (Some(whole), ..) => {
                    self.open(Tag::Integer, None);
                    self.counts.code(&mut self.lists.coder, whole);
                }
                (_, None, Some(float)) if let Some(parts) = few_digits(float) => {
                    self.open(Tag::Decimal, None);
                    parts
                        .into_iter()
                        .for_each(|part| _ = self.counts.code(&mut self.lists.coder, part));
                }
                (_, large, float) => {
                    self.open(if large.is_some() { Tag::Unsigned } else { Tag::Float }, None);
                    self.lists.coder.raw(large.or(float.map(f64::to_bits)).unwrap_or(0), 64);
                }
            },
            Value::Object(entries) => {
                self.open(Tag::Object, Some(entries.len()));
                // The source's times come first, as they predict the grid's.
                let (first, rest): (Vec<_>, Vec<_>) =
                    entries.iter().partition(|(key, _)| *key == WORDS[0]);
                for (key, value) in first.into_iter().chain(rest) {
                    self.word(key);
                    self.write(value);
                }
            }
            Value::Array(items) => self.write_items(items),
        }
    }

    fn write_items(&mut self, items: &[Value]) {
        let (count, float) =
            (Some(items.len()), |item: &Value| item.as_f64().filter(|_| item.is_f64()));
        if let Some(wholes) = items.iter().map(Value::as_i64).collect::<Option<Vec<_>>>() {
            self.open(Tag::Integers, count);
            self.lists.write(&wholes);
        } else if let Some(floats) = items.iter().map(float).collect::<Option<Vec<_>>>() {
            self.open(Tag::Floats, count);
            numbers::write(&mut self.lists, &floats, &self.ticks);
        } else if let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            self.open(Tag::Texts, count);
            let ticks = texts::write(&mut self.lists, &mut self.prefixes, &words);
            self.note(ticks);
        } else if let Some(raster) = Raster::of(items) {
            self.open(Tag::Raster, count);
            self.rasters.write(&mut self.lists, raster);
        } else {
            self.open(Tag::List, count);
            items.iter().for_each(|item| self.write(item));
        }
    }

    fn note(&mut self, ticks: Vec<i64>) {
        if !ticks.is_empty() {
            self.ticks = ticks;
        }
    }

    pub(super) fn read(&mut self, depth: usize) -> Option<Value> {
        let tag = *TAGS
            .get(self.lists.coder.raw(0, 4) as usize)
            .filter(|_| depth < MAX_DEPTH && !self.lists.coder.is_spent())?;
        let count = if (Tag::Object as u8..=Tag::Texts as u8).contains(&(tag as u8)) {
            self.count(0)?
        } else {
            0
        };
        Some(match tag {
            Tag::Null => Value::Null,
            Tag::False => false.into(),
            Tag::True => true.into(),
            Tag::Text => self.word("")?.into(),
            Tag::Integer => self.counts.code(&mut self.lists.coder, 0).into(),
            Tag::Unsigned => self.lists.coder.raw(0, 64).into(),
            Tag::Float => f64::from_bits(self.lists.coder.raw(0, 64)).into(),
            Tag::Decimal => {
                let [digits, decimals] =
                    [(); 2].map(|()| self.counts.code(&mut self.lists.coder, 0));
                of_digits(digits, decimals)?.into()
            }
            Tag::Object => (0..count)
                .map(|_| Some((self.word("")?, self.read(depth + 1)?)))
                .collect::<Option<Map<_, _>>>()?
                .into(),
            Tag::List => {
                (0..count).map(|_| self.read(depth + 1)).collect::<Option<Vec<_>>>()?.into()
            }
            Tag::Raster => {
                let height = self.count(0)?;
                self.rasters.read(&mut self.lists, height)?
            }
            Tag::Integers => self.lists.read(count)?.into(),
            Tag::Floats => numbers::read(&mut self.lists, count, &self.ticks)?.into(),
            Tag::Texts => {
                let (texts, ticks) = texts::read(&mut self.lists, &mut self.prefixes, count)?;
                self.note(ticks);
                texts.into()
            }
        })
    }
}
