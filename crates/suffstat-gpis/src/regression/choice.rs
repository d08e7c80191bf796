//! Choosing a regression's kernel and noise law by the evidence.

use super::{
    blocks::Blocking,
    data::Data,
    evidence::{Estimate, Evidence},
    spectrum::Peak,
    starts::{Start, Starts},
    student::{self, Misfits, Tails},
};
use crate::{
    Error, Kernel, KernelFormula,
    KernelKind::{self, Linear, Matern32, Matern52, Periodic, SquaredExponential, ThinPlate},
    StandardKernel,
};

/// The nats that each estimated parameter must earn: about what three pay for when they fit only noise,
/// one time in twenty.
const PENALTY: f64 = 1.5;
/// Fewer points cannot tell a trend or a season from one smooth curve.
const FEW_POINTS: usize = 24;
/// If discounting leaves less than this share of the spread, the Gaussian fit is no guide.
const SPOILED: f64 = 0.9;
/// The rounds of estimating the parameters under Student's noise, and the reweightings in each.
const ROUNDS: usize = 3;
const REWEIGHTINGS: usize = 3;
/// The last reweightings end once no inflation changes by this share, or after this many.
const SETTLED: f64 = 1e-3;
const MAX_SETTLINGS: usize = 30;

/// A model that a fit compared with others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its kernel.
    pub formula: KernelFormula,
    /// Its noise.
    pub tails: Tails,
    /// The number of its kernel's parameters that were estimated.
    pub parameters: usize,
    /// Its log evidence less 1.5 nats for each of those. Above 600 points that is the evidence of blocks,
    /// and under Student's noise it is a lower bound.
    pub score: f64,
}

pub(super) type Found = Estimate<StandardKernel>;

/// Data under one noise law, and the best kernel for them so far.
pub(super) struct Comparison<'a> {
    starts: &'a Starts,
    pub(super) evidence: Evidence<'a>,
    pub(super) tails: Tails,
    pub(super) best: Found,
    pub(super) candidates: Vec<Candidate>,
}

impl<'a> Comparison<'a> {
    /// Fits one formula: with one length scale, with one in proportion to each coordinate's extent, and
    /// with one free for each.
    pub(super) fn new(
        starts: &'a Starts,
        evidence: Evidence<'a>,
        formula: &KernelFormula,
        tails: Tails,
    ) -> Result<Self, Error> {
        let periods = match formula.contains(Periodic) {
            true => starts.periods(&evidence, formula, &starts.spectra(&evidence))?,
            false => Vec::new(),
        };
        let best = starts.maximise(&evidence, formula, &starts.round(), &periods)?;
        let mut comparison = Self { starts, evidence, tails, best, candidates: Vec::new() };
        comparison.consider(comparison.best.clone());
        if starts.spacing.varying() > 1
            && starts.fixed.length_scales.is_none()
            && !formula.contains(ThinPlate)
        {
            let sizes = starts.spacing.sizes(|axis| 0.5 * axis.covered);
            let mut stretched = starts.maximise(&comparison.evidence, formula, &sizes, &periods)?;
            comparison.consider(stretched.clone());
            stretched.kernel.factors_mut().for_each(|factor| factor.is_tied = false);
            comparison.refine(stretched)?;
        }
        Ok(comparison)
    }

    fn candidate(&self, found: &Found) -> Candidate {
        let Found { kernel, log_evidence, .. } = found;
        let free = self
            .starts
            .limits(kernel, self.evidence.spread)
            .iter()
            .filter(|limits| limits.is_free())
            .count();
        // Proportions taken from the extents are a choice too, and so is a curve that is smooth without end.
        let is_stretched = kernel.factors().any(|factor| factor.is_tied && !factor.has_one_scale());
        let choices = usize::from(is_stretched)
            + usize::from(kernel.first_factor().kind == SquaredExponential);
        let offset = match self.tails {
            Tails::Gaussian => 0.0,
            Tails::Student => student::bound_offset(&self.evidence.data.inflation),
        };
        let parameters = free + choices;
        Candidate {
            formula: kernel.formula(),
            tails: self.tails,
            parameters,
            score: log_evidence + offset - PENALTY * parameters as f64,
        }
    }

