//! Moving vertices onto the creases that cells have cut across.

use suffstat_numeric::parallel;

use super::jet::Jet;
use crate::vector::{add_scaled, dot, norm, sub, unit};

/// Normals that turn by more than about 30° along one link lie on two sheets.
const CREASE: f64 = 0.87;
/// Nearly opposed sheets meet too far off to tell where.
const FOLD: f64 = -0.85;

/// Of each link across a crease, the end nearer to it moves to where the two tangent planes meet.
/// The links stay as they are, so a closed mesh stays closed.
pub(super) fn sharpen<const D: usize>(
    vertices: &mut [[f64; D]],
    links: &[[u32; 2]],
    field: &(dyn Fn([f64; D]) -> Jet<D> + Sync),
) {
    let jets = parallel::map(vertices, |&vertex| field(vertex));
    let mut moves: Vec<Option<[f64; D]>> = vec![None; vertices.len()];
    for ends in links.iter().map(|link| link.map(|end| end as usize)) {
        let step = |own: usize, other: usize| {
            let (a, b) = (unit(jets[own].gradient)?, unit(jets[other].gradient)?);
            let (cosine, chord) = (dot(a, b), sub(vertices[other], vertices[own]));
            let (own_height, other_height) = (jets[own].value, jets[other].value - dot(b, chord));
            let across = (cosine * own_height - other_height) / (1.0 - cosine * cosine);
            let step = add_scaled(b.map(|x| across * x), -own_height - cosine * across, a);
            ((FOLD..CREASE).contains(&cosine) && norm(step) < norm(chord)).then_some((own, step))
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
