//! The sufficiency loss on a chain, in time that shrinks with the subset.
//!
//! Integrating out dropped samples leaves a chain of the kept ones, joined by the sums of the variances
//! 1/g between them. Each kept sample holds the Gaussian beliefs that reach it from the left and from
//! the right. A flip spoils only those that pass it, and they are refreshed on demand, so a sweep of
//! slides along the chain is exact and takes linear time.

use std::ops::Range;

use suffstat_info::{Cost, Flip, Model, ModelError, Posterior, Scope, Search, Stale};
use suffstat_numeric::parallel::join;

use super::gaps::{best_of_each_gap, stale_on_chain, work_per_visit};
use crate::{
    model::gaussian::GaussianField,
    numeric::LogProduct,
    search::{
        pricing::price_each,
        subset::{Subset, check_observed},
    },
};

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

/// At each kept sample, what it and the kept samples on one side say about the field there.
struct Beliefs {
    variances: Vec<f64>,
    /// Channel after channel.
    means: Vec<f64>,
}

/// The Kalman prediction at a position: the nearest kept sample on one side, and the precision that it gives there.
#[derive(Clone, Copy)]
struct Prediction {
    sample: usize,
    precision: f64,
}

impl Prediction {
    const NONE: Self = Self { sample: 0, precision: 0.0 };
}

impl Beliefs {
    #[inline]
    fn prediction(&self, sample: Option<usize>, span: impl FnOnce(usize) -> f64) -> Prediction {
        sample.map_or(Prediction::NONE, |sample| Prediction {
            sample,
            precision: (self.variances[sample] + span(sample)).recip(),
        })
    }

    /// The Kalman update at `sample`.
    #[inline]
    fn update(&mut self, sample: usize, prediction: Prediction, precision: f64, values: &[f64]) {
        let variance = (prediction.precision + precision).recip();
        self.variances[sample] = variance;
        for start in (0..values.len()).step_by(self.variances.len()) {
            let y = values[start + sample];
            self.means[start + sample] =
                y + prediction.precision * variance * (self.means[start + prediction.sample] - y);
        }
    }
}

impl ChainLoss {
    pub(crate) fn new(field: &GaussianField) -> Result<Self, ModelError> {
        let data = &field.0.data;
        let count = data.sample_count();
        let kept = Subset::new(&data.observed);
        let beliefs =
            || Beliefs { variances: vec![0.0; count], means: vec![0.0; data.values.len()] };
        let mut search = Self {
            field: field.clone(),
            kept,
            spans: vec![0.0; count],
            full_misfits: field.condition(&field.full_weights())?.expected_misfits(),
            from_left: beliefs(),
            left_valid_below: 0,
            from_right: beliefs(),
            right_valid_from: count,
            full_score: 0.0,
            cost: Some(0.0),
            visits: 0,
        };
        for sample in search.kept.iter() {
            search.spans[sample] = search.span(sample..search.kept.after(sample).unwrap_or(sample));
        }
        search.full_score = search.score();
        Ok(search)
    }

    fn span(&self, edges: Range<usize>) -> f64 {
        self.field.0.couplings.strengths[edges].iter().map(|strength| strength.recip()).sum()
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
        let is_long = left_stale.len().min(right_stale.len()) > 1 << 14 && kept.len() > 1 << 12;
        let mut refresh_left = || {
            let (mut previous, mut visits) = (kept.before(left_stale.start), 0);
            let samples = std::iter::successors(kept.at_or_after(left_stale.start), |&sample| {
                kept.after(sample)
            });
            for sample in samples.take_while(|&sample| sample < left_stale.end) {
                from_left.update(
                    sample,
                    from_left.prediction(previous, |from| spans[from]),
                    precisions[sample],
                    values,
                );
                (previous, visits) = (Some(sample), visits + 1);
            }
            visits
        };
        let mut refresh_right = || {
            let (mut next, mut visits) = (kept.at_or_after(right_stale.end), 0);
            let samples =
                std::iter::successors(kept.before(right_stale.end), |&sample| kept.before(sample));
            for sample in samples.take_while(|&sample| sample >= right_stale.start) {
                from_right.update(
                    sample,
                    from_right.prediction(next, |_| spans[sample]),
                    precisions[sample],
                    values,
                );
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
        self.refresh(count, count);
        let (precisions, data) = (&self.field.0.precisions, &self.field.0.data);
        let (mut determinant, mut sum, mut previous) = (LogProduct::default(), 0.0, None);
        for sample in self.kept.iter() {
            let prediction = self.from_left.prediction(previous, |from| self.spans[from]);
            let means = self.from_left.means.chunks_exact(count);
            let square: f64 = data
                .channels()
                .zip(means)
                .map(|(y, mean)| (y[sample] - mean[prediction.sample]).powi(2))
                .sum();
            let kept_share = precisions[sample] * self.from_left.variances[sample];
            determinant.multiply(if previous.is_some() {
                1.0 + precisions[sample] / prediction.precision
            } else {
                precisions[sample]
            });
            sum += self.full_misfits[sample] - 0.5 * square * prediction.precision * kept_share;
            previous = Some(sample);
        }
        self.visits += self.kept.len() as u64;
        sum - 0.5 * data.channel_count() as f64 * determinant.ln()
    }

    /// How much lower the loss is with `sample` than without it.
    #[inline]
    fn gain(&self, sample: usize, left: Prediction, right: Prediction) -> f64 {
        let (data, precision) = (&self.field.0.data, self.field.0.precisions[sample]);
        let cavity = left.precision + right.precision;
        if cavity == 0.0 {
            return f64::INFINITY;
        }
        let mut innovation = 0.0;
        for start in (0..data.values.len()).step_by(self.spans.len()) {
            let y = data.values[start + sample];
            let gaps = [
                self.from_left.means[start + left.sample] - y,
                self.from_right.means[start + right.sample] - y,
            ];
            innovation += (left.precision * gaps[0] + right.precision * gaps[1]).powi(2);
        }
        let ratio = precision / cavity;
        0.5 * (data.channel_count() as f64 * (1.0 + ratio).ln()
            + innovation * ratio / (cavity + precision))
            - self.full_misfits[sample]
    }

    fn drop_flip(&self, sample: usize) -> Flip {
        let left = self.from_left.prediction(self.kept.before(sample), |from| self.spans[from]);
        let right = self.from_right.prediction(self.kept.after(sample), |_| self.spans[sample]);
        Flip { sample, price: self.gain(sample, left, right) }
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
        for sample in gap {
            let step = strengths[sample].recip();
            if observed[sample] {
                let left = self.from_left.prediction(before, |_| behind);
                let right = self.from_right.prediction(after, |_| (whole - behind).max(step));
                visit(Flip { sample, price: -self.gain(sample, left, right) });
            }
            behind += step;
        }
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
        self.kept.iter().collect()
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
                price_each(&self.kept(), flips, &|sample| self.drop_flip(sample));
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
