//! The sufficiency loss on a chain, in time that shrinks with the subset.
//!
//! Integrating out dropped samples leaves a chain of the kept ones, joined by the sums of the variances
//! 1/g between them. Each kept sample holds the Gaussian beliefs that reach it from the left and from
//! the right. A flip spoils only those that pass it, and they are refreshed on demand, so a sweep of
//! slides along the chain is exact and takes linear time.

use std::ops::Range;

use suffstat_info::{Cost, Flip, Model, ModelError, Posterior, Scope, Search, Stale};
use suffstat_numeric::{
    parallel::{for_each, join},
    with_simd,
};

use super::{
    beliefs::{Beliefs, channel_starts},
    gaps::{best_of_each_gap, stale_on_chain, work_per_visit},
    polyline::Ends,
};
use crate::{
    model::gaussian::GaussianField,
    numeric::{Lanes, LogProduct, Number, by_chunks, ln, tabulate},
    search::subset::{Subset, check_observed},
};

/// The samples that are priced together, in vector lanes.
const RUN: usize = 64;
/// Fewer kept samples are not worth a second thread.
const PARALLEL_KEPT: usize = 1 << 12;

pub(crate) struct ChainLoss {
    field: GaussianField,
    kept: Subset,
    /// For a kept sample, the prior variance of the step to the next kept one.
    spans: Vec<f64>,
    full_misfits: Vec<f64>,
    /// Valid for kept samples below `left_valid_below`.
    from_left: Beliefs,
    left_valid_below: usize,
    /// Valid for kept samples from `right_valid_from` on.
    from_right: Beliefs,
    right_valid_from: usize,
    /// The `score` of keeping everything.
    full_score: f64,
    cost: Option<f64>,
    visits: u64,
}

/// By how much a sample of this `precision` lowers log Z, where the others give it the precision `cavity`.
/// `innovation` sums, over the channels, the square of that times the error of their prediction.
#[inline(always)]
fn information(channels: f64, precision: f64, cavity: f64, innovation: f64) -> f64 {
    let ratio = precision / cavity;
    let nats = 0.5 * (channels * ln(1.0 + ratio) + innovation * ratio / (cavity + precision));
    if cavity == 0.0 { f64::INFINITY } else { nats }
}

impl ChainLoss {
    pub(crate) fn new(field: &GaussianField) -> Result<Self, ModelError> {
        let data = &field.0.data;
        let count = data.sample_count();
        let (kept, strengths) = (Subset::new(&data.observed), &field.0.couplings.strengths);
        let beliefs =
            || Beliefs { variances: vec![0.0; count], means: vec![0.0; data.values.len()] };
        let mut search = Self {
            field: field.clone(),
            kept,
            spans: tabulate(count, |sample| strengths[sample].recip()),
            full_misfits: field.condition(&field.full_weights())?.expected_misfits(),
            from_left: beliefs(),
            left_valid_below: 0,
            from_right: beliefs(),
            right_valid_from: count,
            full_score: 0.0,
            cost: Some(0.0),
            visits: 0,
        };
        search.spans[count - 1] = 0.0;
        let holes = if search.kept.len() < count { search.kept.gaps() } else { Vec::new() };
        for gap in holes.into_iter().filter(|gap| gap.start > 0) {
            search.spans[gap.start - 1] =
                if gap.end < count { search.span(gap.start - 1..gap.end) } else { 0.0 };
        }
        search.full_score = search.score();
        Ok(search)
    }

    fn span(&self, edges: Range<usize>) -> f64 {
        let (runs, rest) = self.field.0.couplings.strengths[edges].as_chunks();
        with_simd(
            #[inline(always)]
            || {
                let mut sums = Lanes::default();
                for &run in runs {
                    sums = sums + Lanes(run).recip();
                }
                sums.0.iter().sum::<f64>()
                    + rest.iter().map(|strength| strength.recip()).sum::<f64>()
            },
        )
    }

