//! A signal or an image.

use std::{ops::RangeInclusive, sync::Arc};

use super::grid::Grid;
use crate::error::{self, Error};

/// Squares and products of values beyond this could overflow.
const MAX_MAGNITUDE: f64 = 1e100;

/// A signal or an image, in its own units. NaN marks a missing value.
///
/// A sample is a row of a table or a pixel, with one value for each channel. Each channel has its own holes.
/// Clones are cheap.
///
/// Samples are taken as they are usually held: the channels of each together, or *interleaved*. Every
/// borrowed list of values in this crate is *planar*: channel `c` of sample `i` is at `c * sample_count + i`.
/// [`interleaved`](Self::interleaved) and [`interleave`](Self::interleave) turn those back.
///
/// ```
/// use suffstat_mrf::Samples;
///
/// let red_then_blue = Samples::image(2, 1, 3, [255u8, 0, 0, 0, 0, 255])?;
/// assert_eq!(red_then_blue.values()[..2], [255.0, 0.0]); // The red channel.
/// assert_eq!(red_then_blue.interleaved(), [255.0, 0.0, 0.0, 0.0, 0.0, 255.0]);
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Samples {
    grid: Grid,
    values: Arc<Vec<f64>>,
    observed_count: usize,
    /// The channels, gathered by their holes.
    groups: Arc<[Vec<usize>]>,
    /// The level of white, if the channels are sRGB.
    pub(crate) white: Option<f64>,
    /// The number that marks a hole in their file.
    pub(crate) reserved: Option<f64>,
}

/// A matrix that lies row after row, column after column.
fn transposed(values: &[f64], column_count: usize) -> Vec<f64> {
    let column = |first| values.iter().skip(first).step_by(column_count).copied();
    (0..column_count).flat_map(column).collect()
}

/// Holes are passed over.
pub(crate) fn range_of(values: &[f64]) -> RangeInclusive<f64> {
    let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
    let [low, high] = values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen);
    low..=high
}

fn groups_by_holes(values: &[f64], count: usize) -> Vec<Vec<usize>> {
    let holes = |channel: usize| values[channel * count..][..count].iter().map(|x| x.is_nan());
    let mut groups = vec![vec![0]];
    for channel in 1..values.len() / count {
        match groups.iter_mut().find(|group| holes(group[0]).eq(holes(channel))) {
            Some(group) => group.push(channel),
            None => groups.push(vec![channel]),
        }
    }
    groups
}

impl Samples {
    /// An evenly spaced signal of one channel.
    ///
    /// # Errors
    /// Those of [`Samples::planar`].
    pub fn signal(values: Vec<f64>) -> Result<Self, Error> {
        Self::planar(Grid::chain(values.len())?, values)
    }

    /// An image, row by row, with the channels of each pixel together: R, G, B, R, G, B and so on.
    ///
    /// # Errors
    /// Values that do not fill that shape, or those of [`Samples::planar`].
    pub fn image(
        width: usize,
        height: usize,
        channels: usize,
        interleaved: impl IntoIterator<Item: Into<f64>>,
    ) -> Result<Self, Error> {
        let grid = Grid::lattice(width, height)?;
        let values: Vec<f64> = interleaved.into_iter().map(Into::into).collect();
        error::length("values", grid.sample_count().saturating_mul(channels), values.len())?;
        Self::planar(grid, if channels == 1 { values } else { transposed(&values, channels) })
    }

    /// A table with one row for each sample of the grid, and one column for each channel.
    ///
    /// # Errors
    /// Another number of rows, rows of different lengths, or those of [`Samples::planar`].
    pub fn from_rows(
        grid: Grid,
        rows: impl IntoIterator<Item: AsRef<[f64]>>,
    ) -> Result<Self, Error> {
        let (mut values, mut channels, mut count) = (Vec::new(), None, 0);
        for row in rows {
            let row = row.as_ref();
            error::length("values in each row", *channels.get_or_insert(row.len()), row.len())?;
            values.extend_from_slice(row);
            count += 1;
        }
        error::length("rows", grid.sample_count(), count)?;
        Self::planar(grid, transposed(&values, channels.unwrap_or(0)))
    }

