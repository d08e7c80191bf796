//! Which columns of a table are the time and the values.

use crate::Dialect;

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

/// How [`read_samples`](crate::read_samples) reads a file. By default it takes the evident time, and
/// every other column.
#[derive(Debug, Clone, Default)]
pub struct SampleOptions {
    /// A table's value columns, by name or number from 0: one channel each.
    pub columns: Vec<String>,
    /// A table's time column, by name or number. `none` reads the rows in sequence.
    pub time: Option<String>,
    /// How the file is written, where it does not show that itself.
    pub dialect: Dialect,
    /// What to do with rows that share a time.
    pub repeated_times: RepeatedTimes,
}
