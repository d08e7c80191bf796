//! The loss of choosing among the samples of any one Gaussian process, whose samples have a few rows each.

mod block;
mod growth;
mod posterior;

pub use self::posterior::SurfacePosterior;
pub(crate) use self::{
    block::Block,
    growth::{Growth, Sites, Whole, drop_ratio, row_misfits},
    posterior::{Conditioning, model_error},
};
