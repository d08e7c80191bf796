//! One channel explained: its scale, its seasons, its noise and its cuts.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::{parallel, quantile};

use super::{
    account::{Account, HABIT},
    holds::Holds,
    outliers,
    season::{Gridded, is_same_period},
    series::Series,
    training,
};

const MOST_SEASONS: usize = 3;
/// The nats by which a season must shorten the account.
const ADVANTAGE: f64 = 8.0;
/// The samples in a level that is too long to pass for part of a season.
const LONG_LEVEL: usize = 30;

pub(super) struct Channel {
    /// The samples of the signal that the series holds.
    pub(super) samples: Vec<usize>,
    /// Each sample that was left out as one, and its nats.
    pub(super) outliers: Vec<(usize, f64)>,
    pub(super) view: View,
    pub(super) account: Account,
}

/// A series with its seasons taken out.
#[derive(Clone)]
pub(super) struct View {
    pub(super) series: Series,
    is_log: bool,
    /// In typical steps of time.
    pub(super) periods: Vec<f64>,
    /// Their sum at each sample.
    seasons: Vec<f64>,
}

/// A view, with the account that has no cut.
struct Candidate {
    view: View,
    uncut: Account,
}

impl Candidate {
    fn new(view: View) -> Self {
        Self { uncut: training::uncut(&view.series), view }
    }

    fn plain(series: Series, is_log: bool) -> Self {
        Self::new(View { seasons: vec![0.0; series.count()], series, is_log, periods: Vec::new() })
    }

    /// Without its clearest season, if that makes the account shorter.
    fn less_a_season(&self) -> Option<Self> {
        let (view, gridded) = (&self.view, Gridded::new(&self.view.series));
        let period = gridded
            .period()
            .filter(|new| view.periods.iter().all(|old| !is_same_period(*old, *new)))?;
        let less = |pattern: Vec<f64>| {
            Self::new(View {
                series: view.series.less(&pattern),
                is_log: view.is_log,
                periods: [&view.periods[..], &[period]].concat(),
                seasons: view.seasons.iter().zip(pattern).map(|(sum, part)| sum + part).collect(),
            })
        };
        let best = parallel::tasks(gridded.patterns(period), |_, pattern| less(pattern))
            .into_iter()
            .min_by(|a, b| a.cost().total_cmp(&b.cost()))?;
        (best.cost() < self.cost() - ADVANTAGE).then_some(best)
    }

    /// In the values' own units, so that a logarithm pays its Jacobian.
    fn cost(&self) -> f64 {
        let View { series, is_log, seasons, .. } = &self.view;
        let log_stretch = |sample: usize| {
            let log = series.in_own_units(series.values[sample] + seasons[sample]);
            series.unit.ln() + if *is_log { log } else { 0.0 }
        };
        self.uncut.score.cost + training::excerpted(series).map(log_stretch).sum::<f64>()
    }
}

