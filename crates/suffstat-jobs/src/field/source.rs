//! What the input was like, so that output can be given in its terms.

use std::path::Path;

use serde::{Deserialize, Serialize};
use suffstat::mrf::{self, Grid, KeptSamples, Samples};
use suffstat_io::{BitDepth, Column, Georeference, Image, Signal};

use crate::{
    array::{Array, Columns},
    error::{Result, usage},
    files::{Files, cells, distinct_name, extension},
    message::message,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Signal {
        channels: Vec<String>,
        time: Option<Times>,
        /// Each sample's data row, if that is not simply its index.
        rows: Option<Vec<usize>>,
    },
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

/// A time column as it was written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Times {
    pub(super) name: String,
    pub(super) texts: Vec<String>,
}

impl Source {
    pub(super) fn of_signal(signal: &Signal) -> Self {
        let rows: Vec<usize> = (0..).map_while(|sample| signal.row_of_sample(sample)).collect();
        Self::Signal {
            channels: signal.channel_names().to_vec(),
            time: signal.time().map(|time| Times {
                name: time.name().into(),
                texts: time.texts().map(String::from).collect(),
            }),
            rows: rows.iter().enumerate().any(|(sample, &row)| sample != row).then_some(rows),
        }
    }

    /// The source for figures that a bit depth would round away.
    pub(super) fn in_floats(&self) -> Self {
        match self {
            Self::Image(raster) => {
                Self::Image(Raster { georeference: raster.georeference.clone(), ..Raster::FLOATS })
            }
            signal => signal.clone(),
        }
    }

    pub(super) fn time(&self) -> Option<&Times> {
        if let Self::Signal { time, .. } = self { time.as_ref() } else { None }
    }

    pub(super) fn row_of(&self, sample: usize) -> usize {
        if let Self::Signal { rows: Some(rows), .. } = self { rows[sample] } else { sample }
    }

    /// The places in `samples` in the order of the file's rows.
    pub(super) fn file_order(&self, samples: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut places: Vec<(usize, usize)> =
            samples.map(|sample| self.row_of(sample)).zip(0..).collect();
        places.sort_unstable();
        places.into_iter().map(|(_, place)| place).collect()
    }

    /// The kept samples and each channel's values at them, in the order of the file's rows.
    pub(super) fn kept_rows(&self, kept: &KeptSamples) -> (Vec<usize>, Vec<Vec<f64>>) {
        let order = self.file_order(kept.indices().iter().copied());
        let values: Vec<f64> = kept
            .values()
            .iter()
            .map(|&value| kept.wrap().map_or(value, |wrap| wrap.apply(value)))
            .collect();
        (order.iter().map(|&place| kept.indices()[place]).collect(), reordered(&values, &order))
    }

    /// Saves `KEPT.csv`.
    pub(super) fn save_kept(
        &self,
        files: &mut Files,
        path: &Path,
        kept: &KeptSamples,
    ) -> Result<()> {
        let (samples, values) = self.kept_rows(kept);
        let columns = match self {
            Self::Signal { channels, .. } => {
                let mut columns = Columns::default();
                columns.push("index", samples.iter().map(|&sample| self.row_of(sample) as f64));
                let own: &[&str] =
                    if self.time().is_some() { &["index", "time"] } else { &["index"] };
                let names =
                    if channels.len() > 1 { headings(channels, own) } else { value_names(1) };
                with_channels(columns, &names, values)
            }
            Self::Image(_) => pixel_columns(kept.grid(), &samples, values),
        };
        let times = self.time().map(|time| time.column("time", &samples));
        Ok(files.outputs.csv(path, &cells(&columns).chain(times).collect::<Vec<_>>())?)
    }

    /// One value for each sample and channel, in the input's shape and order.
    pub(super) fn array(&self, grid: &Grid, values: &[f64]) -> Array {
        let shape =
            if grid.is_lattice() { vec![grid.height(), grid.width()] } else { vec![grid.width()] };
        Array::of_channels(shape, &reordered(values, &self.file_order(0..grid.sample_count())))
    }

    /// Saves one value for each sample and channel, in the input's shape and the format of `path`.
    pub(super) fn save_values(
        &self,
        files: &mut Files,
        path: &Path,
        grid: &Grid,
        values: &[f64],
    ) -> Result<()> {
        match (&*extension(path), self) {
            ("npy", _) => {
                let array = self.array(grid, values);
                files.outputs.npy(path, array.shape(), array.values())?;
            }
            ("csv", _) => {
                let order = self.file_order(0..grid.sample_count());
                let values = reordered(values, &order);
                let time_name = self
                    .time()
                    .map(|time| if is_numeral(&time.name) { "time" } else { &time.name });
                let columns = match self {
                    Self::Signal { channels, .. } => with_channels(
                        Columns::default(),
                        &headings(channels, time_name.as_slice()),
                        values,
                    ),
                    Self::Image(_) => pixel_columns(grid, &order, values),
                };
                let times =
                    self.time().zip(time_name).map(|(time, name)| time.column(name, &order));
                files
                    .outputs
                    .csv(path, &times.into_iter().chain(cells(&columns)).collect::<Vec<_>>())?;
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
            (_, Self::Signal { .. }) => {
                return Err(usage!["a signal is written as .csv or .npy"].at(path.display()));
            }
        }
        Ok(())
    }
}

impl Times {
    fn column<'a>(&'a self, name: &'a str, samples: &[usize]) -> Column<'a> {
        Column::text(name, samples.iter().map(|&sample| &*self.texts[sample]))
    }
}

pub(super) fn value_names(channel_count: usize) -> Vec<String> {
    match channel_count {
        1 => vec!["value".into()],
        _ => (0..channel_count).map(|channel| format!("value{channel}")).collect(),
    }
}

/// A column without a name is called by its number, which would read back as a sample.
fn is_numeral(name: &str) -> bool {
    name.parse::<f64>().is_ok()
}

/// The channels' names as a header that reads back, beside the columns `taken`.
pub(super) fn headings(channels: &[String], taken: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = taken.iter().map(|&name| name.into()).collect();
    for channel in channels {
        let name = match (is_numeral(channel), channels.len()) {
            (false, _) => channel.clone(),
            (true, 1) => "value".into(),
            (true, _) => format!("value{channel}"),
        };
        names.push(distinct_name(&name, &names));
    }
    names.split_off(taken.len())
}

fn pixel_columns(grid: &Grid, pixels: &[usize], channels: Vec<Vec<f64>>) -> Columns {
    let mut columns = Columns::default();
    columns.push("row", pixels.iter().map(|pixel| (pixel / grid.width()) as f64));
    columns.push("col", pixels.iter().map(|pixel| (pixel % grid.width()) as f64));
    with_channels(columns, &value_names(channels.len()), channels)
}

fn with_channels(mut columns: Columns, names: &[String], channels: Vec<Vec<f64>>) -> Columns {
    names.iter().zip(channels).for_each(|(name, values)| columns.push(name, values));
    columns
}

/// Each channel of `values`, in the given order.
fn reordered(values: &[f64], order: &[usize]) -> Vec<Vec<f64>> {
    values
        .chunks_exact(order.len())
        .map(|channel| order.iter().map(|&place| channel[place]).collect())
        .collect()
}
