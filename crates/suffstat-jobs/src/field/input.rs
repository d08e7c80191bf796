//! A signal or an image to choose from.

use std::{path::Path, sync::Arc};

use suffstat::mrf::{self, Grid, Samples};
use suffstat_io::{Missing, SampleFile, SampleOptions, Signal, Table, TimeAxis, read_samples};

use super::{
    fill_value,
    footprint::{Footprint, check_table, text_bytes},
    log::Log,
    raster::Raster,
    refusal,
    source::Source,
};
use crate::{
    array::Array,
    error::{Error, bad_data, usage},
    files::{Files, extension},
    message::Message,
    origin::Origin,
};

/// A signal or an image, with what is needed to answer in its own terms. Clones are cheap.
#[derive(Clone, Debug)]
pub struct SampleInput {
    pub(super) origin: Origin,
    /// The origin, as a sentence calls it.
    pub(super) name: Origin,
    pub(super) samples: Samples,

    pub(super) layout: Layout,
    pub(super) notes: Vec<Message>,
}

#[derive(Clone, Debug)]
pub(super) enum Layout {
    Signal(Arc<Signal>),
    Image(Raster),
}

impl SampleInput {
    /// Reads a table (`-` is standard input), an `.npy` array or a picture.
    ///
    /// # Errors
    /// The file is unreadable, damaged or ambiguous, or every value is missing.
    pub fn read(path: &Path, options: &SampleOptions) -> Result<Self, Error> {
        let marker = options.dialect.missing.as_ref().and_then(Missing::number);
        Self::of_file(read_samples(path, options)?, marker, Some(path))
    }

    pub(super) fn of_file(
        file: SampleFile,
        marker: Option<f64>,
        path: Option<&Path>,
    ) -> Result<Self, Error> {
        match file {
            SampleFile::Signal(signal) => Self::of_signal(signal, path),
            SampleFile::Image(mut image) => {
                let mut notes = std::mem::take(&mut image.notes);
                let (samples, raster) = Raster::split(image, marker);
                notes.extend(raster.notes(samples.as_ref().map_or(0, Samples::channel_count)));
                Self::new(samples, Layout::Image(raster), notes, path)
            }
        }
    }

    /// A table that is already in memory, by the rules for a file.
    ///
    /// # Errors
    /// Those of [`read`](Self::read).
    pub fn of_table(table: &Table, options: &SampleOptions) -> Result<Self, Error> {
        Self::of_signal(Signal::of_table(table, options)?, table.path())
    }

    pub(super) fn of_signal(signal: Signal, path: Option<&Path>) -> Result<Self, Error> {
        let (samples, notes) = (signal_samples(&signal), signal.notes().to_vec());
        Self::new(samples, Layout::Signal(Arc::new(signal)), notes, path)
    }

    pub(super) fn new(
        samples: Result<Samples, mrf::Error>,
        layout: Layout,
        notes: Vec<Message>,
        path: Option<&Path>,
    ) -> Result<Self, Error> {
        let called = path.map(|path| if path == "-" { Path::new("standard input") } else { path });
        let [origin, name] = [path, called].map(|path| path.map(Origin::file).unwrap_or_default());
        Ok(Self { origin, samples: name.blame(samples)?, name, layout, notes })
    }

    /// What it shows, as a guide or to find features in: an image's colours, without its transparency.
    pub(super) fn picture(&self) -> Result<Samples, Error> {
        match &self.layout {
            Layout::Image(raster) => self.name.blame(raster.picture(&self.samples)),
            Layout::Signal(_) => Ok(self.samples.clone()),
        }
    }

    /// The same, with a photograph's marker of holes as a level wherever another colour has a value.
    pub(super) fn with_colours(&self) -> Result<Self, Error> {
        let Layout::Image(raster) = &self.layout else { return Ok(self.clone()) };
        let (samples, raster) = self.name.blame(raster.with_colours(&self.samples))?;
        Ok(Self { samples, layout: Layout::Image(raster), ..self.clone() })
    }

