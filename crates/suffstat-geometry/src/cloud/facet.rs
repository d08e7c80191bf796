//! Points with normals, and how those of neighbours compare.

use std::f64::consts::PI;

use suffstat_numeric::{parallel, quantile};

use super::point::CloudPoint;
use crate::index::{Dipole, Neighbours};
use crate::tuning::LINKS;
use crate::vector::{add_scaled, dot, norm, signed, sub};

/// A point with a normal, and its neighbours among such points.
pub(super) struct Facet<const D: usize> {
    /// Its place among the sites.
    pub(super) place: usize,
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    pub(super) neighbours: Vec<usize>,
    /// The distance to the farthest neighbour.
    pub(super) radius: f64,
}

impl<const D: usize> Facet<D> {
    pub(super) fn all(sites: &[CloudPoint<D>]) -> Vec<Self> {
        let facet = |(place, site): (usize, &CloudPoint<D>)| {
            let (point, normal) = (site.point, site.normal?);
            Some(Self { place, point, normal, neighbours: Vec::new(), radius: 0.0 })
        };
        let mut facets: Vec<_> = sites.iter().enumerate().filter_map(facet).collect();
        let tree = Neighbours::new(&facets.iter().map(|facet| facet.point).collect::<Vec<_>>());
        // In a small cloud, so many links would reach right round the object.
        let links = (facets.len() / 10).clamp(2 * D, LINKS);
        let nears = parallel::map(&facets, |facet| tree.k_nearest(facet.point, links + 1));
        facets.iter_mut().zip(nears).for_each(|(facet, near)| {
            facet.radius = near.last().map_or(0.0, |found| found.squared_distance.sqrt());
            facet.neighbours = near.iter().skip(1).map(|found| found.index).collect();
        });
        facets
    }

    /// The share of the surface that this point stands for: in 2-D, a length.
    pub(super) fn area(&self) -> f64 {
        let ball = if D == 2 { 2.0 * self.radius } else { PI * self.radius * self.radius };
        ball / self.neighbours.len().max(1) as f64
    }

    /// With the normal reversed if `side` is negative.
    pub(super) fn dipole(&self, side: f64) -> Dipole<D> {
        Dipole { point: self.point, moment: signed(self.normal, side).map(|x| x * self.area()) }
    }

    /// How far the other lies above the sheet through this one. It is zero on any sphere, so it
    /// measures noise, not curvature.
    pub(super) fn step_to(&self, other: &Self) -> f64 {
        let sum = add_scaled(self.normal, dot(self.normal, other.normal).signum(), other.normal);
        dot(sub(other.point, self.point), sum) / norm(sum)
    }

    /// From 1 if the normals agree to -1 if one is reversed. Mirroring a normal in the plane
    /// halfway between the points gives the other on a sphere, over an edge and through a thin
    /// wall alike. Points within the `blur` of each other have no direction between them.
    pub(super) fn agreement(&self, other: &Self, blur: f64) -> f64 {
        let chord = sub(other.point, self.point);
        let tilt = dot(self.normal, chord) * dot(other.normal, chord);
        let length = (dot(chord, chord) + blur * blur).max(f64::MIN_POSITIVE);
        dot(self.normal, other.normal) - 2.0 * tilt / length
    }

    /// Measured normals can show a wall thinner than the spacing of the points, where mirroring
    /// fails: parallel sheets so close are more often a wall's faces than a stair's treads.
    pub(super) fn measured_agreement(&self, other: &Self, blur: f64) -> f64 {
        let (cosine, mirrored) = (dot(self.normal, other.normal), self.agreement(other, blur));
        let thinnest = blur.max(0.1 * norm(sub(other.point, self.point)));
        let apart = (thinnest..0.3 * self.radius).contains(&self.step_to(other).abs());
        if apart && cosine.abs() > 0.99 && mirrored * cosine > 0.0 {
            -0.8 * cosine
        } else {
            mirrored
        }
    }
}

/// The robust standard deviation of the steps between neighbours.
pub(super) fn step_std<const D: usize>(facets: &[Facet<D>]) -> f64 {
    let steps = facets.iter().flat_map(|facet| {
        facet.neighbours.iter().take(2 * D).map(|&other| facet.step_to(&facets[other]).abs())
    });
    // Half the steps may cross a thin wall. A quarter of a normal law lies within 0.319 std.
    quantile(steps, 0.25) / 0.319
}
