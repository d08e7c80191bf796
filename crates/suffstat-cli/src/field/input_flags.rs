//! The flags that read a signal or an image.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use suffstat_jobs::{self as jobs, Error, FileOptions, SampleInput};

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
    /// The value that marks a hole, such as 0 in a depth map
    #[arg(long, value_name = "V", value_parser = flags::finite, allow_negative_numbers = true, help_heading = "Input")]
    missing: Option<f64>,
    /// What to do with rows that share a time
    #[arg(long, value_enum, default_value_t, value_name = "HOW", help_heading = "Input")]
    repeated_times: RepeatedTimes,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum RepeatedTimes {
    #[default]
    Refuse,
    Mean,
}

impl InputFlags {
    pub(super) fn read(&self) -> Result<SampleInput, Error> {
        let mut options = FileOptions::default();
        options.columns = self.column.clone();
        options.time = self.time.clone();
        options.missing = self.missing;
        options.repeated_times = match self.repeated_times {
            RepeatedTimes::Refuse => jobs::RepeatedTimes::Refuse,
            RepeatedTimes::Mean => jobs::RepeatedTimes::Mean,
        };
        SampleInput::read(&self.input, &options)
    }
}

pub(super) fn read_guide(path: Option<&Path>) -> Result<Option<SampleInput>, Error> {
    path.map(|path| SampleInput::read(path, &FileOptions::default())).transpose()
}
