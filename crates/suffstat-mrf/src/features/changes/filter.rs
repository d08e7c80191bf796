//! A Kalman filter that learns the size of its noise, resists a tail, and passes over spikes.

use suffstat_numeric::upper_median;

use super::{
    noise::{Motion, Noise},
    series::Series,
};
use crate::numeric::ln;

/// A jump of up to so many stds has a normal prior. Beyond it, all orders of magnitude are alike.
const USUAL_JUMP: f64 = 5.0;
/// The nats that name an order of magnitude and a sign.
const MAGNITUDE: f64 = 1.5;
/// No sample shrinks a variance below this share, of which a few digits are still right.
const RESOLVED: f64 = 1e-11;
/// What a shock pays for changing two things.
const SECOND_CHANGE: f64 = 1.0;
/// A kink fits about as well at many neighbouring places, so it need not name one.
const KINK_REBATE: f64 = 2.0;
/// The samples that the size of the noise still rests on, once the slope has changed.
const SUPPORT_AFTER_TURN: f64 = 4.0;

/// What changes at a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shock {
    Level,
    Slope,
    Spread,
    LevelAndSlope,
    LevelAndSpread,
}

impl Shock {
    pub(super) const ALL: [Self; 5] =
        [Self::Level, Self::Slope, Self::Spread, Self::LevelAndSlope, Self::LevelAndSpread];

    pub(super) fn turns(self) -> bool {
        matches!(self, Self::Slope | Self::LevelAndSlope)
    }
}

/// A series under one law of noise.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) series: &'a Series,
    pub(super) noise: Noise,
    /// The nats that name a spike's place.
    pub(super) spike_price: f64,
}

impl Setting<'_> {
    /// The motion up to a sample, which is mostly the same as the `last`.
    #[inline]
    pub(super) fn motion_to(&self, sample: usize, last: Motion) -> Motion {
        let step = self.series.step(sample);
        if (step - last.step).abs() < 1e-6 * step { last } else { self.noise.motion(step) }
    }
}

/// What one sample did to a filter.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// Whether it was passed over, and the nats that doing so saves before the price.
    pub(super) is_spike: bool,
    pub(super) spike_gain: f64,
    /// How far it was from the prediction, and the precision that it was given.
    pub(super) miss: f64,
    pub(super) pull: f64,
    /// The share of the miss by which each part of the state moved.
    pub(super) gain: [f64; 3],
}

/// Belief about the level, the slope and the fading part, and what the samples so far have cost.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    /// Minus the log of the density of each sample, given those before it.
    pub(super) cost: f64,
    pub(super) level: f64,
    slope: f64,
    fading: f64,
    /// The covariance, by the initials of those three.
    ll: f64,
    ls: f64,
    lf: f64,
    ss: f64,
    sf: f64,
    ff: f64,
    /// The factor on the noise's variances, and the samples that it rests on.
    scale: f64,
    support: f64,
}

impl Filter {
    /// The numbers in one. The cost is the first.
    pub(super) const SIZE: usize = 12;

    /// Before the first sample, at the median of the first three, so that one of them may be a spike.
    pub(super) fn start(setting: &Setting<'_>, is_sloped: bool) -> Self {
        let Setting { series, noise, .. } = setting;
        let ss = if is_sloped { series.slope_variance } else { 0.0 };
        let variance = noise.fresh() + noise.stationary() + series.rounding + ss;
        Self {
            cost: 0.0,
            level: upper_median(series.values.iter().copied().take(3)),
            slope: 0.0,
            fading: 0.0,
            ll: 4.0 * variance,
            ls: 0.0,
            lf: 0.0,
            ss,
            sf: 0.0,
            ff: noise.stationary(),
            scale: 1.0,
            support: 2.0,
        }
    }

    /// The level's covariance with each part of the state.
    pub(super) fn level_covariance(&self) -> [f64; 3] {
        [self.ll, self.ls, self.lf]
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, motion: &Motion) {
        let Motion { step, decay, .. } = *motion;
        self.level += step * self.slope;
        self.fading *= decay;
        self.ll += step * (2.0 * self.ls + step * self.ss) + self.scale * motion.level;
        self.ls += step * self.ss + self.scale * motion.level_slope;
        self.lf = decay * (self.lf + step * self.sf);
        self.ss += self.scale * motion.slope;
        self.sf *= decay;
        self.ff = decay * decay * self.ff + self.scale * motion.fading;
    }

    /// How far a value is from the prediction, and the variance of that.
    #[inline(always)]
    fn miss(&self, setting: &Setting<'_>, value: f64) -> [f64; 2] {
        let state = (self.ll + 2.0 * self.lf + self.ff).max(0.0);
        let own = (self.scale * setting.noise.white).max(setting.series.rounding);
        [value - self.level - self.fading, state + own.max(RESOLVED * (self.ll + self.ff))]
    }

