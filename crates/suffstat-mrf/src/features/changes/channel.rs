//! One channel explained: its scale, its seasons, its noise and its cuts.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    account::Account,
    filter::Shock,
    holds::Holds,
    outliers::{self, Outlier},
    training,
    view::{ADVANTAGE, Candidate, View},
};

/// The samples in a level that is too long to pass for part of a season.
const LONG_LEVEL: usize = 30;

pub(super) struct Channel {
    /// The samples of the signal that the series holds.
    pub(super) samples: Vec<usize>,
    /// Among the signal's samples. The series leaves them out.
    pub(super) outliers: Vec<Outlier>,
    pub(super) view: View,
    pub(super) account: Account,
}

impl Channel {
    /// `values` has at least one that is no hole.
    pub(super) fn new(
        values: &[f64],
        times: Option<&[f64]>,
        observer: &Observer,
    ) -> Result<Self, ModelError> {
        let at = |samples: &[usize]| -> Vec<f64> {
            samples.iter().map(|&sample| values[sample]).collect()
        };
        let mut valid: Vec<usize> =
            (0..values.len()).filter(|&sample| !values[sample].is_nan()).collect();
        let mut outliers = outliers::find(&at(&valid));
        outliers.iter_mut().for_each(|outlier| outlier.sample = valid[outlier.sample]);
        valid.retain(|&sample| outliers.iter().all(|outlier| outlier.sample != sample));

        let values = at(&valid);
        let fresh = Holds::new(&values).fresh();
        let samples: Vec<usize> = fresh.iter().map(|&place| valid[place]).collect();
        let time = |&sample: &usize| times.map_or(sample as f64, |times| times[sample]);
        let plain =
            Candidate::best_plain(&values, &fresh, &samples.iter().map(time).collect::<Vec<_>>());

        let trained = |Candidate { view, uncut }| {
            let account = training::best(&view.series, uncut, observer)?;
            Ok::<_, ModelError>(Self {
                samples: samples.clone(),
                outliers: outliers.clone(),
                view,
                account,
            })
        };
        let seasonal = plain.seasonal().map(trained).transpose()?;
        let mut best = Self::better(trained(plain)?, seasonal, observer)?;
        best.account.history.polish(&best.account.setting(&best.view.series), &[]);
        Ok(best)
    }

    /// Of two that were trained on an excerpt, the better for the whole series. Levels that alternate are a season
    /// too, so they are compared with their cuts.
    fn better(
        plain: Self,
        seasonal: Option<Self>,
        observer: &Observer,
    ) -> Result<Self, ModelError> {
        let extended = |own: Self| -> Result<Self, ModelError> {
            Ok(Self {
                account: training::extended(own.account, &own.view.series, observer)?,
                ..own
            })
        };
        let Some(seasonal) = seasonal.filter(|seasonal| seasonal.beats(&plain)) else {
            return extended(plain);
        };
        if seasonal.view.periods.iter().all(|&period| period < training::RUN as f64) {
            return extended(seasonal);
        }
        // The excerpt's runs were too short to show such levels.
        let (plain, seasonal) = parallel::join(|| extended(plain), || extended(seasonal));
        let (plain, seasonal) = (plain?, seasonal?);
        Ok(if seasonal.beats(&plain) { seasonal } else { plain })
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

    /// Whether it is white noise about levels, with few other cuts.
    pub(super) fn is_levels(&self) -> bool {
        let cuts = &self.account.history.cuts;
        self.account.noise.is_white()
            && 2 * cuts.iter().filter(|cut| cut.shock == Shock::Level).count() > cuts.len()
    }

    fn has_long_levels(&self) -> bool {
        let cuts = &self.account.history.cuts;
        self.is_levels() && cuts.len() * LONG_LEVEL < cuts.last().map_or(0, |cut| cut.sample)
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
        let levels = self.account.history.levels(&self.account.setting(&self.view.series));
        let mut fitted = Vec::with_capacity(count);
        for (place, level) in levels.into_iter().enumerate() {
            let end = self.samples.get(place + 1).copied().unwrap_or(count);
            fitted.resize(end, self.view.restored(level, place));
        }
        fitted
    }
}
