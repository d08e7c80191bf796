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
//! | Draws of a state, of data and of a feature | [`sufficiency`] |
//! | Measurements, in any dimension | [`mutual_information`]; in a few, [`kraskov_mutual_information`] alone |
//! | Labels or counts | [`information_of_labels`], [`mutual_information_of_labels`], [`entropy_of_counts`] |
//! | Probabilities | [`Distribution`], [`JointTable`], [`ThreeWayTable`] |
//! | A feature of discrete data | [`FeatureMap`], [`JointTable::sufficiency_score`] |
//! | A mean and a covariance | [`Gaussian`] |
//! | A model whose samples are to be scored or chosen | [`Model`], [`Loss`], [`Search`]; [`check_model`] tests it |
//!
//! "The paper" is "Features as Sufficient Statistics" (Geiger, Rudra and Maloney, 1997).
//! Every result is in nats; [`nats_to_bits`] converts.

mod check;
mod cholesky;
mod cost;
mod discrepancy;
mod distribution;
mod error;
mod feature_map;
mod gaussian;
mod loss;
mod model;
mod model_error;
mod nats;
mod observer;
mod recondition;
mod sampled;
mod search;
mod table;

pub use check::{check_curvature, check_model};
pub use cost::{Accuracy, Cost};
pub use discrepancy::Discrepancy;
pub use distribution::Distribution;
pub use error::Error;
pub use feature_map::FeatureMap;
pub use gaussian::Gaussian;
pub use loss::Loss;
pub use model::{Cavity, Curvature, Model, Posterior};
pub use model_error::ModelError;
pub use nats::nats_to_bits;
pub use observer::{Observer, Progress};
pub use recondition::Recondition;
pub use sampled::{
    Bound, Draws, Estimate, Sufficiency, entropy_of_counts, information_of_labels,
    kraskov_mutual_information, mutual_information, mutual_information_of_labels, sufficiency,
};
pub use search::{Flip, Scope, Search, Stale, WindowVisitor};
pub use table::{JointTable, ThreeWayTable};
