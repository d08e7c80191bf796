//! Entropy, mutual information and sufficiency: how much does a feature of the data lose?
//!
//! ```
//! use suffstat_info::{Draws, kraskov_mutual_information, nats_to_bits};
//!
//! let angle: Vec<f64> = (0..2000).map(|i| (i as f64 * 2.4).sin()).collect();
//! let noise = (0..2000).map(|i| 0.1 * f64::from(i * i).sin());
//! let height: Vec<f64> = angle.iter().zip(noise).map(|(a, noise)| a * a + noise).collect();
//! let target = Draws::scalars(&height)?;
//! let bits = |feature: fn(f64) -> f64| {
//!     let values: Vec<f64> = angle.iter().copied().map(feature).collect();
//!     kraskov_mutual_information(&Draws::scalars(&values)?, &target, 3).map(nats_to_bits)
//! };
//! assert!(bits(f64::abs)? > 2.0 && bits(f64::signum)? < 0.1); // The size tells; the sign does not.
//! # Ok::<(), suffstat_info::Error>(())
//! ```
//!
//! | You have | Use |
//! |---|---|
//! | Measurements | [`kraskov_mutual_information`] |
//! | Labels or counts | [`mutual_information_of_labels`], [`entropy_of_counts`] |
//! | Probabilities | [`Distribution`], [`JointTable`], [`ThreeWayTable`] |
//! | A feature of discrete data | [`FeatureMap`], [`JointTable::sufficiency_score`] |
//! | A mean and a covariance | [`Gaussian`] |
//! | A model whose samples are to be scored or chosen | [`Model`], [`Loss`], [`Search`] |
//!
//! "The paper" is "Features as Sufficient Statistics" (Geiger, Rudra and Maloney, 1997).
//! Every result is in nats; [`nats_to_bits`] converts.

mod cholesky;
mod cost;
mod counts;
mod distribution;
mod draws;
mod error;
mod gaussian;
mod kraskov;
mod loss;
mod model;
mod model_error;
mod nats;
mod observer;
mod rank_tree;
mod recondition;
mod search;
mod sufficiency;
mod table;

pub use cost::{Accuracy, Cost};
pub use counts::{entropy_of_counts, mutual_information_of_labels};
pub use distribution::Distribution;
pub use draws::Draws;
pub use error::Error;
pub use gaussian::Gaussian;
pub use kraskov::kraskov_mutual_information;
pub use loss::Loss;
pub use model::{Cavity, Curvature, Model, Posterior};
pub use model_error::ModelError;
pub use nats::nats_to_bits;
pub use observer::{Observer, Progress};
pub use recondition::Recondition;
pub use search::{Flip, Scope, Search, Stale, WindowVisitor};
pub use sufficiency::FeatureMap;
pub use table::{JointTable, ThreeWayTable};
