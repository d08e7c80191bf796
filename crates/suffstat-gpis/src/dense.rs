//! faer's kernels, on one thread.
//!
//! They are generic, so each crate that calls one compiles it again. Behind these functions they are
//! compiled once, however many crates use a generic model.

use faer::{
    Accum, ColRef, MatMut, MatRef, Par,
    linalg::{matmul::matmul, triangular_solve},
};

/// Adds `factor` times the product of `left` and `right` to `sum`.
#[inline(never)]
pub(crate) fn add_product(
    sum: MatMut<'_, f64>,
    factor: f64,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
) {
    matmul(sum, Accum::Add, left, right, factor, Par::Seq);
}

/// Replaces `right` by `lower`⁻¹ `right`.
#[inline(never)]
pub(crate) fn solve_lower(lower: MatRef<'_, f64>, right: MatMut<'_, f64>) {
    triangular_solve::solve_lower_triangular_in_place(lower, right, Par::Seq);
}

/// Replaces `right` by `upper`⁻¹ `right`.
#[inline(never)]
pub(crate) fn solve_upper(upper: MatRef<'_, f64>, right: MatMut<'_, f64>) {
    triangular_solve::solve_upper_triangular_in_place(upper, right, Par::Seq);
}

#[inline(never)]
pub(crate) fn inner_product(a: ColRef<'_, f64>, b: ColRef<'_, f64>) -> f64 {
    a.transpose() * b
}

#[inline(never)]
pub(crate) fn squared_norm(column: ColRef<'_, f64>) -> f64 {
    column.squared_norm_l2()
}

/// The matrix cut into blocks of `width` columns, and what is left over.
pub(crate) fn column_blocks(matrix: MatMut<'_, f64>, width: usize) -> Vec<MatMut<'_, f64>> {
    let (mut rest, mut blocks) = (matrix, Vec::new());
    while rest.ncols() > 0 {
        let width = width.min(rest.ncols());
        let (block, after) = rest.split_at_col_mut(width);
        blocks.push(block);
        rest = after;
    }
    blocks
}
