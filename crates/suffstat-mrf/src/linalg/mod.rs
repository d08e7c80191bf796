//! Linear algebra on a posterior precision Q = diag(data) + Laplacian.

mod any_size;
mod batch;
mod border;
mod conjugate;
mod factor;
mod frontal;
mod lattice;
mod marginals;
mod multigrid;
mod pivot_block;
mod smoother;
mod sweep;
mod takahashi;
mod tangent;
#[cfg(test)]
mod tests;
mod tiles;
mod underflow;

pub(crate) use self::{
    any_size::{solve, variances},
    conjugate::conjugate_gradients,
    factor::Factor,
    marginals::Marginals,
    pivot_block::invert_block,
    smoother::{Smoothed, smooth},
    tiles::{Tile, Tiling},
};
