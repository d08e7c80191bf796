//! Products of dense blocks. Only this file instantiates faer's kernels, and each of them once.

use faer::{
    Accum, MatMut, MatRef, Par,
    linalg::matmul::{
        matmul,
        triangular::{self, BlockStructure},
    },
};

/// Below this size a full product is quicker than a triangular one.
pub(super) const TRIANGULAR_FROM: usize = 48;

/// Adds `scale * left * right` to `target`, or replaces it by that.
#[inline(never)]
pub(crate) fn multiply_blocks(
    target: MatMut<'_, f64>,
    accum: Accum,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
    scale: f64,
) {
    matmul(target, accum, left, right, scale, Par::Seq);
}

/// `target -= left * right` for a symmetric product; only the lower triangle is sure to be updated.
#[inline(never)]
pub(super) fn subtract_symmetric(
    target: MatMut<'_, f64>,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
) {
    use BlockStructure::{Rectangular, TriangularLower};
    match target.nrows() < TRIANGULAR_FROM {
        true => multiply_blocks(target, Accum::Add, left, right, -1.0),
        false => triangular::matmul(
            target,
            TriangularLower,
            Accum::Add,
            left,
            Rectangular,
            right,
            Rectangular,
            -1.0,
            Par::Seq,
        ),
    }
}
