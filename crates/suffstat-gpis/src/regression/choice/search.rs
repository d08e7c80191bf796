//! The order in which models are tried.

use suffstat_info::Observer;

use super::{
    comparison::{Candidate, Comparison, Found, PENALTY},
    evidence::{Estimate, Evidence, Given, Limits},
    sample::{Blocks, Effort, SAMPLE, recent_rows},
    spacing::or_one,
    starts::{Fixed, Scales, Start, Starts},
    student::Tails,
};
use crate::{
    Error, Kernel, KernelFormula, KernelKind, StandardKernel, error,
    kernel::prior_variance,
    regression::{
        compression::Compression,
        coordinates::{Coordinate, Embedding},
        data::{Data, check_domain},
        noise::NoiseLaw,
        process::Kalman,
        transform::Transform,
    },
};

/// If discounting leaves less than this share of the spread, the Gaussian fit is no guide.
pub(super) const SPOILED: f64 = 0.9;
/// A better noise may make up for so many nats.
pub(super) const NOISE_GAIN: f64 = 10.0;
/// Fewer rows are no series.
const FEW_ROWS: usize = 6;

/// What the user has settled.
pub(in crate::regression) struct Request<'a> {
    pub(in crate::regression) formula: Option<&'a KernelFormula>,
    pub(in crate::regression) fixed: &'a Fixed,
    pub(in crate::regression) tails: Option<Tails>,
    pub(in crate::regression) seeks_steps: bool,
    pub(in crate::regression) transform: Option<Transform>,
    /// The common noise std, unless it is to be estimated.
    pub(in crate::regression) noise_std: Option<f64>,
    pub(in crate::regression) prior_mean: Option<f64>,
    pub(in crate::regression) observer: &'a Observer,
}

/// All that a regression is conditioned with.
pub(in crate::regression) struct Chosen<K> {
    /// With the values transformed.
    pub(in crate::regression) data: Data,
    pub(in crate::regression) kernel: K,
    pub(in crate::regression) noise_std: f64,
    pub(in crate::regression) transform: Transform,
    /// Those that the data's points went through, after the embedding that was given.
    pub(in crate::regression) compressions: Vec<Compression>,
    pub(in crate::regression) law: NoiseLaw,
    /// The effective number that were estimated.
    pub(in crate::regression) parameters: f64,
    pub(in crate::regression) candidates: Vec<Candidate>,
}

