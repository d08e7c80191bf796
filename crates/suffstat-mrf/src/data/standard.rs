//! Samples in standard units, so that no result depends on an offset or a unit.

use std::ops::Range;

use suffstat_numeric::upper_median;

use super::{
    grid::{Edge, Grid},
    samples::Samples,
};
use crate::numeric::{by_chunks, tabulate};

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

    /// The mean squared difference along an edge, over the channels that have both ends.
    #[inline]
    pub(crate) fn squared_difference(&self, edge: Edge) -> Option<f64> {
        if self.samples.is_ragged() {
            let squares = (self.samples.channels().zip(&self.scales))
                .map(|(y, scale)| ((y[edge.from] - y[edge.to]) / scale.unit).powi(2))
                .filter(|square| !square.is_nan());
            let (sum, count) = squares.fold((0.0, 0.0), |(sum, n), square| (sum + square, n + 1.0));
            return (count > 0.0).then(|| sum / count);
        }
        (self.observed[edge.from] && self.observed[edge.to]).then(|| match self.scales.len() {
            1 => (self.values[edge.from] - self.values[edge.to]).powi(2),
            channels => {
                self.channels().map(|y| (y[edge.from] - y[edge.to]).powi(2)).sum::<f64>()
                    / channels as f64
            }
        })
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
        let some: Vec<_> = observed().step_by(observed().count() / CENTRE_SAMPLES + 1).collect();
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
        let of_neighbours = |slots: Range<usize>| {
            let edges = slots.filter_map(|slot| grid.edge(slot));
            let squares =
                edges.map(|edge| ((channel[edge.from] - channel[edge.to]) * shrink).powi(2));
            squares.filter(|square| !square.is_nan()).map(|square| (square, 1)).fold((0.0, 0), add)
        };
        let (sum, count) = if samples.is_ragged() && grid.is_one_row() {
            // A sparse channel has no neighbours. A walk's squared step grows with its length.
            let valid = || (0..channel.len()).filter(|&sample| !channel[sample].is_nan());
            let step = |(from, to): (usize, usize)| {
                (((channel[from] - channel[to]) * shrink).powi(2) / (to - from) as f64, 1)
            };
            valid().zip(valid().skip(1)).map(step).fold((0.0, 0), add)
        } else {
            by_chunks(grid.slot_count(), &of_neighbours).fold((0.0, 0), add)
        };
        Self { centre, unit: if sum > 0.0 { spread * (sum / count as f64).sqrt() } else { spread } }
    }
}
