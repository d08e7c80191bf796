//! Mending the signs of given normals.
//!
//! Normals that face inward or each other are no fault in themselves: a room and a thin wall have them.
//! So nothing is changed without evidence that no solid could give.

use super::Orientation;
use super::facet::{Facet, step_std};
use super::orient::{self, Trust};
use super::sensor::Sensor;
use super::site::{Site, signed};
use crate::sample::sample;
use crate::vector::{dot, norm, sub};

/// The sites examined before deciding whether to examine them all.
const SAMPLE: usize = 4000;
/// Fewer normals than this say too little about one another.
const MIN_NORMALS: usize = 12;
/// Noise can turn a normal this far, as a cosine, away from a grazing ray.
const GRAZING: f64 = 0.25;

/// Reverses the normals that their rays contradict, and returns their number.
pub(super) fn face_rays<const D: usize>(sites: &mut [Site<D>], sensor: Sensor<D>) -> usize {
    let cosine = |site: &Site<D>| Some(dot(site.normal?, sensor.sight(site)?));
    let below = |limit: f64| sites.iter().filter_map(cosine).filter(|&c| c < limit).count();
    // Where many signs are plainly wrong, those at grazing rays deserve no belief either.
    let limit = if 10 * below(-GRAZING) > below(f64::INFINITY) { 0.0 } else { -GRAZING };
    let mut count = 0;
    for site in sites.iter_mut().filter(|site| cosine(site).is_some_and(|cosine| cosine < limit)) {
        site.normal = site.normal.map(|normal| signed(normal, -1.0));
        count += 1;
    }
    count
}

/// Makes mixed signs consistent, turns them outward if that is asked for, and returns the number
/// reversed.
pub(super) fn mend<const D: usize>(sites: &mut [Site<D>], orientation: Orientation) -> usize {
    let facets = Facet::all(&sample(sites, SAMPLE));
    let is_mixed = facets.len() >= MIN_NORMALS && has_mixed_signs(&facets);
    if !is_mixed && orientation == Orientation::Given {
        return 0;
    }
    let normals = |sites: &[Site<D>]| sites.iter().map(|site| site.normal).collect::<Vec<_>>();
    let given = normals(sites);
    if is_mixed {
        orient::like(sites, &given, Trust::Majority);
    }
    if orientation == Orientation::Outward {
        let consistent = normals(sites);
        orient::like(sites, &consistent, Trust::Relative);
    }
    sites.iter().zip(given).filter(|(site, given)| site.normal != *given).count()
}

/// Whether opposed normals share a sheet of no thickness. Across a wall, however thin, opposed points
/// lie behind one another more often than not, and across a slot in front. Flipped normals show no
/// such preference.
fn has_mixed_signs<const D: usize>(facets: &[Facet<D>]) -> bool {
    let step_limit = 2.0 * step_std(facets);
    let (mut on_sheet, mut opposed, mut dissenters, mut lean) = (0, 0, 0.0_f64, 0.0_f64);
    for facet in facets {
        let (mut against, mut along, mut height) = (0, 0, 0.0);
        for other in facet.neighbours.iter().map(|&other| &facets[other]) {
            let cosine = dot(facet.normal, other.normal);
            if cosine.abs() < 0.8 {
                continue;
            }
            let (step, length) = (facet.step_to(other), norm(sub(other.point, facet.point)));
            let rounding = 1e-4 * length;
            let shares_sheet = step.abs() <= step_limit.min(0.25 * length) + rounding;
            along += usize::from(shares_sheet && cosine > 0.0);
            against += usize::from(shares_sheet && cosine < 0.0);
            if cosine < 0.0 && step.abs() > rounding {
                height += step;
            }
        }
        on_sheet += along + against;
        // One opposed neighbour may be chance; a point at odds with most of its sheet is not.
        if against >= D && against >= along {
            opposed += against;
            dissenters += 1.0;
            lean += if height == 0.0 { 0.0 } else { height.signum() };
        }
    }
    let by_chance = (0.5 * dissenters).min(3.0 * dissenters.sqrt());
    opposed > 2 * D + on_sheet / 2000 && lean.abs() <= by_chance
}