impl Request<'_> {
    /// Whether the kernel is the evidence's to choose.
    pub(in crate::regression) fn is_open(&self) -> bool {
        self.formula.is_none()
            && self.fixed.length_scales.is_none()
            && self.fixed.signal_std.is_none()
    }

    fn given(&self) -> Given<'_> {
        let Self { noise_std, prior_mean, observer, .. } = *self;
        Given { noise_std, prior_mean, is_open: self.is_open(), observer, evaluations: 0.0.into() }
    }

    /// The kernel as it is. A noise that is not given is a hundredth of the prior std.
    pub(in crate::regression) fn as_given<K: Kernel>(&self, data: &Data, kernel: K) -> Chosen<K> {
        let variances =
            data.points.chunks_exact(data.dimension).map(|point| prior_variance(&kernel, point));
        let noise_std =
            self.noise_std.unwrap_or_else(|| 0.01 * variances.fold(0.0, f64::max).sqrt());
        let transform = self.transform.unwrap_or_default();
        let (data, law) = (data.transformed(transform), NoiseLaw::default());
        Chosen {
            data,
            kernel,
            noise_std,
            transform,
            compressions: Vec::new(),
            law,
            parameters: 0.0,
            candidates: Vec::new(),
        }
    }

    /// Estimates each parameter of a kernel, within a factor of 10⁴.
    pub(in crate::regression) fn estimate<K: Kernel>(
        &self,
        data: &Data,
        kernel: K,
    ) -> Result<Chosen<K>, Error> {
        let around = |value| {
            let value = error::finite("a log parameter", value)?;
            Ok(Limits { low: value - 1e4f64.ln(), high: value + 1e4f64.ln(), step: 1.0, pull: 0.0 })
        };
        let limits =
            kernel.log_parameters().into_iter().map(around).collect::<Result<Vec<_>, Error>>()?;
        let (plain, given) = (self.as_given(data, kernel), self.given());
        let parameters = limits.len() + usize::from(self.noise_std.is_none());
        if plain.data.spread(self.prior_mean).is_none() || parameters == 0 {
            return Ok(plain);
        }
        let is_series =
            Kalman::system(&plain.data, &plain.kernel, self.noise_std.unwrap_or(1.0).powi(2))
                .is_some();
        let sample = match is_series {
            true => plain.data.clone(),
            false => plain.data.subset(&Effort::FINE.sample(&plain.data, &plain.kernel)),
        };
        let blocks = (!is_series).then(|| Effort::FINE.blocks(&sample, &plain.kernel)).flatten();
        let evidence = Evidence::new(&given, sample, blocks);
        let Estimate { kernel, noise_std, .. } =
            evidence.maximise(&|_| vec![plain.kernel.clone()], &|_| limits.clone(), f64::MIN)?;
        let noise_std = evidence.noise_variance(&kernel, noise_std).sqrt();
        Ok(Chosen { kernel, noise_std, parameters: parameters as f64, ..plain })
    }

    /// Chooses a built-in kernel, and hands `conclude` a way to get the model with every std widened by a factor.
    pub(in crate::regression) fn choose<R>(
        &self,
        data: &Data,
        embedding: &Embedding,
        conclude: impl FnOnce(&dyn Fn(f64) -> Chosen<StandardKernel>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (starts, given) =
            (Starts::new(self.fixed.clone(), embedding.clone(), data), self.given());
        let formula = self.formula.cloned().unwrap_or(KernelKind::default().into());
        let stated = data.transformed(self.transform.unwrap_or_default());
        let (sizes, spread) = (starts.round(), stated.spread(self.prior_mean));
        let size = spread.unwrap_or(or_one(stated.values[0].abs()));
        let start = Start { sizes: &sizes, share: 1.0, spread: size, level: 1.0, periods: &sizes };
        let first = starts.kernel(&formula, start).checked()?;
        check_domain(&first, data.dimension, &data.points)?;
        let is_series =
            Kalman::system(data, &first, self.noise_std.unwrap_or(1.0).powi(2)).is_some();

        let is_free =
            starts.limits(&first, size).iter().any(Limits::is_free) || self.noise_std.is_none();
        if spread.is_none() || !is_free && self.tails != Some(Tails::Student) {
            return conclude(&|_| self.as_given(data, first.clone()));
        }

        let rows = match is_series {
            true => recent_rows(data, starts.time.axis, SAMPLE),
            false => Effort::QUICK.sample(data, &starts.plain_kernel()),
        };
        let sample = data.subset(&rows);
        let compressed =
            self.is_open().then(|| embedding.compressing(data)).flatten().map(|embedding| {
                let data = data.clone().compressed(&embedding.compressions);
                Starts::new(self.fixed.clone(), embedding, &data)
            });
        let search = Search {
            request: self,
            starts: &starts,
            compressed: compressed.as_ref(),
            given: &given,
            formula: &formula,
            blocks: Effort::QUICK
                .for_dates(embedding.date().is_some())
                .blocks(&sample, &starts.plain_kernel()),
        };
        let mut best = search.best(&sample)?;
        if best.tails == Tails::Student {
            best.conclude_reweighing();
        }
        search.extend(&mut best, data, rows)?;
        conclude(&|factor| search.chosen(best.clone(), factor))
    }
}

pub(super) struct Search<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) starts: &'a Starts,
    /// Those with skewed coordinates on a logarithmic scale.
    pub(super) compressed: Option<&'a Starts>,
    pub(super) given: &'a Given<'a>,
    formula: &'a KernelFormula,
    /// Those of the sample, which all models share.
    pub(super) blocks: Blocks,
}

impl<'a> Search<'a> {
    pub(super) fn first(
        &self,
        Scales { transform, starts }: Scales<'a>,
        evidence: Evidence<'a>,
    ) -> Result<(Comparison<'a>, Option<Found>), Error> {
        Comparison::of_formula(starts, evidence, transform, self.formula)
    }

