//! What went wrong, where, and what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file that could not be read or written. It displays as one line: file, line, cause, remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file; `-` is standard input.
    pub path: PathBuf,
    /// The line of a text file, from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: Cause,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.to_str() {
            Some("-") => write!(f, "standard input")?,
            _ => write!(f, "{}", self.path.display())?,
        }
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// The reason for an [`Error`]. `column` is a column's name and `text` a cell's content.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it and its fields")]
pub enum Cause {
    #[error("{0}; check the path and its permissions")]
    Io(#[from] std::io::Error),
    #[error("it holds no data; check that it was saved completely")]
    Empty,
    #[error("the extension does not name a supported format; use {supported}")]
    Extension { supported: &'static str },
    #[error("it has more than the limit of {limit} {what}; split it or reduce it")]
    TooLarge { what: &'static str, limit: usize },
    #[error("cannot be read as {format} ({detail}); check that it is whole, or export it again")]
    Malformed { format: &'static str, detail: String },
    #[error("{what} is not supported; {remedy}")]
    Unsupported { what: String, remedy: &'static str },
    #[error("{found} field(s) where the table has {expected}; mend or remove the line")]
    Ragged { found: usize, expected: usize },
    #[error("no column is called {name:?}; give one of {available:?}, or its number from 0")]
    NoSuchColumn { name: String, available: Vec<String> },
    #[error("several columns are called {name:?}; give the column's number, from 0")]
    RepeatedName { name: String },
    #[error("{candidates:?} all hold numbers; choose with --column, and name any time with --time")]
    SeveralColumns { candidates: Vec<String> },
    #[error("found no column of values among {available:?}; name one with --column")]
    NoValueColumn { available: Vec<String> },
    #[error(
        "{text:?} in column {column:?} is not a number; correct it, or write NA if it is missing"
    )]
    NotANumber { column: String, text: String },
    #[error("{place} is infinite; correct it, or write NaN if it is missing")]
    Infinite { place: String },
    #[error(
        "{text:?} in column {column:?} is ambiguous: its mark may be decimal or separate \
         thousands; save the numbers with decimal points and no thousands separators"
    )]
    AmbiguousNumber { column: String, text: String },
    #[error("time {text:?} in column {column:?} {problem}")]
    Time { column: String, text: String, problem: &'static str },
    #[error(
        "time {text:?} in column {column:?} repeats line {first_line}; average the repeats with \
         --repeated-times mean, or choose another --time"
    )]
    RepeatedTime { column: String, text: String, first_line: usize },
    #[error("every value is missing; check --column and --missing")]
    AllMissing,
    #[error(
        "cannot tell which of {available:?} are the coordinates; name two or three with --coords"
    )]
    WhichCoordinates { available: Vec<String> },
    #[error(
        "{candidates:?} are not one normal component for each coordinate; name those with \
         --normals, or give --normals none"
    )]
    WhichNormals { candidates: Vec<String> },
    #[error("the coordinates are {columns:?}, but {expected} are needed; name them with --coords")]
    Dimension { columns: Vec<String>, expected: String },
    #[error("column {name:?} is named twice; give each column one use")]
    ColumnUsedTwice { name: String },
    #[error("no row has all of {columns:?}; fill them in, or choose other columns")]
    NoCompleteRow { columns: Vec<String> },
    #[error("data row {row} has a noise of {value}; a standard deviation cannot be negative")]
    NegativeNoise { row: usize, value: f64 },
    #[error(
        "STL has single precision, which would merge or displace this mesh's vertices; write .ply \
         or .obj, or move the points nearer to the origin"
    )]
    SinglePrecision,
    #[error("this output is also an input; choose another name")]
    OutputIsInput,
    #[error("this output is named twice; give each output its own name")]
    RepeatedOutput,
    #[error("the folder {} does not exist; create it first", .0.display())]
    NoFolder(PathBuf),
    #[error("this output is not an ordinary file; give a file's name")]
    NotAFile,
    #[error("cannot be written: {0}")]
    Unwritable(String),
}

impl Cause {
    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), line: None, cause: self }
    }

    pub(crate) fn at_line(self, path: &Path, line: usize) -> Error {
        Error { path: path.to_owned(), line: Some(line), cause: self }
    }

    pub(crate) fn malformed(format: &'static str, detail: impl fmt::Display) -> Self {
        Self::Malformed { format, detail: excerpt(detail.to_string().trim(), 200) }
    }

    pub(crate) fn unwritable(detail: impl fmt::Display) -> Self {
        Self::Unwritable(detail.to_string())
    }
}

/// The start of `text` on one line, so that a huge cell cannot flood the terminal.
pub(crate) fn excerpt(text: &str, characters: usize) -> String {
    let mut rest = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = rest.by_ref().take(characters).collect();
    if rest.next().is_some() { start + "…" } else { start }
}
