//! The kernels that are offered along time: a level, a slope and seasons that wander, and steps.
//!
//! These are the parts of Harvey's structural model ("Forecasting, Structural Time Series Models and the
//! Kalman Filter", 1989). Each is added if the evidence pays for it.

use suffstat_numeric::dense::dot;

use super::{
    comparison::{Comparison, Found},
    starts::Time,
};
use crate::{
    Error, KernelFactor,
    KernelKind::{self, Matern12, Matern32, Matern52},
    KernelTerm,
    kernel::Detail,
};

/// A term is not tried without, if leaving it out costs more than this at first, in nats.
const NEEDED: f64 = 20.0;
/// The length scale of the slope, in ranges of the time.
const SLOPE_RANGES: f64 = 4.0;

impl Comparison<'_> {
    /// Starts anew from a level and a slope that wander.
    pub(super) fn start_walking(&mut self) -> Result<(), Error> {
        let (time, step) = (self.starts.time, self.usual_change());
        let start = |[walk, noise]: [f64; 2]| {
            let mut start = Found { noise_std: noise * step, ..self.best.clone() };
            start.kernel.terms = vec![level(time, walk * step), self.slope()];
            start
        };
        if let Some(start) = self.likeliest([[0.05, 0.7], [0.3, 0.6], [0.9, 0.2]].map(start))? {
            self.best = start;
        }
        self.refit().map(|()| self.record())
    }

    /// A curve that is longer than the series: nearly a line, but one whose slope forgets its past.
    fn slope(&self) -> KernelTerm {
        let time = self.starts.time;
        let curve =
            KernelFactor::along(time.axis, Matern32, SLOPE_RANGES * time.range, Detail::None);
        KernelTerm { signal_std: 2.0 * self.evidence.spread, factors: vec![curve.held()] }
    }

    /// Tries a straight line in place of that slope.
    fn try_straight(&mut self) -> Result<(), Error> {
        let mut start = self.best.clone();
        start.kernel.terms[1] = self.line();
        self.challenge([start]).map(drop)
    }

    /// The root mean square of the change from one time to the next. Discounted values count for less.
    fn usual_change(&self) -> f64 {
        let data = &self.evidence.data;
        let change = |pair: &[usize]| {
            let inflation = data.inflation[pair[0]].max(data.inflation[pair[1]]);
            (data.values[pair[1]] - data.values[pair[0]]) / inflation.sqrt()
        };
        let changes: Vec<f64> =
            data.order_along(self.starts.time.axis).windows(2).map(change).collect();
        (dot(&changes, &changes) / changes.len() as f64).sqrt()
    }

    /// Adds the parts of a series that pay. A season is offered again after each kind, since a level that had to
    /// be rough, or to jump, hides it. The smooth curve comes late, because it can follow any slow season.
    pub(super) fn try_series_parts(&mut self, seeks_steps: bool) -> Result<(), Error> {
        let mut offered = self.calendar();
        self.try_seasons(&mut offered)?;
        if self.try_fading()? {
            self.try_seasons(&mut offered)?;
        }
        self.try_found_seasons()?;
        if self.try_curve()? | (seeks_steps && self.try_steps()?) {
            self.try_seasons(&mut offered)?;
        }
        self.try_fewer_terms(2)?;
        self.try_straight()
    }

    /// Drops each term from the `first` on that later ones have made needless.
    fn try_fewer_terms(&mut self, first: usize) -> Result<(), Error> {
        for term in (first..self.best.kernel.terms.len() - 1).rev() {
            let mut kernel = self.best.kernel.clone();
            kernel.terms.remove(term);
            let start = self.evidence.at(kernel, self.best.noise_std)?;
            if start.log_evidence > self.best.log_evidence - NEEDED {
                self.challenge([start])?;
            }
        }
        Ok(())
    }

    /// Starts for a table with dates, with a departure that fades and may differ from place to place. The rest then
    /// changes slowly with time.
    pub(super) fn fading_beside(&self, found: &Found) -> Vec<Found> {
        let (time, spread) = (self.starts.time, self.evidence.spread);
        let start = |[gaps, share, noise]: [f64; 3]| {
            let mut fading = time.curve(Matern12, gaps * time.gap, share * spread);
            fading.factors.push(self.starts.broad());
            let mut start = Found { noise_std: noise * found.noise_std, ..found.plus(fading) };
            start.kernel.terms[0].factors[0].scales[time.axis] = time.range;
            start
        };
        [[2.0, 0.3, 1.0], [3.0, 0.5, 0.5], [10.0, 0.3, 1.0], [30.0, 0.8, 0.5]].map(start).into()
    }

    /// Adds the calendar's seasons and a level that wanders to the kernel of a table with dates.
    pub(super) fn try_calendar(&mut self) -> Result<(), Error> {
        self.try_seasons(&mut self.calendar())?;
        let (time, spread) = (self.starts.time, self.evidence.spread);
        let walks =
            [0.1, 1.0].map(|share| level(time, share * spread * (time.gap / time.range).sqrt()));
        self.challenge(walks.map(|walk| self.best.plus(walk)))?;
        self.try_fewer_terms(1)
    }

    /// The best kernel with one more curve, which leaves a share of the walk.
    fn with_curve(&self, kind: KernelKind, [scale, std, rest]: [f64; 3]) -> Found {
        let mut start = self.best.plus(self.starts.time.curve(kind, scale, std));
        start.kernel.terms[0].signal_std *= rest;
        start
    }

    /// Tries a departure that fades.
    fn try_fading(&mut self) -> Result<bool, Error> {
        let (gap, walk, noise) =
            (self.starts.time.gap, self.best.kernel.terms[0].signal_std, self.best.noise_std);
        let fading = [2.0, 8.0, 40.0]
            .map(|gaps: f64| [gaps * gap, (walk * (0.5 * gaps).sqrt()).hypot(0.3 * noise), 0.3]);
        self.challenge(fading.map(|start| self.with_curve(Matern12, start)))
    }

    /// Tries a smooth curve.
    fn try_curve(&mut self) -> Result<bool, Error> {
        let (time, step, spread) = (self.starts.time, self.usual_change(), self.evidence.spread);
        let scales = self.starts.spacing.ladder(&[time.range], self.evidence.data.count());
        let smooth = scales.iter().flat_map(|share| {
            let scale = share * time.range;
            let std = spread.min(step * scale / time.gap);
            [[scale, std, 0.3], [scale, 0.2 * std, 0.7]]
        });
        let smooth: Vec<Found> = smooth.map(|start| self.with_curve(Matern32, start)).collect();
        if !self.challenge(smooth)? {
            return Ok(false);
        }
        let mut smoother = self.best.clone();
        if let Some(factor) = smoother.kernel.factors_mut().last() {
            (factor.kind, factor.scales[0]) = (Matern52, 0.7 * factor.scales[0]);
        }
        self.challenge([smoother]).map(|_| true)
    }
}

impl Time {
    fn curve(self, kind: KernelKind, scale: f64, signal_std: f64) -> KernelTerm {
        KernelTerm {
            signal_std,
            factors: vec![KernelFactor::along(self.axis, kind, scale, Detail::None)],
        }
    }
}

/// A level that moves by `std` from one row to the next.
fn level(time: Time, std: f64) -> KernelTerm {
    KernelTerm { signal_std: std, factors: vec![time.walk(time.gap).held()] }
}
