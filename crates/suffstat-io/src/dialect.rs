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
    /// The number or word that marks a hole.
    pub missing: Option<Missing>,
}

/// What marks a hole. A text converts to the number that it spells, or else to a word.
#[derive(Debug, Clone, PartialEq)]
pub enum Missing {
    /// It may be infinite, and is matched at the file's own precision. A colour pixel is a hole if every
    /// channel has it.
    Number(f64),
    /// A table's cell such as `unavailable`, in any letter case.
    Word(String),
}

impl Missing {
    /// The number, unless it is a word.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// Whether a table's cell is this marker, without regard to the table's decimal mark.
    pub(crate) fn is_cell(&self, cell: &str) -> bool {
        match self {
            Self::Number(number) => cell.parse() == Ok(*number),
            Self::Word(word) => cell.eq_ignore_ascii_case(word),
        }
    }
}

impl From<f64> for Missing {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Missing {
    fn from(text: &str) -> Self {
        text.replace('−', "-").parse().map_or_else(|_| Self::Word(text.into()), Self::Number)
    }
}
