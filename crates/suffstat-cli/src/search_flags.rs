//! The flags that choose a solver.

use clap::{Args, ValueEnum};
use suffstat_jobs::{self as jobs, SearchOptions};

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// How long to search
    #[arg(long, value_enum, default_value_t)]
    effort: Effort,
    /// The seed of the search
    #[arg(long, default_value_t, value_name = "N")]
    seed: u64,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Effort {
    Fast,
    #[default]
    Normal,
    Max,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Method {
    /// Drop cheap samples, then exchange: the least loss
    #[default]
    Prune,
    /// The paper's relaxed weights, then rounded
    Continuation,
    /// The paper's ranking by effective variance
    Direct,
}

impl SearchFlags {
    pub(crate) fn options(&self) -> SearchOptions {
        let effort = match self.effort {
            Effort::Fast => jobs::Effort::Fast,
            Effort::Normal => jobs::Effort::Normal,
            Effort::Max => jobs::Effort::Max,
        };
        SearchOptions { effort, seed: self.seed }
    }
}

impl From<Method> for jobs::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Prune => Self::Prune,
            Method::Continuation => Self::Continuation,
            Method::Direct => Self::Direct,
        }
    }
}
