//! What the input file was like, so that output can be written in its terms.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use suffstat::mrf::{Grid, KeptSamples};
use suffstat_io::{BitDepth, Column, Image, Outputs, Signal};

use crate::{
    flags::{self, Usage},
    report,
};

/// `KEPT.json`: the library's record, and beside its keys the `source`, which the library ignores.
#[derive(Serialize, Deserialize)]
pub(super) struct KeptFile {
    #[serde(flatten)]
    pub(super) kept: KeptSamples,
    /// Absent if a program wrote the file through the library.
    source: Option<Source>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Signal {
        channels: Vec<String>,
        time: Option<Times>,
        /// Each sample's data row, if that is not simply its index.
        rows: Option<Vec<usize>>,
    },
    Image {
        depth: BitDepth,
        missing: Option<f64>,
    },
}

/// A time column as it was written.
#[derive(Serialize, Deserialize)]
pub(super) struct Times {
    name: String,
    texts: Vec<String>,
}

impl KeptFile {
    pub(super) fn new(kept: KeptSamples, source: Source) -> Self {
        Self { kept, source: Some(source) }
    }

    /// The kept samples and their source, checked against each other.
    pub(super) fn open(self) -> Result<(KeptSamples, Source)> {
        let (grid, channel_count) =
            (self.kept.grid(), self.kept.values().len() / self.kept.indices().len());
        let source = self.source.unwrap_or_else(|| match grid.is_lattice() {
            true => Source::Image { depth: BitDepth::Float, missing: None },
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
            Source::Image { .. } => grid.is_lattice(),
        };
        if fits {
            Ok((self.kept, source))
        } else {
            bail!("its \"source\" does not fit its samples; the file is damaged")
        }
    }
}

fn value_names(channel_count: usize) -> Vec<String> {
    match channel_count {
        1 => vec!["value".into()],
        _ => (0..channel_count).map(|channel| format!("value{channel}")).collect(),
    }
}

impl Source {
    pub(super) fn of_signal(signal: &Signal) -> Self {
        let rows: Vec<usize> =
            (0..signal.sample_count()).filter_map(|sample| signal.row_of_sample(sample)).collect();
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
    pub(super) fn in_floats(self) -> Self {
        match self {
            Self::Image { .. } => Self::Image { depth: BitDepth::Float, missing: None },
            signal => signal,
        }
    }

    fn row_of(&self, sample: usize) -> usize {
        if let Self::Signal { rows: Some(rows), .. } = self { rows[sample] } else { sample }
    }

    /// The places in `samples` in the order of the file's rows.
    fn file_order(&self, samples: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut places: Vec<(usize, usize)> =
            samples.map(|sample| self.row_of(sample)).zip(0..).collect();
        places.sort_unstable();
        places.into_iter().map(|(_, place)| place).collect()
    }

    /// Stages `KEPT.csv`.
    pub(super) fn write_kept(
        &self,
        outputs: &mut Outputs,
        path: &Path,
        kept: &KeptSamples,
    ) -> Result<()> {
        let order = self.file_order(kept.indices().iter().copied());
        let samples: Vec<usize> = order.iter().map(|&place| kept.indices()[place]).collect();
        let channels = reordered(kept.values(), &order);
        let position = |of: &dyn Fn(usize) -> usize| {
            samples.iter().map(|&sample| of(sample) as f64).collect::<Vec<_>>()
        };
        let width = kept.grid().width();
        let (positions, names) = match self {
            Self::Signal { channels, .. } => (
                vec![("index", position(&|i| self.row_of(i)))],
                if channels.len() > 1 { channels.clone() } else { value_names(1) },
            ),
            Self::Image { .. } => (
                vec![("row", position(&|i| i / width)), ("col", position(&|i| i % width))],
                value_names(channels.len()),
            ),
        };
        let mut columns: Vec<Column> =
            positions.iter().map(|(name, values)| Column::numbers(name, values)).collect();
        columns.extend(
            names.iter().zip(&channels).map(|(name, values)| Column::numbers(name, values)),
        );
        if let Self::Signal { time: Some(time), .. } = self {
            columns.push(Column::text("time", samples.iter().map(|&sample| &*time.texts[sample])));
        }
        Ok(outputs.csv(path, &columns)?)
    }

    /// Stages one value for each sample and channel, in the input's shape and the format of `path`.
    pub(super) fn write_values(
        &self,
        outputs: &mut Outputs,
        path: &Path,
        grid: &Grid,
        values: &[f64],
    ) -> Result<()> {
        let order = self.file_order(0..grid.sample_count());
        let channels = reordered(values, &order);
        match (&*flags::extension(path), self) {
            ("npy", _) => {
                let mut shape = if grid.is_lattice() {
                    vec![grid.height(), grid.width()]
                } else {
                    vec![grid.width()]
                };
                shape.extend(Some(channels.len()).filter(|&count| count > 1));
                let interleaved: Vec<f64> = (0..order.len())
                    .flat_map(|i| channels.iter().map(move |channel| channel[i]))
                    .collect();
                outputs.npy(path, &shape, &interleaved)?;
            }
            ("csv", Self::Signal { channels: names, time, .. }) => {
                let times = time.iter().map(|time| {
                    Column::text(&time.name, order.iter().map(|&sample| &*time.texts[sample]))
                });
                let columns: Vec<Column> = times
                    .chain(
                        names
                            .iter()
                            .zip(&channels)
                            .map(|(name, values)| Column::numbers(name, values)),
                    )
                    .collect();
                outputs.csv(path, &columns)?;
            }
            ("csv", Self::Image { .. }) => {
                let positions = [
                    ("row", order.iter().map(|i| (i / grid.width()) as f64).collect()),
                    ("col", order.iter().map(|i| (i % grid.width()) as f64).collect::<Vec<_>>()),
                ];
                let names = value_names(channels.len());
                let named = positions
                    .iter()
                    .map(|(name, values)| (*name, values))
                    .chain(names.iter().map(String::as_str).zip(&channels));
                outputs.csv(
                    path,
                    &named.map(|(name, values)| Column::numbers(name, values)).collect::<Vec<_>>(),
                )?;
            }
            (_, Self::Image { depth, missing }) => {
                let image = Image::new(
                    grid.width(),
                    grid.height(),
                    channels.len(),
                    *depth,
                    values.to_vec(),
                );
                match outputs.image(path, &image, *missing)? {
                    0 => {}
                    clipped => report::note(format!(
                        "{}: {clipped} values were clipped to the bit depth; .npy keeps them",
                        path.display()
                    )),
                }
            }
            (_, Self::Signal { .. }) => {
                bail!(Usage(format!("{}: a signal is written as .csv or .npy", path.display())))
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