    fn score(&self) -> f64 {
        self.candidate(&self.best).score
    }

    fn consider(&mut self, found: Found) {
        let candidate = self.candidate(&found);
        if candidate.score > self.score() {
            self.best = found;
        }
        self.candidates.push(candidate);
    }

    fn refine(&mut self, start: Found) -> Result<(), Error> {
        self.starts.refine(&self.evidence, &start).map(|found| self.consider(found))
    }

    /// The comparison under Student's noise, if that is `demanded` or explains the values better.
    pub(super) fn with_heavy_tails(self, demanded: bool) -> Result<Self, Error> {
        let misfits = Misfits::of(&self.evidence, &self.best);
        let Some(misfits) = misfits.filter(|misfits| demanded || misfits.has_wild_value()) else {
            return Ok(self);
        };
        let evidence = self.inflated(misfits.first_inflation());
        let mut heavy = match evidence.spread < SPOILED * self.evidence.spread {
            true => Self::new(self.starts, evidence, &self.best.kernel.formula(), Tails::Student)?,
            false => Self {
                evidence,
                tails: Tails::Student,
                best: self.best.clone(),
                candidates: Vec::new(),
                ..self
            },
        };
        heavy.candidates.clone_from(&self.candidates);
        heavy.reweigh(1)?;
        if demanded || heavy.score() > self.score() {
            heavy.reweigh(ROUNDS - 1)?;
        }
        heavy.candidates.push(heavy.candidate(&heavy.best));
        let has_won = heavy.score() > self.score() + PENALTY
            && student::are_isolated(
                &heavy.evidence.data,
                heavy.best.kernel.first_factor().scales(),
            );
        Ok(if demanded || has_won { heavy } else { Self { candidates: heavy.candidates, ..self } })
    }

