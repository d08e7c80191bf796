//! Markov chains and lattices with exact marginals.
//!
//! A [`GaussianField`] puts the edge-preserving prior of Geiger, Rudra and Maloney on a signal or an
//! image. It is a [`Model`](suffstat_info::Model), so any subset of its samples can be scored:
//!
//! ```
//! use suffstat_mrf::info::{Loss, Model};
//! use suffstat_mrf::{GaussianField, Interpolation, Samples};
//!
//! let samples = Samples::signal(vec![0.1, 0.0, 0.1, 5.0, 5.1, 4.9])?;
//! let field = GaussianField::builder(&samples).noise_std(0.1).build()?;
//! let loss = Loss::new(&field)?;
//! assert!(loss.of_subset(&[1, 4])?.value < loss.of_subset(&[0, 1])?.value);
//!
//! let posterior = field.condition(&field.subset_weights(&[1, 4])?)?;
//! println!("{:?} ± {:?}", posterior.mean(), posterior.std());
//! println!("{:?}", Interpolation::new(&samples).keep(&[1, 4])?.values());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The layers, lowest first. Each imports only from those before it.
mod error;

mod numeric;

mod data;

mod linalg;

mod model;

mod search;

mod features;

pub use data::{Grid, Samples};
pub use error::Error;
pub use features::{Change, ChangeKind, Keypoint, KeypointKind, Keypoints, Segments, Sketch};
pub use model::discrete::{DiscreteChain, DiscretePosterior, Misfit, StandardMisfit};
pub use model::gaussian::{FieldBuilder, FieldParameters, FieldPosterior, GaussianField};
pub use model::holes::{Filling, Guess, MovedHoles, Question, Rival};
pub use model::interpolation::{
    Between, ChannelFit, Interpolation, KeptSamples, Kind, Restoration, Triangles, Wrap,
};
pub use model::sampling::{
    Convergence, Estimate, Gibbs, GibbsMoments, effective_sample_size, r_hat,
};
pub use search::{Aim, Settled, StreamThinner, Triangulation};
pub use suffstat_info as info;
