//! Files into memory, within the size limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use serde::de::DeserializeOwned;

use crate::error::excerpt;
use crate::{Cause, Error, check_memory};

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
    read_text(path, None)
        .and_then(|text| serde_json::from_str(&text).map_err(cause))
        .map_err(|cause| cause.in_file(path))
}

/// A file or standard input, unpacked if it is gzipped.
pub(crate) struct Source {
    pub(crate) reader: Box<dyn Read + Send>,
    /// The file's own, or 0.
    length: u64,
    is_gzipped: bool,
}

impl Source {
    /// Waits for the first bytes.
    pub(crate) fn open(path: &Path) -> Result<Self, Cause> {
        let (reader, length): (Box<dyn Read + Send>, _) = if path == "-" {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            (Box::new(file), length)
        };
        let mut reader = BufReader::new(reader);
        let is_gzipped = reader.fill_buf()?.starts_with(&GZIP_MAGIC);
        let reader: Box<dyn Read + Send> =
            if is_gzipped { Box::new(MultiGzDecoder::new(reader)) } else { Box::new(reader) };
        Ok(Self { reader, length, is_gzipped })
    }

    /// As UTF-8, from what a byte-order mark says, or else `encoding`, or else UTF-8. Bytes that are not
    /// of that encoding become U+FFFD, which no number contains.
    pub(crate) fn decoded(self, encoding: Option<&str>) -> Result<Self, Cause> {
        let named = |label: &str| {
            Encoding::for_label_no_replacement(label.replace("latin-", "latin").as_bytes())
                .ok_or_else(|| Cause::UnknownEncoding { label: label.into() })
        };
        let reader = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding.map_or(Ok(UTF_8), named)?))
            .bom_override(true)
            .build(self.reader);
        Ok(Self { reader: Box::new(reader), ..self })
    }

    pub(crate) fn failure(&self, error: io::Error) -> Cause {
        if self.is_gzipped { Cause::malformed("gzip", error) } else { error.into() }
    }

    /// Memory is checked before each part, since the length of a pipe or of unpacked text is not known.
    fn read_all(mut self) -> Result<Vec<u8>, Cause> {
        let (mut bytes, mut part) = (Vec::new(), self.length as usize + 1);
        if self.length > MAX_FILE_BYTES as u64 {
            return Err(FILE_TOO_LARGE);
        }
        loop {
            check_memory((bytes.len() + part) as f64, Vec::new)?;
            bytes.reserve_exact(part);
            let read = self.reader.by_ref().take(part as u64).read_to_end(&mut bytes);
            match read.map_err(|error| self.failure(error))? {
                _ if bytes.len() > MAX_FILE_BYTES => return Err(FILE_TOO_LARGE),
                _ if bytes.is_empty() => return Err(Cause::Empty),
                read if read < part => return Ok(bytes),
                _ => {
                    part = (bytes.len() / 2)
                        .clamp(1 << 16, (MAX_FILE_BYTES - bytes.len()).max(1 << 16))
                }
            }
        }
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Cause> {
    Source::open(path)?.read_all()
}

pub(crate) fn read_text(path: &Path, encoding: Option<&str>) -> Result<String, Cause> {
    let bytes = Source::open(path)?.decoded(encoding)?.read_all()?;
    String::from_utf8(bytes).map_err(|error| Cause::malformed("text", error))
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