    fn inflated(&self, inflation: Vec<f64>) -> Evidence<'a> {
        let mut data = self.evidence.data.clone();
        data.inflation = inflation;
        Evidence::new(self.evidence.given, data, Blocking::QUICK)
    }

    fn reweigh(&mut self, rounds: usize) -> Result<(), Error> {
        for _ in 0..rounds {
            for _ in 0..REWEIGHTINGS {
                if let Some(misfits) = Misfits::of(&self.evidence, &self.best) {
                    self.evidence = self.inflated(misfits.next_inflation());
                }
            }
            self.best = self.starts.refine(&self.evidence, &self.best)?;
        }
        Ok(())
    }

    /// Tries smoother kernels in place of Matérn 3/2, and in one dimension trends and seasons.
    pub(super) fn try_other_kernels(&mut self) -> Result<(), Error> {
        for (kind, shortening) in [(Matern52, 0.7), (SquaredExponential, 0.6)] {
            let mut smoother = self.best.clone();
            for factor in smoother.kernel.factors_mut() {
                factor.kind = kind;
                factor.scales.iter_mut().for_each(|scale| *scale *= shortening);
            }
            self.refine(smoother)?;
            if self.best.kernel.first_factor().kind != kind {
                break;
            }
        }
        if self.evidence.data.dimension > 1
            || self.starts.spacing.varying() == 0
            || self.evidence.data.count() < FEW_POINTS
        {
            return Ok(());
        }
        self.try_formula(&[&[Linear], &[Matern32]], &[])?;
        self.try_formula(&[&[Matern52], &[Matern32]], &[])?;
        self.try_seasons()
    }

    fn try_formula(&mut self, terms: &[&[KernelKind]], periods: &[f64]) -> Result<(), Error> {
        let found =
            self.starts.maximise(&self.evidence, &formula(terms), &self.starts.round(), periods)?;
        self.consider(found);
        Ok(())
    }

    fn try_seasons(&mut self) -> Result<(), Error> {
        const SEASON: &[KernelKind] = &[Periodic, SquaredExponential];
        let peaks: Vec<Peak> = self
            .starts
            .spectra(&self.evidence)
            .concat()
            .into_iter()
            .filter(|peak| peak.is_clear)
            .collect();
        if peaks.is_empty() && self.starts.fixed.period.is_none() {
            return Ok(());
        }
        let periods = self.starts.periods(
            &self.evidence,
            &formula(&[&[Matern52], SEASON]),
            std::slice::from_ref(&peaks),
        )?;
        self.try_formula(&[&[Matern52], SEASON], &periods)?;
        // A smooth trend alone would be carried forward with too much confidence, so it may also wander.
        self.try_formula(&[&[SquaredExponential], &[Matern32], SEASON, &[Matern32]], &periods)?;

        // A week beside a day: the strongest peak that is no harmonic of the first season.
        let is_other = |peak: &&Peak| {
            let order = periods[0] / peak.period;
            (order - order.round().max(1.0)).abs() > 0.1
        };
        let has_season =
            self.best.kernel.formula().contains(Periodic) && self.starts.fixed.period.is_none();
        let Some(other) = peaks.iter().find(is_other).filter(|_| has_season) else { return Ok(()) };
        let start = Start {
            sizes: &self.starts.round(),
            share: 1.0,
            spread: 0.2 * self.evidence.spread,
            level: 1.0,
            periods: &[other.period],
        };
        let kernel = self.best.kernel.clone() + self.starts.kernel(&formula(&[SEASON]), start);
        self.refine(Found { kernel, ..self.best.clone() })
    }

    /// The data with their final inflation, and the best parameters for them on the finest blocks.
    pub(super) fn finish(mut self) -> Result<Chosen<StandardKernel>, Error> {
        let given = self.evidence.given;
        if self.tails == Tails::Student {
            self.reweigh(1)?;
            let typical = Misfits::of(&self.evidence, &self.best)
                .filter(|_| given.noise_std.is_none())
                .map_or(1.0, |misfits| misfits.typical_variance());
            self.evidence = self.inflated(
                self.evidence
                    .data
                    .inflation
                    .iter()
                    .map(|inflation| (inflation / typical).max(1.0))
                    .collect(),
            );
            self.best.noise_std *= typical.sqrt();
        }
        if self.evidence.data.count() > Blocking::QUICK.whole {
            self.evidence = Evidence::new(given, self.evidence.data, Blocking::FINE);
            self.best = self.starts.refine(&self.evidence, &self.best)?;
        }
        if self.tails == Tails::Student {
            self.settle_inflation();
        }
        Ok(Chosen { candidates: self.candidates, ..Chosen::of(self.evidence, self.best) })
    }

    /// Reweights with the parameters held, until the inflation depends on them alone, and not on
    /// whether they were given or estimated.
    fn settle_inflation(&mut self) {
        for _ in 0..MAX_SETTLINGS {
            let Some(misfits) = Misfits::of(&self.evidence, &self.best) else { return };
            let next: Vec<f64> = misfits.next_inflation().iter().map(|one| one.max(1.0)).collect();
            let mut pairs = next.iter().zip(&self.evidence.data.inflation);
            let is_settled = pairs.all(|(next, last)| (next / last - 1.0).abs() < SETTLED);
            self.evidence = self.inflated(next);
            if is_settled {
                return;
            }
        }
    }
}

fn formula(terms: &[&[KernelKind]]) -> KernelFormula {
    KernelFormula(terms.iter().map(|kinds| kinds.to_vec()).collect())
}

/// All that a regression is conditioned with.
pub(super) struct Chosen<K> {
    pub(super) data: Data,
    pub(super) kernel: K,
    pub(super) noise_std: f64,
    pub(super) candidates: Vec<Candidate>,
}

impl<K: Kernel> Chosen<K> {
    pub(super) fn of(
        evidence: Evidence<'_>,
        Estimate { kernel, noise_std, .. }: Estimate<K>,
    ) -> Self {
        let noise_std = evidence
            .given
            .noise_std
            .unwrap_or_else(|| evidence.noise_variance(&kernel, noise_std).sqrt());
        Self { data: evidence.data, kernel, noise_std, candidates: Vec::new() }
    }
}
