//! Selected inversion: the covariance on each front follows from that on its border.
//!
//! With the panel [A⁻¹; T], Σ_border,pivots = −Σ_border T and Σ_pivots = A⁻¹ − Tᵀ Σ_border,pivots.

use faer::{MatMut, MatRef};
use suffstat_numeric::dense::{add_product, subtract_symmetric};

use super::{
    border::{inherit_border, rim_block},
    frontal::Panel,
};
use crate::data::Front;

/// The lower triangle of the covariance on each diamond's rim.
pub(super) fn on_rims(root: &Front, panels: &[f64]) -> Vec<Vec<f64>> {
    let mut rims = vec![Vec::new(); root.total.diamonds];
    invert(root, panels, &mut rims, &[], 0);
    rims
}

/// Given a symmetric matrix's border block in `entries`, fills in the rest of its lower triangle as the
/// covariance's is filled in. The pivots' block starts from `own_part`.
pub(super) fn extend_to_pivots(
    front: &Front,
    entries: &mut [f64],
    own_part: MatRef<'_, f64>,
    transfer: MatRef<'_, f64>,
) {
    let matrix = MatMut::from_column_major_slice_mut(entries, front.size(), front.size());
    let (mut own, _, mut cross, border) = matrix.split_at_mut(front.pivots, front.pivots);
    add_product(cross.as_mut(), -1.0, border.as_ref(), transfer);
    own.copy_from(own_part);
    subtract_symmetric(own, transfer.transpose(), cross.as_ref());
}

/// `parent` is the covariance on the parent's front.
fn invert(
    front: &Front,
    panels: &[f64],
    rims: &mut [Vec<f64>],
    parent: &[f64],
    parent_size: usize,
) {
    let (size, panels) = (front.size(), front.split(panels, |e| e.entries));
    let Panel { inverse, transfer } = Panel::new(front, panels.own);
    let mut entries = inherit_border(front, parent, parent_size);
    extend_to_pivots(front, &mut entries, inverse, transfer);

    let rims = front.split_mut(rims, |e| e.diamonds);
    for (block, rim) in rims.own.iter_mut().zip(&front.rims) {
        *block = rim_block(rim, &entries, size);
    }
    let [left, right] = rims.children;
    front.descend(
        [(panels.children[0], left), (panels.children[1], right)],
        |child, (panels, rims)| invert(child, panels, rims, &entries, size),
    );
}