    /// Makes the beliefs from the left valid below `left_end`, and those from the right from `right_start` on.
    fn refresh(&mut self, left_end: usize, right_start: usize) {
        let Self {
            field,
            kept,
            spans,
            from_left,
            from_right,
            left_valid_below,
            right_valid_from,
            ..
        } = self;
        let (precisions, values) = (&field.0.precisions, &field.0.data.values);
        let (left_stale, right_stale) =
            (*left_valid_below..left_end, right_start..*right_valid_from);
        let is_long =
            left_stale.len().min(right_stale.len()) > 1 << 14 && kept.len() > PARALLEL_KEPT;
        let mut refresh_left = || {
            let (mut previous, mut visits) = (kept.before(left_stale.start), 0);
            let samples = std::iter::successors(kept.at_or_after(left_stale.start), |&sample| {
                kept.after(sample)
            });
            for sample in samples.take_while(|&sample| sample < left_stale.end) {
                from_left.update(sample, previous, |from| spans[from], precisions[sample], values);
                (previous, visits) = (Some(sample), visits + 1);
            }
            visits
        };
        let mut refresh_right = || {
            let (mut next, mut visits) = (kept.at_or_after(right_stale.end), 0);
            let samples =
                std::iter::successors(kept.before(right_stale.end), |&sample| kept.before(sample));
            for sample in samples.take_while(|&sample| sample >= right_stale.start) {
                from_right.update(sample, next, |_| spans[sample], precisions[sample], values);
                (next, visits) = (Some(sample), visits + 1);
            }
            visits
        };
        let (left, right): (u64, u64) = if is_long {
            join(refresh_left, refresh_right)
        } else {
            (refresh_left(), refresh_right())
        };
        self.visits += left + right;
        self.left_valid_below = self.left_valid_below.max(left_end);
        self.right_valid_from = self.right_valid_from.min(right_start);
    }

    /// log Z(w) + Σ wᵢ eᵢ(1), up to a constant, by the prediction errors of the filter.
    fn score(&mut self) -> f64 {
        let count = self.spans.len();
        // Prices follow, and a second thread is free for their beliefs from the right.
        self.refresh(count, if self.kept.len() > PARALLEL_KEPT { 0 } else { count });
        let (precisions, data) = (&self.field.0.precisions, &self.field.0.data);
        let kept = self.kept.members();
        let of_part = |part: Range<usize>| {
            let (mut determinant, mut sum) = (LogProduct::default(), 0.0);
            let mut previous = part.start.checked_sub(1).map(|place| kept[place]);
            for &sample in &kept[part] {
                let prediction = self.from_left.prediction(previous, |from| self.spans[from]);
                let mut square = 0.0;
                for start in channel_starts(data.values.len(), count) {
                    square += (data.values[start + sample]
                        - self.from_left.means[start + prediction.sample])
                        .powi(2);
                }
                let kept_share = precisions[sample] * self.from_left.variances[sample];
                determinant.multiply(match previous {
                    Some(_) => 1.0 + precisions[sample] / prediction.precision,
                    None => precisions[sample],
                });
                sum += self.full_misfits[sample] - 0.5 * square * prediction.precision * kept_share;
                previous = Some(sample);
            }
            sum - 0.5 * data.channel_count() as f64 * determinant.ln()
        };
        let score = by_chunks(kept.len(), &of_part).sum();
        self.visits += self.kept.len() as u64;
        score
    }

    fn price_drops(&self, flips: &mut Vec<Flip>) {
        let (kept, start) = (self.kept.members(), flips.len());
        flips.extend(kept.iter().map(|&sample| Flip { sample, price: 0.0 }));
        for_each(flips[start..].chunks_mut(PARALLEL_KEPT).enumerate(), |(task, flips)| {
            for (first, run) in (task * PARALLEL_KEPT..).step_by(RUN).zip(flips.chunks_mut(RUN)) {
                self.price_run_of_drops(&kept, first, run);
            }
        });
    }

    /// Of the `kept` samples from the `first` on.
    fn price_run_of_drops(&self, kept: &[usize], first: usize, run: &mut [Flip]) {
        let (data, count) = (&self.field.0.data, self.spans.len());
        let [mut precisions, mut cavities, mut gains] = [[0.0; RUN]; 3];
        for (i, &Flip { sample, .. }) in run.iter().enumerate() {
            let Ends { before, after } = Ends::among(kept, first + i);
            let left = self.from_left.prediction(before, |from| self.spans[from]);
            let right = self.from_right.prediction(after, |_| self.spans[sample]);
            for start in channel_starts(data.values.len(), count) {
                let y = data.values[start + sample];
                let pull = left.precision * (self.from_left.means[start + left.sample] - y)
                    + right.precision * (self.from_right.means[start + right.sample] - y);
                gains[i] += pull * pull;
            }
            (precisions[i], cavities[i]) =
                (self.field.0.precisions[sample], left.precision + right.precision);
        }
        with_simd(
            #[inline(always)]
            || {
                for (gain, (&precision, &cavity)) in
                    gains[..run.len()].iter_mut().zip(precisions.iter().zip(&cavities))
                {
                    *gain = information(data.channel_count() as f64, precision, cavity, *gain);
                }
            },
        );
        for (flip, gain) in run.iter_mut().zip(gains) {
            flip.price = gain - self.full_misfits[flip.sample];
        }
    }

