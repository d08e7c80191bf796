//! A changing subset and the price of changing it.

use crate::{Cost, ModelError};

/// Dropping a kept sample or adding a dropped one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flip {
    /// The sample's index.
    pub sample: usize,
    /// The change in the cost if this sample alone is flipped. Infinity forbids the flip.
    pub price: f64,
}

/// Which flips to price. Every search must answer each, so the list will not grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Dropping each kept sample.
    Drops,
    /// Adding each dropped sample. A flip that a cheaper one would make stale may be left out.
    Adds,
    /// Adding the samples that could stand in for this dropped one, itself included.
    /// All of [`Scope::Adds`] is a valid answer if nothing is left out of it.
    AddsNear(usize),
}

/// Which prices a flip makes stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stale {
    /// Those of the listed samples; the others change little.
    Listed,
    /// All of them, so flips must be made one at a time.
    All,
}

/// What a solver does with a window: it gets a number that is unique within the sweep, for seeding,
/// and the window's own search.
pub type WindowVisitor<'a> = dyn Fn(u64, &mut dyn Search) -> Result<(), ModelError> + Sync + 'a;

/// A subset of one model's samples under one objective: all that a subset solver needs.
///
/// [`Recondition`](crate::Recondition) makes one from any [`Model`](crate::Model). Write your own
/// where a flip can be priced faster than by conditioning again, or for another objective.
pub trait Search {
    /// The number of samples; indices lie below it.
    fn sample_count(&self) -> usize;

    /// The number of samples that could be kept; by default, all.
    fn observed_count(&self) -> usize {
        self.sample_count()
    }

    /// The fewest samples that may be kept; by default, none.
    fn min_kept(&self) -> usize {
        0
    }

    /// The kept samples, in ascending order.
    fn kept(&self) -> Vec<usize>;

    /// The cost of the current subset.
    ///
    /// # Errors
    /// A numerical failure of the model.
    fn cost(&mut self) -> Result<Cost, ModelError>;

    /// Appends the flips in `scope`, with their prices, to `flips`.
    ///
    /// # Errors
    /// A numerical failure of the model, or a sample that is out of range.
    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError>;

    /// Drops each listed sample that is kept, and adds each that is not.
    ///
    /// # Errors
    /// A sample that is out of range or missing.
    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError>;

    /// Appends to `stale` the samples whose price changes much when `sample` is flipped. Only kept
    /// samples need be listed for a drop, and only dropped ones for an addition.
    /// By default all are stale.
    fn stale(&self, _sample: usize, _stale: &mut Vec<usize>) -> Stale {
        Stale::All
    }

    /// Whether one flip and its [`Scope::AddsNear`] prices cost far less than pricing everything.
    /// By default they do not.
    fn flips_are_local(&self) -> bool {
        false
    }

    /// The work done so far, in steps of about one scalar or vector operation.
    ///
    /// Solvers ration their effort by it, so that results never depend on the clock. A search that
    /// reports none is taken to be cheap, and is run until it stops improving.
    fn work(&self) -> u64 {
        0
    }

    /// The work of one call of [`visit_windows`](Self::visit_windows); `None` if there are no windows.
    fn window_work(&self) -> Option<u64> {
        None
    }

    /// For a search whose flips are dear: hands `visit` a cheap local search for each of some windows,
    /// in any order or at once, and adopts the subsets that it leaves in them. Their prices are in
    /// this search's units, and may be approximate. The windows should differ from one `sweep` to the next.
    ///
    /// # Errors
    /// Those of `visit`, or a numerical failure of the model.
    fn visit_windows(&mut self, _sweep: u64, _visit: &WindowVisitor<'_>) -> Result<(), ModelError> {
        Ok(())
    }
}

impl<S: Search + ?Sized> Search for Box<S> {
    fn sample_count(&self) -> usize {
        (**self).sample_count()
    }

    fn observed_count(&self) -> usize {
        (**self).observed_count()
    }

    fn min_kept(&self) -> usize {
        (**self).min_kept()
    }

    fn kept(&self) -> Vec<usize> {
        (**self).kept()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        (**self).cost()
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        (**self).prices(scope, flips)
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        (**self).flip(samples)
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        (**self).stale(sample, stale)
    }

    fn flips_are_local(&self) -> bool {
        (**self).flips_are_local()
    }

    fn work(&self) -> u64 {
        (**self).work()
    }

    fn window_work(&self) -> Option<u64> {
        (**self).window_work()
    }

    fn visit_windows(&mut self, sweep: u64, visit: &WindowVisitor<'_>) -> Result<(), ModelError> {
        (**self).visit_windows(sweep, visit)
    }
}
