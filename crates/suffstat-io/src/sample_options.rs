//! Which columns of a table are the time and the values, and what marks a hole.

/// What to do with rows that share a time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RepeatedTimes {
    /// Report the first of them.
    #[default]
    Refuse,
    /// Make one sample of the mean of their values.
    Mean,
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
    pub fn is_cell(&self, cell: &str) -> bool {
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

/// How [`read_samples`](crate::read_samples) reads a file. By default it takes the evident time and value columns.
#[derive(Debug, Clone, Default)]
pub struct SampleOptions {
    /// A table's value columns, by name or number from 0: one channel each.
    pub columns: Vec<String>,
    /// A table's time column, by name or number. `none` reads the rows in sequence.
    pub time: Option<String>,
    /// The number or word that marks a hole.
    pub missing: Option<Missing>,
    /// What to do with rows that share a time.
    pub repeated_times: RepeatedTimes,
}
