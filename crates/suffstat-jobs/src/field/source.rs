//! What the input was like, so that output can be given in its terms.

use std::path::Path;

use serde::{Deserialize, Serialize};
use suffstat::mrf::{self, Grid, KeptSamples, Kind, Samples};
use suffstat_io::{BitDepth, Column, Georeference, Image};

use super::log::{Log, RestoredColumn, headings};

use crate::{
    array::{Array, Columns},
    error::{Result, usage},
    files::{Files, cells, extension},
    message::message,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Signal(Log),
    Image(Raster),
}

/// How an image was stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Raster {
    pub(super) depth: BitDepth,
    pub(super) missing: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) georeference: Option<Box<Georeference>>,
}

impl Raster {
    pub(super) const FLOATS: Self =
        Self { depth: BitDepth::Float, missing: None, georeference: None };

    /// Three channels of whole numbers are a photograph.
    pub(super) fn described(&self, samples: Samples) -> Result<Samples, mrf::Error> {
        match (self.depth, samples.channel_count()) {
            (BitDepth::Eight, 3) => samples.srgb(u8::MAX.into()),
            (BitDepth::Sixteen, 3) => samples.srgb(u16::MAX.into()),
            _ => Ok(samples),
        }
    }
}

impl Source {
    /// The source for figures other than its values, which a bit depth would round away.
    pub(super) fn in_floats(&self) -> Self {
        match self {
            Self::Image(raster) => {
                Self::Image(Raster { georeference: raster.georeference.clone(), ..Raster::FLOATS })
            }
            Self::Signal(log) => Self::Signal(log.of_figures()),
        }
    }

    pub(super) fn log(&self) -> Option<&Log> {
        if let Self::Signal(log) = self { Some(log) } else { None }
    }

    pub(super) fn row_of(&self, sample: usize) -> usize {
        self.log().map_or(sample, |log| log.row_of(sample))
    }

    /// The places in `samples` in the order of the file's rows.
    pub(super) fn file_order(&self, samples: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut places: Vec<(usize, usize)> =
            samples.map(|sample| self.row_of(sample)).zip(0..).collect();
        places.sort_unstable();
        places.into_iter().map(|(_, place)| place).collect()
    }

    /// The kept samples in the order of the file's rows, and each channel's unwrapped values at them.
    pub(super) fn kept_rows(&self, kept: &KeptSamples) -> (Vec<usize>, Vec<Vec<f64>>) {
        let order = self.file_order(kept.indices().iter().copied());
        (
            order.iter().map(|&place| kept.indices()[place]).collect(),
            reordered(kept.values(), &order),
        )
    }

    /// Channels of this shape as one array, with any origins added.
    pub(super) fn joined(&self, shape: Vec<usize>, mut channels: Vec<Vec<f64>>) -> Array {
        for (channel, values) in channels.iter_mut().enumerate() {
            let origin = self.log().map_or(0, |log| log.origin(channel));
            values.iter_mut().filter(|_| origin != 0).for_each(|value| *value += origin as f64);
        }
        Array::of_channels(shape, &channels)
    }

    /// One value for each sample and channel, in the input's shape and order.
    pub(super) fn array(&self, grid: &Grid, values: &[f64]) -> Array {
        let shape =
            if grid.is_lattice() { vec![grid.height(), grid.width()] } else { vec![grid.width()] };
        self.joined(shape, reordered(values, &self.file_order(0..grid.sample_count())))
    }

    /// A signal's whole table, from one value for each sample and channel. `kinds` may be empty.
    pub(super) fn table(
        &self,
        grid: &Grid,
        values: &[f64],
        kinds: &[Kind],
    ) -> Option<Vec<RestoredColumn>> {
        let (log, order) = (self.log()?, self.file_order(0..grid.sample_count()));
        Some(log.table(&order, reordered(values, &order), kinds))
    }

    /// Saves one value for each sample and channel, in the input's shape and the format of `path`.
    pub(super) fn save_values(
        &self,
        files: &mut Files,
        path: &Path,
        grid: &Grid,
        values: &[f64],
        kinds: &[Kind],
    ) -> Result<()> {
        match (&*extension(path), self) {
            ("npy", _) => {
                let array = self.array(grid, values);
                files.outputs.npy(path, array.shape(), array.values())?;
                let inexact = self.log().map(Log::beyond_doubles).unwrap_or_default();
                files.notes.extend((!inexact.is_empty()).then(|| {
                    message![format!("{}: an array of doubles cannot hold {inexact:?} exactly; .csv and .parquet do", path.display())]
                }));
            }
            ("csv" | "parquet", Self::Signal(_)) => {
                let table = self.table(grid, values, kinds).unwrap_or_default();
                let names = headings(&table, &[]);
                let columns =
                    table.iter().zip(&names).map(|(own, name)| own.column(name, Column::numbers));
                files.outputs.table(path, &columns.collect::<Vec<_>>())?;
            }
            ("csv" | "parquet", Self::Image(_)) => {
                let pixels: Vec<usize> = (0..grid.sample_count()).collect();
                save_pixels(files, path, grid, &pixels, reordered(values, &pixels))?;
            }
            (_, Self::Image(Raster { depth, missing, georeference })) => {
                let channels = values.len() / grid.sample_count();
                let mut image =
                    Image::new(grid.width(), grid.height(), channels, *depth, values.to_vec());
                image.georeference = georeference.as_deref().cloned();
                if georeference.is_some() && extension(path) == "png" {
                    files.notes.push(message![format!(
                        "{}: a PNG holds no georeferencing; .tif keeps it",
                        path.display()
                    )]);
                }
                let clipped = files.outputs.image(path, &image, *missing)?;
                if clipped > 0 {
                    files.notes.push(message![format!(
                        "{}: {clipped} values were clipped to the bit depth; .npy keeps them",
                        path.display()
                    )]);
                }
            }
            (_, Self::Signal(_)) => {
                return Err(
                    usage!["a signal is written as .csv, .parquet or .npy"].at(path.display())
                );
            }
        }
        Ok(())
    }
}

pub(super) fn value_names(channel_count: usize) -> Vec<String> {
    match channel_count {
        1 => vec!["value".into()],
        _ => (0..channel_count).map(|channel| format!("value{channel}")).collect(),
    }
}

/// Saves some pixels as a table.
pub(super) fn save_pixels(
    files: &mut Files,
    path: &Path,
    grid: &Grid,
    pixels: &[usize],
    channels: Vec<Vec<f64>>,
) -> Result<()> {
    let mut columns = Columns::default();
    columns.push("row", pixels.iter().map(|pixel| (pixel / grid.width()) as f64));
    columns.push("col", pixels.iter().map(|pixel| (pixel % grid.width()) as f64));
    value_names(channels.len())
        .iter()
        .zip(channels)
        .for_each(|(name, values)| columns.push(name, values));
    Ok(files.outputs.table(path, &cells(&columns).collect::<Vec<_>>())?)
}

/// Each channel of `values`, in the given order.
fn reordered(values: &[f64], order: &[usize]) -> Vec<Vec<f64>> {
    values
        .chunks_exact(order.len())
        .map(|channel| order.iter().map(|&place| channel[place]).collect())
        .collect()
}
