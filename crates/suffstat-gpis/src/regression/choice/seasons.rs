//! The seasons that are offered: the calendar's, and those that stand out in the spectrum.

use std::collections::BTreeSet;

use super::{
    comparison::{Comparison, Found},
    sample::SAMPLE,
    spacing::Axis,
    spectrum::{MIN_CYCLES, harmonic_powers, peaks},
    starts::{TRIED_PEAKS, Time},
};
use crate::{
    Error, KernelFactor,
    KernelKind::{self, Matern12},
    KernelTerm,
    kernel::Detail,
    regression::coordinates::{MONTH, YEAR},
};

/// The most seasons that are taken from the spectrum.
const FOUND_SEASONS: usize = 2;
/// The power that a harmonic must add, where white noise has 1.
const HARMONIC_PRICE: f64 = 2.0;
/// A season has all its harmonics if they are no more than this, or if it shows and they are a month's.
const FEW_HARMONICS: usize = 6;
const MONTHS_HARMONICS: usize = 15;
/// A start leaves this share of what the season may have been taken for.
const LEFT: f64 = 0.1;

/// A season that is on offer.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Season {
    /// The time, or a calendar's clock.
    axis: usize,
    period: f64,
}

impl Comparison<'_> {
    /// The day, the week, the month and the year, as far as they have come round.
    pub(super) fn calendar(&self) -> Vec<Season> {
        let Time { axis, range, .. } = self.starts.time;
        let Some([month, year]) = self.starts.embedding.clocks() else { return Vec::new() };
        let all = [(axis, 1.0), (axis, 7.0), (month, MONTH), (year, YEAR)];
        let seasons = all.into_iter().map(|(axis, period)| Season { axis, period });
        seasons.filter(|season| season.period < range).collect()
    }

    /// Those that win are taken off the list.
    pub(super) fn try_seasons(&mut self, offered: &mut Vec<Season>) -> Result<(), Error> {
        for season in std::mem::take(offered) {
            let starts = self.with_season(season, &self.deviations(), true);
            match self.challenge(starts)? {
                true => self.try_sharper(season)?,
                false => offered.push(season),
            }
        }
        Ok(())
    }

    /// Once the last season's broad shape is explained, its finer harmonics may show.
    fn try_sharper(&mut self, season: Season) -> Result<(), Error> {
        let count = |factor: &KernelFactor| {
            if let Detail::Harmonics(count) = factor.detail { count } else { 0 }
        };
        let sharpest =
            self.patterns(season, &self.deviations()).iter().map(count).max().unwrap_or(0);
        let mut start = self.best.clone();
        let Some([pattern, ..]) = start.kernel.terms.last_mut().map(|term| &mut term.factors[..])
        else {
            return Ok(());
        };
        if sharpest > count(pattern) {
            pattern.detail = Detail::Harmonics(sharpest);
            self.challenge([start])?;
        }
        Ok(())
    }

    fn deviations(&self) -> Vec<f64> {
        let cavities = self.evidence.cavities(&self.best).unwrap_or_default();
        cavities.iter().map(|cavity| cavity.deviation()).collect()
    }

    /// Starts for the best kernel with one more season, unless the rows cannot show it.
    fn with_season(&self, season: Season, deviations: &[f64], is_held: bool) -> Vec<Found> {
        let time = self.starts.time;
        // In a table, a season changes with the other coordinates as well as with time.
        let change = match self.starts.spacing.axes.len() {
            1 => time.walk(20.0 * time.range),
            _ => self.starts.broad(),
        };
        let term = |factor: &KernelFactor, share: f64| KernelTerm {
            signal_std: share * self.evidence.spread,
            factors: vec![KernelFactor { is_held, ..factor.clone() }, change.clone()],
        };
        let start = |factor: &KernelFactor, [own, rest]: [f64; 2]| {
            let mut start = self.best.scaled(rest);
            // The slope, the steps and the other seasons keep their size. Only what wanders gives way.
            for (term, old) in start.kernel.terms.iter_mut().zip(&self.best.kernel.terms) {
                match &mut term.factors[..] {
                    [first, walk]
                        if first.kind == KernelKind::Season && walk.kind == KernelKind::Walk =>
                    {
                        walk.scales[0] /= rest.powi(4)
                    }
                    [first, ..] if first.kind == KernelKind::Season => {}
                    [only] if only.is_held && only.kind != KernelKind::Walk => {}
                    _ => continue,
                }
                term.signal_std = old.signal_std;
            }
            start.plus(term(factor, own))
        };
        let (shares, calm) =
            ([[0.7, 0.25], [0.3, 0.6], [0.1, 0.9]], [1.0, 0.2].map(|kept| self.calmed(kept)));
        let of_pattern = |factor: &KernelFactor| {
            // A season that a slow curve could follow is smooth.
            let smooth = KernelFactor { shape: factor.shape.map(|_| 4.0), ..factor.clone() };
            calm.each_ref()
                .map(|calm| calm.plus(term(&smooth, 0.7)))
                .into_iter()
                .chain(shares.map(|shares| start(factor, shares)))
        };
        self.patterns(season, deviations).iter().flat_map(of_pattern).collect()
    }

    /// The best kernel, with little left of what could follow a slow season. The noise stays. A departure that fades
    /// keeps a share `kept` of its reach, and changes as much from row to row as before.
    fn calmed(&self, kept: f64) -> Found {
        let (mut calm, time) = (self.best.clone(), self.starts.time);
        for KernelTerm { signal_std, factors } in &mut calm.kernel.terms {
            let KernelFactor { kind, scales, .. } = &mut factors[0];
            match (*kind, &mut scales[..]) {
                (KernelKind::Linear | KernelKind::Steps | KernelKind::Season, _) => {}
                (Matern12, scales) => {
                    *signal_std *= kept.sqrt();
                    scales.iter_mut().for_each(|scale| *scale *= kept);
                }
                (_, [_]) => *signal_std *= LEFT,
                (_, scales) => scales[time.axis] = scales[time.axis].max(4.0 * time.range),
            }
        }
        calm
    }

    /// A season with as many harmonics as the held-out `deviations` call for, and with as many as could change a
    /// shorter season, as weekends change the day.
    fn patterns(&self, Season { axis, period }: Season, deviations: &[f64]) -> Vec<KernelFactor> {
        let places = self.evidence.data.axis(axis);
        let phases =
            places.iter().map(|place| ((place / period * 1e3).round() as i64).rem_euclid(1000));
        let most = (BTreeSet::from_iter(phases).len() / 2).min(KernelFactor::MAX_HARMONICS);
        let (mut gain, mut best) = (0.0, (0.0, 0));
        for (order, power) in (1..).zip(harmonic_powers(deviations, places, period, most)) {
            gain += power - HARMONIC_PRICE;
            best = if gain > best.0 { (gain, order) } else { best };
        }
        // A season that is shorter than the gaps must show clearly to be tried.
        let (shows, is_sampled) = (best.0 > 0.0, self.starts.time.harmonics(period) > 0);
        if most == 0 || !is_sampled && best.0 <= 5.0 * HARMONIC_PRICE {
            return Vec::new();
        }
        let called_for = match most <= FEW_HARMONICS || shows && most <= MONTHS_HARMONICS {
            true => most,
            false => (best.1 + best.1 / 4).clamp(FEW_HARMONICS, most),
        };
        let shorter = self.best.kernel.factors().filter_map(|factor| {
            let (&Detail::Harmonics(count), turns) = (&factor.detail, period / factor.scales[0])
            else {
                return None;
            };
            (turns > 1.0 && turns <= 7.0 && turns.fract() == 0.0)
                .then(|| (count * turns as usize).min(most))
        });
        let pattern = |count| KernelFactor {
            // A few phases each have a level of their own. Among more, the high harmonics fade.
            shape: (most > FEW_HARMONICS).then_some(1.5),
            ..KernelFactor::along(axis, KernelKind::Season, period, Detail::Harmonics(count))
        };
        shorter.filter(|&count| count > called_for).chain([called_for]).map(pattern).collect()
    }

    /// Tries the periods that stand out in the spectrum.
    pub(super) fn try_found_seasons(&mut self) -> Result<(), Error> {
        let (time, clear) = (self.starts.time, self.clear_periods());
        for _ in 0..FOUND_SEASONS {
            let known: Vec<f64> = self.seasons().collect();
            let is_new = |period: &&f64| {
                // A peak is as wide as one cycle in the whole range.
                let is_harmonic = |known: &f64| {
                    let order = known / **period;
                    (order - order.round().max(1.0)).abs() < known / time.range + 0.02 * order
                };
                !known.iter().any(is_harmonic)
            };
            let new: Vec<f64> = clear.iter().filter(is_new).take(TRIED_PEAKS).copied().collect();
            let Some(&strongest) = new.first() else { break };
            // The strongest may be a harmonic, and most periods are a whole number of rows.
            let multiples = [2.0, 3.0, 4.0].map(|times| times * strongest);
            let periods =
                new.into_iter().chain(multiples).filter(|period| MIN_CYCLES * period <= time.range);
            let periods = periods.flat_map(|period| {
                [(period, false), ((period / time.gap).round() * time.gap, true)]
            });
            let deviations = self.deviations();
            let starts: Vec<Found> = periods
                .flat_map(|(period, is_held)| {
                    self.with_season(Season { axis: time.axis, period }, &deviations, is_held)
                        .into_iter()
                        .take(4)
                })
                .collect();
            let plain = self.best.clone();
            let has_season = self.challenge(starts)?;
            if !self.challenge(cycles(&plain, time, strongest, self.evidence.spread))?
                && !has_season
            {
                break;
            }
        }
        Ok(())
    }

    fn seasons(&self) -> impl Iterator<Item = f64> {
        let seasons = self.best.kernel.factors().filter(|factor| factor.kind == KernelKind::Season);
        seasons.map(|factor| factor.scales[0])
    }

    /// The strongest first. A long series is sampled sparsely but for its latest rows, which are searched first.
    fn clear_periods(&self) -> Vec<f64> {
        let (data, axis) = (&self.evidence.data, self.starts.time.axis);
        let order = data.order_along(axis);
        let starts = (order.len() >= SAMPLE).then_some(SAMPLE / 4).into_iter().chain([0]);
        let of_part = |start: usize| {
            let part = data.subset(&order[start..]);
            Axis::of(part.axis(axis))
                .map_or(Vec::new(), |spacing| peaks(&part, part.axis(axis), &spacing))
        };
        starts.flat_map(of_part).filter(|peak| peak.is_clear).map(|peak| peak.period).collect()
    }
}

/// Starts for one more wave, which forgets its phase as the sunspots' does.
fn cycles(found: &Found, time: Time, period: f64, spread: f64) -> [Found; 2] {
    [1.0, 4.0].map(|turns| {
        let wave = KernelFactor::along(time.axis, KernelKind::Season, period, Detail::Harmonics(1));
        let wave = KernelFactor { shape: None, ..wave };
        let fading = KernelFactor::along(time.axis, Matern12, turns * period, Detail::None);
        let mut start =
            found.plus(KernelTerm { signal_std: 0.7 * spread, factors: vec![wave, fading] });
        start.kernel.terms[0].signal_std *= 0.3;
        start
    })
}
