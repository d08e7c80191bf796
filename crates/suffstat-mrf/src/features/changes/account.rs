//! A noise and a history, and the nats in which they describe a series.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    filter::{Setting, Shock},
    history::{History, Passage},
    noise::Noise,
    series::Series,
    viterbi::{self, Prices},
};

/// The nats that a cut and a spike pay beyond the naming of their place.
pub(super) const CUT_MARGIN: f64 = 4.0;
const SPIKE_MARGIN: f64 = 2.0;
/// Faint steps in white noise fit no better than a wander does, and users mean the steps. So when accounts are
/// compared, each is let off so many nats. A true wander still wins: levels follow it at thrice the cost.
const PLAIN_STEP_REBATE: f64 = 9.0;
/// A curving trend, jolts and a shifting spread can each explain events away. A few events are features, so such
/// a habit must save as much as about three cuts cost.
pub(super) const HABIT: f64 = 25.0;
/// A change to an account must save this many nats.
pub(super) const WORTHWHILE: f64 = 0.3;

/// Misses with this correlation from one to the next are no noise.
const REPEATED: f64 = 0.95;

/// A series explained.
#[derive(Clone, Debug)]
pub(super) struct Account {
    pub(super) noise: Noise,
    pub(super) history: History,
    pub(super) score: Score,
}

/// How an account fares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    /// In nats, with all prices.
    pub(super) cost: f64,
    pub(super) spikes: usize,
    /// The factor by which memory that is left in the misses overstates evidence.
    inflation: f64,
    /// Whether each miss all but repeats the last, as it does only along a smooth curve with no noise.
    is_noiseless: bool,
}

impl Score {
    const WORST: Self =
        Self { cost: f64::INFINITY, spikes: 0, inflation: 1.0, is_noiseless: false };
}

/// The nats that name the place of one more event, after `known` others.
fn place_price(series: &Series, known: usize) -> f64 {
    (series.count() as f64 / (known + 1) as f64).ln().max(0.0)
}

impl Account {
    /// With no cut, and not yet scored.
    pub(super) fn blank(noise: Noise) -> Self {
        let history = History { is_sloped: true, cuts: Vec::new() };
        Self { noise, history, score: Score::WORST }
    }

    pub(super) fn setting<'a>(&self, series: &'a Series) -> Setting<'a> {
        self.setting_under(series, self.noise)
    }

    /// A filter must call a sample a spike before it sees the next. So where the noise has a tail that persists,
    /// a spike costs more, lest the start of a jolt be passed over.
    fn setting_under<'a>(&self, series: &'a Series, noise: Noise) -> Setting<'a> {
        let jolts = if noise.tail.persists {
            noise.tail.weight * (1.0 - noise.white / noise.fresh())
        } else {
            0.0
        };
        let spike_price =
            (1.0 + 3.0 * jolts) * (place_price(series, self.score.spikes) + SPIKE_MARGIN);
        Setting { series, noise, spike_price }
    }

    pub(super) fn cut_price(&self, series: &Series) -> f64 {
        self.score.inflation * (place_price(series, self.history.cuts.len()) + CUT_MARGIN)
    }

    /// Whether it is of a smooth curve with no noise. The filter follows that only roughly, and some cuts just mend that.
    pub(super) fn is_clean_curve(&self) -> bool {
        self.score.is_noiseless && self.noise.bend > 0.0
    }

    /// Of this history under any noise.
    fn score_under(&self, series: &Series, noise: Noise) -> Score {
        let (mut spikes, mut last, mut products, mut squares) = (0, 0.0, 0.0, 0.0);
        let tally = |Passage { reading, .. }: Passage| {
            spikes += usize::from(reading.is_spike);
            let standard = (reading.miss * reading.pull.sqrt()).clamp(-3.0, 3.0);
            squares += standard * standard;
            products += standard * std::mem::replace(&mut last, standard);
        };
        let samples = self.history.replay(&self.setting_under(series, noise), tally);
        // A filter that lacks the cuts it needs can diverge.
        if !(samples + products).is_finite() {
            return Score::WORST;
        }
        let correlation = (products / series.count() as f64).clamp(0.0, 0.8);
        let inflation = (1.0 + correlation) / (1.0 - correlation);

        let places = |count| (0..count).map(|known| place_price(series, known)).sum::<f64>();
        let cuts = &self.history.cuts;

        let plain_steps =
            cuts.iter().filter(|cut| noise.is_white() && cut.shock == Shock::Level).count();
        let of_cuts = inflation * (places(cuts.len()) + CUT_MARGIN * cuts.len() as f64)
            - PLAIN_STEP_REBATE * plain_steps as f64;
        // The filter charged each spike at the rate that was known before.
        let of_spikes = places(spikes) - place_price(series, self.score.spikes) * spikes as f64;
        let of_noise = 0.5 * place_price(series, 0) * noise.parameter_count() as f64
            + HABIT * noise.habit_count() as f64;
        Score {
            cost: samples + of_cuts + of_spikes + of_noise,
            spikes,
            inflation,
            is_noiseless: products > REPEATED * squares,
        }
    }

    pub(super) fn scored(self, series: &Series) -> Self {
        Self { score: self.score_under(series, self.noise), ..self }
    }

    /// Takes the cheapest of these noises if it is worthwhile, and says whether it did.
    pub(super) fn prefer(
        &mut self,
        series: &Series,
        noises: impl IntoIterator<Item = Noise>,
    ) -> bool {
        let noises = noises.into_iter().filter(|noise| noise.fresh() > 0.0 && *noise != self.noise);
        let tried = parallel::tasks(noises, |_, noise| (noise, self.score_under(series, noise)));
        let better =
            tried.into_iter().filter(|(_, score)| score.cost < self.score.cost - WORTHWHILE);
        let best = better.min_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
        best.map(|best| (self.noise, self.score) = best).is_some()
    }

    /// With the cheapest history for its noise. A cut at one of the ascending `known` samples pays only the margin.
    pub(super) fn recut(
        &self,
        series: &Series,
        known: &[usize],
        observer: &Observer,
    ) -> Result<Self, ModelError> {
        let prices = Prices {
            anywhere: self.cut_price(series),
            known,
            at_known: self.score.inflation * CUT_MARGIN,
        };
        let history = viterbi::cheapest(&self.setting(series), &prices, observer)?;
        Ok(Self { history, ..*self }.scored(series))
    }
}
