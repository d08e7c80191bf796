//! The prune-and-exchange solver.

use suffstat_info::{ModelError, Observer, Search};

use crate::{
    Budget, Effort, Error, Selection,
    anneal::anneal,
    budget::Goal,
    exchange::exchange,
    skim::skim,
    walk::{Checkpoint, Walk},
};

/// How often a budget by cost or by λ is met again after exchange has made room.
const REFITS: usize = 4;
/// With fewer sweeps over windows than this, exchange in batches gains more.
const MIN_SWEEPS: usize = 8;

/// The default solver: drops cheap samples in batches (or adds valuable ones, if the search starts
/// with too few), then exchanges samples while the cost falls.
///
/// The subset is a good one, not always the best; its cost is as exact as the search's.
#[derive(Clone, Debug)]
pub struct Prune {
    budget: Budget,
    pub(crate) effort: Effort,
    seed: u64,
    pub(crate) observer: Observer,
}

impl Prune {
    /// A solver for this budget, at normal effort and with seed 0.
    pub fn new(budget: Budget) -> Self {
        Self { budget, effort: Effort::default(), seed: 0, observer: Observer::default() }
    }

    /// The budget that this solver meets.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// How long to search.
    #[must_use]
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// The seed of the exchange step.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Who watches the progress.
    #[must_use]
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Chooses a subset, starting from the search's current one, and leaves the search on it.
    ///
    /// # Errors
    /// A budget that is out of range or out of reach, a failure of the model, or a stop by the observer.
    pub fn run(&self, search: &mut dyn Search) -> Result<Selection, Error> {
        let _span = tracing::info_span!("prune", samples = search.sample_count()).entered();
        let goal = self.budget.goal(search.observed_count(), search.min_kept())?;
        let allowance = self.effort.allowance();
        let mut walk = Walk::new(search, allowance, self.seed, &self.observer);
        if let Goal::Count(count) = goal {
            skim(&mut walk, count)?;
        }
        walk.reach(goal)?;
        let polish = Polish::afforded(&walk);
        match goal {
            Goal::Count(asked) if walk.kept_count > asked => {
                return Err(Error::Stuck { asked, kept: walk.kept_count });
            }
            Goal::Count(_) => polish.run(&mut walk, 1)?,
            Goal::MaxCost(_) => refit(&mut walk, goal, polish, |subset| subset.kept.len() as f64)?,
            Goal::Lambda(lambda) => refit(&mut walk, goal, polish, |subset| {
                subset.cost + lambda * subset.kept.len() as f64
            })?,
        }
        Ok(walk.finish()?)
    }
}

/// How a subset is improved at its size.
#[derive(Clone, Copy)]
enum Polish {
    Exchange { work: f64 },
    Anneal { sweeps: usize },
}

impl Polish {
    fn afforded(walk: &Walk<'_>) -> Self {
        let (allowance, spent) = (walk.allowance, walk.search.work() as f64);
        let for_windows = allowance.window_work.max(allowance.window_ratio * spent);
        let sweeps = walk.search.window_work().map_or(0.0, |each| for_windows / each as f64);
        match (sweeps as usize).min(allowance.max_sweeps) {
            sweeps @ MIN_SWEEPS.. => Self::Anneal { sweeps },
            _ => Self::Exchange { work: allowance.base_work.max(allowance.exchange_ratio * spent) },
        }
    }

    /// Spends one of so many `parts` of what was afforded.
    fn run(self, walk: &mut Walk<'_>, parts: usize) -> Result<(), ModelError> {
        match self {
            Self::Exchange { work } => exchange(walk, work / parts as f64),
            Self::Anneal { sweeps } => anneal(walk, (sweeps / parts).max(MIN_SWEEPS / 2)),
        }
    }
}

/// Exchanges and meets the goal again, while that lowers the objective.
fn refit(
    walk: &mut Walk<'_>,
    goal: Goal,
    polish: Polish,
    objective: impl Fn(&Checkpoint) -> f64,
) -> Result<(), ModelError> {
    for round in 1..=REFITS {
        polish.run(walk, 1 << round)?;
        let exchanged = walk.checkpoint()?;
        walk.reach(goal)?;
        if objective(&walk.checkpoint()?) >= objective(&exchanged) {
            return walk.go_to(&exchanged.kept);
        }
    }
    Ok(())
}
