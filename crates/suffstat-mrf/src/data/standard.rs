//! Samples in standard units, so that no result depends on an offset or a unit.

use std::ops::Range;

use suffstat_numeric::upper_median;

use super::{
    grid::{Edge, Grid},
    samples::Samples,
};
use crate::numeric::{LANES, by_chunks, for_each_chunk, tabulate};

const CENTRE_SAMPLES: usize = 1000;

/// How one channel was standardised: `value = centre + unit * standard`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) centre: f64,
    pub(crate) unit: f64,
}

/// Centred values whose neighbours differ by 1 in the root mean square, channel by channel.
#[derive(Clone, Debug)]
pub(crate) struct Standard {
    pub(crate) samples: Samples,
    pub(crate) grid: Grid,
    /// Channel after channel; 0 where missing.
    pub(crate) values: Vec<f64>,
    /// Whether each sample has a value in some channel.
    pub(crate) observed: Vec<bool>,
    pub(crate) scales: Vec<Scale>,
}

impl Standard {
    pub(crate) fn new(samples: &Samples) -> Self {
        Self::scaled(samples, Scale::of_each(samples))
    }

    /// With the unit of the roughest channel for all, so that their errors add up as they are.
    pub(crate) fn in_one_unit(samples: &Samples) -> Self {
        let mut scales = Scale::of_each(samples);
        let unit = scales.iter().map(|scale| scale.unit).fold(0.0, f64::max);
        scales.iter_mut().for_each(|scale| scale.unit = unit);
        Self::scaled(samples, scales)
    }

    fn scaled(samples: &Samples, scales: Vec<Scale>) -> Self {
        let grid = samples.grid().clone();
        let (count, raw) = (grid.sample_count(), samples.values());
        let values = per_channel(&scales, count, |scale, at, _| {
            if raw[at].is_nan() { 0.0 } else { (raw[at] - scale.centre) / scale.unit }
        });
        let mut observed = vec![false; count];
        for group in samples.groups() {
            let values = observed.iter_mut().zip(samples.channel(group[0]));
            values.for_each(|(observed, value)| *observed |= !value.is_nan());
        }
        Self { samples: samples.clone(), grid, values, observed, scales }
    }

    /// One for each of the samples' [`groups`](Samples::groups), in the same units.
    pub(crate) fn groups(&self) -> Vec<Self> {
        let of_group = |group: &Vec<usize>| {
            Self::scaled(&self.samples.only(group), group.iter().map(|&c| self.scales[c]).collect())
        };
        self.samples.groups().iter().map(of_group).collect()
    }

    pub(crate) fn sample_count(&self) -> usize {
        self.observed.len()
    }

    /// 1 for each sample that is observed, and 0 for the others.
    pub(crate) fn full_weights(&self) -> Vec<f64> {
        tabulate(self.sample_count(), |sample| f64::from(self.observed[sample]))
    }

    /// A number for each sample, with 0 for those that are not observed.
    pub(crate) fn where_observed(&self, numbers: &[f64]) -> Vec<f64> {
        tabulate(numbers.len(), |sample| if self.observed[sample] { numbers[sample] } else { 0.0 })
    }

    pub(crate) fn channel_count(&self) -> usize {
        self.scales.len()
    }

    pub(crate) fn channels(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.sample_count())
    }

    /// The unit of the first channel, in which parameters are stated.
    pub(crate) fn unit(&self) -> f64 {
        self.scales[0].unit
    }

    /// The mean squared difference along the edge in each slot, over the channels that have both ends; NaN if none has.
    pub(crate) fn squared_differences(&self) -> Vec<f64> {
        let (count, width) = (self.sample_count(), self.grid.width());
        if self.samples.is_ragged() {
            let at = |slot| {
                self.grid.edge(slot).map_or(f64::NAN, |edge| self.over_shared_channels(edge))
            };
            return tabulate(self.grid.slot_count(), at);
        }
        let mut squares = vec![0.0; self.grid.slot_count()];
        let (along, down) = squares.split_at_mut(count);
        for (squares, step) in [(&mut along[..count - 1], 1), (down, width)] {
            for_each_chunk(squares, &|first, squares| {
                for (channel, y) in self.channels().enumerate() {
                    let pairs = squares.iter_mut().zip(y[first..].iter().zip(&y[first + step..]));
                    // A fresh page that is read before it is written faults twice.
                    match channel {
                        0 => pairs
                            .for_each(|(square, (from, to))| *square = (from - to) * (from - to)),
                        _ => pairs
                            .for_each(|(square, (from, to))| *square += (from - to) * (from - to)),
                    }
                }
                let (ends, channels) = (&self.observed[first..], self.channel_count() as f64);
                for (square, (&from, &to)) in squares.iter_mut().zip(ends.iter().zip(&ends[step..]))
                {
                    *square = if from & to { *square / channels } else { f64::NAN };
                }
            });
        }
        along.iter_mut().skip(width - 1).step_by(width).for_each(|square| *square = f64::NAN);
        squares
    }

    fn over_shared_channels(&self, edge: Edge) -> f64 {
        let squares = (self.samples.channels().zip(&self.scales))
            .map(|(y, scale)| ((y[edge.from] - y[edge.to]) / scale.unit).powi(2))
            .filter(|square| !square.is_nan());
        let (sum, count) = squares.fold((0.0, 0.0), |(sum, n), square| (sum + square, n + 1.0));
        sum / count
    }
}

