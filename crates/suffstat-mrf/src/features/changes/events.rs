//! A channel's cuts and spikes, as a person would name them.

use suffstat_numeric::{parallel, upper_median};

use super::{account::CUT_MARGIN, channel::Channel, filter::Shock, history::Cut, season::Gridded};

/// The most samples that a step may take to happen.
const RISE: usize = 3;
/// The other cycles in which an event is looked for, to see whether it is a habit.
const HABITUAL: usize = 8;
/// The share of those in which events must recur, beyond what other phases show.
const ABOVE_CHANCE: f64 = 0.25;
/// A break in a clean curve lies within so many samples of its cut, and bends so many times as much as the rest of those.
const AROUND: usize = 32;
const SHARPER: f64 = 10.0;

/// How a signal changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Its value jumps, at once or within three samples. Its slope or its spread may change too.
    Step,
    /// Only its slope changes.
    Kink,
    /// Only the size of its noise changes.
    Spread,
    /// One sample stands alone, or two do.
    Spike,
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    /// In the channel's series while it is worked on, and then in the signal.
    pub(super) place: usize,
    pub(super) kind: ChangeKind,
    pub(super) nats: f64,
}

/// A channel's events, placed among the signal's samples, and the period of any that were left out as part of a season.
pub(super) fn of(channel: &Channel) -> (Vec<Event>, Option<f64>) {
    let (mut events, series) = (as_fitted(channel), &channel.view.series);
    if channel.account.is_clean_curve() {
        events.retain(|event| is_broken(&series.values, event.place));
    }
    join_rises(&mut events, &series.values);
    // Levels that kept time would have been taken for a season already.
    let may_be_habits = events.len() >= HABITUAL && !channel.is_levels();
    let period = may_be_habits.then(|| Gridded::new(series).period()).flatten();
    let period = period.filter(|&period| drop_habitual(&mut events, &series.times, period));

    events.iter_mut().for_each(|event| event.place = channel.samples[event.place]);
    let outliers = channel.outliers.iter();
    events.extend(outliers.clone().map(|own| Event {
        place: own.sample,
        kind: ChangeKind::Spike,
        nats: own.nats,
    }));
    events.sort_by_key(|event| event.place);
    let mut samples: Vec<usize> =
        channel.samples.iter().copied().chain(outliers.map(|own| own.sample)).collect();
    samples.sort();
    (with_bursts_joined(&events, &samples), period)
}

/// Whether a curve bends far more sharply at one sample near this place than at the others.
fn is_broken(values: &[f64], place: usize) -> bool {
    let near = &values[place.saturating_sub(AROUND)..values.len().min(place + AROUND)];
    let bends = || near.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs());
    bends().fold(0.0, f64::max) > SHARPER * upper_median(bends())
}

fn as_fitted(channel: &Channel) -> Vec<Event> {
    let (history, series) = (&channel.account.history, &channel.view.series);
    let spikes = || {
        let mut spikes = Vec::new();
        history.replay(&channel.account.setting(series), |passage| {
            if passage.reading.is_spike {
                spikes.push(Event {
                    place: passage.sample,
                    kind: ChangeKind::Spike,
                    nats: passage.reading.spike_gain,
                });
            }
        });
        spikes
    };
    let (gains, mut events) = parallel::join(|| channel.gains(), spikes);
    events.extend(history.cuts.iter().zip(gains).map(|(&Cut { sample, shock }, nats)| {
        let kind = match shock {
            Shock::Slope => ChangeKind::Kink,
            Shock::Spread => ChangeKind::Spread,
            Shock::Level | Shock::LevelAndSlope | Shock::LevelAndSpread => ChangeKind::Step,
        };
        Event { place: sample, kind, nats }
    }));
    // The search is not exact, and may leave a cut that is worth nothing.
    events.retain(|event| event.nats >= CUT_MARGIN);
    events.sort_by_key(|event| event.place);
    events
}

