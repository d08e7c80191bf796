//! Moving a search towards a goal, batch by batch.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_info::{Flip, ModelError, Observer, Scope, Search};

use crate::{
    Selection, TradeOff,
    batch::Batcher,
    budget::{Direction, Goal},
    effort::Allowance,
};

/// Below this share, smaller batches no longer give better subsets.
const MIN_SHARE: f64 = 0.005;
/// About how many batches, times their share, a walk takes. It turns work into a batch size.
const BATCHES_AT_FULL_SHARE: f64 = 5.0;
/// A walk towards a cost or a λ ends once a batch is a smaller share of the subset than this.
const SETTLED_SHARE: f64 = 1e-3;

/// A relative fall in the cost below this is rounding.
const MIN_GAIN: f64 = 1e-10;
/// A drop costs nothing if all of them at its price would spend only this share of the budget.
const FREE: f64 = 1e-9;

/// A search, with the size of its subset and the costs seen so far.
pub(crate) struct Walk<'a> {
    pub(crate) search: &'a mut dyn Search,
    pub(crate) observer: &'a Observer,
    pub(crate) allowance: Allowance,
    pub(crate) rng: Pcg64,
    pub(crate) kept_count: usize,
    pub(crate) flips: Vec<Flip>,
    /// The sweeps over windows so far.
    pub(crate) sweeps: u64,
    batcher: Batcher,
    curve: BTreeMap<usize, f64>,
}