    /// Samples on any grid from whole channels, one after another.
    ///
    /// # Errors
    /// Values that do not fill whole channels, one beyond ±10¹⁰⁰, or a channel with no value.
    pub fn planar(grid: Grid, values: Vec<f64>) -> Result<Self, Error> {
        let count = grid.sample_count();
        error::length("values", values.len().div_ceil(count).max(1) * count, values.len())?;
        if let Some(place) = values.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
            return Err(Error::BadValue { sample: place % count, value: values[place] });
        }
        let is_empty = |values: &[f64]| values.iter().all(|value| value.is_nan());
        if let Some(channel) = values.chunks(count).position(is_empty) {
            return Err(if is_empty(&values) {
                Error::NoSamples
            } else {
                Error::EmptyChannel { channel }
            });
        }
        Ok(Self::checked(grid, values))
    }

    /// The same, with each pixel of an image a hole in all channels if it is in any.
    ///
    /// # Errors
    /// No pixel is left.
    pub fn whole_pixels(&self) -> Result<Self, Error> {
        if !self.grid.is_lattice() || !self.is_ragged() {
            return Ok(self.clone());
        }
        let (count, mut values) = (self.grid.sample_count(), self.values.to_vec());
        for sample in 0..count {
            if values[sample..].iter().step_by(count).any(|value| value.is_nan()) {
                values[sample..].iter_mut().step_by(count).for_each(|value| *value = f64::NAN);
            }
        }
        Some(self.with_values(values)).filter(|own| own.observed_count > 0).ok_or(Error::NoSamples)
    }

    /// With as many other values, which are known to be sound.
    pub(crate) fn with_values(&self, values: Vec<f64>) -> Self {
        Self {
            white: self.white,
            reserved: self.reserved,
            ..Self::checked(self.grid.clone(), values)
        }
    }

    fn checked(grid: Grid, values: Vec<f64>) -> Self {
        let count = grid.sample_count();
        let groups = groups_by_holes(&values, count).into();
        let all = Self {
            grid,
            values: Arc::new(values),
            observed_count: 0,
            groups,
            white: None,
            reserved: None,
        };
        let observed_count = match all.is_ragged() {
            true => (0..count).filter(|&sample| all.is_observed(sample)).count(),
            false => all.channel(0).iter().filter(|value| !value.is_nan()).count(),
        };
        Self { observed_count, ..all }
    }

    /// Says that these are a photograph's sRGB levels, from 0 to `white`, such as 255. A
    /// [`Sketch`](crate::Sketch) then compares colours as the eye does.
    ///
    /// # Errors
    /// There are not three channels, or `white` is not positive.
    pub fn srgb(self, white: f64) -> Result<Self, Error> {
        error::length("channels", 3, self.channel_count())?;
        Ok(Self { white: Some(error::positive("white", white)?), ..self })
    }

    /// Says that this number marks a hole in an image's file, as a GeoTIFF's nodata does. No valid pixel is then
    /// restored as it.
    #[must_use]
    pub fn reserving(self, marker: f64) -> Self {
        Self { reserved: Some(marker), ..self }
    }

    /// Where the samples lie.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// All values, channel after channel.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All values, with the channels of each sample together.
    pub fn interleaved(&self) -> Vec<f64> {
        transposed(&self.values, self.grid.sample_count())
    }

    /// Interleaves another planar list with these channels, such as the stds or the kept values.
    ///
    /// # Errors
    /// The list does not fill whole channels.
    pub fn interleave(&self, planar: &[f64]) -> Result<Vec<f64>, Error> {
        let count = planar.len().div_ceil(self.channel_count());
        error::length("values", count * self.channel_count(), planar.len())?;
        Ok(transposed(planar, count))
    }

    /// The number of channels.
    pub fn channel_count(&self) -> usize {
        self.values.len() / self.grid.sample_count()
    }

    /// One channel's values.
    ///
    /// # Panics
    /// There is no such channel.
    pub fn channel(&self, channel: usize) -> &[f64] {
        &self.values[channel * self.grid.sample_count()..][..self.grid.sample_count()]
    }

    /// The least and the greatest value of each channel.
    pub fn ranges(&self) -> Vec<RangeInclusive<f64>> {
        self.channels().map(range_of).collect()
    }

    /// The number of samples that have a value in some channel.
    pub fn observed_count(&self) -> usize {
        self.observed_count
    }

    /// The root-mean-square difference from the planar `other`, over the values present in both.
    ///
    /// # Errors
    /// `other` is not as long as [`values`](Self::values), or has no value where these do.
    pub fn rmse(&self, other: &[f64]) -> Result<f64, Error> {
        error::length("values", self.values.len(), other.len())?;
        let squares = self
            .values
            .iter()
            .zip(other)
            .map(|(a, b)| (a - b).powi(2))
            .filter(|square| !square.is_nan());
        match squares.fold((0.0, 0usize), |(sum, count), square| (sum + square, count + 1)) {
            (_, 0) => Err(Error::NoSamples),
            (sum, count) => Ok((sum / count as f64).sqrt()),
        }
    }

    /// Whether a sample has a value in some channel.
    pub fn is_observed(&self, sample: usize) -> bool {
        let count = self.grid.sample_count();
        sample < count
            && self.groups.iter().any(|group| !self.values[group[0] * count + sample].is_nan())
    }

    /// Whether the channels differ in their holes.
    pub fn is_ragged(&self) -> bool {
        self.groups.len() > 1
    }

    /// The channels, gathered so that those of a group have the same holes.
    pub(crate) fn groups(&self) -> &[Vec<usize>] {
        &self.groups
    }

    /// A planar list for each of the [`groups`](Self::groups), as one list in the order of the channels.
    pub(crate) fn ungrouped<T: Clone>(&self, mut of_groups: Vec<Vec<T>>) -> Vec<T> {
        if !self.is_ragged() {
            return of_groups.swap_remove(0);
        }
        let mut channels = vec![&[][..]; self.channel_count()];
        for (group, values) in self.groups.iter().zip(&of_groups) {
            let own = group.iter().zip(values.chunks(values.len() / group.len()));
            own.for_each(|(&channel, values)| channels[channel] = values);
        }
        channels.concat()
    }

    /// Some of the channels.
    pub(crate) fn only(&self, channels: &[usize]) -> Self {
        if channels.iter().copied().eq(0..self.channel_count()) {
            return self.clone();
        }
        let values: Vec<_> = channels.iter().map(|&channel| self.channel(channel)).collect();
        Self::checked(self.grid.clone(), values.concat())
    }

    pub(crate) fn channels(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.grid.sample_count())
    }
}
