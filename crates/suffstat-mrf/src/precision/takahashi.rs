//! Selected inversion: the covariance on each front follows from that on its border.
//!
//! With the panel [A⁻¹; T], Σ_border,pivots = −Σ_border T and Σ_pivots = A⁻¹ − Tᵀ Σ_border,pivots.

use faer::{Accum, MatMut, Par, linalg::matmul::matmul};

use super::{
    Marginals,
    dissection::Front,
    frontal::{FrontalFactor, Panel, subtract_symmetric},
};

pub(super) fn marginals(factor: &FrontalFactor<'_>) -> Marginals {
    let _span = tracing::debug_span!("invert").entered();
    let (root, order) = (&factor.dissection.root, &factor.dissection.order);
    let (mut ordered, mut linked) =
        (vec![0.0; order.len()], vec![Covariance::default(); root.total.links]);
    invert(
        root,
        Subtree { panels: &factor.panels, variances: &mut ordered, linked: &mut linked },
        &[],
        0,
    );

    let mut variances = vec![0.0; order.len()];
    order.iter().zip(ordered).for_each(|(&pixel, variance)| variances[pixel as usize] = variance);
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

/// `parent` is the covariance on the parent's front, of which the lower triangle is valid.
fn invert(front: &Front, subtree: Subtree<'_>, parent: &[f64], parent_size: usize) {
    let (size, pivots, rows) = (front.size(), front.pivots, &front.rows_in_parent);
    let panels = front.split(subtree.panels, |e| e.entries);
    let mut entries = vec![0.0; size * size];
    for (j, &column) in rows.iter().enumerate() {
        let source = &parent[column as usize * parent_size..][..parent_size];
        let (before, below) = entries.split_at_mut((pivots + j) * size + pivots + j);
        below.iter_mut().zip(&rows[j..]).for_each(|(entry, &row)| *entry = source[row as usize]);
        for i in 0..j {
            before[(pivots + j) * size + pivots + i] = before[(pivots + i) * size + pivots + j];
        }
    }

    let Panel { inverse, transfer } = Panel::new(front, panels.own);
    let (mut own, _, mut cross, border) =
        MatMut::from_column_major_slice_mut(&mut entries, size, size).split_at_mut(pivots, pivots);
    matmul(cross.as_mut(), Accum::Replace, border.as_ref(), transfer, -1.0, Par::Seq);
    own.copy_from(inverse);
    subtract_symmetric(own, transfer.transpose(), cross.as_ref());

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
