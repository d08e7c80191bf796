//! Files into memory, within the size limits.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;

use crate::error::excerpt;
use crate::{Cause, Error};

/// The largest file that is read, in bytes: 2 GiB, some 80 million rows of a time and a value.
pub const MAX_FILE_BYTES: usize = 1 << 31;
/// The most cells in a table, or values in an array or image: 89 megapixels in colour.
pub const MAX_VALUES: usize = 1 << 28;
/// The most columns in a table.
pub const MAX_COLUMNS: usize = 1 << 14;

const GZIP_MAGIC: [u8; 3] = [0x1f, 0x8b, 8];
const FILE_TOO_LARGE: Cause = Cause::TooLarge { what: "bytes", limit: MAX_FILE_BYTES };

/// Reads a JSON file, or standard input for `-`.
///
/// # Errors
/// If the file is unreadable, empty, over [`MAX_FILE_BYTES`], or not the JSON form of a `T`.
pub fn read_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, Error> {
    let path = path.as_ref();
    let cause = |error: serde_json::Error| match error.is_data() {
        true => Cause::UnexpectedJson(excerpt(&error.to_string(), 200)),
        false => Cause::malformed("JSON", error),
    };
    read_text(path)
        .and_then(|text| serde_json::from_str(&text).map_err(cause))
        .map_err(|cause| cause.in_file(path))
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Cause> {
    let bytes = if path == Path::new("-") {
        read_within_limit(io::stdin().lock(), 0)?
    } else {
        let file = File::open(path)?;
        read_within_limit(&file, file.metadata()?.len())?
    };
    let bytes = if bytes.starts_with(&GZIP_MAGIC) { gunzip(&bytes)? } else { bytes };
    if bytes.is_empty() { Err(Cause::Empty) } else { Ok(bytes) }
}

fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, Cause> {
    read_within_limit(MultiGzDecoder::new(bytes), 0).map_err(|cause| match cause {
        Cause::Io(error) if error.kind() != io::ErrorKind::OutOfMemory => {
            Cause::malformed("gzip", error)
        }
        other => other,
    })
}

/// UTF-8, or what a byte-order mark says. Other bytes become U+FFFD, which no number contains.
pub(crate) fn read_text(path: &Path) -> Result<String, Cause> {
    let bytes = read_bytes(path)?;
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes).into(),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes).into(),
        _ => String::from_utf8_lossy(&bytes),
    };
    if text.len() > MAX_FILE_BYTES {
        return Err(FILE_TOO_LARGE);
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd_byte) = bytes.as_chunks();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    let cut_short = odd_byte.iter().map(|_| None);
    characters.chain(cut_short).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn read_within_limit(reader: impl Read, expected_bytes: u64) -> Result<Vec<u8>, Cause> {
    if expected_bytes > MAX_FILE_BYTES as u64 {
        return Err(FILE_TOO_LARGE);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected_bytes as usize).map_err(io::Error::from)?;
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES { Err(FILE_TOO_LARGE) } else { Ok(bytes) }
}

/// The number of values in a header's `shape`, if `capacity`, the most that the file's bytes could
/// encode, and [`MAX_VALUES`] both allow it.
pub(crate) fn check_claim(
    format: &'static str,
    shape: &[u64],
    capacity: u64,
) -> Result<usize, Cause> {
    match shape.iter().fold(1u64, |count, &side| count.saturating_mul(side)) {
        0 => Err(Cause::Empty),
        count if count > capacity => Err(Cause::malformed(
            format,
            format_args!("the header claims a shape of {shape:?}, more than the file holds"),
        )),
        count if count > MAX_VALUES as u64 => {
            Err(Cause::TooLarge { what: "values", limit: MAX_VALUES })
        }
        count => Ok(count as usize),
    }
}

/// The extension that names an input's format: the last, or the one before `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    match last_extension(path) {
        last if last == "gz" => last_extension(&path.with_extension("")),
        last => last,
    }
}

/// In lower case; empty if there is none.
pub(crate) fn last_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
