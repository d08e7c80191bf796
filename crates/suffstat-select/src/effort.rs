//! How long to search.

/// How long to search. Effort is counted in work, never in seconds, so results repeat on any machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// Large batches and hardly any exchange: for very large inputs.
    Fast,
    /// Most of the gain that exchange can give.
    #[default]
    Normal,
    /// Small batches and a long exchange: minutes for an image.
    Max,
}

/// What an effort allows. Work is in the steps of `Search::work`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    /// The work that any problem may take, however small.
    pub(crate) base_work: f64,
    /// The work for exchange, as a multiple of the work it took to meet the budget.
    pub(crate) exchange_ratio: f64,
    /// The work for sweeps over windows: this much, or this multiple of the work to meet the budget.
    pub(crate) window_work: f64,
    pub(crate) window_ratio: f64,
    /// The most sweeps over windows.
    pub(crate) max_sweeps: usize,
    /// The largest share of the kept samples that one batch may draw from.
    pub(crate) max_share: f64,
    /// The Hessian products in one Newton step of the continuation, times the number of samples.
    pub(crate) newton_work: f64,
}

impl Effort {
    pub(crate) fn allowance(self) -> Allowance {
        match self {
            Self::Fast => Allowance {
                base_work: 2e7,
                exchange_ratio: 0.1,
                window_work: 0.0,
                window_ratio: 0.0,
                max_sweeps: 0,
                max_share: 0.7,
                newton_work: 3e5,
            },
            Self::Normal => Allowance {
                base_work: 2e8,
                exchange_ratio: 0.4,
                window_work: 4e9,
                window_ratio: 3.0,
                max_sweeps: 32,
                max_share: 0.5,
                newton_work: 8e5,
            },
            Self::Max => Allowance {
                base_work: 4e9,
                exchange_ratio: 4.0,
                window_work: 2e10,
                window_ratio: 8.0,
                max_sweeps: 1000,
                max_share: 0.15,
                newton_work: 1e7,
            },
        }
    }
}
