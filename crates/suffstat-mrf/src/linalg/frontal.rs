//! Multifrontal block elimination of a lattice's skeleton.
//!
//! A front [A Bᵀ; B C] is stored as the panel [A⁻¹; T] with T = B A⁻¹, and hands C − T Bᵀ to its
//! parent. Solving and inverting then need only matrix products. Q is an M-matrix, so the terms of
//! each product have one sign and the explicit inverse loses no accuracy.

use faer::{MatMut, MatRef};
use suffstat_info::ModelError;
use suffstat_numeric::{
    dense::{TRIANGULAR_FROM, dot, set_product, subtract_symmetric},
    with_simd,
};

use super::{
    border::{add_border, add_rim},
    pivot_block::{BadPivot, invert_block},
    underflow::flush,
};
use crate::{
    data::{Dissection, Front},
    numeric::Lanes,
};

/// What an eliminated subtree leaves: its border's Schur complement, in the corner of its front.
struct SchurComplement {
    front: Vec<f64>,
    log_det: f64,
}

/// A front's stored panel.
pub(super) struct Panel<'a> {
    /// A⁻¹.
    pub(super) inverse: MatRef<'a, f64>,
    /// T.
    pub(super) transfer: MatRef<'a, f64>,
}

impl<'a> Panel<'a> {
    pub(super) fn new(front: &Front, entries: &'a [f64]) -> Self {
        let (inverse, transfer) =
            MatRef::from_column_major_slice(entries, front.size(), front.pivots)
                .split_at_row(front.pivots);
        Self { inverse, transfer }
    }
}

/// What is left of Q once the insides of the diamonds are eliminated.
pub(super) struct Skeleton<'a> {
    /// Each pixel's own precision.
    pub(super) data: &'a [f64],
    /// For each batch of diamonds, the lower triangle on their rims.
    pub(super) rims: Vec<&'a [Lanes]>,
}

/// Replaces `values`, which are in the skeleton's order, by the solution for them.
pub(super) fn solve(root: &Front, panels: &[f64], values: &mut [f64]) {
    forward(root, panels, values);
    backward(root, panels, values, &[]);
}

impl Skeleton<'_> {
    /// Writes the panels, and returns the log determinant.
    pub(super) fn factor(
        &self,
        dissection: &Dissection,
        panels: &mut [f64],
    ) -> Result<f64, ModelError> {
        Ok(self.eliminate(&dissection.root, &dissection.order, panels)?.log_det)
    }

    fn eliminate(
        &self,
        front: &Front,
        pixels: &[u32],
        panels: &mut [f64],
    ) -> Result<SchurComplement, ModelError> {
        let (pixels, panels) =
            (front.split(pixels, |e| e.pixels), front.split_mut(panels, |e| e.entries));
        let ([left_pixels, right_pixels], [left_panels, right_panels]) =
            (pixels.children, panels.children);
        let below = front.descend(
            [(left_pixels, left_panels), (right_pixels, right_panels)],
            |child, (pixels, panels)| self.eliminate(child, pixels, panels),
        );

        let (size, pivots) = (front.size(), front.pivots);
        let mut entries = vec![0.0; size * size];
        let mut log_det = 0.0;
        for (child, remainder) in front.children().iter().zip(below.into_iter().flatten()) {
            let remainder = remainder?;
            add_border(child, &remainder.front, &mut entries, size);
            log_det += remainder.log_det;
        }
        for (i, &pixel) in pixels.own.iter().enumerate() {
            entries[i * size + i] += self.data[pixel as usize];
        }
        front.rims.iter().for_each(|rim| add_rim(rim, &self.rims, &mut entries, size));

        let (a, _, b, c) = MatMut::from_column_major_slice_mut(&mut entries, size, size)
            .split_at_mut(pivots, pivots);
        let (mut inverse, mut transfer) =
            MatMut::from_column_major_slice_mut(panels.own, size, pivots).split_at_row_mut(pivots);
        log_det += invert_block(a.as_ref(), inverse.as_mut())
            .map_err(|BadPivot(row)| ModelError::Singular { sample: pixels.own[row] as usize })?;
        set_product(transfer.as_mut(), 1.0, b.as_ref(), inverse.as_ref());
        subtract_symmetric(c, transfer.as_ref(), b.as_ref().transpose());
        if size >= TRIANGULAR_FROM {
            flush(panels.own);
        }
        Ok(SchurComplement { front: entries, log_det })
    }
}

/// Carries the right-hand side up the tree; returns the front's, whose border part goes to the parent.
fn forward(front: &Front, panels: &[f64], values: &mut [f64]) -> Vec<f64> {
    let (panels, values) =
        (front.split(panels, |e| e.entries), front.split_mut(values, |e| e.pixels));
    let [left, right] = values.children;
    let below = front.descend(
        [(panels.children[0], left), (panels.children[1], right)],
        |child, (panels, values)| forward(child, panels, values),
    );
    let mut local = vec![0.0; front.size()];
    local[..front.pivots].copy_from_slice(values.own);
    for (child, carried) in front.children().iter().zip(below.into_iter().flatten()) {
        child
            .rows_in_parent
            .iter()
            .zip(&carried[child.pivots..])
            .for_each(|(&row, value)| local[row as usize] += value);
    }
    values.own.copy_from_slice(&local[..front.pivots]);
    with_simd(
        #[inline(always)]
        || {
            for (column, value) in panels.own.chunks_exact(front.size().max(1)).zip(values.own) {
                for (entry, transfer) in
                    local[front.pivots..].iter_mut().zip(&column[front.pivots..])
                {
                    *entry -= transfer * *value;
                }
            }
        },
    );
    local
}

/// Carries the solution down the tree, given that of the parent's front.
fn backward(front: &Front, panels: &[f64], values: &mut [f64], parent: &[f64]) {
    let (panels, values) =
        (front.split(panels, |e| e.entries), front.split_mut(values, |e| e.pixels));
    // x = A⁻¹ r − Tᵀ x_border is one dot product with each column of the panel.
    let mut local = Vec::with_capacity(front.size());
    local.extend_from_slice(values.own);
    local.extend(front.rows_in_parent.iter().map(|&row| -parent[row as usize]));
    with_simd(
        #[inline(always)]
        || {
            for (column, value) in
                panels.own.chunks_exact(front.size().max(1)).zip(values.own.iter_mut())
            {
                *value = dot(column, &local);
            }
        },
    );
    local[..front.pivots].copy_from_slice(values.own);
    local[front.pivots..].iter_mut().for_each(|value| *value = -*value);
    let [left, right] = values.children;
    front.descend(
        [(panels.children[0], left), (panels.children[1], right)],
        |child, (panels, values)| backward(child, panels, values, &local),
    );
}