/// A value for each sample of each channel, from the channel's scale, the value's place and its sample.
pub(crate) fn per_channel(
    scales: &[Scale],
    count: usize,
    value: impl Fn(Scale, usize, usize) -> f64 + Sync,
) -> Vec<f64> {
    let channel = |(channel, &scale): (usize, &Scale)| {
        tabulate(count, |sample| value(scale, channel * count + sample, sample))
    };
    let joined = scales.iter().enumerate().map(channel).reduce(|mut all, next| {
        all.extend(next);
        all
    });
    joined.unwrap_or_default()
}

impl Scale {
    fn of_each(samples: &Samples) -> Vec<Self> {
        samples.channels().map(|channel| Self::of(samples, channel)).collect()
    }

    fn of(samples: &Samples, channel: &[f64]) -> Self {
        // A value of the data, so that centring whole numbers is exact, and a middling one, so that a
        // fill value does not take the others' digits.
        let observed = || channel.iter().copied().filter(|value| !value.is_nan());
        let count = observed().count();
        let stride = count / CENTRE_SAMPLES + 1;
        let some: Vec<_> = match count == channel.len() {
            true => channel.iter().copied().step_by(stride).collect(),
            false => observed().step_by(stride).collect(),
        };
        let centre = upper_median(some);
        let spreads = by_chunks(channel.len(), &|samples| {
            let distances = channel[samples].iter().map(|value| (value - centre).abs());
            distances.fold(0.0, |most, distance| if distance > most { distance } else { most })
        });
        let spread = spreads.fold(0.0, f64::max);
        if spread < f64::MIN_POSITIVE {
            return Self { centre, unit: 1.0 };
        }
        let shrink = spread.recip();
        let add = |(sum, count): (f64, usize), (more, many)| (sum + more, count + many);
        let grid = samples.grid();
        let of_pairs = |from: Range<usize>, step: usize| {
            let (mut sums, mut count) = ([0.0; LANES], 0);
            let (from, to) =
                (channel[from.clone()].chunks(LANES), channel[from.start + step..].chunks(LANES));
            for (from, to) in from.zip(to) {
                for (sum, (from, to)) in sums.iter_mut().zip(from.iter().zip(to)) {
                    let square = ((from - to) * shrink).powi(2);
                    *sum += if square.is_nan() { 0.0 } else { square };
                    count += usize::from(!square.is_nan());
                }
            }
            (sums.iter().sum::<f64>(), count)
        };
        let of_neighbours = |samples: Range<usize>| {
            let (width, end) = (grid.width(), samples.end);
            let rows = (samples.start / width..end.div_ceil(width)).map(|row| row * width);
            let along =
                rows.map(|first| of_pairs(first.max(samples.start)..end.min(first + width - 1), 1));
            let above_last = channel.len() - width;
            along.fold(of_pairs(samples.start.min(above_last)..end.min(above_last), width), add)
        };
        let (sum, count) = if samples.is_ragged() && grid.is_one_row() {
            // A sparse channel has no neighbours. A walk's squared step grows with its length.
            let valid = || (0..channel.len()).filter(|&sample| !channel[sample].is_nan());
            let step = |(from, to): (usize, usize)| {
                (((channel[from] - channel[to]) * shrink).powi(2) / (to - from) as f64, 1)
            };
            valid().zip(valid().skip(1)).map(step).fold((0.0, 0), add)
        } else {
            by_chunks(channel.len(), &of_neighbours).fold((0.0, 0), add)
        };
        Self { centre, unit: if sum > 0.0 { spread * (sum / count as f64).sqrt() } else { spread } }
    }
}
