//! The best model so far, and scoring others against it.

use super::{
    evidence::{Estimate, Evidence},
    starts::Starts,
    student::{self, Tails},
};
use crate::{
    Error, KernelFactor, KernelFormula, KernelKind, KernelTerm, StandardKernel,
    regression::{
        coordinates::{MONTH, YEAR},
        noise::{NoiseLaw, NoiseSource},
        transform::Transform,
    },
};

/// The nats that each estimated parameter must earn: about what three pay for when they fit only noise,
/// one time in twenty.
pub(super) const PENALTY: f64 = 1.5;
/// A challenger is climbed in full if a short climb brings it within these nats of winning.
pub(super) const WITHIN_REACH: f64 = 3.0;

/// A model that a fit compared with others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its kernel.
    pub formula: KernelFormula,
    /// The scale of its values.
    pub transform: Transform,
    /// The coordinates that are on a logarithmic scale.
    pub log_coordinates: Vec<usize>,
    /// Its noise.
    pub tails: Tails,
    /// What that varies with.
    pub noise_sources: Vec<NoiseSource>,
    /// The number of its kernel's parameters that were estimated.
    pub parameters: usize,
    /// Its log evidence, with the prior mean integrated out, less 1.5 nats for each of those and the price of
    /// any steps, unexpected season or varying noise. Above 600 rows of a table it is approximate, and it is
    /// that of at most 3,072 rows of a table or 4,096 of a series. Under Student's noise it is a lower bound.
    pub score: f64,
}

pub(super) type Found = Estimate<StandardKernel>;

/// A law of the noise, and what it cost.
#[derive(Clone, Default)]
pub(super) struct FittedLaw {
    pub(super) law: NoiseLaw,
    /// The nats that it must earn.
    pub(super) price: f64,
    /// Its effective number of parameters.
    pub(super) parameters: f64,
}

