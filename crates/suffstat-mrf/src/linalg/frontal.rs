//! The numeric half of the lattice factorisation: multifrontal block elimination.
//!
//! A front [A Bᵀ; B C] is stored as the panel [A⁻¹; T] with T = B A⁻¹, and hands C − T Bᵀ to its
//! parent. Solving and inverting then need only matrix products. Q is an M-matrix, so the terms of
//! each product have one sign and the explicit inverse loses no accuracy.

use faer::{MatMut, MatRef};
use suffstat_info::ModelError;
use suffstat_numeric::dense::{TRIANGULAR_FROM, dot, set_product, subtract_symmetric};

use super::{
    border::add_border,
    pivot_block::{BadPivot, invert_block},
    underflow::flush,
};
use crate::data::{Couplings, Dissection, Front};

pub(crate) struct FrontalFactor {
    pub(super) couplings: Couplings,
    pub(super) panels: Vec<f64>,
    pub(super) log_det: f64,
}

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

impl FrontalFactor {
    pub(super) fn new(couplings: &Couplings, data: &[f64]) -> Result<Self, ModelError> {
        let dissection = couplings.grid.dissection();
        let mut panels = dissection.take_storage();
        let diagonal = couplings.diagonal(data);
        let matrix = Matrix { diagonal: &diagonal, strengths: &couplings.strengths };
        let log_det = matrix.eliminate(&dissection.root, &dissection.order, &mut panels)?.log_det;
        Ok(Self { couplings: couplings.clone(), panels, log_det })
    }

    pub(super) fn solve(&self, values: &mut [f64]) {
        let Dissection { order, root, .. } = self.couplings.grid.dissection();
        for channel in values.chunks_exact_mut(order.len()) {
            let mut ordered: Vec<f64> =
                order.iter().map(|&pixel| channel[pixel as usize]).collect();
            forward(root, &self.panels, &mut ordered);
            backward(root, &self.panels, &mut ordered, &[]);
            order.iter().zip(ordered).for_each(|(&pixel, value)| channel[pixel as usize] = value);
        }
    }
}

impl Drop for FrontalFactor {
    fn drop(&mut self) {
        self.couplings.grid.dissection().return_storage(std::mem::take(&mut self.panels));
    }
}

struct Matrix<'a> {
    diagonal: &'a [f64],
    strengths: &'a [f64],
}

impl Matrix<'_> {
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
            entries[i * size + i] += self.diagonal[pixel as usize];
        }
        for link in &front.links {
            entries[link.column as usize * size + link.row as usize] -=
                self.strengths[link.slot as usize];
        }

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
    for (column, value) in panels.own.chunks_exact(front.size().max(1)).zip(values.own) {
        local[front.pivots..]
            .iter_mut()
            .zip(&column[front.pivots..])
            .for_each(|(entry, transfer)| *entry -= transfer * *value);
    }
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
    for (column, value) in panels.own.chunks_exact(front.size().max(1)).zip(values.own.iter_mut()) {
        *value = dot(column, &local);
    }
    local[..front.pivots].copy_from_slice(values.own);
    local[front.pivots..].iter_mut().for_each(|value| *value = -*value);
    let [left, right] = values.children;
    front.descend(
        [(panels.children[0], left), (panels.children[1], right)],
        |child, (panels, values)| backward(child, panels, values, &local),
    );
}