    /// Prices each addition in a run of dropped samples.
    fn visit_gap(&self, gap: Range<usize>, mut visit: impl FnMut(Flip)) {
        let (strengths, observed) =
            (&self.field.0.couplings.strengths, &self.field.0.data.observed);
        let (before, after) =
            (gap.start.checked_sub(1), Some(gap.end).filter(|&end| end < observed.len()));
        let mut behind = before.map_or(0.0, |before| strengths[before].recip());
        let whole = match (before, after) {
            (Some(before), Some(_)) => self.spans[before],
            _ => behind + self.span(gap.start..gap.end.min(observed.len() - 1)),
        };
        let (data, count) = (&self.field.0.data, observed.len());
        let variance = |beliefs: &Beliefs, end: Option<usize>| {
            end.map_or(f64::INFINITY, |end| beliefs.variances[end])
        };
        let variances = [variance(&self.from_left, before), variance(&self.from_right, after)];
        with_simd(
            #[inline(always)]
            || {
                for first in gap.clone().step_by(RUN) {
                    let run = first..gap.end.min(first + RUN);
                    let ([mut steps, mut left, mut right, mut prices], length) =
                        ([[0.0; RUN]; 4], run.len().min(RUN));
                    for (step, strength) in steps.iter_mut().zip(&strengths[run.clone()]) {
                        *step = strength.recip();
                    }
                    for i in 0..length {
                        (left[i], behind) = (behind, behind + steps[i]);
                    }
                    for i in 0..length {
                        right[i] = (variances[1] + (whole - left[i]).max(steps[i])).recip();
                        left[i] = (variances[0] + left[i]).recip();
                    }
                    for (start, y) in (0..).step_by(count).zip(data.channels()) {
                        let means = [
                            self.from_left.means[start + before.unwrap_or(0)],
                            self.from_right.means[start + after.unwrap_or(0)],
                        ];
                        for (i, y) in (0..length).zip(&y[run.clone()]) {
                            prices[i] +=
                                (left[i] * (means[0] - y) + right[i] * (means[1] - y)).powi(2);
                        }
                    }
                    let own = self.field.0.precisions[run.clone()]
                        .iter()
                        .zip(&self.full_misfits[run.clone()]);
                    for (i, (&precision, misfit)) in (0..length).zip(own) {
                        prices[i] = misfit
                            - information(
                                data.channel_count() as f64,
                                precision,
                                left[i] + right[i],
                                prices[i],
                            );
                    }
                    for (sample, price) in run.zip(prices) {
                        if observed[sample] {
                            visit(Flip { sample, price });
                        }
                    }
                }
            },
        );
    }
}

impl Search for ChainLoss {
    fn sample_count(&self) -> usize {
        self.spans.len()
    }

    fn observed_count(&self) -> usize {
        self.field.samples().observed_count()
    }

    fn min_kept(&self) -> usize {
        1
    }

    fn kept(&self) -> Vec<usize> {
        self.kept.members()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        if self.kept.len() == 0 {
            return Err(ModelError::NothingKept);
        }
        let nats = self.cost.unwrap_or_else(|| (self.score() - self.full_score).max(0.0));
        self.cost = Some(nats);
        Ok(Cost::exact(nats))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let visits = match scope {
            Scope::Drops => {
                self.refresh(self.spans.len(), 0);
                self.price_drops(flips);
                self.kept.len()
            }
            Scope::Adds => {
                self.refresh(self.spans.len(), 0);
                flips.extend(best_of_each_gap(&self.kept, |gap, best| {
                    self.visit_gap(gap, |flip| best.offer(flip))
                }));
                self.spans.len()
            }
            Scope::AddsNear(sample) => {
                check_observed(&self.field.0.data.observed, &[sample])?;
                if self.kept.contains(sample) {
                    return Ok(());
                }
                let gap = self.kept.gap_around(sample);
                self.refresh(gap.start, gap.end);
                self.visit_gap(gap.clone(), |flip| flips.push(flip));
                gap.len()
            }
        };
        self.visits += visits as u64;
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        check_observed(&self.field.0.data.observed, samples)?;
        for &sample in samples {
            self.kept.flip(sample);
            let before = self.kept.before(sample);
            if self.kept.contains(sample) {
                self.spans[sample] = self.span(sample..self.kept.after(sample).unwrap_or(sample));
                if let Some(before) = before {
                    self.spans[before] = self.span(before..sample);
                }
            } else if let Some(before) = before {
                self.spans[before] += self.spans[sample];
            }
            self.left_valid_below = self.left_valid_below.min(sample);
            self.right_valid_from = self.right_valid_from.max(sample + 1);
            self.cost = None;
        }
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        stale_on_chain(&self.kept, sample, stale)
    }

    fn flips_are_local(&self) -> bool {
        true
    }

    fn work(&self) -> u64 {
        self.visits * work_per_visit(self.sample_count())
    }
}
