//! The flags that read a signal or an image.

use std::path::{Path, PathBuf};

use clap::Args;
use suffstat_jobs::{Error, RepeatedTimes, SampleInput, SampleOptions};

use crate::flags;

#[derive(Args)]
pub(super) struct InputFlags {
    /// A table (.csv, .tsv, .txt, or - for standard input), an array (.npy) or an image (.png, .jpg, .tif, .pgm)
    pub(super) input: PathBuf,
    /// A table's value column, by name or number; repeat it for several channels with one mask
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    column: Vec<String>,
    /// A table's time column, or "none" to read its rows in sequence [default: the evident one]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    time: Option<String>,
    /// The number or word that marks a hole, such as 0 in a depth map, inf or unavailable
    #[arg(long, value_name = "V", value_parser = marker, allow_hyphen_values = true, help_heading = "Input")]
    missing: Option<String>,
    /// What to do with rows that share a time
    #[arg(long, value_parser = flags::word::<RepeatedTimes>(), default_value = "refuse", value_name = "HOW", help_heading = "Input")]
    repeated_times: RepeatedTimes,
}

impl InputFlags {
    pub(super) fn read(&self) -> Result<SampleInput, Error> {
        SampleInput::read(&self.input, &self.options())
    }

    pub(super) fn options(&self) -> SampleOptions {
        SampleOptions {
            columns: self.column.clone(),
            time: self.time.clone(),
            missing: self.missing.as_deref().map(Into::into),
            repeated_times: self.repeated_times,
        }
    }
}

/// A marker may start with a hyphen, as `-inf` and `--` do, but the next flag is not one.
fn marker(text: &str) -> Result<String, &'static str> {
    match text.trim().as_bytes() {
        [] | [b'-', b'-', b'a'..=b'z', ..] => Err("expected a number or a word"),
        _ => Ok(text.trim().into()),
    }
}

pub(super) fn read_guide(path: Option<&Path>) -> Result<Option<SampleInput>, Error> {
    path.map(|path| SampleInput::read(path, &SampleOptions::default())).transpose()
}
