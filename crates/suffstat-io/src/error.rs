//! What went wrong, where, and what to do about it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Message, ReadOption, message};

/// A file that could not be read or written. It displays as one line: file, line, cause, remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file; `-` is standard input.
    pub path: PathBuf,
    /// The line of a text file, from 1.
    pub line: Option<usize>,
    /// The data row of a table that has no lines, from 0.
    pub row: Option<u32>,
    /// What is wrong.
    pub cause: Cause,
}

impl Error {
    /// What it displays, with the options left for a front to spell.
    pub fn message(&self) -> Message {
        let file = match self.path.to_str() {
            Some("-") => "standard input".into(),
            _ => self.path.display().to_string(),
        };
        let row = || self.row.map(|row| format!(", row {row}"));
        let line = self.line.map(|line| format!(", line {line}")).or_else(row).unwrap_or_default();
        self.cause.message().at(file + &line)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// The reason for an [`Error`]. `column` is a column's name and `text` a cell's content.
///
/// Some suggest a [`ReadOption`]; [`Cause::message`] lets the caller spell it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants' descriptions cover their fields")]
pub enum Cause {
    /// The system refused to read or write it.
    #[error("{0}; {remedy}", remedy = remedy_for(.0))]
    Io(#[from] io::Error),
    /// It has no bytes, no data rows or no pixels.
    #[error("it holds no data; check that it was saved completely")]
    Empty,
    /// Its extension is none of those `supported`.
    #[error("the extension does not name a supported format; use {supported}")]
    Extension { supported: &'static str },
    /// It has more than `limit` bytes, values, cells or columns, as `what` says.
    #[error("it has more than the limit of {limit} {what}; split it or reduce it")]
    TooLarge { what: &'static str, limit: usize },
    /// It breaks the rules of its `format`, or its header claims more than it holds.
    #[error("cannot be read as {format} ({detail}); check that it is whole, or export it again")]
    Malformed { format: &'static str, detail: String },
    /// It is well-formed JSON, but of another kind or version, or inconsistent.
    #[error("it is JSON, but not what was expected: {0}")]
    UnexpectedJson(String),
    /// It is a valid file of a kind that is not read or written.
    #[error("{what} is not supported; {remedy}")]
    Unsupported { what: String, remedy: &'static str },
    /// A row has another number of fields than the table.
    #[error("{found} field(s) where the table has {expected}; mend or remove the line")]
    Ragged { found: usize, expected: usize },
    /// A column was asked for that is not among those `available`.
    #[error("{}", self.message())]
    NoSuchColumn { name: String, available: Vec<String> },
    /// A column was asked for by a name that several have.
    #[error("several columns are called {name:?}; give the column's number, from 0")]
    RepeatedName { name: String },
    /// No value column was named, and none holds numbers.
    #[error("{}", self.message())]
    NoValueColumn { available: Vec<String> },
    /// Columns were named for a file that is not a table.
    #[error("{}", self.message())]
    ColumnsOfArray,
    /// A column of numbers holds a word.
    #[error("{}", self.message())]
    NotANumber { column: String, text: String },
    /// A value is infinite.
    #[error("{place} is infinite; correct it, or write NaN if it is missing")]
    Infinite { place: String },
    /// A number such as `1,234`, where nothing in the table shows what its mark means.
    #[error("{}", self.message())]
    AmbiguousNumber { column: String, text: String },
    /// A time is missing, or does not go with the others.
    #[error("time {text:?} in column {column:?} {problem}")]
    Time { column: String, text: String, problem: &'static str },
    /// A time is invalid or ambiguous.
    #[error("{}", self.message())]
    TimeForm { column: String, text: String, problem: &'static str },
    /// A row has the time of an `earlier` line or row; see [`RepeatedTimes`](crate::RepeatedTimes).
    #[error("{}", self.message())]
    RepeatedTime { column: String, text: String, earlier: String },
    /// Text that is to be kept has bytes that are not UTF-8.
    #[error("{}", self.message())]
    NotUtf8 { text: String },
    /// No encoding has this label.
    #[error("{}", self.message())]
    UnknownEncoding { label: String },
    /// A column that was asked for has only holes.
    #[error("column {name:?} has no value; leave it out")]
    EmptyColumn { name: String },
    /// Every value is a hole.
    #[error("{}", self.message())]
    AllMissing,
    /// The columns' names and number do not show which are the coordinates.
    #[error("{}", self.message())]
    WhichCoordinates { available: Vec<String> },
    /// The columns that look like a normal do not match the coordinates.
    #[error("{}", self.message())]
    WhichNormals { candidates: Vec<String> },
    /// The points have the wrong number of coordinates.
    #[error("{}", self.message())]
    Dimension { columns: Vec<String>, expected: String },
    /// One column was given two roles.
    #[error("column {name:?} is named twice; give each column one use")]
    ColumnUsedTwice { name: String },
    /// Every row lacks a coordinate, or the noise or value asked for.
    #[error("no row has all of {columns:?}; fill them in, or choose other columns")]
    NoCompleteRow { columns: Vec<String> },
    /// The noise column holds a negative number. `row` counts data rows from 0.
    #[error("data row {row} has a noise of {value}; a standard deviation cannot be negative")]
    NegativeNoise { row: usize, value: f64 },
    /// Rounding to the `f32` of STL would spoil the mesh.
    #[error(
        "STL has single precision, which would merge or displace this mesh's vertices; write .ply \
         or .obj, or move the points nearer to the origin"
    )]
    SinglePrecision,
    /// Writing would replace an input.
    #[error("this output is also an input; choose another name")]
    OutputIsInput,
    /// Two outputs are the same file.
    #[error("this output is named twice; give each output its own name")]
    RepeatedOutput,
    /// The output's folder is absent.
    #[error("the folder {} does not exist; create it first", .0.display())]
    NoFolder(PathBuf),
    /// The output is a folder or a device.
    #[error("this output is not an ordinary file; give a file's name")]
    NotAFile,
    /// The data do not fit together, or do not fit the format.
    #[error("cannot be written: {0}")]
    Unwritable(String),
    /// The columns that look like a ray's origin do not match the coordinates.
    #[error("{}", self.message())]
    WhichOrigins { candidates: Vec<String> },
    /// A point's origin lacks a coordinate. `row` counts data rows from 0.
    #[error("{}", self.message())]
    MissingOrigin { row: usize },
    /// The column of hits holds something other than yes or no. `row` counts data rows from 0.
    #[error("{}", self.message())]
    NotAHit { row: usize, column: String, text: String },
    /// A table or an array has none of the layouts of poses.
    #[error(
        "found {found}, but a pose is a row tx ty tz qx qy qz qw, or a matrix of 4×4 or 3×4 (3×3 in the plane), \
         whole or in one row; a time may come before a row"
    )]
    WhichPose { found: String },
    /// Some numbers are not a rigid motion. `number` counts poses from 0.
    #[error("pose {number} is not valid: {problem}")]
    NotAPose { number: usize, problem: String },
}

impl Cause {
    /// What it displays, with the options left for a front to spell.
    pub fn message(&self) -> Message {
        use ReadOption::{
            Column, Coords, Decimal, HitColumn, Missing, Normals, Origins, RepeatedTimes, Time,
            TimeFormat,
        };
        let unmatched = |candidates: &[String], part: &str, option: ReadOption| {
            let fault = format!("{candidates:?} are not one {part} for each coordinate");
            message![fault, "; name those with ", option, ", or give ", option.set_to("none")]
        };
        match self {
            Self::NoSuchColumn { name, available } => {
                let choice = format!("give one of {available:?}, or its number from 0");
                let absent = message![format!("no column is called {name:?}; {choice}")];
                match available.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
                    true => message![absent, ", or ", name_the_encoding()],
                    false => absent,
                }
            }
            Self::NotANumber { column, text } => message![
                format!(
                    "{text:?} in column {column:?} is not a number; correct it, or give it as "
                ),
                Missing
            ],
            Self::AmbiguousNumber { column, text } => message![
                format!("{text:?} in column {column:?} is ambiguous: "),
                "its mark may be decimal or separate thousands; give ",
                Decimal.set_to("point"),
                " or ",
                Decimal.set_to("comma")
            ],
            Self::TimeForm { column, text, problem } => message![
                format!("time {text:?} in column {column:?} {problem}; give its form, such as "),
                TimeFormat.set_to("'%d/%m/%Y %H:%M'")
            ],
            Self::NotUtf8 { text } => {
                message![format!("{text:?} is not in UTF-8; "), name_the_encoding()]
            }
            Self::UnknownEncoding { label } => {
                message![format!("no encoding is called {label:?}; "), name_the_encoding()]
            }
            Self::NoValueColumn { available } => {
                let name = format!("found no column of values among {available:?}; name one with ");
                message![name, Column]
            }
            Self::RepeatedTime { column, text, earlier } => message![
                format!("time {text:?} in column {column:?} repeats {earlier}; "),
                "if the next column goes on with it, give the form of both with ",
                ReadOption::TimeFormat,
                "; or choose another ",
                Time,
                ", take the rows in sequence with ",
                Time.set_to("none"),
                ", or average the repeats with ",
                RepeatedTimes.set_to("mean")
            ],
            Self::AllMissing => {
                message!["every value is missing; check ", Column, " and ", Missing]
            }
            Self::WhichCoordinates { available } => {
                let doubt = format!("cannot tell which of {available:?} are the coordinates");
                message![doubt, "; name two or three with ", Coords]
            }
            Self::WhichNormals { candidates } => unmatched(candidates, "normal component", Normals),
            Self::WhichOrigins { candidates } => unmatched(candidates, "origin column", Origins),
            Self::MissingOrigin { row } => {
                let fault = format!("the origin in data row {row} is missing or not finite");
                message![fault, "; fill it in, remove the row, or give ", Origins.set_to("none")]
            }
            Self::NotAHit { row, column, text } => message![
                format!("data row {row} has {text:?} in column {column:?}; "),
                "write 1 for a hit and 0 for a miss, or give ",
                HitColumn.set_to("none")
            ],
            Self::Dimension { columns, expected } => {
                let fault = format!("the coordinates are {columns:?}, but {expected} are needed");
                message![fault, "; name them with ", Coords]
            }
            Self::ColumnsOfArray => {
                let fault = "choosing columns of an array or picture is not supported";
                message![fault, "; leave out ", Column, " and ", Time]
            }
            _ => self.to_string().into(),
        }
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), line: None, row: None, cause: self }
    }

    pub(crate) fn at_line(self, path: &Path, line: usize) -> Error {
        Error { path: path.to_owned(), line: Some(line), row: None, cause: self }
    }

    pub(crate) fn malformed(format: &'static str, detail: impl fmt::Display) -> Self {
        Self::Malformed { format, detail: excerpt(detail.to_string().trim(), 200) }
    }

    pub(crate) fn unsupported(what: impl Into<String>, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.into(), remedy }
    }

    pub(crate) fn unwritable(detail: impl fmt::Display) -> Self {
        Self::Unwritable(detail.to_string())
    }
}

pub(crate) fn name_the_encoding() -> Message {
    message!["name the file's encoding, such as ", ReadOption::Encoding.set_to("windows-1252")]
}

fn remedy_for(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::OutOfMemory => "split the file, or allow more memory",
        io::ErrorKind::StorageFull => "make room, or write elsewhere",
        _ => "check the path and its permissions",
    }
}

/// The start of `text` on one line, so that a huge cell cannot flood the terminal.
pub(crate) fn excerpt(text: &str, characters: usize) -> String {
    let mut rest = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = rest.by_ref().take(characters).collect();
    if rest.next().is_some() { start + "…" } else { start }
}
