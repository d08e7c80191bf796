//! `.suff`: a JSON record, packed by adaptive arithmetic coding. The manual's formats page specifies it.

mod coder;
mod corrections;
mod holes;
mod integers;
mod lists;
mod numbers;
mod odds;
mod pattern;
mod pixels;
mod rasters;
mod series;
mod strip;
mod texts;
mod tree;

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use self::{coder::Coder, lists::Lists, tree::Tree};
use crate::{Cause, Error, source::read_bytes};

const MAGIC: &[u8] = b"SUFF";
/// The one that is written. Version 2 has no rasters. Version 1 also has one part, and simpler models of lists and texts.
const VERSION: u8 = 3;

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// Each part but the last follows its length, in LEB128. The last follows a 0.
fn joined(parts: &[Vec<u8>]) -> Vec<u8> {
    let mut body = Vec::new();
    for (place, part) in parts.iter().enumerate() {
        let mut length = if place + 1 < parts.len() { part.len() } else { 0 };
        while length >= 128 {
            body.push(length as u8 | 128);
            length >>= 7;
        }
        body.push(length as u8);
        body.extend(part);
    }
    body
}

fn parts(mut body: &[u8]) -> Option<Vec<&[u8]>> {
    let mut parts = Vec::new();
    loop {
        let (digits, rest) = body.split_at(body.iter().take(5).position(|&byte| byte < 128)? + 1);
        let length = digits.iter().rfold(0, |high, &byte| high << 7 | usize::from(byte & 127));
        if length == 0 {
            parts.push(rest);
            return Some(parts);
        }
        parts.push(rest.get(..length)?);
        body = &rest[length..];
    }
}

