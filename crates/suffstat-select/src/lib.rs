//! Solvers that choose the few samples which carry a model's information. "The paper" is
//! "Features as Sufficient Statistics" (Geiger, Rudra and Maloney, 1997).
//!
//! They run on any model. This one is from `suffstat-mrf`; for your own, implement
//! [`Model`](info::Model) and pass a [`Recondition`](info::Recondition) of it.
//!
//! ```
//! use suffstat_mrf::{GaussianField, Samples};
//! use suffstat_select::{Budget, Effort, Prune};
//!
//! let step = Samples::signal(vec![0.1, 0.0, 0.1, 0.0, 5.0, 5.1, 4.9, 5.0])?;
//! let mut search = GaussianField::new(&step)?.search()?;
//!
//! let selection = Prune::new(Budget::Count(2)).effort(Effort::Fast).run(&mut search)?;
//! let &[low, high] = selection.kept() else { unreachable!() };
//! assert!(low < 4 && high >= 4); // One sample on each side of the step.
//! println!("lost {:.2} nats", selection.cost().value);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Solver | The model must give | Use it for |
//! |---|---|---|
//! | [`Prune`] | a [`Search`](info::Search) | the least loss |
//! | [`Continuation`] | a search and its [`Curvature`](info::Curvature) | a weight for each sample, and a bound on every subset |
//! | [`Direct`] | its [`Cavity`](info::Cavity) | a quick ranking of features |
//!
//! A [`Solver`] is any of the three, chosen at run time.

mod anneal;
mod barrier;
mod batch;
mod budget;
mod continuation;
mod direct;
mod effort;
mod error;
mod exchange;
mod mean_cost;
mod prune;
mod selection;
mod skim;
mod solver;
mod walk;

pub use budget::{Budget, Nats};
pub use continuation::{Continuation, LambdaPath, PathPoint, Rounded};
pub use direct::Direct;
pub use effort::Effort;
pub use error::Error;
pub use mean_cost::MeanCost;
pub use prune::Prune;
pub use selection::{Selection, TradeOff};
pub use solver::{Method, SearchOptions, Solved, Solver};
pub use suffstat_info as info;
