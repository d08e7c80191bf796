//! Thinning a signal as it arrives.

use super::corridor::{Cones, Corridor};
use crate::{
    error::{self, Error},
    model::interpolation::{ChannelFit, Kind, Tally, Wrap},
};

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
    /// Its value in each channel; NaN for a hole.
    pub values: Vec<f64>,
    /// The values that the lines join. In a channel with a period, whole periods are added.
    pub unwrapped: Vec<f64>,
}

/// Takes samples one by one, and gives back those whose lines stay within a bound of every value.
///
/// Each channel has its own holes, and its lines join the kept samples in which it has a value.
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
    channels: Vec<Channel>,
    /// The last settled sample and those since.
    indices: Vec<usize>,
    times: Vec<f64>,
    /// The indices of those that must be kept.
    required: Vec<usize>,
    /// At the last settled sample.
    cones: Cones,
    pushed: usize,
    last_time: f64,
    /// The number of samples held at which to plan again.
    next_plan: usize,
}

#[derive(Clone, Debug, Default)]
struct Channel {
    bound: f64,
    period: Option<f64>,
    has_fractions: bool,
    /// Its least and greatest value so far.
    range: Option<[f64; 2]>,
    /// For each sample that is held.
    values: Vec<f64>,
    unwrapped: Vec<f64>,
    /// The times and unwrapped values from its last kept one on.
    trail: Vec<[f64; 2]>,
    /// Its errors as they are, and once it is rounded to whole numbers.
    tallies: [Tally; 2],
}

impl Channel {
    fn kind(&self) -> Kind {
        Kind { is_whole: !self.has_fractions, ..Kind::default() }
    }

    fn range_with(&self, value: f64) -> [f64; 2] {
        self.range.map_or([value; 2], |[least, most]| [least.min(value), most.max(value)])
    }

    fn push(&mut self, time: f64, value: f64) {
        self.range = Some(self.range_with(value));
        let unwrapped = match (self.period, self.trail.last()) {
            (Some(period), Some(&[_, last])) => Wrap::nearest(period, value, last),
            _ => value,
        };
        self.values.push(value);
        self.unwrapped.push(unwrapped);
        if !value.is_nan() {
            self.has_fractions |= unwrapped.fract() != 0.0;
            self.trail.push([time, unwrapped]);
        }
    }