    /// Forgets what a shock changes, just before this sample is read.
    #[inline]
    pub(super) fn shocked(mut self, shock: Shock, setting: &Setting<'_>, sample: usize) -> Self {
        let [miss, variance] = self.miss(setting, setting.series.values[sample]);
        if matches!(shock, Shock::Level | Shock::LevelAndSlope | Shock::LevelAndSpread) {
            let usual = USUAL_JUMP * variance.sqrt();
            self.ll += usual * usual;
            if miss.abs() > usual {
                self.level += miss;
                self.cost += (miss.abs() / usual).ln() + 0.5;
            }
        }
        let step = setting.series.step(sample);
        if matches!(shock, Shock::LevelAndSlope | Shock::LevelAndSpread) {
            self.cost += SECOND_CHANGE;
        }
        let slope = setting.series.slope_variance.min(1e8 * variance);
        if shock.turns() {
            self.support = self.support.min(SUPPORT_AFTER_TURN);
        }
        match shock {
            Shock::Level => {}
            Shock::Slope => {
                self.cost -= KINK_REBATE;
                // The line turned at the sample before.
                let slope = slope.max((miss / step).powi(2).min(1e8 * variance));
                self.ll += step * step * slope;
                self.ls += step * slope;
                self.ss += slope;
            }
            Shock::LevelAndSlope => {
                self.ss += slope;
            }
            Shock::Spread | Shock::LevelAndSpread => {
                // The next few samples name the new order of magnitude, at a price.
                let noise = &setting.noise;
                let added = setting.series.roughness::<5>(sample) / noise.roughness() - self.scale;
                self.scale += added;
                self.ll += added.max(0.0) * (noise.walk + noise.bend / 3.0);
                self.ff += added.max(0.0) * noise.fading;
                self.support = 1.0;
                self.cost += MAGNITUDE + 0.5;
            }
        }
        self
    }

    /// It has no branch, so that a [`Bank`](super::bank::Bank) can run it in vector lanes.
    #[inline(always)]
    pub(super) fn read(&mut self, setting: &Setting<'_>, value: f64) -> Reading {
        let ([miss, variance], noise) = (self.miss(setting, value), &setting.noise);
        let (precision, tail) = (variance.recip(), noise.tail.weight);
        let square = miss * miss * precision;
        // Student's law, with fewer degrees of freedom while the scale is in doubt.
        let weight = (tail + 0.5 / self.support).min(1.0);
        let surprise = (0.5 + 0.5 / weight) * ln(1.0 + weight * square) + 0.25 * weight;
        let as_spike = 0.5 * ln(square.max(1.0)) + MAGNITUDE;
        let is_spike = surprise > as_spike + setting.spike_price;
        self.cost += 0.5 * ln(variance) + surprise.min(as_spike + setting.spike_price);

        let heed = if is_spike { 0.0 } else { precision };
        let trust = (1.0 + tail) / (1.0 + tail * square);
        let pull = heed * if noise.tail.persists { 1.0 } else { trust.min(1.0) };
        let with = [self.ll + self.lf, self.ls + self.sf, self.lf + self.ff];
        let gain = [with[0] * pull, with[1] * pull, with[2] * pull];
        self.level += gain[0] * miss;
        self.slope += gain[1] * miss;
        self.fading += gain[2] * miss;
        self.ll -= gain[0] * with[0];
        self.ls -= gain[0] * with[1];
        self.lf -= gain[0] * with[2];
        self.ss -= gain[1] * with[1];
        self.sf -= gain[1] * with[2];
        self.ff -= gain[2] * with[2];
        self.mend_covariance();

        // A miss that is mostly due to an unknown level says little of the noise, and one that is due to rounding
        // only confirms it. Samples count by half, so that a wrong start is soon forgotten.
        let share = (8.0 * self.scale * noise.fresh() * heed).min(1.0);
        self.support = self.support * (1.0 - noise.volatility)
            + 0.5 * (share + 8.0 * setting.series.rounding * heed).min(1.0);
        self.support = self.support.max(0.5);
        self.scale *= 1.0 + share * (trust * square - 1.0) / (self.support + 0.5);
        Reading { is_spike, spike_gain: surprise - as_spike, miss, pull, gain }
    }

    /// After a vast jump or gap, rounding can leave a covariance that no law has, and the filter would diverge.
    #[inline(always)]
    fn mend_covariance(&mut self) {
        let possible = |between: f64, product: f64| {
            if between * between > 1.01 * product { 0.0 } else { between }
        };
        (self.ll, self.ss, self.ff) = (self.ll.max(0.0), self.ss.max(0.0), self.ff.max(0.0));
        self.ls = possible(self.ls, self.ll * self.ss);
        self.lf = possible(self.lf, self.ll * self.ff);
        self.sf = possible(self.sf, self.ss * self.ff);
    }

    #[inline(always)]
    pub(super) fn to_array(self) -> [f64; Self::SIZE] {
        let Self { cost, level, slope, fading, ll, ls, lf, ss, sf, ff, scale, support } = self;
        [cost, level, slope, fading, ll, ls, lf, ss, sf, ff, scale, support]
    }

    #[inline(always)]
    pub(super) fn from_array(numbers: [f64; Self::SIZE]) -> Self {
        let [cost, level, slope, fading, ll, ls, lf, ss, sf, ff, scale, support] = numbers;
        Self { cost, level, slope, fading, ll, ls, lf, ss, sf, ff, scale, support }
    }
}
