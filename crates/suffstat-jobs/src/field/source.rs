//! What the input was like, so that output can be given in its terms.

use std::path::Path;

use serde::{Deserialize, Serialize};
use suffstat::mrf::{Grid, KeptSamples, Kind};
use suffstat_io::Column;

use super::{
    log::{Log, RestoredColumn, headings},
    raster::Raster,
};
use crate::{
    array::Array,
    error::{Result, usage},
    files::{Files, extension},
    message::message,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Signal(Log),
    Image(Raster),
}

impl Source {
    /// The source for figures other than its values, which a bit depth would round away.
    pub(super) fn in_floats(&self) -> Self {
        match self {
            Self::Image(raster) => Self::Image(raster.in_floats(raster.profile.for_figures())),
            Self::Signal(log) => Self::Signal(log.of_figures()),
        }
    }

    /// The same for the errors of its values, which have their bands and units.
    pub(super) fn of_errors(&self) -> Self {
        let Self::Image(raster) = self else { return self.in_floats() };
        let empty_bands = raster.empty_bands.clone();
        Self::Image(Raster { empty_bands, ..raster.in_floats(raster.profile.for_errors()) })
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
        if let Self::Image(raster) = self {
            let count = shape.iter().product();
            channels = raster
                .file_channels(channels.concat(), count)
                .chunks(count)
                .map(<[_]>::to_vec)
                .collect();
        }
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
            (format, Self::Image(raster)) => {
                let values = raster.file_channels(values.to_vec(), grid.sample_count());
                if matches!(format, "csv" | "parquet") {
                    raster.save_table(
                        files,
                        path,
                        grid,
                        &Vec::from_iter(0..grid.sample_count()),
                        &values,
                    )?;
                } else {
                    raster.save(files, path, grid, values)?;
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

/// Each channel of `values`, in the given order.
fn reordered(values: &[f64], order: &[usize]) -> Vec<Vec<f64>> {
    values
        .chunks_exact(order.len())
        .map(|channel| order.iter().map(|&place| channel[place]).collect())
        .collect()
}
