//! Products, triangular solves and eigenvectors from faer, on one thread unless stated.
//!
//! faer's kernels are generic, so each crate that calls one compiles it again. Behind these functions they are
//! compiled once, however many crates use a generic model.

use faer::{
    Accum, ColRef, Mat, MatMut, MatRef, Par,
    diag::Diag,
    dyn_stack::{MemBuffer, MemStack},
    linalg::{
        evd,
        matmul::{
            matmul,
            triangular::{self, BlockStructure},
        },
        triangular_solve,
    },
};

/// Below this size a full product is quicker than a triangular one.
pub const TRIANGULAR_FROM: usize = 48;

/// Adds `factor * left * right` to `sum`.
#[inline(never)]
pub fn add_product(
    sum: MatMut<'_, f64>,
    factor: f64,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
) {
    matmul(sum, Accum::Add, left, right, factor, Par::Seq);
}

/// Replaces `target` by `factor * left * right`.
#[inline(never)]
pub fn set_product(
    target: MatMut<'_, f64>,
    factor: f64,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
) {
    matmul(target, Accum::Replace, left, right, factor, Par::Seq);
}

/// `target -= left * right` for a symmetric product; only the lower triangle is sure to be updated.
#[inline(never)]
pub fn subtract_symmetric(target: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    match target.nrows() < TRIANGULAR_FROM {
        true => add_product(target, -1.0, left, right),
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

/// Replaces `right` by `lower`⁻¹ `right`.
#[inline(never)]
pub fn solve_lower(lower: MatRef<'_, f64>, right: MatMut<'_, f64>) {
    triangular_solve::solve_lower_triangular_in_place(lower, right, Par::Seq);
}

/// Replaces `right` by `upper`⁻¹ `right`.
#[inline(never)]
pub fn solve_upper(upper: MatRef<'_, f64>, right: MatMut<'_, f64>) {
    triangular_solve::solve_upper_triangular_in_place(upper, right, Par::Seq);
}

/// `a`ᵀ `b`.
#[inline(never)]
pub fn inner_product(a: ColRef<'_, f64>, b: ColRef<'_, f64>) -> f64 {
    a.transpose() * b
}

/// The sum of the squares.
#[inline(never)]
pub fn squared_norm(column: ColRef<'_, f64>) -> f64 {
    column.squared_norm_l2()
}

/// The matrix cut into blocks of `width` columns, and what is left over.
pub fn column_blocks(matrix: MatMut<'_, f64>, width: usize) -> Vec<MatMut<'_, f64>> {
    let (mut rest, mut blocks) = (matrix, Vec::new());
    while rest.ncols() > 0 {
        let width = width.min(rest.ncols());
        let (block, after) = rest.split_at_col_mut(width);
        blocks.push(block);
        rest = after;
    }
    blocks
}

/// A dot product in lanes, so that it uses vector instructions and still has one order.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The eigenvalues of a symmetric matrix, in ascending order, and a column for each eigenvector.
#[inline(never)]
pub fn eigenvectors(matrix: MatRef<'_, f64>) -> Option<(Vec<f64>, Mat<f64>)> {
    let size = matrix.nrows();
    let (mut values, mut vectors) = (Diag::<f64>::zeros(size), Mat::zeros(size, size));
    if size > 0 {
        let needed = evd::self_adjoint_evd_scratch::<f64>(
            size,
            evd::ComputeEigenvectors::Yes,
            Par::Seq,
            Default::default(),
        );
        let mut scratch = MemBuffer::new(needed);
        evd::self_adjoint_evd(
            matrix,
            values.as_mut(),
            Some(vectors.as_mut()),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .ok()?;
    }
    Some((values.column_vector().iter().copied().collect(), vectors))
}

/// The product, in blocks of rows on threads.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    const ROWS: usize = 128;
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    crate::parallel::tasks(column_blocks(result.as_mut().transpose_mut(), ROWS), |block, rows| {
        let left = left.subrows(block * ROWS, rows.ncols());
        add_product(rows.transpose_mut(), 1.0, left, right);
    });
    result
}