/// Data under one transform and one noise law, and the best kernel for them so far.
#[derive(Clone)]
pub(super) struct Comparison<'a> {
    pub(super) starts: &'a Starts,
    pub(super) evidence: Evidence<'a>,
    pub(super) transform: Transform,
    pub(super) tails: Tails,
    pub(super) noise: FittedLaw,
    /// Each row's loudness, without that law.
    pub(super) unshaped: Vec<f64>,
    pub(super) best: Found,
    pub(super) candidates: Vec<Candidate>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        starts: &'a Starts,
        evidence: Evidence<'a>,
        transform: Transform,
        best: Found,
    ) -> Self {
        Self {
            starts,
            unshaped: evidence.data.loudness.clone(),
            evidence,
            transform,
            tails: Tails::Gaussian,
            noise: FittedLaw::default(),
            best,
            candidates: Vec::new(),
        }
    }

    /// The nats that one step must earn: those of its place among the rows, and of its size.
    pub(super) fn step_price(&self) -> f64 {
        (self.evidence.data.count() as f64).ln() + PENALTY
    }

    pub(super) fn candidate(&self, found: &Found) -> Candidate {
        let (Found { kernel, log_evidence, .. }, data) = (found, &self.evidence.data);
        let limits = self.starts.limits(kernel, self.evidence.spread);
        // Proportions taken from the extents are a choice too, and so is a curve that is smooth without end.
        let first = kernel.first_factor();
        let parameters = limits.iter().filter(|limits| limits.is_free()).count()
            + usize::from(first.is_tied && !first.has_one_scale())
            + usize::from(first.kind == KernelKind::SquaredExponential)
            + usize::from(!self.starts.embedding.compressions.is_empty());
        // A slope that never changes is a strong claim about the future.
        let formula = kernel.formula();
        let is_rigid = formula.contains(KernelKind::Walk) && formula.contains(KernelKind::Linear);
        let offset = match self.tails {
            Tails::Gaussian => 0.0,
            Tails::Student => student::bound_offset(&data.inflation) - PENALTY,
        };
        // One value's worth of the density goes to the prior mean, whose prior is flat on either scale.
        let jacobian =
            self.transform.log_jacobian(&data.values) * (1.0 - (data.count() as f64).recip());
        let steps: usize = kernel.factors().map(|factor| factor.breaks().len()).sum();
        // Dates are expected to follow the day, the week and the year, and no period of their own.
        let surprise = |factor: &KernelFactor| match factor.scales[0] {
            _ if factor.kind != KernelKind::Season || self.starts.embedding.clocks().is_none() => {
                0.0
            }
            1.0 | 7.0 | YEAR => -PENALTY,
            MONTH => 0.0,
            _ => 2.0 * PENALTY,
        };
        let price = kernel.factors().map(surprise).sum::<f64>()
            + PENALTY * parameters as f64
            + self.step_price() * steps as f64
            + self.noise.price
            + PENALTY * f64::from(is_rigid);
        Candidate {
            formula,
            transform: self.transform,
            log_coordinates: self.starts.embedding.compressed_axes(),
            tails: self.tails,
            noise_sources: self.noise.law.sources(),
            parameters,
            score: log_evidence + offset + jacobian - price,
        }
    }

    pub(super) fn score(&self) -> f64 {
        self.candidate(&self.best).score
    }

    /// Lists the best as a candidate.
    pub(super) fn record(&mut self) {
        self.candidates.push(self.candidate(&self.best));
    }

    /// Whether it became the best.
    pub(super) fn consider(&mut self, found: Found) -> bool {
        let candidate = self.candidate(&found);
        let has_won = candidate.score > self.score();
        if has_won {
            self.best = found;
        }
        self.candidates.push(candidate);
        has_won
    }

    /// Climbs from a start, unless it soon proves to be far from `score`.
    pub(super) fn climb_toward(&self, start: Found, score: f64) -> Result<Found, Error> {
        let start = Found { log_evidence: 0.0, ..start };
        let bar = score - self.candidate(&start).score - WITHIN_REACH;
        self.starts.refine(&self.evidence, &start, bar.max(f64::MIN))
    }

    /// Whether the most probable of some starts climbed to become the best.
    pub(super) fn challenge(
        &mut self,
        starts: impl IntoIterator<Item = Found>,
    ) -> Result<bool, Error> {
        let Some(start) = self.likeliest(starts)? else { return Ok(false) };
        Ok(self.consider(self.climb_toward(start, self.score())?))
    }

    pub(super) fn likeliest(
        &self,
        starts: impl IntoIterator<Item = Found>,
    ) -> Result<Option<Found>, Error> {
        let mut starts: Vec<Found> = starts.into_iter().collect();
        if starts.len() > 1 {
            let tried = starts.into_iter().map(|one| self.evidence.at(one.kernel, one.noise_std));
            starts = tried.collect::<Result<_, _>>()?;
        }
        Ok(starts.into_iter().max_by(|a, b| a.log_evidence.total_cmp(&b.log_evidence)))
    }

    /// Estimates the best kernel's parameters again, after a change in the data.
    pub(super) fn refit(&mut self) -> Result<(), Error> {
        self.best = self.starts.refine(&self.evidence, &self.best, f64::MIN)?;
        Ok(())
    }

    /// Becomes `other` if `has_won`. Either way it lists the candidates of both.
    pub(super) fn settle_with(&mut self, mut other: Self, has_won: bool) {
        self.candidates.append(&mut other.candidates);
        if has_won {
            *self = Self { candidates: std::mem::take(&mut self.candidates), ..other };
        }
    }

    /// A copy, with no candidates yet.
    pub(super) fn branch(&self) -> Self {
        Self { candidates: Vec::new(), ..self.clone() }
    }
}

impl Found {
    /// With one more term.
    pub(super) fn plus(&self, term: KernelTerm) -> Self {
        let mut sum = self.clone();
        sum.kernel.terms.push(term);
        sum
    }

    /// With every std multiplied by `factor`.
    pub(super) fn scaled(&self, factor: f64) -> Self {
        Self {
            kernel: self.kernel.clone().scaled(factor),
            noise_std: factor * self.noise_std,
            ..*self
        }
    }
}
