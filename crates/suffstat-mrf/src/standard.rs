//! Samples in standard units, so that no result depends on an offset or a unit.

use crate::{Grid, Samples, grid::Edge};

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
        let mut values = Vec::with_capacity(samples.values().len());
        for (channel, scale) in samples.channels().zip(&scales) {
            values.extend(channel.iter().map(|value| {
                if value.is_nan() { 0.0 } else { (value - scale.centre) / scale.unit }
            }));
        }
        let observed =
            samples.values()[..grid.sample_count()].iter().map(|value| !value.is_nan()).collect();
        Self { samples: samples.clone(), grid, values, observed, scales }
    }

    pub(crate) fn sample_count(&self) -> usize {
        self.observed.len()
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

    /// The mean over channels of the squared difference along an edge, if both ends are observed.
    #[inline]
    pub(crate) fn squared_difference(&self, edge: Edge) -> Option<f64> {
        (self.observed[edge.from] && self.observed[edge.to]).then(|| match self.scales.len() {
            1 => (self.values[edge.from] - self.values[edge.to]).powi(2),
            channels => {
                self.channels().map(|y| (y[edge.from] - y[edge.to]).powi(2)).sum::<f64>()
                    / channels as f64
            }
        })
    }
}

impl Scale {
    fn of_each(samples: &Samples) -> Vec<Self> {
        samples.channels().map(|channel| Self::of(samples.grid(), channel)).collect()
    }

    fn of(grid: &Grid, channel: &[f64]) -> Self {
        let present = || channel.iter().copied().filter(|value| !value.is_nan());
        // A value of the data, so that centring whole numbers is exact.
        let centre = present().next().unwrap_or(0.0);
        let spread = present().fold(0.0, |most, value| f64::max(most, (value - centre).abs()));
        if spread < f64::MIN_POSITIVE {
            return Self { centre, unit: 1.0 };
        }
        let (mut sum, mut count, shrink) = (0.0, 0usize, spread.recip());
        grid.for_each_edge(|edge| {
            let square = ((channel[edge.from] - channel[edge.to]) * shrink).powi(2);
            if !square.is_nan() {
                sum += square;
                count += 1;
            }
        });
        Self { centre, unit: if sum > 0.0 { spread * (sum / count as f64).sqrt() } else { spread } }
    }
}
