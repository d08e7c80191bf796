//! A level set as loose points, in any dimension.

use suffstat_info::Observer;

use super::{
    lattice::{Cells, Lattice},
    wavefront::{self, Edge},
};
use crate::{field::ImplicitField, vector::add_scaled};

pub(super) struct LoosePoints<const D: usize> {
    /// One in each cell that the level set crosses.
    pub(super) points: Vec<[f64; D]>,
    /// Whether it runs out of the cells' bounds.
    pub(super) is_open: bool,
}

/// Of the pieces of the zero level set that pass near a seed.
pub(super) fn loose_points<const D: usize>(
    field: &dyn ImplicitField<D>,
    cells: &Cells<D>,
    seeds: &[[f64; D]],
) -> LoosePoints<D> {
    let lattice = Lattice::new(cells);
    let (crossed, mut crossings) = wavefront::follow(field, &lattice, seeds, &Observer::default())
        .expect("nobody can stop it");
    let middle = |cell| {
        let (values, mut sum, mut count) = (crossings.values(cell), [0.0; D], 0.0);
        for (corner, axis) in (0..1 << D).flat_map(|corner| (0..D).map(move |axis| (corner, axis)))
        {
            // An edge is met from its lower corner; from the upper one, both ends are the same.
            if (values[corner] < 0.0) != (values[corner | 1 << axis] < 0.0) {
                let vertex = crossings.vertex(cell, Edge { corner, axis });
                sum = add_scaled(sum, 1.0, crossings.places[vertex as usize]);
                count += 1.0;
            }
        }
        lattice.point(sum.map(|x| x / count))
    };
    LoosePoints { points: crossed.iter().map(middle).collect(), is_open: crossings.is_open }
}
