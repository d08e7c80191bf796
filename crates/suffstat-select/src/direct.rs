//! The paper's direct method.

use std::collections::BTreeMap;

use suffstat_info::{Cavity, Cost, Loss, Model, ModelError, Observer};

use crate::{Budget, Error, Selection, TradeOff, batch::rank, budget::Goal};

/// The paper's direct method: it ranks the samples once, by how little the others say about each, and
/// keeps the first.
///
/// It finds edges, borders and junctions quickly. It does not see that two neighbours make each other
/// redundant, so its subsets lose more than those of [`Prune`](crate::Prune). Their loss is still exact.
#[derive(Clone, Debug)]
pub struct Direct {
    budget: Budget,
    observer: Observer,
}

/// The losses of the leading parts of a ranking.
struct Prefixes<'a, M> {
    loss: Loss<'a, M>,
    ranking: Vec<usize>,
    known: BTreeMap<usize, Cost>,
    observer: &'a Observer,
}

impl<M: Model> Prefixes<'_, M> {
    fn cost(&mut self, count: usize) -> Result<Cost, ModelError> {
        if let Some(&cost) = self.known.get(&count) {
            return Ok(cost);
        }
        self.observer.report(
            "scoring",
            self.known.len() as f64 / (2.0 * (self.ranking.len() as f64).log2()),
        )?;
        let cost = self.loss.of_subset(&self.ranking[..count])?;
        self.known.insert(count, cost);
        Ok(cost)
    }

    /// The count from `low` to `high` at which `objective` is least, if it has one valley.
    fn minimise(
        &mut self,
        [mut low, mut high]: [usize; 2],
        objective: impl Fn(usize, f64) -> f64,
    ) -> Result<usize, ModelError> {
        while low < high {
            let third = (high - low) / 3;
            let (left, right) = (low + third, high - third);
            match objective(left, self.cost(left)?.value)
                <= objective(right, self.cost(right)?.value)
            {
                true => high = right - 1,
                false => low = left + 1,
            }
        }
        self.cost(low)?;
        let values = self.known.iter().map(|(&count, cost)| (count, objective(count, cost.value)));
        Ok(values.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(low, |(count, _)| count))
    }
}

impl Direct {
    /// A solver for this budget. One by loss or λ is met by bisecting the ranking.
    pub fn new(budget: Budget) -> Self {
        Self { budget, observer: Observer::default() }
    }

    /// Who watches the progress.
    #[must_use]
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Ranks by the model's exact effective entropies.
    ///
    /// # Errors
    /// A budget that is out of range, a failure of the model, or a stop by the observer.
    pub fn run(&self, model: &impl Cavity) -> Result<Selection, Error> {
        self.run_ranked(model, &model.effective_entropies()?)
    }

    /// Ranks by your own scores, the greatest first: those of the renormalisation recursions, say.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), or not one score for each sample.
    pub fn run_ranked(&self, model: &impl Model, scores: &[f64]) -> Result<Selection, Error> {
        ModelError::check_length(model.sample_count(), scores.len())?;
        let mut ranking: Vec<usize> =
            (0..scores.len()).filter(|&sample| model.is_observed(sample)).collect();
        ranking.sort_by_key(|&sample| rank(-scores[sample]));
        let (least, all) = (model.min_kept().min(ranking.len()), ranking.len());
        let goal = self.budget.goal(all, model.min_kept())?;
        let known = BTreeMap::from([(all, Cost::exact(0.0))]);
        let mut prefixes =
            Prefixes { loss: Loss::new(model)?, ranking, known, observer: &self.observer };
        let count = match goal {
            Goal::Count(count) => {
                // A few larger subsets, so that the curve says something about other budgets.
                for larger in
                    std::iter::successors(Some(3 * count.max(1)), |size| size.checked_mul(3))
                        .take_while(|&size| size < all)
                        .take(4)
                {
                    prefixes.cost(larger)?;
                }
                count
            }
            Goal::MaxCost(limit) => {
                let (mut low, mut high) = (least, all);
                while low < high {
                    let middle = (low + high) / 2;
                    if prefixes.cost(middle)?.value <= limit {
                        high = middle
                    } else {
                        low = middle + 1
                    }
                }
                high
            }
            Goal::Lambda(lambda) => {
                prefixes.minimise([least, all], |count, loss| loss + lambda * count as f64)?
            }
        };
        let (cost, mut kept) = (prefixes.cost(count)?, prefixes.ranking[..count].to_vec());
        kept.sort_unstable();
        Ok(Selection {
            kept,
            cost,
            curve: prefixes
                .known
                .into_iter()
                .map(|(count, cost)| TradeOff { count, cost: cost.value })
                .collect(),
        })
    }
}
