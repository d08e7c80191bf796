//! What a solver returns.

use suffstat_info::Cost;

/// The cost of one subset that a solver passed through.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TradeOff {
    /// The number of samples kept.
    pub count: usize,
    /// Their cost, in the objective's units.
    pub cost: f64,
}

/// The chosen samples and what choosing them cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub(crate) kept: Vec<usize>,
    pub(crate) cost: Cost,
    pub(crate) curve: Vec<TradeOff>,
}

impl Selection {
    /// The kept samples, in ascending order.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The cost of keeping only those: the loss in nats, unless the search has another objective.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The lowest cost seen for each subset size on the way, by ascending size: a guide to budgets.
    pub fn curve(&self) -> &[TradeOff] {
        &self.curve
    }
}
