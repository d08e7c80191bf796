//! The changes of all channels, as one list.

use std::collections::BTreeMap;

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    channel::Channel,
    events::{self, ChangeKind, Event},
    season::is_same_period,
};
use crate::{
    data::Samples,
    error::{self, Error},
};

/// A feature of a signal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The first sample after the change, or the spike itself.
    pub sample: usize,
    /// How it changes.
    pub kind: ChangeKind,
    /// The channels that change so, ascending.
    pub channels: Vec<usize>,
    /// The log likelihood that it adds to them, before its price.
    pub nats: f64,
}

/// A signal, cut where it does what its own noise would not.
///
/// Each channel's noise is fitted with its cuts. It may have memory, a heavy tail, a rounding step and seasons.
/// A change that one channel shows is sought in the others at a lower price.
///
/// ```
/// use suffstat_mrf::{ChangeKind, Samples, Segments};
///
/// let values = (0..64).map(|i| f64::from(i >= 32) + 0.1 * f64::from(i * i).sin()).collect();
/// let segments = Segments::find(&Samples::signal(values)?, &Default::default())?;
/// assert!(matches!(segments.changes(), [only] if only.sample == 32 && only.kind == ChangeKind::Step));
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Segments {
    changes: Vec<Change>,
    fitted: Vec<f64>,
    periods: Vec<Vec<f64>>,
}

/// A cut of one channel.
struct Sighting {
    channel: usize,
    sample: usize,
    nats: f64,
    /// The samples by which its place may be off.
    doubt: f64,
}

impl Segments {
    /// Finds the features of a signal that are worth their price.
    ///
    /// # Errors
    /// An image, or a stop by the observer.
    pub fn find(samples: &Samples, observer: &Observer) -> Result<Self, Error> {
        error::length("rows of a signal", 1, samples.grid().height())?;
        let (count, times) = (samples.grid().sample_count(), samples.grid().times());
        let explain = |channel| {
            observer.report("finding changes", channel as f64 / samples.channel_count() as f64)?;
            Channel::new(samples.channel(channel), times, observer)
        };
        let mut channels = parallel::try_tasks(samples.channel_count(), &explain)?;
        let places = if channels.len() > 1 { shared_places(&channels) } else { Vec::new() };
        if !places.is_empty() {
            let recut = |_, channel: &mut Channel| channel.recut(&places, observer);
            parallel::tasks(&mut channels, recut)
                .into_iter()
                .collect::<Result<(), ModelError>>()?;
        }

        let described = parallel::tasks(&channels, |_, channel| {
            parallel::join(|| changes_of(channel, &places), || channel.fitted(count))
        });
        let mut periods = Vec::new();
        let (mut merged, mut fitted) =
            (BTreeMap::new(), Vec::with_capacity(samples.values().len()));
        for (channel, ((changes, own_periods), curve)) in described.into_iter().enumerate() {
            periods.push(own_periods);
            for change in changes {
                let all = merged
                    .entry((change.sample, change.kind))
                    .or_insert(Change { nats: 0.0, ..change });
                all.nats += change.nats;
                all.channels.push(channel);
                all.channels.dedup();
            }
            let values = samples.channel(channel).iter();
            fitted.extend(
                values.zip(curve).map(|(value, own)| if value.is_nan() { f64::NAN } else { own }),
            );
        }
        let mut changes: Vec<Change> = merged.into_values().collect();
        changes.sort_by(|a, b| b.nats.total_cmp(&a.nats));

        Ok(Self { changes, fitted, periods })
    }

    /// The strongest first.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The trend and the seasons, laid out like the samples; NaN at holes.
    pub fn fitted(&self) -> &[f64] {
        &self.fitted
    }

    /// For each channel, the periods of its seasons, in usual steps from one of its samples to the next.
    pub fn periods(&self) -> &[Vec<f64>] {
        &self.periods
    }
}

/// The ascending samples at which some channel is cut. Of cuts that may be one event, the clearest stands for all.
fn shared_places(channels: &[Channel]) -> Vec<usize> {
    let sight = |number: usize, channel: &Channel| -> Vec<Sighting> {
        let (cuts, last) = (&channel.account.history.cuts, channel.samples.len() - 1);
        let places = [0].into_iter().chain(cuts.iter().map(|cut| cut.sample)).chain([last]);
        let places: Vec<usize> = places.map(|place| channel.samples[place]).collect();
        let sighting = |(around, nats): (&[usize], f64)| {
            let shorter = (around[1] - around[0]).min(around[2] - around[1]) as f64;
            Sighting {
                channel: number,
                sample: around[1],
                nats,
                doubt: 1.0 + 6.0 * shorter / nats.max(6.0),
            }
        };
        places.windows(3).zip(channel.gains()).map(sighting).collect()
    };
    let mut all: Vec<Sighting> = parallel::tasks(channels, sight).into_iter().flatten().collect();
    all.sort_by(|a, b| a.doubt.total_cmp(&b.doubt).then(b.nats.total_cmp(&a.nats)));
    let mut owners = BTreeMap::new();
    for Sighting { channel, sample, doubt, .. } in all {
        let mut near =
            owners.range(sample.saturating_sub(doubt as usize)..=sample + doubt as usize);
        if near.all(|(_, &owner)| owner == channel) {
            owners.insert(sample, channel);
        }
    }
    owners.into_keys().collect()
}

/// Its changes, without their channels, and its periods. A cut across a hole takes a shared place that lies in it.
fn changes_of(channel: &Channel, shared: &[usize]) -> (Vec<Change>, Vec<f64>) {
    let change = |Event { place, kind, nats }| {
        let last_at = |list: &[usize], end: usize| {
            list[..list.partition_point(|&sample| sample < end)].last().copied()
        };
        let in_hole = last_at(shared, place + 1).filter(|&sample| {
            kind != ChangeKind::Spike && Some(sample) > last_at(&channel.samples, place)
        });
        Change { sample: in_hole.unwrap_or(place), kind, channels: Vec::new(), nats }
    };
    let (events, habit) = events::of(channel);
    let known = &channel.view.periods;
    let habit = habit.filter(|&new| known.iter().all(|&old| !is_same_period(old, new)));
    (events.into_iter().map(change).collect(), known.iter().copied().chain(habit).collect())
}