    /// Counts the errors of the line that ends on its value at this time. `from` is where the line starts
    /// in the trail, and where it ends is returned.
    fn close_line(&mut self, from: usize, time: f64) -> usize {
        let end = from + self.trail[from..].partition_point(|entry| entry[0] < time);
        let [[start, first], [_, last]] = [self.trail[from], self.trail[end]];
        for &[place, value] in &self.trail[(from + 1).min(end)..=end] {
            let share = if place < time { (place - start) / (time - start) } else { 1.0 };
            let drawn = if share < 1.0 { first + share * (last - first) } else { last };
            self.tallies[0].add(drawn - value);
            self.tallies[1].add(drawn.round() - value);
        }
        end
    }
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
        Ok(Self {
            channels: bounds.iter().map(|&bound| Channel { bound, ..Channel::default() }).collect(),
            indices: Vec::new(),
            times: Vec::new(),
            required: Vec::new(),
            cones: vec![None; bounds.len()],
            pushed: 0,
            last_time: f64::NEG_INFINITY,
            next_plan: 0,
        })
    }

    /// For each channel, the period with which its values come round, if they do.
    ///
    /// # Errors
    /// Not one for each bound, or one that is not positive.
    pub fn periods(mut self, periods: &[Option<f64>]) -> Result<Self, Error> {
        error::length("periods", self.channels.len(), periods.len())?;
        for (channel, period) in self.channels.iter_mut().zip(periods) {
            channel.period = period.map(|own| error::positive("the period", own)).transpose()?;
        }
        Ok(self)
    }

    /// Takes the next sample, and returns any that have settled. NaN is a hole in its channel.
    ///
    /// # Errors
    /// Not one value for each bound, an infinite value, values that span more than their period, or a time
    /// that is not later than the last.
    pub fn push(&mut self, time: f64, values: &[f64]) -> Result<Vec<Settled>, Error> {
        self.take(time, values, false)
    }

    /// [`push`](Self::push) for a sample that must be kept, even if it has only holes.
    ///
    /// # Errors
    /// Those of [`push`](Self::push).
    pub fn keep(&mut self, time: f64, values: &[f64]) -> Result<Vec<Settled>, Error> {
        self.take(time, values, true)
    }

    fn take(
        &mut self,
        time: f64,
        values: &[f64],
        is_required: bool,
    ) -> Result<Vec<Settled>, Error> {
        let sample = self.pushed;
        error::length("values", self.channels.len(), values.len())?;
        if let Some(&value) = values.iter().find(|value| value.abs() > 1e100) {
            return Err(Error::BadValue { sample, value });
        }
        if !time.is_finite() || time <= self.last_time {
            return Err(Error::BadTime { sample, time });
        }
        for (channel, &value) in self.channels.iter().zip(values) {
            let [least, most] = channel.range_with(value);
            channel.period.map_or(Ok(()), |period| Wrap::check(period, least, most))?;
        }
        (self.pushed, self.last_time) = (sample + 1, time);
        if !is_required && values.iter().all(|value| value.is_nan()) {
            return Ok(Vec::new());
        }
        self.required.extend(is_required.then_some(sample));
        self.indices.push(sample);
        self.times.push(time);
        self.channels
            .iter_mut()
            .zip(values)
            .for_each(|(channel, &value)| channel.push(time, value));
        let longest = self.channels.iter().map(|channel| channel.trail.len()).max().unwrap_or(0);
        Ok(match self.indices.len() {
            1 => self.settle(&[0]),
            held if held.max(longest) >= Self::MAX_HELD => self.flush(),
            held if held >= self.next_plan => self.plan(UNSETTLED),
            _ => Vec::new(),
        })
    }

    /// Settles all that it holds, up to the latest sample. Call it at the end; more may still be pushed.
    pub fn flush(&mut self) -> Vec<Settled> {
        if self.indices.is_empty() { Vec::new() } else { self.plan(0) }
    }

    /// How each channel is restored, up to its last settled value.
    pub fn fits(&self) -> Vec<ChannelFit> {
        let fit = |own: &Channel| own.tallies[usize::from(!own.has_fractions)].fit();
        self.channels.iter().map(fit).collect()
    }

    /// Whether a channel has had only whole numbers, so that its lines are to be rounded.
    pub fn is_whole(&self, channel: usize) -> bool {
        self.channels.get(channel).is_some_and(|own| !own.has_fractions)
    }

    fn corridor(&self) -> Corridor<'_> {
        let slack = |own: &Channel| own.kind().slack(own.bound) * (1.0 - MARGIN);
        let bounds: Vec<f64> = self.channels.iter().map(slack).collect();
        let required = self.required.iter().filter_map(|one| self.indices.binary_search(one).ok());
        let channels = self.channels.iter().map(|channel| &channel.unwrapped[..]);
        Corridor::new(&self.times, channels, &bounds, required)
    }

    fn plan(&mut self, waiting: usize) -> Vec<Settled> {
        let knots = self.corridor().fewest_from(0, self.cones.clone());
        let settled = self.settle(&knots[1..knots.len().saturating_sub(waiting).max(1)]);
        // Planning at geometric intervals keeps the work for each sample constant.
        self.next_plan = self.times.len() + (self.times.len() / 4).max(2);
        settled
    }

    /// Keeps the samples at these places among those held, and lets go of all before the last.
    fn settle(&mut self, knots: &[usize]) -> Vec<Settled> {
        let Some(&last) = knots.last() else { return Vec::new() };
        let (corridor, mut cones) = (self.corridor(), self.cones.clone());
        for (&start, &end) in [0].iter().chain(knots).zip(knots) {
            cones = corridor.advanced(&cones, start, end);
        }
        let settled = |&place: &usize| Settled {
            index: self.indices[place],
            time: self.times[place],
            values: self.channels.iter().map(|channel| channel.values[place]).collect(),
            unwrapped: self.channels.iter().map(|channel| channel.unwrapped[place]).collect(),
        };
        let settled = knots.iter().map(settled).collect();
        for channel in &mut self.channels {
            let mut from = 0;
            for &place in knots {
                if !channel.values[place].is_nan() {
                    from = channel.close_line(from, self.times[place]);
                }
            }
            channel.trail.drain(..from);
            channel.values.drain(..last);
            channel.unwrapped.drain(..last);
        }
        self.required.retain(|&index| index > self.indices[last]);
        self.indices.drain(..last);
        self.times.drain(..last);
        self.cones = cones;
        settled
    }
}
