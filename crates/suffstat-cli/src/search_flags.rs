//! The flags that choose a solver.

use clap::{
    Args,
    builder::{PossibleValue, TypedValueParser},
};
use suffstat_jobs::{Effort, Method, SearchOptions};

use crate::flags;

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// How long to search
    #[arg(long, value_parser = flags::word::<Effort>(), default_value = "normal")]
    effort: Effort,
    /// The seed of the search
    #[arg(long, default_value_t, value_name = "N")]
    seed: u64,
}

impl SearchFlags {
    pub(crate) fn options(&self) -> SearchOptions {
        SearchOptions { effort: self.effort, seed: self.seed }
    }
}

pub(crate) fn method() -> impl TypedValueParser<Value = Method> {
    flags::among([
        PossibleValue::new("prune").help("Drop cheap samples, then exchange: the least loss"),
        PossibleValue::new("continuation").help("The paper's relaxed weights, then rounded"),
        PossibleValue::new("direct").help("The paper's ranking by effective variance"),
    ])
}
