//! Selected inversion: the covariance on each front follows from that on its border.
//!
//! With the panel [A⁻¹; T], Σ_border,pivots = −Σ_border T and Σ_pivots = A⁻¹ − Tᵀ Σ_border,pivots.

use faer::{MatMut, MatRef};
use suffstat_numeric::dense::{add_product, subtract_symmetric};

use super::{
    border::inherit_border,
    frontal::{FrontalFactor, Panel},
    marginals::Marginals,
};
use crate::data::Front;

pub(super) fn marginals(factor: &FrontalFactor) -> Marginals {
    let _span = tracing::debug_span!("invert").entered();
    let dissection = factor.couplings.grid.dissection();
    let (root, order) = (&dissection.root, &dissection.order);
    let (mut ordered, mut linked) =
        (vec![0.0; order.len()], vec![Covariance::default(); root.total.links]);
    invert(
        root,
        Subtree { panels: &factor.panels, variances: &mut ordered, linked: &mut linked },
        &[],
        0,
    );

    let variances = dissection.by_pixel(ordered);
    let (count, width) = (order.len(), factor.couplings.grid.width());
    let mut prior_shares = vec![0.0; count];
    for Covariance { slot, value } in linked {
        let ends =
            if slot < count { [slot, slot + 1] } else { [slot - count, slot - count + width] };
        for end in ends {
            prior_shares[end] += factor.couplings.strengths[slot] * (variances[end] - value);
        }
    }
    Marginals { variances, prior_shares }
}

/// The covariance of two neighbours.
#[derive(Clone, Copy, Default)]
struct Covariance {
    slot: usize,
    value: f64,
}

struct Subtree<'a> {
    panels: &'a [f64],
    variances: &'a mut [f64],
    linked: &'a mut [Covariance],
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
fn invert(front: &Front, subtree: Subtree<'_>, parent: &[f64], parent_size: usize) {
    let (size, panels) = (front.size(), front.split(subtree.panels, |e| e.entries));
    let Panel { inverse, transfer } = Panel::new(front, panels.own);
    let mut entries = inherit_border(front, parent, parent_size);
    extend_to_pivots(front, &mut entries, inverse, transfer);

    let (variances, linked) = (
        front.split_mut(subtree.variances, |e| e.pixels),
        front.split_mut(subtree.linked, |e| e.links),
    );
    variances
        .own
        .iter_mut()
        .enumerate()
        .for_each(|(i, variance)| *variance = entries[i * size + i]);
    for (covariance, link) in linked.own.iter_mut().zip(&front.links) {
        *covariance = Covariance {
            slot: link.slot as usize,
            value: entries[link.column as usize * size + link.row as usize],
        };
    }
    let ([left_variances, right_variances], [left_linked, right_linked]) =
        (variances.children, linked.children);
    let left =
        Subtree { panels: panels.children[0], variances: left_variances, linked: left_linked };
    let right =
        Subtree { panels: panels.children[1], variances: right_variances, linked: right_linked };
    front.descend([left, right], |child, subtree| invert(child, subtree, &entries, size));
}