/// A subset to come back to.
pub(crate) struct Checkpoint {
    pub(crate) kept: Vec<usize>,
    pub(crate) cost: f64,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        search: &'a mut dyn Search,
        allowance: Allowance,
        seed: u64,
        observer: &'a Observer,
    ) -> Self {
        let kept_count = search.kept().len();
        Self {
            search,
            observer,
            allowance,
            rng: Pcg64::seed_from_u64(seed),
            kept_count,
            flips: Vec::new(),
            sweeps: 0,
            batcher: Batcher::default(),
            curve: BTreeMap::new(),
        }
    }

    pub(crate) fn cost(&mut self) -> Result<f64, ModelError> {
        let cost = self.search.cost()?.value;
        if cost.is_nan() {
            return Err(ModelError::NotANumber);
        }
        self.curve.entry(self.kept_count).and_modify(|best| *best = best.min(cost)).or_insert(cost);
        Ok(cost)
    }

    /// Drops, then adds, until the goal wants neither.
    pub(crate) fn reach(&mut self, goal: Goal) -> Result<(), ModelError> {
        self.advance(goal, Direction::Drop)?;
        self.advance(goal, Direction::Add)
    }

    fn advance(&mut self, goal: Goal, direction: Direction) -> Result<(), ModelError> {
        let (start, observed) = (self.kept_count, self.search.observed_count());
        let mut batch_work = self.search.work() as f64;
        loop {
            let (kept, work) = (self.kept_count, self.search.work());
            if !goal.wants(direction, kept, self.cost()?, f64::NEG_INFINITY) {
                return Ok(());
            }
            self.report(goal, direction, start, observed)?;
            let share = (BATCHES_AT_FULL_SHARE * batch_work / self.allowance.base_work)
                .clamp(MIN_SHARE, self.allowance.max_share);
            let batch = (share * kept as f64).ceil().max(1.0) as usize;
            let flipped = match direction {
                Direction::Drop => self.step(goal, direction, batch, batch)?,
                // The best additions crowd together, so most of a pool is skipped.
                Direction::Add => self.step(goal, direction, batch.saturating_mul(20), batch)?,
            };
            let may_settle = matches!(
                (goal, direction),
                (Goal::Lambda(_), _) | (Goal::MaxCost(_), Direction::Drop)
            );
            if flipped == 0
                || may_settle && flipped > 1 && (flipped as f64) < SETTLED_SHARE * kept as f64
            {
                return Ok(());
            }
            self.cost()?;
            batch_work = self.search.work().saturating_sub(work) as f64;
        }
    }

    /// Makes up to `most` of the `pool` cheapest flips, as far as the goal wants. Returns how many.
    pub(crate) fn step(
        &mut self,
        goal: Goal,
        direction: Direction,
        pool: usize,
        most: usize,
    ) -> Result<usize, ModelError> {
        let (scope, most) = match direction {
            Direction::Drop => {
                (Scope::Drops, most.min(self.kept_count.saturating_sub(self.search.min_kept())))
            }
            Direction::Add => (Scope::Adds, most),
        };
        if most == 0 {
            return Ok(0);
        }
        self.flips.clear();
        self.search.prices(scope, &mut self.flips)?;
        let tolerance = self.tolerance(goal, direction, most);
        let (mut kept, mut cost, mut taken) = (self.kept_count, self.cost()?, 0);
        let picked = self.batcher.pick(self.search, &self.flips, pool, tolerance, |flip| {
            let wanted = taken < most && goal.wants(direction, kept, cost, flip.price);
            if wanted {
                kept = if direction == Direction::Drop { kept - 1 } else { kept + 1 };
                cost += flip.price;
                taken += 1;
            }
            wanted
        });
        self.search.flip(&picked)?;
        self.kept_count = kept;
        Ok(picked.len())
    }

    /// How many disturbed neighbours a drop may ignore: one for each halving still to come. A search too
    /// large for small batches saves half its passes so, and the exchange mends most of the harm.
    fn tolerance(&self, goal: Goal, direction: Direction, batch: usize) -> u8 {
        let is_hurried = batch as f64 >= self.allowance.max_share * self.kept_count as f64;
        if direction == Direction::Add || !is_hurried || self.search.flips_are_local() {
            return 0;
        }
        let count = match goal {
            Goal::Count(count) => count,
            // A cost says nothing of the count, except that the samples which cost nothing will go.
            Goal::MaxCost(limit) => {
                let is_free = |flip: &&Flip| flip.price <= FREE * limit / self.kept_count as f64;
                self.kept_count.saturating_sub(self.flips.iter().filter(is_free).count()).max(1)
            }
            Goal::Lambda(_) => self.kept_count,
        };
        (self.kept_count as f64 / count as f64).log2().round() as u8
    }

    fn report(
        &self,
        goal: Goal,
        direction: Direction,
        start: usize,
        observed: usize,
    ) -> Result<(), ModelError> {
        // Batches are shares of the subset, so progress is even in the logarithm of its size.
        let size = |count: usize| (count as f64).ln_1p();
        let (stage, far_end) = match direction {
            Direction::Drop => ("pruning", 1),
            Direction::Add => ("growing", observed),
        };
        let end = if let Goal::Count(count) = goal { count } else { far_end };
        self.observer
            .report(stage, (size(self.kept_count) - size(start)) / (size(end) - size(start)))
    }

    pub(crate) fn checkpoint(&mut self) -> Result<Checkpoint, ModelError> {
        Ok(Checkpoint { cost: self.cost()?, kept: self.search.kept() })
    }

    /// Makes the subset the `best` if it has that size and a lower cost, and otherwise goes back to the best.
    pub(crate) fn keep_if_better(&mut self, best: &mut Checkpoint) -> Result<bool, ModelError> {
        let better = self.kept_count == best.kept.len()
            && self.cost()? < best.cost - MIN_GAIN * best.cost.abs();
        match better {
            true => *best = self.checkpoint()?,
            false => self.go_to(&best.kept)?,
        }
        Ok(better)
    }

    pub(crate) fn go_to(&mut self, target: &[usize]) -> Result<(), ModelError> {
        move_to(self.search, target)?;
        self.kept_count = target.len();
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Selection, ModelError> {
        self.cost()?;
        let curve = self.curve.into_iter().map(|(count, cost)| TradeOff { count, cost }).collect();
        Ok(Selection { cost: self.search.cost()?, kept: self.search.kept(), curve })
    }
}

/// Makes `target`, which is in ascending order, the search's subset.
pub(crate) fn move_to(search: &mut dyn Search, target: &[usize]) -> Result<(), ModelError> {
    let current = search.kept();
    // Additions come first, so that the subset is never too small on the way.
    let added = target.iter().filter(|sample| current.binary_search(sample).is_err());
    let dropped = current.iter().filter(|sample| target.binary_search(sample).is_err());
    search.flip(&added.chain(dropped).copied().collect::<Vec<_>>())
}
