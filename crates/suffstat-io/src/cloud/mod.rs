//! The formats made for point clouds, and what their headers and bodies have in common.

pub(crate) mod las;
pub(crate) mod obj;
pub(crate) mod pcd;
pub(crate) mod ply;
pub(crate) mod pts;
pub(crate) mod stl;

use std::path::Path;

use crate::error::excerpt;
use crate::{Cause, Error, MAX_COLUMNS, MAX_VALUES, Table};

/// What a file of a mesh holds.
pub(crate) struct MeshFile {
    /// A row for each vertex.
    pub(crate) table: Table,
    /// The rows of each face's corners, not yet checked.
    pub(crate) faces: Vec<Vec<usize>>,
}

/// Room for `count` points of `width` numbers, once the file is known to be long enough for them.
fn reserve(count: usize, width: usize) -> Result<Vec<f64>, Cause> {
    match count.saturating_mul(width) {
        0 => Err(Cause::Empty),
        _ if width > MAX_COLUMNS => Err(Cause::TooLarge { what: "columns", limit: MAX_COLUMNS }),
        values if values > MAX_VALUES => Err(Cause::TooLarge { what: "values", limit: MAX_VALUES }),
        values => Ok(Vec::with_capacity(values)),
    }
}

fn overclaim(format: &'static str, count: u64, what: &str) -> Cause {
    let detail = format_args!("the header claims {count} {what}, more than the file holds");
    Cause::malformed(format, detail)
}

/// Writers pad a file with zeros or blanks. Anything else is data that the header leaves out.
fn check_end(format: &'static str, rest: &[u8]) -> Result<(), Cause> {
    match rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        true => Ok(()),
        false => Err(Cause::malformed(format, "it holds more data than the header describes")),
    }
}

/// Splits after the first line that starts with `keyword`. Comments come in any encoding.
fn split_header<'a>(bytes: &'a [u8], keyword: &str) -> Option<(String, &'a [u8])> {
    let mut length = 0;
    bytes.split_inclusive(|&byte| byte == b'\n').find(|line| {
        length += line.len();
        let word = line.trim_ascii().split(u8::is_ascii_whitespace).next();
        word.is_some_and(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))
    })?;
    let header = String::from_utf8_lossy(&bytes[..length]);
    Some((header.trim_start_matches('\u{feff}').to_owned(), &bytes[length..]))
}

fn number(text: &str, column: &str) -> Result<f64, Cause> {
    text.parse()
        .map_err(|_| Cause::NotANumber { column: excerpt(column, 60), text: excerpt(text, 60) })
}

/// A body of text with one record a line.
///
/// The formats' libraries are not used here. They round text to the declared `float`, which moves
/// map coordinates by decimetres, and the PLY one refuses `nan` and overlooks surplus numbers.
struct TextBody<'a> {
    path: &'a Path,
    format: &'static str,
    rest: &'a [u8],
    /// The last line read, from 1.
    line: usize,
}

impl<'a> TextBody<'a> {
    fn new(path: &'a Path, format: &'static str, header: &str, rest: &'a [u8]) -> Self {
        Self { path, format, rest, line: header.lines().count() }
    }

    /// Hands the words of the next `count` lines that have any to `record`.
    fn read(
        &mut self,
        count: usize,
        what: &str,
        mut record: impl FnMut(&[&str]) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        let (mut lines, mut words) = (self.rest.split_inclusive(|&byte| byte == b'\n'), Vec::new());
        let mut left = count;
        while left > 0 {
            let Some(line) = lines.next() else {
                return Err(overclaim(self.format, count as u64, what).in_file(self.path));
            };
            (self.rest, self.line) = (&self.rest[line.len()..], self.line + 1);
            let located = |cause: Cause| cause.at_line(self.path, self.line);
            let text = str::from_utf8(line).map_err(|e| Cause::malformed(self.format, e));
            words.clear();
            words.extend(text.map_err(located)?.split_ascii_whitespace());
            if !words.is_empty() {
                record(&words).map_err(located)?;
                left -= 1;
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<(), Error> {
        check_end(self.format, self.rest).map_err(|cause| cause.at_line(self.path, self.line + 1))
    }
}

/// A cut within the last number leaves a valid file, and only this trace.
fn note_open_end(text: &[u8]) -> Option<String> {
    let is_open = text.last().is_some_and(|byte| byte.is_ascii_graphic());
    is_open.then(|| "the last line has no line end; check that the file is whole".into())
}
