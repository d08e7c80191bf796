//! Finding and mending given normals that point inward.
//!
//! Opposed normals close together are no fault in themselves: a thin wall has them. So nothing is
//! changed without evidence that no solid could give.

use std::array::from_fn;

use super::orient::{self, Facet, centroid, signed, step_std};
use super::site::Site;
use crate::plane::least_axis;
use crate::sample::sample;
use crate::vector::{add_scaled, dot, norm, sub};

/// The sites examined before deciding whether to examine them all.
const SAMPLE: usize = 4000;
/// Fewer normals than this say too little about one another.
const MIN_NORMALS: usize = 12;

/// Reverses the normals that point inward, and returns their number.
pub(super) fn mend<const D: usize>(sites: &mut [Site<D>], viewpoint: Option<[f64; D]>) -> usize {
    let mut facets = Facet::all(&sample(sites, SAMPLE));
    if facets.len() < MIN_NORMALS {
        return 0;
    }
    let mixed = has_mixed_signs(&facets);
    if !mixed && !is_inside_out(&facets, viewpoint) {
        return 0;
    }
    let given: Vec<_> = sites.iter().map(|site| site.normal).collect();
    if mixed {
        orient::like(sites, &given);
        facets = Facet::all(&sample(sites, SAMPLE));
    }
    if is_inside_out(&facets, viewpoint) {
        sites.iter_mut().for_each(|site| site.normal = site.normal.map(|n| signed(n, -1.0)));
    }
    sites.iter().zip(given).filter(|(site, given)| site.normal != *given).count()
}

/// Whether opposed normals share one sheet. Across a thin wall each point lies behind the other,
/// and across a slot in front; flipped normals show no such preference.
fn has_mixed_signs<const D: usize>(facets: &[Facet<D>]) -> bool {
    let step_limit = 2.0 * step_std(facets);
    let (mut on_sheet, mut opposed, mut walls, mut slots) = (0, 0, 0, 0);
    for facet in facets {
        let (mut against, mut along) = (0, 0);
        let (mut behind, mut ahead) = (0, 0);
        for other in facet.neighbours.iter().map(|&other| &facets[other]) {
            let chord = sub(other.point, facet.point);
            let (cosine, rounding) = (dot(facet.normal, other.normal), 1e-6 * norm(chord));
            let limit = step_limit.min(0.25 * norm(chord)) + rounding;
            if cosine.abs() < 0.8 || facet.step_to(other).abs() > limit {
                continue;
            }
            if cosine > 0.0 {
                along += 1;
                continue;
            }
            let heights = [dot(chord, facet.normal), -dot(chord, other.normal)];
            against += 1;
            behind += usize::from(heights.iter().all(|&height| height < -rounding));
            ahead += usize::from(heights.iter().all(|&height| height > rounding));
        }
        on_sheet += along + against;
        // One opposed neighbour may be chance; a point at odds with most of its sheet is not.
        if against >= D && against >= along {
            (opposed, walls, slots) = (opposed + against, walls + behind, slots + ahead);
        }
    }
    opposed > 2 * D + on_sheet / 2000 && 4 * walls.max(slots) <= 3 * opposed
}

/// Whether consistent normals face into a closed object, or away from the sensor of an open scan.
fn is_inside_out<const D: usize>(facets: &[Facet<D>], viewpoint: Option<[f64; D]>) -> bool {
    // The share of the solid angle that shows its front: 1 in a room, 0 outside a closed object.
    let facing = viewpoint.map_or(0.0, |viewpoint| {
        balance(facets.iter().map(|facet| {
            let sight = sub(viewpoint, facet.point);
            facet.area() * dot(facet.normal, sight) / norm(sight).powi(D as i32)
        }))
    });
    if !is_closed(facets) {
        return facing < -0.9;
    }
    let centre = centroid(facets.iter());
    let volume = balance(facets.iter().map(|f| f.area() * dot(f.normal, sub(f.point, centre))));
    volume < -0.25 && facing < 0.5
}

/// A closed surface's normals cancel, unlike a bowl's, and span every axis, unlike a bore's.
fn is_closed<const D: usize>(facets: &[Facet<D>]) -> bool {
    let area: f64 = facets.iter().map(Facet::area).sum();
    let (mut mean, mut spread) = ([0.0; D], [[0.0; D]; D]);
    for facet in facets {
        let (share, normal) = (facet.area() / area, facet.normal);
        mean = add_scaled(mean, share, normal);
        spread = from_fn(|row| add_scaled(spread[row], share * normal[row], normal));
    }
    norm(mean) < 0.3 && least_axis(spread).0[0] > 0.01
}

/// The sum of the finite terms over the sum of their sizes.
fn balance(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let terms = terms.filter(|term| term.is_finite());
    terms.clone().sum::<f64>() / terms.map(f64::abs).sum::<f64>().max(f64::MIN_POSITIVE)
}
