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

/// How [`read_samples`](crate::read_samples) reads a file. By default it takes the evident time and value columns.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct SampleOptions {
    pub(crate) columns: Vec<String>,
    pub(crate) time: Option<String>,
    pub(crate) missing: Option<f64>,
    pub(crate) missing_word: Option<String>,
    pub(crate) repeated_times: RepeatedTimes,
}

impl SampleOptions {
    /// A table's value columns, by name or number: one channel each.
    pub fn columns(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// A table's time column, by name or number. `none` reads the rows in sequence.
    pub fn time_column(self, column: impl Into<String>) -> Self {
        Self { time: Some(column.into()), ..self }
    }

    /// The value that marks a hole, which may be infinite. It is matched at the file's own precision.
    /// A colour pixel is a hole if every channel has it.
    pub fn missing(self, missing: f64) -> Self {
        Self { missing: Some(missing), ..self }
    }

    /// The word that marks a hole in a table, such as `unavailable`, in any letter case.
    pub fn missing_word(self, word: impl Into<String>) -> Self {
        Self { missing_word: Some(word.into()), ..self }
    }

    /// What to do with rows that share a time.
    pub fn repeated_times(self, repeated_times: RepeatedTimes) -> Self {
        Self { repeated_times, ..self }
    }
}