/// Two spikes in a row are one. More are a short level, with a step at each end.
fn with_bursts_joined(events: &[Event], samples: &[usize]) -> Vec<Event> {
    let next = |event: &Event| {
        samples.get(samples.partition_point(|&sample| sample <= event.place)).copied()
    };
    let is_burst = |a: &Event, b: &Event| {
        [a.kind, b.kind] == [ChangeKind::Spike; 2] && Some(b.place) == next(a)
    };
    let mut joined = Vec::new();
    for run in events.chunk_by(is_burst) {
        let (first, last, nats) =
            (run[0], run[run.len() - 1], run.iter().map(|event| event.nats).sum());
        if run.len() < RISE {
            joined.push(Event { nats, ..if last.nats > first.nats { last } else { first } });
        } else {
            let ends = Some(first.place)
                .filter(|&place| place > samples[0])
                .into_iter()
                .chain(next(&last));
            joined.extend(ends.map(|place| Event { place, kind: ChangeKind::Step, nats }));
        }
    }
    joined
}

/// Leaves out the events that most nearby cycles have at about the same phase, as a solar panel has sunrise, unless
/// they are far stronger than those. Says whether the events keep such a period at all.
fn drop_habitual(events: &mut Vec<Event>, times: &[f64], period: f64) -> bool {
    let (span, slack) = (times[times.len() - 1], (period / 16.0).max(1.0));
    let strongest_near = |time: f64| {
        let near = &events[events.partition_point(|event| times[event.place] < time - slack)..];
        near.iter()
            .take_while(|event| times[event.place] <= time + slack)
            .map(|event| event.nats)
            .reduce(f64::max)
    };
    let alike = |event: &Event, phase: f64| -> Vec<f64> {
        let cycles =
            (1..=HABITUAL).flat_map(|cycle| [-1.0, 1.0].map(|way| way * cycle as f64 + phase));
        let others = cycles.map(|cycles| times[event.place] + cycles * period);
        others
            .filter(|time| (0.0..=span).contains(time))
            .take(HABITUAL)
            .filter_map(strongest_near)
            .collect()
    };
    let share_met = |phase: f64| {
        events.iter().map(|event| alike(event, phase).len()).sum::<usize>() as f64
            / (HABITUAL * events.len()) as f64
    };
    // Where events are dense, any phase has some.
    let by_chance = [0.19, 0.41, 0.62, 0.77].map(share_met).iter().sum::<f64>() / 4.0;
    let is_a_season = share_met(0.0) > by_chance + ABOVE_CHANCE;
    let is_habitual = |event: &Event| {
        let alike = alike(event, 0.0);
        2 * alike.len() > HABITUAL && alike.iter().any(|&nats| 3.0 * nats > event.nats)
    };
    let rest: Vec<Event> = events.iter().copied().filter(|event| !is_habitual(event)).collect();
    if is_a_season {
        *events = rest;
    }
    is_a_season
}

/// A step that is caught on its way is fitted as two kinks, or as a spike and a step.
fn join_rises(events: &mut Vec<Event>, values: &[f64]) {
    events.dedup_by(|later, earlier| {
        let (kinds, start) = ([earlier.kind, later.kind], earlier.place.max(1));
        let is_near = later.place - earlier.place < RISE
            && kinds != [ChangeKind::Spike; 2]
            && !kinds.contains(&ChangeKind::Spread);
        let steepest =
            is_near.then(|| steepest_of_rise(&values[start - 1..=later.place])).flatten();
        let joined = steepest.map(|step| Event {
            place: start + step,
            kind: ChangeKind::Step,
            nats: earlier.nats.max(later.nats),
        });
        joined.map(|joined| *earlier = joined).is_some()
    });
}

/// Which move is the largest, if these values go from the first to the last with little overshoot.
fn steepest_of_rise(values: &[f64]) -> Option<usize> {
    let rise = values[values.len() - 1] - values[0];
    let is_rise = values.iter().all(|value| (-0.1..=1.1).contains(&((value - values[0]) / rise)));
    let size = |&step: &usize| (values[step + 1] - values[step]).abs();
    (0..values.len() - 1).max_by(|a, b| size(a).total_cmp(&size(b))).filter(|_| is_rise)
}
