//! The scale on which a channel is read, and the seasons that are taken out of it.

use suffstat_numeric::{parallel, quantile};

use super::{
    account::{Account, HABIT},
    holds::Holds,
    season::{Gridded, is_same_period},
    series::Series,
    training,
};

const MOST_SEASONS: usize = 3;
/// The nats by which a season must shorten the account.
pub(super) const ADVANTAGE: f64 = 8.0;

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

impl View {
    /// A level of the series, with the seasons of its sample, in the values' own units.
    pub(super) fn restored(&self, level: f64, sample: usize) -> f64 {
        let value = self.series.in_own_units(level + self.seasons[sample]);
        if self.is_log { value.exp() } else { value }
    }
}

/// A view, with the account that has no cut.
pub(super) struct Candidate {
    pub(super) view: View,
    pub(super) uncut: Account,
}

impl Candidate {
    /// Of the values at these ascending `places` and their `times`: as they are or, if far better, in logarithms.
    pub(super) fn best_plain(values: &[f64], places: &[usize], times: &[f64]) -> Self {
        let of = |values: &[f64], is_log: bool| {
            let kept: Vec<f64> = places.iter().map(|&place| values[place]).collect();
            let series = Series::new(&kept, times, Holds::new(values).rounding_step());
            Self::new(View {
                seasons: vec![0.0; series.count()],
                series,
                is_log,
                periods: Vec::new(),
            })
        };
        let plain = of(values, false);
        let [low, high] = [0.05, 0.95].map(|share| quantile(values.iter().copied(), share));
        if high <= 2.0 * low || values.iter().any(|&value| value <= 0.0) {
            return plain;
        }
        let logged = of(&values.iter().map(|value| value.ln()).collect::<Vec<_>>(), true);
        // A logarithm explains away both jolts and a shifting spread.
        if logged.cost() < plain.cost() - 2.0 * HABIT { logged } else { plain }
    }

    /// Without the seasons that pay, if any does.
    pub(super) fn seasonal(&self) -> Option<Self> {
        std::iter::successors(self.less_a_season(), Self::less_a_season).take(MOST_SEASONS).last()
    }

    fn new(view: View) -> Self {
        Self { uncut: training::uncut(&view.series), view }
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
