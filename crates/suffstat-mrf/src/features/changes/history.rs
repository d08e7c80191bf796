//! An account of a series: where it was cut, and what that costs.

use std::ops::Range;

use suffstat_numeric::parallel;

use super::filter::{Filter, Reading, Setting, Shock};

/// The most samples by which a kink is moved back.
const POLISHED: usize = 4096;

/// A shock, just before a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    pub(super) sample: usize,
    pub(super) shock: Shock,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct History {
    /// Whether it starts as a line, and not as a level.
    pub(super) is_sloped: bool,
    /// Ascending.
    pub(super) cuts: Vec<Cut>,
}

/// A sample on its way through a filter.
pub(super) struct Passage {
    pub(super) sample: usize,
    /// The filter just before it read the sample.
    pub(super) prior: Filter,
    pub(super) decay: f64,
    pub(super) reading: Reading,
}

/// Takes a filter through some samples, and through the `cuts`, none of which lies before them.
#[inline]
pub(super) fn replay(
    setting: &Setting<'_>,
    mut filter: Filter,
    samples: Range<usize>,
    cuts: &[Cut],
    mut visit: impl FnMut(Passage),
) -> Filter {
    let (mut cuts, mut motion) = (cuts.iter().peekable(), setting.noise.motion(1.0));
    for sample in samples {
        motion = setting.motion_to(sample, motion);
        filter.advance(&motion);
        if let Some(cut) = cuts.next_if(|cut| cut.sample == sample) {
            filter = filter.shocked(cut.shock, setting, sample);
        }
        let prior = filter;
        let reading = filter.read(setting, setting.series.values[sample]);
        visit(Passage { sample, prior, decay: motion.decay, reading });
    }
    filter
}

impl History {
    /// The cost of the whole series, without the prices of the cuts.
    #[inline]
    pub(super) fn replay(&self, setting: &Setting<'_>, visit: impl FnMut(Passage)) -> f64 {
        let start = Filter::start(setting, self.is_sloped);
        replay(setting, start, 0..setting.series.count(), &self.cuts, visit).cost
    }

    /// For each cut, the nats that the nearby samples would cost more without it. Its neighbour may go too, as
    /// the other end of a pulse must.
    pub(super) fn gains(&self, setting: &Setting<'_>) -> Vec<f64> {
        let start_of =
            |cut: usize| self.cuts.get(cut).map_or(setting.series.count(), |cut| cut.sample);
        if self.cuts.is_empty() {
            return Vec::new();
        }
        // Just before each cut, and at the end.
        let mut filters = vec![replay(
            setting,
            Filter::start(setting, self.is_sloped),
            0..start_of(0),
            &[],
            drop,
        )];
        for cut in 0..self.cuts.len() {
            filters.push(replay(
                setting,
                filters[cut],
                start_of(cut)..start_of(cut + 1),
                &self.cuts[cut..],
                drop,
            ));
        }
        let count = self.cuts.len();
        let loss = |first: usize, end: usize, instead: Option<Shock>| {
            let stand_in = instead.map(|shock| Cut { shock, ..self.cuts[first] });
            let cuts: Vec<Cut> = stand_in.into_iter().chain(self.cuts.get(end).copied()).collect();
            let without =
                replay(setting, filters[first], start_of(first)..start_of(end + 1), &cuts, drop);
            without.cost - filters[count.min(end + 1)].cost
        };
        let losses = parallel::tasks(0..count, |cut, _| {
            // A filter that has lost its level takes all that follows for spikes. A wider noise is the fair rival.
            let is_lost = |loss: f64| {
                loss > 3.0 * setting.spike_price && self.cuts[cut].shock != Shock::Spread
            };
            let alone = match loss(cut, cut + 1, None) {
                plain if is_lost(plain) => {
                    plain.min(loss(cut, cut + 1, Some(Shock::Spread)) + 2.0 * setting.spike_price)
                }
                plain => plain,
            };
            [alone, if cut + 1 < count { loss(cut, cut + 2, None) } else { f64::INFINITY }]
        });
        let with_neighbour = |cut: usize| losses[cut.saturating_sub(1)][1].min(losses[cut][1]);
        (0..count).map(|cut| losses[cut][0].min(with_neighbour(cut))).collect()
    }

    /// Moves each turn of the slope to its cheapest place, and makes it a kink if it needs no step. A kink shows
    /// too late for the search to have kept its best start. Those at the ascending `known` samples stay.
    pub(super) fn polish(&mut self, setting: &Setting<'_>, known: &[usize]) {
        let (mut filter, mut done) = (Filter::start(setting, self.is_sloped), 0);
        for turn in 0..self.cuts.len() {
            let Cut { sample, shock } = self.cuts[turn];
            if !shock.turns() || known.binary_search(&sample).is_ok() {
                continue;
            }
            let first = turn
                .checked_sub(1)
                .map_or(2, |before| self.cuts[before].sample + 1)
                .max(sample.saturating_sub(POLISHED));
            let end = self
                .cuts
                .get(turn + 1)
                .map_or(setting.series.count(), |next| next.sample)
                .min(sample + 4 * POLISHED);
            let passed = self.cuts.partition_point(|cut| cut.sample < done);
            (filter, done) =
                (replay(setting, filter, done..first, &self.cuts[passed..], drop), first);
            let cost = |cut: Cut| replay(setting, filter, first..end, &[cut], drop).cost;
            let mut kink = Cut { sample, shock: Shock::Slope };
            let mut least = cost(kink);
            for stride in (0..=((end - first) / 8).max(1).ilog2()).rev().map(|power| 1 << power) {
                for sample in [kink.sample.saturating_sub(stride), kink.sample + stride] {
                    let moved = Cut { sample, ..kink };
                    let own =
                        if (first..end).contains(&sample) { cost(moved) } else { f64::INFINITY };
                    if own < least {
                        (kink, least) = (moved, own);
                    }
                }
            }
            if least < cost(self.cuts[turn]) {
                self.cuts[turn] = kink;
            }
        }
    }

    /// The level at each sample, given all of them: de Jong's smoother (1989).
    pub(super) fn levels(&self, setting: &Setting<'_>) -> Vec<f64> {
        let mut passages = Vec::with_capacity(setting.series.count());
        self.replay(setting, |Passage { prior, decay, reading, .. }| {
            passages.push((prior.level, prior.level_covariance(), decay, reading));
        });
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        // How the later samples pull on each part of the state.
        let (mut pull, mut levels) = ([0.0; 3], vec![0.0; passages.len()]);
        for (sample, (level, covariance, decay, reading)) in passages.into_iter().enumerate().rev()
        {
            let own = reading.miss * reading.pull - dot(reading.gain, pull);
            pull = [pull[0] + own, pull[1], pull[2] + own];
            levels[sample] = level + dot(covariance, pull);
            pull = [pull[0], pull[1] + setting.series.step(sample) * pull[0], decay * pull[2]];
        }
        levels
    }
}
