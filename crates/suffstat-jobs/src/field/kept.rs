//! Kept samples, as they are stored.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};
use suffstat::mrf::{KeptSamples, Samples};
use suffstat_io::{BitDepth, PixelMap, Role, pack, read_json, read_packed};

use super::{
    footprint::{KEPT_VALUE_BYTES, check_table, text_bytes},
    kept_table::{KeptRows, marked_sample},
    log::{Log, RestoredColumn, Written},
    raster::{Raster, value_names},
    source::Source,
};
use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    files::{Files, extension, format_among},
    message::{Setting, message},
    origin::Origin,
};

/// Packing holds a record in about this many times its own memory.
const PACKED_COPIES: f64 = 3.0;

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
    pub(super) source: Arc<Source>,
    /// The samples that they were kept from, unless they were read from a file.
    pub(super) original: Option<Samples>,
    /// The `.suff` file, once it has been asked for.
    packed: Arc<OnceLock<Vec<u8>>>,
}

impl Kept {
    /// The extensions that [`save`](Self::save) takes: a table to read, files to restore from, or a mesh of triangles.
    pub const EXTENSIONS: &[&str] = &["csv", "parquet", "json", "suff", "ply", "obj", "stl"];

    /// Whether [`save`](Self::save) would write a mesh there.
    pub fn is_mesh(path: &Path) -> bool {
        matches!(&*extension(path), "ply" | "obj" | "stl")
    }

    pub(super) fn new(
        origin: Origin,
        samples: KeptSamples,
        source: Source,
        original: Option<Samples>,
    ) -> Self {
        Self { origin, samples, source: source.into(), original, packed: Arc::default() }
    }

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

    /// The stored value at each of [`indices`](Self::indices), with a second axis for several channels. It is NaN
    /// where a channel has a hole, or keeps no value.
    pub fn values(&self) -> Array {
        let (samples, channels) = self.source.kept_rows(&self.samples);
        self.source.joined(vec![samples.len()], self.wrapped(&channels))
    }

    /// For an image, the x and y of each of [`indices`](Self::indices): in map coordinates, or if it has none its column
    /// and its row from the bottom.
    pub fn coordinates(&self) -> Option<Array> {
        let (Source::Image(raster), grid) = (&*self.source, self.samples.grid()) else {
            return None;
        };
        let (map, pixels) = (
            raster.pixel_map().unwrap_or(PixelMap::upright(grid.height())),
            self.samples.indices(),
        );
        let centres =
            pixels.iter().flat_map(|pixel| map.centre(pixel % grid.width(), pixel / grid.width()));
        Some(Array { shape: vec![pixels.len(), 2], values: centres.collect() })
    }

    fn wrapped(&self, channels: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let pairs = channels.iter().zip(self.samples.kinds());
        pairs
            .map(|(values, kind)| values.iter().map(|&value| kind.wrapped(value)).collect())
            .collect()
    }

    fn save_table(&self, files: &mut Files, path: &Path) -> Result<()> {
        let (samples, unwrapped) = self.source.kept_rows(&self.samples);
        let log = match &*self.source {
            Source::Signal(log) => log,
            Source::Image(raster) => {
                let values = raster.file_channels(unwrapped.concat(), samples.len());
                return raster.save_table(files, path, self.samples.grid(), &samples, &values);
            }
        };
        let kinds = self.samples.kinds();
        let channel = |(place, values): (usize, _)| {
            RestoredColumn::of_values(
                &log.channels[place],
                values,
                kinds[place].is_whole,
                log.origin(place),
            )
        };
        let marked = marked_sample(&self.samples, log).filter(|_| extension(path) == "csv");
        let rows = KeptRows {
            rows: samples.iter().map(|&sample| log.row_of(sample)).collect(),
            marked: marked.map(|sample| log.row_of(sample)),
            channels: self.wrapped(&unwrapped).into_iter().enumerate().map(channel).collect(),
            unwrapped: unwrapped
                .into_iter()
                .enumerate()
                .filter(|own| kinds[own.0].wrap.is_some())
                .collect(),
            time: log.times(&samples),
            texts: log.others(&samples).collect(),
        };
        if rows.texts.iter().any(|own| own.role != Role::TimePart)
            && samples.len() < self.samples.grid().sample_count()
        {
            files.notes.push(message![format!(
                "{}: it has the text of the kept rows only; .suff and .json have all",
                path.display()
            )]);
        }
        Ok(rows.write(|columns| files.outputs.table(path, columns))?)
    }

    /// Saves them in the format of `path`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        self.check_copies(1.0)?;
        match &*format_among(path, Self::EXTENSIONS)? {
            "json" => files.json(path, &self.record()),
            "suff" => Ok(files.outputs.bytes(path, self.packed()?)?),
            "csv" | "parquet" => self.save_table(files, path),
            _ => super::mesh::save_mesh(
                &self.samples,
                self.original.as_ref(),
                &self.source,
                files,
                path,
            ),
        }
    }

    /// Refuses to go on unless so many copies of its record fit in memory.
    pub(super) fn check_copies(&self, copies: f64) -> Result<()> {
        let texts = self.source.log().map_or(0.0, |log| text_bytes(log.cells()));
        let times = self.samples.grid().times().map_or(0, <[f64]>::len);
        let numbers = self.samples.values().len() as f64 + 0.5 * times as f64;
        check_table(copies * (texts + KEPT_VALUE_BYTES * numbers))
    }

    pub(super) fn packed(&self) -> Result<&[u8]> {
        // Not `get_or_init`: packing runs on rayon, which may steal a job that asks again.
        if self.packed.get().is_none() {
            self.check_copies(PACKED_COPIES)?;
            let _ = self.packed.set(pack(&self.record())?);
        }
        Ok(self.packed.wait())
    }

    pub(crate) fn record(&self) -> KeptRecord {
        KeptRecord { kept: self.samples.clone(), source: Some(Source::clone(&self.source)) }
    }
}

impl KeptRecord {
    pub(super) fn read(path: &Path) -> Result<Self> {
        match &*extension(path) {
            "suff" => Ok(read_packed(path)?),
            "csv" | "parquet" => Origin::file(path).blame(Err(bad_data![
                "a kept table does not hold the rows that were dropped; restore from .suff or .json, or from a .csv with ",
                Setting::At
            ])),
            _ => Ok(read_json(path)?),
        }
    }

    /// The kept samples and their source, checked against each other.
    pub(crate) fn open(self, origin: Origin) -> Result<Kept> {
        let (grid, channel_count) =
            (self.kept.grid(), self.kept.values().len() / self.kept.indices().len());
        let source = self.source.unwrap_or_else(|| match grid.is_lattice() {
            true => Source::Image(Raster::plain(BitDepth::Double)),
            false => {
                let texts = grid.times().map(|times| times.iter().map(f64::to_string).collect());
                let time = texts.map(|texts| Written { name: "time".into(), texts });
                Source::Signal(Log::plain(value_names(channel_count), time))
            }
        });
        let fits = match &source {
            Source::Signal(log) => log.fits(channel_count, grid.sample_count()),
            Source::Image(raster) => grid.is_lattice() && raster.fits(channel_count),
        };
        if !fits {
            return origin.blame(Err(bad_data![
                "its \"source\" does not fit its samples; the file is damaged"
            ]));
        }
        Ok(Kept::new(origin, self.kept, source, None))
    }
}
