//! The squared error of linear interpolation along a chain.
//!
//! A drop is priced and made in constant time, and an addition in the time of its gap. Refitted values couple
//! the whole chain together, by messages that are refreshed on demand, so their prices are exact too.

use std::cell::RefCell;

use suffstat_info::{Cost, Flip, ModelError, Scope, Search, Stale};
use suffstat_numeric::parallel::by_ranges;

use super::{
    gaps::{best_of_each_gap, stale_on_chain, work_per_visit},
    polyline::{Ends, Hats, Polyline, Trace},
};
use crate::{
    model::interpolation::Target,
    search::{
        pricing::price_each,
        subset::{Subset, check_observed},
    },
};

/// Gaps differ widely in length, so they are shared out in many more tasks than there are threads.
const CHORD_TASKS: usize = 256;

pub(crate) struct ChainError {
    target: Target,
    places: Vec<f64>,
    kept: Subset,
    /// One for each channel.
    lines: Vec<Polyline>,
    left_valid_below: usize,
    right_valid_from: usize,
    cost: Option<f64>,
    visits: u64,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Default)]
struct Scratch {
    hats: Hats,
    gains: Vec<f64>,
}

fn traces<'a>(target: &'a Target, places: &'a [f64]) -> impl Iterator<Item = Trace<'a>> {
    let observed = &target.data.observed;
    target.data.channels().map(move |values| Trace {
        values,
        places,
        observed,
        masses: &target.masses,
    })
}

/// The gaps from left to right, starting with the one that holds or precedes `sample`.
fn gaps_from(kept: &Subset, sample: usize) -> impl Iterator<Item = Ends> {
    let first = Ends { before: kept.before(sample), after: kept.at_or_after(sample) };
    let next =
        |ends: &Ends| ends.after.map(|end| Ends { before: Some(end), after: kept.after(end) });
    std::iter::successors(Some(first), next)
}

impl ChainError {
    pub(crate) fn new(target: Target) -> Self {
        let count = target.data.sample_count();
        let line = |_| Polyline::new(count, target.refits_values);
        Self {
            places: target.couplings.places(),
            kept: Subset::new(&target.data.observed),
            lines: (0..target.data.channel_count()).map(line).collect(),
            target,
            left_valid_below: 0,
            right_valid_from: count,
            cost: Some(0.0),
            visits: 0,
        }
    }

    /// Makes the messages from the left valid below `left_end`, and those from the right from `right_start` on.
    fn refresh(&mut self, left_end: usize, right_start: usize) {
        if !self.target.refits_values {
            return;
        }
        let (kept, from) = (&self.kept, self.right_valid_from);
        let rightwards = gaps_from(kept, self.left_valid_below);
        for ends in rightwards.take_while(|ends| ends.after.is_some_and(|end| end < left_end)) {
            self.lines.iter_mut().for_each(|line| _ = line.pass_right(ends, &self.target.masses));
            self.visits += 1;
        }
        let mut ends = Ends { before: kept.before(from), after: kept.at_or_after(from) };
        while let Some(end) = ends.before.filter(|&end| end >= right_start) {
            self.lines.iter_mut().for_each(|line| line.pass_left(ends, &self.target.masses));
            self.visits += 1;
            ends = Ends { before: kept.before(end), after: Some(end) };
        }
        self.left_valid_below = self.left_valid_below.max(left_end);
        self.right_valid_from = from.min(right_start);
    }

    fn squared_error(&mut self) -> f64 {
        let (mut error, kept) = (0.0, self.kept.members());
        for line in &mut self.lines {
            for ends in (0..=kept.len()).map(|place| Ends::before(&kept, place)) {
                error += line.chord(ends).error;
                if self.target.refits_values {
                    error -= line.pass_right(ends, &self.target.masses);
                }
            }
        }
        self.left_valid_below = self.places.len();
        self.visits += self.kept.len() as u64;
        error.max(0.0)
    }

