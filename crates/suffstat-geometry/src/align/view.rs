//! What one group of points shows of the surface, on its own.

use suffstat_numeric::upper_median;

use crate::tuning::{FOOTPRINT, GRAZING, LEAST_NOISE, LINKS, ROUGH, SLENDER};
use crate::vector::{dot, norm, signed, sub};
use crate::{Measured, Neighbours, Plane, sample};

/// Points that share one pose, such as a frame's or a stroke's.
#[derive(Clone, Debug)]
pub struct Group<const D: usize> {
    /// In the world's frame.
    pub points: Vec<Measured<D>>,
    /// Where the sensor was. An error of its angle turns the points about this.
    pub pivot: [f64; D],
}

/// A point with its tangent plane.
#[derive(Clone, Copy)]
pub(super) struct Facet<const D: usize> {
    /// From the pivot.
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    /// Of the heights of its neighbours: their noise, and the surface's relief.
    pub(super) variance: f64,
    /// The distance within which those lie.
    pub(super) reach: f64,
}

pub(super) struct View<const D: usize> {
    pub(super) pivot: [f64; D],
    pub(super) facets: Vec<Facet<D>>,
    pub(super) tree: Neighbours<D>,
}

impl<const D: usize> View<D> {
    /// From at most so many of the points. Their neighbours are of the same group, so no error of pose blurs a plane.
    pub(super) fn new(group: &Group<D>, most: usize) -> Self {
        let points = sample(&group.points, most);
        let tree = Neighbours::of(&points, |one| one.point);
        let facet = |one: &Measured<D>| {
            let near = tree.k_nearest(one.point, if D == 2 { FOOTPRINT - 2 } else { LINKS });
            let around = near.iter().map(|near| points[near.index].point);
            let estimate = || {
                let plane = Plane::through(around.clone())?;
                let is_flat =
                    near.len() > 2 * D && plane.roughness() < ROUGH && plane.breadth() > SLENDER;
                // One curved line spans a plane too, which is seen edge-on.
                let cosine = dot(plane.normal, one.to_sensor?);
                (is_flat && (D == 2 || cosine.abs() > GRAZING))
                    .then_some(signed(plane.normal, cosine))
            };
            let normal = one.normal.or_else(estimate)?;
            let heights = around.map(|other| dot(sub(other, one.point), normal));
            let count = near.len() as f64;
            let mean = heights.clone().sum::<f64>() / count;
            let variance = heights.map(|height| (height - mean).powi(2)).sum::<f64>()
                / (count - D as f64).max(1.0);
            Some(Facet {
                point: sub(one.point, group.pivot),
                normal,
                variance,
                reach: near.last()?.distance(),
            })
        };
        let mut facets: Vec<_> = points.iter().filter_map(facet).collect();
        // So few neighbours can agree by chance.
        let usual = upper_median(facets.iter().map(|facet| facet.variance));
        for facet in &mut facets {
            facet.variance =
                facet.variance.midpoint(usual) + (LEAST_NOISE * norm(facet.point)).powi(2);
        }
        Self { pivot: group.pivot, tree: Neighbours::of(&facets, |facet| facet.point), facets }
    }
}
