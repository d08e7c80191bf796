//! The piece of surface that each point of a cloud stands for.

use std::f64::consts::PI;

use suffstat_numeric::parallel;

use crate::tuning::{FOOTPRINT, MAX_FOOTPRINT, SLENDER};
use crate::{Neighbour, Neighbours, Plane};

/// The piece of surface that one point stands for.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The distance within which the point has neighbours in every direction of the surface.
    pub radius: f64,
    /// Its share of the surface: an area, or in 2-D a length.
    pub area: f64,
}

/// The `count` points nearest to `at`, or more until they span the surface's directions, as those of one
/// scan line do not. Points on a line all the way give just the `count`.
fn spanning<const D: usize>(
    points: &[[f64; D]],
    tree: &Neighbours<D>,
    at: [f64; D],
    count: usize,
) -> Vec<Neighbour> {
    let spans = |near: &Vec<Neighbour>| {
        let plane = || Plane::through(near.iter().map(|found| points[found.index]));
        D == 2 || plane().is_some_and(|plane| plane.breadth() > SLENDER)
    };
    let sizes = std::iter::successors(Some(count), |&size| {
        (2 * size <= MAX_FOOTPRINT && size < points.len()).then_some(2 * size)
    });
    sizes
        .map(|size| tree.k_nearest(at, size))
        .find(spans)
        .unwrap_or_else(|| tree.k_nearest(at, count))
}

/// `tree` holds the `points`. A point that is alone has a footprint of no size.
pub fn footprints<const D: usize>(points: &[[f64; D]], tree: &Neighbours<D>) -> Vec<Footprint> {
    let count = if D == 2 { FOOTPRINT / 2 + 1 } else { FOOTPRINT };
    let spans = parallel::map(points, |&point| spanning(points, tree, point, count));
    parallel::map(&spans, |span| {
        // At the rim of scattered points a ring can be slender by chance. On a scan line, all are.
        let ring = &span[..count.min(span.len())];
        let slender = ring.iter().filter(|near| spans[near.index].len() > count).count();
        let near = if 2 * slender > ring.len() { span } else { ring };
        let radius = near.last().map_or(0.0, |far| far.distance());
        let ball = if D == 2 { 2.0 * radius } else { PI * radius * radius };
        Footprint { radius, area: ball / (near.len().max(2) - 1) as f64 }
    })
}