    fn price_drops(&self, flips: &mut Vec<Flip>) {
        let (kept, scale) = (self.kept.members(), self.target.error_scale);
        let channels: Vec<_> = self.lines.iter().zip(traces(&self.target, &self.places)).collect();
        price_each(kept.len(), flips, &|place| {
            let (sample, ends) = (kept[place], Ends::among(&kept, place));
            let gain: f64 =
                channels.iter().map(|&(line, trace)| line.gain(trace, sample, ends)).sum();
            Flip { sample, price: if kept.len() > 1 { scale * gain } else { f64::INFINITY } }
        });
    }

    /// Prices each addition in the gap that holds this dropped sample.
    fn visit_gap(&self, dropped: usize, mut visit: impl FnMut(Flip)) {
        let (ends, scale) = (Ends::around(&self.kept, dropped), self.target.error_scale);
        let gap = ends.gap(self.places.len());
        SCRATCH.with_borrow_mut(|Scratch { hats, gains }| {
            gains.clear();
            gains.resize(gap.len(), 0.0);
            for (line, trace) in self.lines.iter().zip(traces(&self.target, &self.places)) {
                line.add_gains(trace, ends, hats, gains);
            }
            for (sample, gain) in gap.zip(gains) {
                if self.target.data.observed[sample] {
                    visit(Flip { sample, price: -scale * *gain });
                }
            }
        });
    }

    /// Sums every gap afresh, which is quicker than following many flips one by one.
    fn rebuild(&mut self) {
        (self.left_valid_below, self.right_valid_from) = (0, self.places.len());
        let kept = self.kept.members();
        let (count, ends) = (kept.len() + 1, |place| Ends::before(&kept, place));
        for (line, trace) in self.lines.iter_mut().zip(traces(&self.target, &self.places)) {
            line.clear_for(count);
            let chords_of = |run: std::ops::Range<usize>| -> Vec<_> {
                run.map(|place| trace.chord(ends(place))).collect()
            };
            let chords = by_ranges(count, count / CHORD_TASKS + 1, &chords_of).flatten();
            chords.enumerate().for_each(|(place, chord)| line.set_chord(ends(place), chord));
        }
    }
}

impl Search for ChainError {
    fn sample_count(&self) -> usize {
        self.places.len()
    }

    fn observed_count(&self) -> usize {
        self.target.data.samples.observed_count()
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
        let cost = self.cost.unwrap_or_else(|| self.squared_error() * self.target.error_scale);
        self.cost = Some(cost);
        Ok(Cost::exact(cost))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        if self.kept.len() == 0 {
            return Err(ModelError::NothingKept);
        }
        let count = self.places.len();
        let visits = match scope {
            Scope::Drops => {
                self.refresh(count, 0);
                self.price_drops(flips);
                self.kept.len()
            }
            Scope::Adds => {
                self.refresh(count, 0);
                flips.extend(best_of_each_gap(&self.kept, |gap, best| {
                    self.visit_gap(gap.start, |flip| best.offer(flip))
                }));
                count
            }
            Scope::AddsNear(sample) => {
                check_observed(&self.target.data.observed, &[sample])?;
                if self.kept.contains(sample) {
                    return Ok(());
                }
                let gap = self.kept.gap_around(sample);
                self.refresh(gap.start, gap.end);
                self.visit_gap(sample, |flip| flips.push(flip));
                gap.len()
            }
        };
        self.visits += visits as u64;
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        check_observed(&self.target.data.observed, samples)?;
        let in_bulk = samples.len() > self.places.len() / 8;
        for &sample in samples {
            self.kept.flip(sample);
            self.left_valid_below = self.left_valid_below.min(sample);
            self.right_valid_from = self.right_valid_from.max(sample + 1);
            self.cost = None;
            if in_bulk {
                continue;
            }
            let ends = Ends::around(&self.kept, sample);
            for (line, trace) in self.lines.iter_mut().zip(traces(&self.target, &self.places)) {
                match self.kept.contains(sample) {
                    true => ends.split(sample).into_iter().for_each(|part| {
                        line.set_chord(part, trace.chord(part));
                    }),
                    false => line.drop_knot(trace, sample, ends),
                }
            }
        }
        if in_bulk {
            self.rebuild();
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
