//! Jumps in a series' level.

use super::comparison::{Comparison, Found};
use crate::{Error, KernelFactor, KernelKind, KernelTerm, kernel::Detail};

/// The rounds of adding steps.
const STEP_ROUNDS: usize = 12;

impl Comparison<'_> {
    /// Whether any paid. The parameters are estimated again only when steps no longer pay without that.
    pub(super) fn try_steps(&mut self) -> Result<bool, Error> {
        let (before, mut is_refitted) = (self.score(), true);
        for _ in 0..STEP_ROUNDS {
            let Some(start) = self.with_more_steps() else {
                if std::mem::replace(&mut is_refitted, true) {
                    break;
                }
                self.refit()?;
                continue;
            };
            let start = self.evidence.at(start.kernel, start.noise_std)?;
            if self.candidate(&start).score > self.score() {
                (self.best, is_refitted) = (start, false);
            } else if self.challenge([start])? {
                is_refitted = true;
            } else {
                break;
            }
        }
        if !is_refitted {
            self.refit()?;
        }
        let has_won = self.score() > before;
        if has_won {
            self.record();
        }
        Ok(has_won)
    }

    /// Places the steps among all rows, with the parameters held.
    pub(super) fn find_steps_again(&mut self) {
        let terms = &mut self.best.kernel.terms;
        terms.retain(|term| term.factors[0].kind != KernelKind::Steps);
        for _ in 0..STEP_ROUNDS {
            let Some(next) = self.with_more_steps() else { break };
            self.best = next;
        }
    }

    /// The best kernel, with the clearest of the jumps in its level that would pay for themselves.
    fn with_more_steps(&self) -> Option<Found> {
        let (data, axis) = (&self.evidence.data, self.starts.time.axis);
        let (residuals, times) = (self.evidence.residuals(&self.best)?, data.axis(axis));
        let order = data.order_along(axis);
        // A step has two rows on each side, and explains more than a wild value beside it would.
        let jumps = order.windows(4).filter(|rows| times[rows[1]] < times[rows[2]]).map(|rows| {
            let (jump, beside) =
                (residuals[rows[2]].jump?, [rows[1], rows[2]].map(|row| residuals[row].cavity));
            let square = jump.deviation().powi(2);
            let pays = square > 1.0 && 0.5 * (square - 1.0 - square.ln()) > self.step_price();
            let is_best = beside.iter().all(|cavity| cavity.deviation().powi(2) < square);
            pays.then_some(Jump {
                time: times[rows[2]],
                size: jump.residual,
                square: if is_best { square } else { -square },
            })
        });
        let jumps: Vec<Option<Jump>> = jumps.collect();
        // One step shows at the rows around it too.
        let runs = jumps.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| a.size * b.size > 0.0));
        let tops = runs.filter_map(|run| {
            run.iter().flatten().max_by(|a, b| a.square.abs().total_cmp(&b.square.abs()))
        });
        let mut tops: Vec<&Jump> = tops.filter(|top| top.square > 0.0).collect();
        let clearest = tops.iter().map(|top| top.square).reduce(f64::max)?;
        tops.retain(|top| top.square > 0.25 * clearest);

        let mut next = self.best.clone();
        let mut squares: f64 = tops.iter().map(|top| top.size * top.size).sum();
        let mut breaks: Vec<f64> = tops.iter().map(|top| top.time).collect();
        for old in
            next.kernel.terms.extract_if(.., |term| term.factors[0].kind == KernelKind::Steps)
        {
            squares += old.factors[0].breaks().len() as f64 * old.signal_std.powi(2);
            breaks.extend(old.factors[0].breaks());
        }
        breaks.sort_by(f64::total_cmp);
        let signal_std = (squares / breaks.len() as f64).sqrt();
        let steps = KernelFactor::along(axis, KernelKind::Steps, 1.0, Detail::Breaks(breaks));
        Some(next.plus(KernelTerm { signal_std, factors: vec![steps.held()] }))
    }
}

/// A jump in the level that would pay for itself.
#[derive(Clone, Copy)]
struct Jump {
    time: f64,
    size: f64,
    /// Of its size in stds; negated if a wild value explains more.
    square: f64,
}
