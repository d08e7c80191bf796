//! Moving vertices onto the creases that cells have cut across.

use suffstat_numeric::parallel;

use crate::ImplicitField;
use crate::tuning::PARALLEL;
use crate::vector::{add_scaled, dot, norm, sub, unit};

/// Moves vertices from where the cells put them, if the field knows better. `links` joins them.
pub(super) fn settle_vertices<const D: usize>(
    field: &dyn ImplicitField<D>,
    vertices: &mut Vec<[f64; D]>,
    links: impl Iterator<Item = [u32; 2]>,
) {
    if field.has_creases() {
        sharpen(vertices, links, field);
        *vertices = parallel::map(vertices, |&vertex| field.restored(vertex));
    }
}

/// Of each link across a crease, the end nearer to it moves to where the two tangent planes meet.
/// The links stay as they are, so a closed mesh stays closed.
fn sharpen<const D: usize>(
    vertices: &mut [[f64; D]],
    links: impl Iterator<Item = [u32; 2]>,
    field: &dyn ImplicitField<D>,
) {
    let jets = parallel::map(vertices, |&vertex| field.jet(vertex));
    let mut moves: Vec<Option<[f64; D]>> = vec![None; vertices.len()];
    for ends in links.map(|link| link.map(|end| end as usize)) {
        let step = |own: usize, other: usize| {
            let (a, b) = (unit(jets[own].gradient)?, unit(jets[other].gradient)?);
            let (cosine, chord) = (dot(a, b), sub(vertices[other], vertices[own]));
            let (own_height, other_height) = (jets[own].value, jets[other].value - dot(b, chord));
            let across = (cosine * own_height - other_height) / (1.0 - cosine * cosine);
            let step = add_scaled(b.map(|x| across * x), -own_height - cosine * across, a);
            // Nearly opposed sheets meet too far off to tell where.
            ((-PARALLEL..PARALLEL).contains(&cosine) && norm(step) < norm(chord))
                .then_some((own, step))
        };
        let both = [step(ends[0], ends[1]), step(ends[1], ends[0])];
        if let Some((vertex, step)) =
            both.into_iter().flatten().min_by(|a, b| norm(a.1).total_cmp(&norm(b.1)))
        {
            moves[vertex] =
                Some(moves[vertex].filter(|old| norm(*old) < norm(step)).unwrap_or(step));
        }
    }
    // Stopping just short keeps two vertices that make for the same place apart.
    for (vertex, step) in vertices.iter_mut().zip(moves) {
        *vertex = add_scaled(*vertex, 0.98, step.unwrap_or([0.0; D]));
    }
}
