//! The exact derivative of the skeleton's covariance when the diagonal of Q changes.
//!
//! Each step of the elimination and of the selected inversion is differentiated; a dot marks a derivative.

use faer::{MatMut, MatRef};
use suffstat_numeric::dense::{add_product, set_product, subtract_symmetric};

use super::{
    border::{add_border, add_rim, inherit_border, rim_block},
    frontal::Panel,
    takahashi::extend_to_pivots,
    underflow::flush,
};
use crate::{
    data::{Dissection, Front},
    numeric::{Dual, Lanes},
};

/// The lower triangle of the covariance on each diamond's rim, with its derivative. That of the skeleton's matrix
/// is `filling` on the diagonal, and `rims` for each batch of diamonds.
pub(super) fn on_rims(
    dissection: &Dissection,
    panels: &[f64],
    filling: &[f64],
    rims: &[&[Lanes]],
) -> Vec<Dual<Vec<f64>>> {
    let (root, mut storage) = (&dissection.root, dissection.take_storage());
    eliminate(root, panels, &dissection.on_skeleton(filling), rims, &mut storage.panels);
    let mut blocks = vec![Dual::default(); root.total.diamonds];
    invert(root, [panels, &storage.panels], &mut blocks, [&[], &[]], 0);
    dissection.return_storage(storage);
    blocks
}

/// Stores the derivative of each panel, and returns that of the front.
fn eliminate(
    front: &Front,
    panels: &[f64],
    filling: &[f64],
    rims: &[&[Lanes]],
    tangents: &mut [f64],
) -> Vec<f64> {
    let (panels, filling) =
        (front.split(panels, |e| e.entries), front.split(filling, |e| e.pixels));
    let tangents = front.split_mut(tangents, |e| e.entries);
    let [left, right] = tangents.children;
    let below = front.descend([(0, left), (1, right)], |child, (side, tangents)| {
        eliminate(child, panels.children[side], filling.children[side], rims, tangents)
    });
    let (size, pivots) = (front.size(), front.pivots);
    let mut entries = vec![0.0; size * size];
    for (child, remainder) in front.children().iter().zip(below.into_iter().flatten()) {
        add_border(child, &remainder, &mut entries, size);
    }
    front.rims.iter().for_each(|rim| add_rim(rim, rims, &mut entries, size));
    for (j, own) in filling.own.iter().enumerate() {
        entries[j * size + j] += own;
        (0..j).for_each(|i| entries[j * size + i] = entries[i * size + j]);
    }

    // With G = Ḃ − T Ȧ: the panel's derivative is [−A⁻¹ Ȧ; G] A⁻¹, and the border's is Ċ − Ḃ Tᵀ − T Gᵀ.
    let Panel { inverse, transfer } = Panel::new(front, panels.own);
    let (dotted, rest) =
        MatMut::from_column_major_slice_mut(&mut entries, size, size).split_at_col_mut(pivots);
    let ((a, b), mut c) = (dotted.as_ref().split_at_row(pivots), rest.get_mut(pivots.., ..));
    let mut stacked = vec![0.0; size * pivots];
    let mut stacked = MatMut::from_column_major_slice_mut(&mut stacked, size, pivots);
    stacked.as_mut().get_mut(pivots.., ..).copy_from(b);
    add_product(
        stacked.as_mut(),
        -1.0,
        MatRef::from_column_major_slice(panels.own, size, pivots),
        a,
    );
    subtract_symmetric(c.as_mut(), b, transfer.transpose());
    subtract_symmetric(c, transfer, stacked.as_ref().get(pivots.., ..).transpose());
    set_product(
        MatMut::from_column_major_slice_mut(tangents.own, size, pivots),
        1.0,
        stacked.as_ref(),
        inverse,
    );
    flush(tangents.own);
    entries
}

/// Each pair is a value and its derivative.
fn invert(
    front: &Front,
    panels: [&[f64]; 2],
    result: &mut [Dual<Vec<f64>>],
    parent: [&[f64]; 2],
    parent_size: usize,
) {
    let (size, pivots) = (front.size(), front.pivots);
    let panels = panels.map(|panels| front.split(panels, |e| e.entries));
    let [panel, dotted_panel] = [0, 1].map(|layer| Panel::new(front, panels[layer].own));
    let [mut covariance, mut dotted] =
        parent.map(|parent| inherit_border(front, parent, parent_size));
    extend_to_pivots(front, &mut covariance, panel.inverse, panel.transfer);

    // The product rule adds −Σ_border Ṫ to the cross block, and −Ṫᵀ Σ_cross to the pivots' block.
    let (_, _, cross, border) =
        MatRef::from_column_major_slice(&covariance, size, size).split_at(pivots, pivots);
    let dotted_cross =
        MatMut::from_column_major_slice_mut(&mut dotted, size, size).get_mut(pivots.., ..pivots);
    set_product(dotted_cross, -1.0, border, dotted_panel.transfer);
    extend_to_pivots(front, &mut dotted, dotted_panel.inverse, panel.transfer);
    let dotted_own =
        MatMut::from_column_major_slice_mut(&mut dotted, size, size).get_mut(..pivots, ..pivots);
    subtract_symmetric(dotted_own, dotted_panel.transfer.transpose(), cross);

    let result = front.split_mut(result, |e| e.diamonds);
    for (block, rim) in result.own.iter_mut().zip(&front.rims) {
        *block =
            Dual { value: rim_block(rim, &covariance, size), slope: rim_block(rim, &dotted, size) };
    }
    let [left, right] = result.children;
    front.descend([(0, left), (1, right)], |child, (side, result)| {
        invert(
            child,
            [0, 1].map(|layer| panels[layer].children[side]),
            result,
            [&covariance, &dotted],
            size,
        )
    });
}
