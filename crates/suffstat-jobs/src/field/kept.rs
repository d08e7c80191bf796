//! Kept samples, as they are stored.

use std::path::Path;

use serde::{Deserialize, Serialize};
use suffstat::mrf::KeptSamples;
use suffstat_io::{pack, read_json, read_packed};

use super::source::{Raster, Source, Times, value_names};
use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    files::{Files, extension, format_among},
    origin::Origin,
};

/// `KEPT.json`: the library's record, and beside its keys the `source`, which the library ignores.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeptRecord {
    #[serde(flatten)]
    pub(super) kept: KeptSamples,
    /// Absent if a program wrote the file through the library.
    source: Option<Source>,
}

/// Kept samples, with all that is needed to restore them in their input's terms.
#[derive(Clone, Debug)]
pub struct Kept {
    pub(super) origin: Origin,
    pub(super) samples: KeptSamples,
    pub(super) source: Source,
}

impl Kept {
    /// The extensions that [`save`](Self::save) takes: a table to read, files to restore from, or a mesh of triangles.
    pub const EXTENSIONS: &[&str] = &["csv", "json", "suff", "ply", "obj", "stl"];

    /// Reads what [`save`](Self::save) wrote as `.json` or `.suff`.
    ///
    /// # Errors
    /// The file is unreadable, damaged or of another kind.
    pub fn read(path: &Path) -> Result<Self, Error> {
        KeptRecord::read(path)?.open(Origin::file(path))
    }

    /// The kept rows of a signal, or pixels of an image counted row by row; ascending, from 0.
    pub fn indices(&self) -> Vec<usize> {
        let (samples, _) = self.source.kept_rows(&self.samples);
        samples.into_iter().map(|sample| self.source.row_of(sample)).collect()
    }

    /// The stored value at each of [`indices`](Self::indices), with a second axis for several channels.
    pub fn values(&self) -> Array {
        let (samples, channels) = self.source.kept_rows(&self.samples);
        Array::of_channels(vec![samples.len()], &channels)
    }

    /// Saves them in the format of `path`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        match &*format_among(path, Self::EXTENSIONS)? {
            "json" => files.json(path, &self.record()),
            "suff" => Ok(files.outputs.bytes(path, &self.packed()?)?),
            "csv" => self.source.save_kept(files, path, &self.samples),
            _ => super::mesh::save_mesh(&self.samples, files, path),
        }
    }

    pub(super) fn packed(&self) -> Result<Vec<u8>> {
        Ok(pack(&self.record())?)
    }

    pub(crate) fn record(&self) -> KeptRecord {
        KeptRecord { kept: self.samples.clone(), source: Some(self.source.clone()) }
    }
}

impl KeptRecord {
    pub(super) fn read(path: &Path) -> Result<Self> {
        Ok(if extension(path) == "suff" { read_packed(path)? } else { read_json(path)? })
    }

    /// The kept samples and their source, checked against each other.
    pub(crate) fn open(self, origin: Origin) -> Result<Kept> {
        let (grid, channel_count) =
            (self.kept.grid(), self.kept.values().len() / self.kept.indices().len());
        let source = self.source.unwrap_or_else(|| match grid.is_lattice() {
            true => Source::Image(Raster::FLOATS),
            false => Source::Signal {
                channels: value_names(channel_count),
                time: grid.times().map(|times| Times {
                    name: "time".into(),
                    texts: times.iter().map(f64::to_string).collect(),
                }),
                rows: None,
            },
        });
        let fits = match &source {
            Source::Signal { channels, time, rows } => {
                let lengths =
                    [time.as_ref().map(|time| time.texts.len()), rows.as_ref().map(Vec::len)];
                channels.len() == channel_count
                    && lengths.into_iter().flatten().all(|length| length == grid.sample_count())
            }
            Source::Image(_) => grid.is_lattice(),
        };
        if !fits {
            return origin.blame(Err(bad_data![
                "its \"source\" does not fit its samples; the file is damaged"
            ]));
        }
        Ok(Kept { origin, samples: self.kept, source })
    }
}
