//! The Gaussian chain and lattice: parameters, posteriors, and what the paper asks of them.

mod builder;
mod curvature;
mod estimate;
mod field;
mod graded;
mod group;
mod mode;
mod posterior;
mod renormalise;

pub use self::{
    builder::FieldBuilder,
    field::{FieldParameters, GaussianField},
    posterior::FieldPosterior,
};
pub(crate) use self::{estimate::Differences, field::Field, group::GroupPosterior};
pub(crate) use posterior::summed;