/// The bytes of the `.suff` file that holds a record. Every number and text comes back exactly.
///
/// # Errors
/// The record cannot be written as JSON.
pub fn pack(record: &impl Serialize) -> Result<Vec<u8>, Error> {
    let unwritable = |error| Cause::unwritable(error).in_file(Path::new(".suff"));
    let (value, mut tree) = (
        serde_json::to_value(record).map_err(unwritable)?,
        Tree::new(Lists::new(Coder::writer(), Vec::new(), false)),
    );
    tree.write(&value);
    let mut bytes = [MAGIC, &[VERSION], &joined(&tree.lists.finish())].concat();
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

/// Reads the record in a `.suff` file.
///
/// # Errors
/// The file is unreadable, damaged, too new, or holds another kind of record.
pub fn read_packed<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, Error> {
    read_bytes(path.as_ref())
        .and_then(|bytes| unpack(&bytes))
        .map_err(|cause| cause.in_file(path.as_ref()))
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Cause> {
    let damaged = |detail: &str| Cause::malformed("SUFF", detail);
    let (content, sum) = bytes.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let (&version, body) = content
        .strip_prefix(MAGIC)
        .and_then(<[u8]>::split_first)
        .ok_or_else(|| damaged("it does not start as one"))?;
    if checksum(content) != *sum {
        return Err(damaged("its checksum is wrong, so it is damaged or cut short"));
    }
    if !(1..=VERSION).contains(&version) {
        return Err(Cause::unsupported(format!("version {version} of .suff"), "upgrade suffstat"));
    }
    let mut parts = if version == 1 { vec![body] } else { parts(body).unwrap_or_default() };
    let value = (parts.pop())
        .and_then(|last| Tree::new(Lists::new(Coder::reader(last), parts, version == 1)).read(0))
        .ok_or_else(|| damaged("its content is damaged, or too large for the memory"))?;
    serde_json::from_value(value).map_err(|error| Cause::UnexpectedJson(error.to_string()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::{checksum, pack, unpack};

    fn log(numbers: &[f64], texts: &[String]) -> Value {
        let dates: Vec<_> = (0..200)
            .map(|minute| format!("10.03.2024 {:02}:{:02}", minute / 60, minute % 60))
            .chain(texts.iter().cloned())
            .collect();
        let cents: Vec<_> = numbers.iter().map(|x| (x % 1e4 * 100.0).round() / 100.0).collect();
        json!({"values": [numbers, cents, [0.0, -0.0]], "steps": [0, u64::MAX, 3], "levels": [-3, 4], "texts": dates, "new key": [texts, null, true, 1.5, -2, {}]})
    }

    /// Two long lists that move together, with a season, and a list of zoned times.
    fn long_log() -> Value {
        let wave = |i: i64| (i % 24 - 12).abs() + i * i % 7 / 5;
        let lists =
            [1, -3].map(|gain| (0..2100).map(|i| gain * wave(i) + i / 700).collect::<Vec<_>>());
        let time = |hour: u8| format!("2024-03-31T{hour:02}:00:00+0{}:00", 1 + u8::from(hour > 2));
        json!({"levels": lists, "texts": (0..24).map(time).collect::<Vec<_>>(), "cells": ["on", "off", "on"], "low": 0.25})
    }

    /// Three bands with holes, each in two strips, and a raster of corrections.
    fn rasters() -> Value {
        let raster = |[width, height]: [i64; 2], pixel: &dyn Fn(i64, i64) -> Option<i64>| {
            Value::from_iter((0..height).map(|y| Value::from_iter((0..width).map(|x| pixel(x, y)))))
        };
        let band = |gain: i64| {
            raster([200, 170], &|x, y| {
                ((x - 40 * gain).pow(2) + y * y > 900).then_some(gain * (x * x + 3 * x * y) / 4000)
            })
        };
        json!([
            ([1, 2, -1].map(band)),
            raster([40, 30], &|x, y| Some((x * x * 7 + y * y * y) % 11 / 9 * (1 - x % 3)))
        ])
    }

    #[test]
    fn a_stored_file_of_version_3_is_read() {
        assert_eq!(unpack::<Value>(include_bytes!("version-3.suff")).unwrap(), rasters());
        assert_eq!(unpack::<Value>(&pack(&rasters()).unwrap()).unwrap(), rasters());
    }

    /// The model runs in floating point, so this also shows that every machine decodes alike.
    #[test]
    fn a_stored_file_of_version_2_is_read() {
        assert_eq!(unpack::<Value>(include_bytes!("version-2.suff")).unwrap(), long_log());
        assert_eq!(unpack::<Value>(&pack(&long_log()).unwrap()).unwrap(), long_log());
    }

    #[test]
    fn a_raster_that_its_parts_could_not_hold_is_refused_unread() {
        use super::{Coder, Lists, MAGIC, VERSION, integers::Integers, joined};
        let mut lists = Lists::new(Coder::writer(), Vec::new(), false);
        lists.coder.raw(13, 4);
        Integers::default().code(&mut lists.coder, 1 << 14);
        [1 << 14, 64].into_iter().for_each(|number| _ = lists.number(number));
        (0..256).for_each(|_| lists.write_apart(|_| {}));
        let mut bytes = [MAGIC, &[VERSION], &joined(&lists.finish())].concat();
        bytes.extend(checksum(&bytes));
        assert!(unpack::<Value>(&bytes).unwrap_err().to_string().contains("damaged"));
    }

    proptest! {
        #![proptest_config(suffstat_testkit::config(48))]

        #[test]
        fn a_record_comes_back_exactly(numbers in prop::collection::vec(prop::num::f64::NORMAL, 0..40), texts in prop::collection::vec(".{0,9}|-?[0-9]{1,3}\\.[0-9]{0,4}", 0..9)) {
            let record = log(&numbers, &texts);
            let back: Value = unpack(&pack(&record).unwrap()).unwrap();
            prop_assert_eq!(back["values"].to_string(), record["values"].to_string());
            prop_assert_eq!(back, record);
        }

        #[test]
        fn entries_may_leap_between_any_sizes(entries in prop::collection::vec((any::<i64>(), prop_oneof![0..64u32, Just(0), Just(62)]), 64..400)) {
            let list: Vec<i64> = entries.iter().map(|(entry, shift)| entry >> shift).collect();
            let record = json!([list, list.iter().rev().collect::<Vec<_>>()]);
            prop_assert_eq!(unpack::<Value>(&pack(&record).unwrap()).unwrap(), record);
        }

                #[test]
        fn any_raster_comes_back_exactly(width in 1..9usize, pixels in prop::collection::vec(prop::option::weighted(0.8, any::<i64>()), 9..200), shift in 0..64u32, offset in prop_oneof![Just(0), any::<i64>()]) {
            let pixels: Vec<_> = pixels.iter().map(|own| own.map(|number| (number >> shift).wrapping_add(offset))).collect();
            let rows: Vec<_> = pixels.chunks_exact(width).collect();
            let record = json!([rows, rows.iter().rev().collect::<Vec<_>>(), rows]);
            prop_assert_eq!(unpack::<Value>(&pack(&record).unwrap()).unwrap(), record);
        }

        #[test]
        fn damage_is_refused_and_never_panics(place: prop::sample::Index, flips in 1..=255u8, has_raster: bool) {
            let record = if has_raster { json!([[[1, 2, null], [4, 5, 6]], [[0, 0, 1], [0, -1, 0]]]) } else { log(&[1.0, 2.5], &["x".into()]) };
            let mut bytes = pack(&record).unwrap();
            let (place, end) = (place.index(bytes.len()), bytes.len() - 4);
            prop_assert!(unpack::<Value>(&bytes[..place]).is_err());
            bytes[place] ^= flips;
            prop_assert!(unpack::<Value>(&bytes).is_err());
            let sum = checksum(&bytes[..end]);
            bytes[end..].copy_from_slice(&sum);
            let _ = unpack::<Value>(&bytes);
        }
    }
}
