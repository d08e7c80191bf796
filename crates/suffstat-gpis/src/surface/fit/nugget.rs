//! The noise that close pairs of contacts show, whatever the surface does further off: a variogram's nugget.

use suffstat_geometry::{
    tuning::{DENSE, LEAST_NOISE, NOISE_BAND, SAME_FACE, STD_PER_MEDIAN},
    vector::{add_scaled, dot, sub, unit},
};
use suffstat_numeric::{parallel, upper_median};

use crate::surface::{
    process::{Site, diagonal, samples_of},
    tuning::{CLOSE_PAIRS, CONFIRMATION},
};

/// The std of a contact along its normal, if the pairs that lie nearest along the surface show it to be far less
/// than the estimate, `noise_std`. Without measured normals, the evidence can take a thin object's whole shape for
/// noise about a flat sheet. A dense scan leaves it no such choice.
pub(super) fn lesser_noise<const D: usize>(sites: &[Site<D>], noise_std: f64) -> Option<f64> {
    let contacts: Vec<_> = samples_of(sites).take(DENSE + 1).collect();
    if contacts.len() > DENSE || !contacts.iter().all(|site| site.has_estimated_normal()) {
        return None;
    }
    // Of each contact and its nearest later one: their squared distances along the surface and across it.
    let nearest = parallel::tabulate(contacts.len(), |own| {
        let (point, normal) = (contacts[own].point, contacts[own].normal.direction()?);
        let is_apart =
            |other: &&&Site<D>| other.group.is_none() || other.group != contacts[own].group;
        let pairs = contacts[own + 1..].iter().filter(is_apart).filter_map(|other| {
            let theirs =
                other.normal.direction().filter(|&theirs| dot(theirs, normal) > SAME_FACE)?;
            let chord = sub(other.point, point);
            let step = dot(chord, unit(add_scaled(normal, 1.0, theirs))?);
            (step.abs() < CONFIRMATION * noise_std)
                .then(|| [dot(chord, chord) - step * step, step * step])
        });
        pairs.min_by(|a, b| a[0].total_cmp(&b[0]))
    });
    let mut pairs: Vec<_> = nearest.into_iter().flatten().collect();
    pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pairs.truncate((CLOSE_PAIRS * contacts.len() as f64) as usize);
    let nugget = STD_PER_MEDIAN * (0.5 * upper_median(pairs.iter().map(|pair| pair[1]))).sqrt();
    // The logarithm of that has a standard error of 1.17 over the root of the number of pairs.
    let is_less = (noise_std / nugget).ln() > NOISE_BAND * 1.17 / (pairs.len() as f64).sqrt();
    // Coordinates that were rounded coarsely agree exactly.
    (is_less && nugget > LEAST_NOISE * diagonal(sites)).then_some(nugget)
}
