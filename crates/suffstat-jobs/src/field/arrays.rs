//! A signal or an image from arrays in memory.

use std::sync::Arc;

use suffstat::mrf::Samples;
use suffstat_io::{BitDepth, Signal, TimeAxis};

use super::{
    input::{Layout, SampleInput, signal_samples},
    source::{Raster, value_names},
};
use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    message::message,
    origin::Origin,
};

/// What an array means.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ArrayOptions {
    /// The names of a signal's channels.
    pub channels: Option<Vec<String>>,
    /// The time of each row of a signal.
    pub time: Option<TimeColumn>,
    /// The value that marks a hole. A colour pixel is a hole if every channel has it.
    pub missing: Option<f64>,
    /// How an image's values were stored, and so how it is drawn and saved; floats unless given.
    pub depth: Option<BitDepth>,
}

/// The time of each row, in any order.
#[derive(Clone, Debug)]
pub struct TimeColumn {
    name: String,
    numbers: Vec<f64>,
    texts: Vec<String>,
}

impl TimeColumn {
    /// Times in any one unit, from any origin.
    pub fn new(name: &str, numbers: Vec<f64>) -> Self {
        Self { name: name.into(), texts: numbers.iter().map(f64::to_string).collect(), numbers }
    }

    /// How each time is written in files and pictures, such as a date.
    #[must_use]
    pub fn texts(self, texts: Vec<String>) -> Self {
        Self { texts, ..self }
    }

    /// The rows by rising time, and this column in that order.
    fn sorted(self, row_count: usize) -> Result<(Vec<usize>, TimeAxis)> {
        let Self { name, numbers, texts } = self;
        if numbers.len() != row_count || texts.len() != row_count {
            return Err(bad_data![format!("each of the {row_count} rows needs one time")]);
        }
        if u32::try_from(texts.iter().map(String::len).sum::<usize>()).is_err() {
            return Err(bad_data!["the times take more than 4 GB as text; split the input"]);
        }
        if let Some(row) = numbers.iter().position(|time| !time.is_finite()) {
            return Err(bad_data![format!("the time of row {row} is missing or infinite")]);
        }
        let mut rows: Vec<usize> = (0..row_count).collect();
        rows.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        if let Some(&[a, b]) = rows.array_windows().find(|&&[a, b]| numbers[a] == numbers[b]) {
            return Err(bad_data![format!(
                "rows {a} and {b} share the time {}; average them first",
                texts[a]
            )]);
        }
        let numbers = rows.iter().map(|&row| numbers[row] - numbers[rows[0]]).collect();
        let axis = TimeAxis::new(name, numbers, rows.iter().map(|&row| &*texts[row]));
        Ok((rows, axis))
    }
}

impl SampleInput {
    /// A signal of shape N, or N × C if it has times or channel names; otherwise an image of shape
    /// H × W, or H × W × C with at most 4 channels.
    ///
    /// # Errors
    /// Another shape, times that are missing or repeated, an infinite value, or only holes.
    pub fn of_array(array: Array, options: ArrayOptions) -> Result<Self, Error> {
        let is_signal = options.time.is_some() || options.channels.is_some();
        match array.shape[..] {
            _ if array.values.is_empty() => Err(bad_data!["the array is empty"]),
            [_] => Self::of_rows(&array.values, 1, options),
            [_, channels] if is_signal => Self::of_rows(&array.values, channels, options),
            [height, width] => Self::of_pixels(array.values, [height, width, 1], &options),
            [height, width, channels @ 1..=4] if !is_signal => {
                Self::of_pixels(array.values, [height, width, channels], &options)
            }
            _ => Err(bad_data![format!(
                "an array of shape {:?} is neither a signal (N or N×C) nor an image (H×W, or H×W×C with at most 4 channels)",
                array.shape
            )]),
        }
    }

    fn of_rows(values: &[f64], channel_count: usize, options: ArrayOptions) -> Result<Self> {
        let row_count = values.len() / channel_count;
        let names = options.channels.unwrap_or_else(|| value_names(channel_count));
        if names.len() != channel_count {
            return Err(bad_data![format!("each of the {channel_count} channels needs one name")]);
        }
        let (rows, time) = options.time.map(|time| time.sorted(row_count)).transpose()?.unzip();
        let rows = rows.unwrap_or_else(|| (0..row_count).collect());
        let mut notes = Vec::new();
        if !rows.is_sorted() {
            notes.push(message!["the rows were not in order of time, and were sorted"]);
        }
        let by_channel = (0..channel_count)
            .flat_map(|channel| rows.iter().map(move |row| values[row * channel_count + channel]))
            .map(|value| if Some(value) == options.missing { f64::NAN } else { value })
            .collect();
        let signal = Signal::new(names, by_channel, time, &rows)
            .ok_or_else(|| bad_data!["the array is empty"])?;
        let samples = signal_samples(&signal)?;
        Ok(Self { notes, ..Self::unnamed(samples, Layout::Signal(Arc::new(signal))) })
    }

    fn of_pixels(mut values: Vec<f64>, shape: [usize; 3], options: &ArrayOptions) -> Result<Self> {
        let ([height, width, channels], missing) = (shape, options.missing);
        for pixel in values.chunks_exact_mut(channels) {
            if pixel.iter().all(|&value| Some(value) == missing) {
                pixel.fill(f64::NAN);
            }
        }
        let depth = options.depth.unwrap_or(BitDepth::Float);
        let raster = Raster { depth, missing, georeference: None };
        let samples = raster.described(Samples::image(width, height, channels, values)?)?;
        Ok(Self::unnamed(samples, Layout::Image(raster)))
    }

    fn unnamed(samples: Samples, layout: Layout) -> Self {
        let origin = Origin::default();
        Self { name: origin.clone(), origin, samples, layout, notes: Vec::new() }
    }
}