    /// Goes on from the first fits to the best kernel.
    pub(super) fn kernel(
        &self,
        (mut best, stretched): (Comparison<'a>, Option<Found>),
    ) -> Result<Comparison<'a>, Error> {
        let (is_open, Starts { embedding, spacing, time, .. }) =
            (self.request.is_open(), best.starts);
        if let Some(stretched) = stretched {
            let levelled = if is_open { best.levelled()? } else { None };
            best.try_own_scales(stretched, is_open)?;
            if let Some(mut other) = levelled {
                other.try_own_scales(other.best.clone(), is_open)?;
                let has_won = other.score() > best.score();
                best.settle_with(other, has_won);
            }
        }
        if !is_open {
            return Ok(best);
        }
        let has_time = best.evidence.data.count() >= FEW_ROWS
            && spacing.axes[time.axis].is_some()
            && !embedding.compressed_axes().contains(&time.axis);
        let is_series = has_time
            && embedding.coordinates.len() == 1
            && embedding.coordinates[0] != Coordinate::Label;
        // A stationary kernel forgets the level, so dated rows are never left with one alone.
        let must_walk = is_series && embedding.date().is_some();
        if !must_walk {
            best.try_smoothness()?;
            // A trend in the other coordinates can pass for a season, so the calendar comes first.
            if has_time && embedding.date().is_some() {
                best.try_calendar()?;
            }
            best.try_trends()?;
        }
        if is_series {
            let mut series = best.branch();
            series.start_walking()?;
            series.try_series_parts(self.request.seeks_steps)?;
            // Rows that are not in even steps are seldom a series.
            let doubt = if best.evidence.data.is_in_even_steps() { 0.0 } else { 2.0 * PENALTY };
            let has_won = must_walk || series.score() > best.score() + doubt;
            best.settle_with(series, has_won);
        }
        Ok(best)
    }

    /// Goes on from the best kernel to the best noise.
    pub(super) fn noise(&self, mut best: Comparison<'a>) -> Result<Comparison<'a>, Error> {
        let (is_open, tails) = (self.request.is_open(), self.request.tails);
        let is_demanded = tails == Some(Tails::Student);
        let may_discount = is_demanded || is_open && tails.is_none();
        let heavy = may_discount.then(|| best.discounting(is_demanded)).flatten();
        let (gaussian_score, spread) = (best.score(), best.evidence.spread);
        if is_open && !is_demanded {
            best.try_varying_noise()?;
        }
        let Some(mut heavy) = heavy else { return Ok(best) };
        if heavy.evidence.spread < SPOILED * spread {
            let again = self.kernel(self.first(
                Scales { transform: heavy.transform, starts: heavy.starts },
                heavy.evidence,
            )?)?;
            heavy = Comparison { tails: Tails::Student, ..again.branch() };
        }
        heavy.reweigh()?;
        if is_demanded || heavy.score() > gaussian_score {
            heavy.reweigh_fully()?;
        }
        heavy.record();
        if is_open && heavy.score() > gaussian_score {
            heavy.try_varying_noise()?;
            if !heavy.noise.law.0.is_empty() && heavy.score() > best.score() - NOISE_GAIN {
                heavy.reweigh()?;
                heavy.record();
            }
        }
        let has_won = is_demanded || heavy.score() > best.score() && heavy.has_strays(&best);
        best.settle_with(heavy, has_won);
        Ok(best)
    }

    fn chosen(&self, mut best: Comparison<'a>, widening: f64) -> Chosen<StandardKernel> {
        let parameters = best.candidate(&best.best).parameters as f64
            + best.noise.parameters
            + f64::from(self.request.noise_std.is_none());
        best.best = best.best.scaled(widening);
        best.settle_inflation();
        let Comparison {
            evidence,
            best: Found { kernel, noise_std, .. },
            transform,
            noise,
            candidates,
            starts,
            ..
        } = best;
        let noise_std = self
            .request
            .noise_std
            .unwrap_or_else(|| evidence.noise_variance(&kernel, noise_std).sqrt());
        Chosen {
            data: evidence.data,
            kernel,
            noise_std,
            transform,
            compressions: starts.embedding.compressions.clone(),
            law: noise.law,
            parameters,
            candidates,
        }
    }
}
