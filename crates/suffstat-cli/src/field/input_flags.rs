//! The flags that read a signal or an image.

use std::path::{Path, PathBuf};

use clap::Args;
use suffstat_jobs::{Error, RepeatedTimes, SampleInput, SampleOptions};

use crate::{dialect_flags::HoledFlags, flags};

#[derive(Args)]
pub(super) struct InputFlags {
    /// A table (.csv, .tsv, .txt, .parquet, or - for standard input), an array (.npy) or an image (.png, .jpg, .tif, .pgm)
    pub(super) input: PathBuf,
    /// A table's value column, by name or number; may be repeated [default: the whole table]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    column: Vec<String>,
    /// A table's time column, or "none" to read its rows in sequence [default: the evident one]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    time: Option<String>,
    #[command(flatten)]
    form: HoledFlags,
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
            dialect: self.form.dialect(),
            repeated_times: self.repeated_times,
        }
    }
}

pub(super) fn read_guide(path: Option<&Path>) -> Result<Option<SampleInput>, Error> {
    path.map(|path| SampleInput::read(path, &SampleOptions::default())).transpose()
}
