//! Thinning a signal as it arrives.

use super::corridor::{BoundedSignal, fewest_lines};
use crate::error::{self, Error};

/// The last knots of a plan may still move when more samples come, so they wait.
const UNSETTLED: usize = 3;
/// The share of a bound that is set aside for the rounding of whoever interpolates.
const MARGIN: f64 = 1e-10;

/// A sample that is kept for good.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settled {
    /// Its place among all that were pushed, from 0.
    pub index: usize,
    /// Its time.
    pub time: f64,
    /// Its value in each channel.
    pub values: Vec<f64>,
}

/// Takes samples one by one, and gives back those whose lines stay within a bound of every sample.
///
/// ```
/// let mut thinner = suffstat_mrf::StreamThinner::new(&[0.1])?;
/// let mut kept = Vec::new();
/// for (time, value) in [0.0, 1.0, 2.05, 3.0, 2.0, 0.95, 0.0].into_iter().enumerate() {
///     kept.extend(thinner.push(time as f64, &[value])?);
/// }
/// kept.extend(thinner.flush());
/// assert!(kept.iter().map(|sample| sample.index).eq([0, 3, 6]));
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StreamThinner {
    bounds: Vec<f64>,
    /// The last settled sample and those since: their indices, times, and each channel's values.
    indices: Vec<usize>,
    times: Vec<f64>,
    channels: Vec<Vec<f64>>,
    pushed: usize,
    /// The number of samples held at which to plan again.
    next_plan: usize,
}

impl StreamThinner {
    /// The most samples that it holds. A longer line is cut.
    pub const MAX_HELD: usize = 1 << 16;

    /// With the greatest error of each channel.
    ///
    /// # Errors
    /// No bound, or one that is negative or not finite.
    pub fn new(bounds: &[f64]) -> Result<Self, Error> {
        bounds.first().ok_or(Error::NoSamples)?;
        error::bounds(bounds)?;
        let (bounds, channels) = (
            bounds.iter().map(|bound| bound * (1.0 - MARGIN)).collect(),
            vec![Vec::new(); bounds.len()],
        );
        Ok(Self {
            bounds,
            indices: Vec::new(),
            times: Vec::new(),
            channels,
            pushed: 0,
            next_plan: 0,
        })
    }

    /// Takes the next sample, and returns any that have settled. One with a NaN is a hole.
    ///
    /// # Errors
    /// Not one value for each bound, an infinite value, or a time that is not later than the last.
    pub fn push(&mut self, time: f64, values: &[f64]) -> Result<Vec<Settled>, Error> {
        let sample = self.pushed;
        error::length("values", self.bounds.len(), values.len())?;
        if let Some(&value) = values.iter().find(|value| value.abs() > 1e100) {
            return Err(Error::BadValue { sample, value });
        }
        if !time.is_finite() || self.times.last().is_some_and(|&last| time <= last) {
            return Err(Error::BadTime { sample, time });
        }
        self.pushed += 1;
        if values.iter().any(|value| value.is_nan()) {
            return Ok(Vec::new());
        }
        self.indices.push(sample);
        self.times.push(time);
        self.channels.iter_mut().zip(values).for_each(|(channel, &value)| channel.push(value));
        Ok(match self.indices.len() {
            1 => vec![self.held(0)],
            Self::MAX_HELD => self.flush(),
            held if held >= self.next_plan => self.settle(UNSETTLED),
            _ => Vec::new(),
        })
    }

    /// Settles all that it holds, up to the latest sample. Call it at the end; more may still be pushed.
    pub fn flush(&mut self) -> Vec<Settled> {
        if self.indices.is_empty() { Vec::new() } else { self.settle(0) }
    }

    fn held(&self, place: usize) -> Settled {
        Settled {
            index: self.indices[place],
            time: self.times[place],
            values: self.channels.iter().map(|channel| channel[place]).collect(),
        }
    }

    fn settle(&mut self, waiting: usize) -> Vec<Settled> {
        let all: Vec<usize> = (0..self.times.len()).collect();
        let chain = BoundedSignal {
            channels: self.channels.iter().map(Vec::as_slice).collect(),
            places: &self.times,
            bounds: &self.bounds,
        };
        let knots = fewest_lines(&chain, &all, vec![0], &[all.len() - 1]);
        let firm = &knots[waiting.min(knots.len() - 1)..];
        let settled = firm.iter().rev().skip(1).map(|&place| self.held(place)).collect();
        self.indices.drain(..firm[0]);
        self.times.drain(..firm[0]);
        self.channels.iter_mut().for_each(|channel| _ = channel.drain(..firm[0]));
        // Planning at geometric intervals keeps the work for each sample constant.
        self.next_plan = self.times.len() + (self.times.len() / 4).max(2);
        settled
    }
}
