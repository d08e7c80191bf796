//! What a signal has beside its values, whether it came from a file or from arrays.

use std::fmt::Debug;

use suffstat_io::{Signal, TimeAxis};

/// Samples are in ascending time; rows are in the order that the user gave.
pub(super) trait Channels: Debug + Send + Sync {
    fn names(&self) -> &[String];
    /// Channel after channel. A hole in one channel need not be a hole in the others.
    fn by_channel(&self) -> &[f64];
    fn time_name(&self) -> Option<&str>;
    /// From the first sample.
    fn offsets(&self) -> Option<&[f64]>;
    fn time_text(&self, sample: usize) -> Option<&str>;
    fn row_of(&self, sample: usize) -> Option<usize>;
    fn sample_of(&self, row: usize) -> Option<usize>;
}

impl Channels for Signal {
    fn names(&self) -> &[String] {
        self.channel_names()
    }

    fn by_channel(&self) -> &[f64] {
        self.values()
    }

    fn time_name(&self) -> Option<&str> {
        self.time().map(TimeAxis::name)
    }

    fn offsets(&self) -> Option<&[f64]> {
        self.time().map(TimeAxis::offsets)
    }

    fn time_text(&self, sample: usize) -> Option<&str> {
        self.time()?.text(sample)
    }

    fn row_of(&self, sample: usize) -> Option<usize> {
        self.row_of_sample(sample)
    }

    fn sample_of(&self, row: usize) -> Option<usize> {
        self.sample_of_row(row)
    }
}

pub(super) fn value_names(channel_count: usize) -> Vec<String> {
    match channel_count {
        1 => vec!["value".into()],
        _ => (0..channel_count).map(|channel| format!("value{channel}")).collect(),
    }
}
