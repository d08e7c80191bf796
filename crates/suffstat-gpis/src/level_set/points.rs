//! A level set as loose points, in any dimension.

use suffstat_info::{ModelError, Observer};

use super::{
    field::Field,
    lattice::{Cells, Lattice},
    wavefront::{self, Edge},
};
use crate::vector::add_scaled;

/// One point in each cell that the zero level set crosses, for the pieces that pass near a seed.
pub(crate) fn points<const D: usize>(
    field: &dyn Field<D>,
    cells: &Cells<D>,
    seeds: &[[f64; D]],
    observer: &Observer,
) -> Result<Vec<[f64; D]>, ModelError> {
    let lattice = Lattice::new(cells);
    let (crossed, mut crossings) = wavefront::follow(field, &lattice, seeds, observer)?;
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
    Ok(crossed.iter().map(middle).collect())
}
