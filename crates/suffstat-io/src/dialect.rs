//! How a table is written, where it does not show that itself.

use crate::number::DecimalMark;

/// How a table is written. What is not given is found from the table, which is refused if it is ambiguous.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dialect {
    /// The mark before the fraction of a number.
    pub decimal: Option<DecimalMark>,
    /// The form of its times, as for `strftime`: `%d/%m/%Y %H:%M`.
    pub time_format: Option<String>,
    /// The label of its encoding, such as `windows-1252`. Otherwise it is UTF-8, or as its byte-order mark says.
    pub encoding: Option<String>,
    /// What marks a hole.
    pub missing: Option<Missing>,
}

/// What marks a hole. A text converts to the number that it spells, or to `NAME=NUMBER`, or else to a word.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Missing {
    /// It may be infinite, and is matched at the file's own precision. A colour pixel is a hole if every
    /// channel has it.
    Number(f64),
    /// A table's cell such as `unavailable`, in any letter case.
    Word(String),
    /// A number that marks a hole only in the table's column of this name.
    InColumn(String, f64),
    /// Any of these, in a table.
    Several(Vec<Self>),
}

impl Missing {
    /// Any of these; `None` if there are none.
    pub fn any_of(markers: impl IntoIterator<Item: Into<Self>>) -> Option<Self> {
        let mut all: Vec<Self> = markers.into_iter().map(Into::into).collect();
        if all.len() > 1 { Some(Self::Several(all)) } else { all.pop() }
    }

    /// The number, if it is just one for all columns.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }
}

impl From<f64> for Missing {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Missing {
    fn from(text: &str) -> Self {
        let number = |text: &str| text.trim().replace('−', "-").parse().ok();
        let in_column = || {
            let (name, marker) = text.rsplit_once('=')?;
            Some(Self::InColumn(name.into(), number(marker)?))
        };
        number(text).map(Self::Number).or_else(in_column).unwrap_or_else(|| Self::Word(text.into()))
    }
}