    /// Refuses a file that could not hold its values, before any work is done.
    ///
    /// # Errors
    /// A picture for a signal, or a PNG for an image that is not of 8 or 16 bits.
    pub fn check_output(&self, path: &Path) -> Result<(), Error> {
        let refusal = match (&self.layout, &*extension(path)) {
            (Layout::Signal(_), "png" | "tif" | "tiff") => {
                "a signal is written as .csv, .parquet or .npy"
            }
            (Layout::Image(raster), "png") if !raster.depth.is_photographic() => {
                "a PNG holds only 8 or 16 bits without a sign; write .tif or .npy"
            }
            _ => return Ok(()),
        };
        Err(usage![refusal].at(path.display()))
    }

    /// Its columns and rows, unless it is an image.
    pub fn signal(&self) -> Option<&Signal> {
        if let Layout::Signal(signal) = &self.layout { Some(signal) } else { None }
    }

    /// An image's channels are called by their numbers.
    pub(super) fn channel_names(&self) -> Vec<String> {
        match &self.layout {
            Layout::Signal(signal) => signal.channel_names().to_vec(),
            Layout::Image(raster) => raster
                .channels()
                .take(self.samples.channel_count())
                .map(|own| own.to_string())
                .collect(),
        }
    }

    pub(super) fn source(&self) -> Source {
        match self.layout {
            Layout::Signal(ref signal) => Source::Signal(Log::of(signal)),
            Layout::Image(ref raster) => Source::Image(raster.clone()),
        }
    }

    /// One value for each sample and channel, in its shape and order.
    pub(super) fn array(&self, values: &[f64]) -> Array {
        self.source().in_floats().array(self.samples.grid(), values)
    }

    /// Saves such values in the format of `path`, whatever its bit depth.
    pub(super) fn save_floats(
        &self,
        files: &mut Files,
        path: &Path,
        values: &[f64],
    ) -> Result<(), Error> {
        self.source().in_floats().save_values(files, path, self.samples.grid(), values, &[])
    }

    /// What was noted in reading it and its guide, and any fill value that seems to have been read as data.
    pub(super) fn notes<'a>(&'a self, guide: Option<&'a Self>) -> impl Iterator<Item = Message> {
        let read = [self].into_iter().chain(guide).flat_map(|input| input.notes.clone());
        read.chain(fill_value::suspicions(
            &self.samples,
            self.signal().map_or(&[], Signal::channel_names),
        ))
    }

    /// Names this input in a failure of the facade, unless the options are at fault.
    pub(super) fn blame<T>(&self, result: Result<T, suffstat::Error>) -> Result<T, Error> {
        match result {
            Err(suffstat::Error::Unsuited(unsuited)) => Err(refusal::spelled(unsuited)),
            Err(suffstat::Error::Mrf(mrf::Error::ChannelNotKept { channel })) => {
                let name = &self.channel_names()[channel];
                self.name.blame(Err(bad_data![format!(
                    "column {name:?} has no value in any of the kept rows"
                )]))
            }
            other => self.name.blame(other),
        }
    }

    /// Refuses a job that could not fit in memory with this input.
    pub(super) fn check_memory(&self, job: &Footprint) -> Result<(), Error> {
        if let Some(signal) = self.signal() {
            let times = signal.time().into_iter().flat_map(TimeAxis::texts);
            let cells = times.chain(signal.texts().iter().flat_map(|own| own.cells()));
            self.name.blame(check_table(2.0 * text_bytes(cells)))?;
        }
        self.name.blame(job.check(self.samples.grid(), self.samples.channel_count()))
    }

    /// What one sample is called, in the plural.
    pub(super) fn noun(&self) -> &'static str {
        if self.samples.grid().is_lattice() { "pixels" } else { "samples" }
    }
}

/// Even steps need no time axis, which keeps the stored file small.
fn signal_samples(signal: &Signal) -> Result<Samples, mrf::Error> {
    let grid = match signal.time().map(TimeAxis::offsets) {
        Some(times) if times.windows(2).any(|pair| pair[1] - pair[0] != times[1]) => {
            Grid::timed_chain(times.to_vec())
        }
        _ => Grid::chain(signal.sample_count()),
    };
    Samples::planar(grid?, signal.values().to_vec())
}
