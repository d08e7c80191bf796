//! Reading a signal or an image.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use suffstat::mrf::{Grid, Samples};
use suffstat_io::{self as io, SampleOptions, Signal};

use super::source::Source;
use crate::{flags, report};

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

/// The samples in a file, with what is needed to speak of them in the file's terms.
pub(super) struct Input {
    pub(super) path: PathBuf,
    pub(super) samples: Samples,
    pub(super) shape: Shape,
    missing: Option<f64>,
}

pub(super) enum Shape {
    Signal(Box<Signal>),
    Image(io::BitDepth),
}

impl InputFlags {
    pub(super) fn read(&self) -> Result<Input> {
        let repeated = match self.repeated_times {
            RepeatedTimes::Refuse => io::RepeatedTimes::Refuse,
            RepeatedTimes::Mean => io::RepeatedTimes::Mean,
        };
        let mut options = SampleOptions::default().columns(&self.column).repeated_times(repeated);
        if let Some(column) = &self.time {
            options = options.time_column(column);
        }
        if let Some(missing) = self.missing {
            options = options.missing(missing);
        }
        Input::read(&self.input, &options, self.missing)
    }
}

pub(super) fn read_guide(path: Option<&Path>) -> Result<Option<Samples>> {
    path.map(|path| Ok(Input::read(path, &SampleOptions::default(), None)?.samples)).transpose()
}

impl Input {
    fn read(path: &Path, options: &SampleOptions, missing: Option<f64>) -> Result<Self> {
        let (samples, shape) = match io::read_samples(path, options)? {
            io::SampleFile::Image(image) => {
                (Samples::image(image.width, image.height, image.values), Shape::Image(image.depth))
            }
            io::SampleFile::Signal(signal) => {
                signal.notes().iter().for_each(report::note);
                let samples =
                    grid_of(&signal).and_then(|grid| Samples::new(grid, signal.values().to_vec()));
                (samples, Shape::Signal(Box::new(signal)))
            }
        };
        Ok(Self {
            path: path.into(),
            samples: samples.with_context(|| name_of(path))?,
            shape,
            missing,
        })
    }

    pub(super) fn source(&self) -> Source {
        match &self.shape {
            Shape::Signal(signal) => Source::of_signal(signal),
            Shape::Image(depth) => Source::Image { depth: *depth, missing: self.missing },
        }
    }

    /// What one sample is called, in the plural.
    pub(super) fn noun(&self) -> &'static str {
        if self.samples.grid().is_lattice() { "pixels" } else { "samples" }
    }

    pub(super) fn name(&self) -> String {
        name_of(&self.path)
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// Even steps need no time axis, which keeps the stored file small.
fn grid_of(signal: &Signal) -> Result<Grid, suffstat::mrf::Error> {
    match signal.time().map(io::TimeAxis::offsets) {
        Some(times) if times.windows(2).any(|pair| pair[1] - pair[0] != times[1]) => {
            Grid::timed_chain(times.to_vec())
        }
        _ => Grid::chain(signal.sample_count()),
    }
}