impl Channel {
    /// `values` has at least one that is no hole.
    pub(super) fn new(
        values: &[f64],
        times: Option<&[f64]>,
        observer: &Observer,
    ) -> Result<Self, ModelError> {
        let mut valid: Vec<usize> =
            (0..values.len()).filter(|&sample| !values[sample].is_nan()).collect();
        let at = |samples: &[usize]| -> Vec<f64> {
            samples.iter().map(|&sample| values[sample]).collect()
        };
        let mut outliers = outliers::find(&at(&valid));
        outliers.iter_mut().for_each(|outlier| outlier.0 = valid[outlier.0]);
        valid.retain(|&sample| outliers.iter().all(|outlier| outlier.0 != sample));
        let values = at(&valid);
        let fresh = Holds::new(&values).fresh();
        let samples: Vec<usize> = fresh.iter().map(|&place| valid[place]).collect();
        let times: Vec<f64> = samples
            .iter()
            .map(|&sample| times.map_or(sample as f64, |times| times[sample]))
            .collect();
        let series = |values: &[f64]| {
            let kept: Vec<f64> = fresh.iter().map(|&place| values[place]).collect();
            Series::new(&kept, &times, Holds::new(values).rounding_step())
        };

        let mut plain = Candidate::plain(series(&values), false);
        let [low, high] = [0.05, 0.95].map(|share| quantile(values.iter().copied(), share));
        if high > 2.0 * low && values.iter().all(|&value| value > 0.0) {
            let logs: Vec<f64> = values.iter().map(|value| value.ln()).collect();
            let logged = Candidate::plain(series(&logs), true);
            // A logarithm explains away both jolts and a shifting spread.
            if logged.cost() < plain.cost() - 2.0 * HABIT {
                plain = logged;
            }
        }
        let seasonal = std::iter::successors(plain.less_a_season(), Candidate::less_a_season)
            .take(MOST_SEASONS)
            .last();
        let mut rivals = Vec::new();
        for Candidate { view, uncut } in [plain].into_iter().chain(seasonal) {
            let account = training::best(&view.series, uncut, observer)?;
            rivals.push(Self {
                samples: samples.clone(),
                outliers: outliers.clone(),
                view,
                account,
            });
        }
        // Levels that alternate are a season too, so the cuts have the last word. An excerpt's runs may be too
        // short to show them.
        rivals.dedup_by(|seasonal, plain| !seasonal.beats(plain));
        if rivals.len() > 1
            && rivals[1].view.periods.iter().all(|&period| period < training::RUN as f64)
        {
            rivals.remove(0);
        }
        let extend = |_, rival: Self| {
            Ok(Self {
                account: training::extended(rival.account, &rival.view.series, observer)?,
                ..rival
            })
        };
        let mut rivals =
            parallel::tasks(rivals, extend).into_iter().collect::<Result<Vec<_>, ModelError>>()?;
        rivals.dedup_by(|seasonal, plain| !seasonal.beats(plain));
        let mut best = rivals.pop().expect("the plain view is always tried");
        best.account.history.polish(&best.account.setting(&best.view.series), &[]);
        Ok(best)
    }

    /// Whether this seasonal account is better than a plain one. Long levels in white noise are meant as steps,
    /// however regular, so their places are not charged.
    fn beats(&self, plain: &Self) -> bool {
        let (account, series) = (&plain.account, &plain.view.series);
        let excused = if plain.has_long_levels() {
            account.history.cuts.len() as f64 * account.cut_price(series)
        } else {
            0.0
        };
        self.account.score.cost < account.score.cost - excused - ADVANTAGE
    }

    pub(super) fn has_long_levels(&self) -> bool {
        let cuts = &self.account.history.cuts;
        self.account.noise.is_white()
            && cuts.len() * LONG_LEVEL < cuts.last().map_or(0, |cut| cut.sample)
    }

    /// Cuts it again, knowing that something happens at these ascending samples of the signal.
    pub(super) fn recut(
        &mut self,
        places: &[usize],
        observer: &Observer,
    ) -> Result<(), ModelError> {
        let mut known: Vec<usize> = places
            .iter()
            .map(|&place| self.samples.partition_point(|&sample| sample < place))
            .collect();
        known.dedup();
        self.account = self.account.recut(&self.view.series, &known, observer)?;
        self.account.history.polish(&self.account.setting(&self.view.series), &known);
        Ok(())
    }

    /// The nats that each cut gains.
    pub(super) fn gains(&self) -> Vec<f64> {
        self.account.history.gains(&self.account.setting(&self.view.series))
    }

    /// The level and the seasons at so many samples of the signal, in its own units.
    pub(super) fn fitted(&self, count: usize) -> Vec<f64> {
        let View { series, is_log, seasons, .. } = &self.view;
        let levels = self.account.history.levels(&self.account.setting(series));
        let mut fitted = Vec::with_capacity(count);
        for (place, (level, season)) in levels.iter().zip(seasons).enumerate() {
            let value = series.in_own_units(level + season);
            let end = self.samples.get(place + 1).copied().unwrap_or(count);
            fitted.resize(end, if *is_log { value.exp() } else { value });
        }
        fitted
    }
}
