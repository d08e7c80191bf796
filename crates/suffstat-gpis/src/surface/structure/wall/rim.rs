//! Where a wall ends: where its contacts no longer surround a place.

use crate::{
    footprint::footprints,
    median::median,
    neighbours::Neighbours,
    surface::jet::Jet,
    vector::{add_scaled, dot, norm, sub, unit},
};

/// So many contacts scattered at random all lie to one side of a place once in 10⁷ times.
const NEIGHBOURS: usize = 30;
/// How closely the rim follows the outermost contacts, in spacings.
const SOFTNESS: f64 = 0.2;
/// The true rim lies about this many spacings beyond the soft hull.
const MARGIN: f64 = 0.1;
/// No wall lies this many spacings from every contact.
const FARTHEST: f64 = 3.0;

pub(super) struct Rim<const D: usize> {
    /// The contacts on the wall, kept or not.
    pub(super) points: Vec<[f64; D]>,
    /// The side of the square of wall that each has; in 2-D a length.
    pub(super) spacing: f64,
    tree: Neighbours<D>,
}

impl<const D: usize> Rim<D> {
    pub(super) fn new(points: Vec<[f64; D]>) -> Self {
        let tree = Neighbours::new(&points);
        let area = median(footprints(&points, &tree).iter().map(|footprint| footprint.area));
        Self { spacing: area.powf(1.0 / (D as f64 - 1.0)), points, tree }
    }

    /// How far a place lies, along a sheet with this gradient, outside the hull of the contacts near it.
    pub(super) fn beyond(&self, place: [f64; D], gradient: [f64; D]) -> Jet<D> {
        let near = self.tree.k_nearest(place, NEIGHBOURS + 1);
        let Some((last, ring)) = near.split_last().filter(|(_, ring)| !ring.is_empty()) else {
            return Jet::constant(f64::MAX);
        };
        let normal = unit(gradient).unwrap_or([0.0; D]);
        let height = ring
            .iter()
            .map(|near| dot(sub(place, self.points[near.index]), normal).abs())
            .fold(f64::MAX, f64::min);
        // Each offset is unrolled onto the tangent plane, so that contacts round a bend count in full.
        let unrolled = |index: usize| {
            let offset = sub(place, self.points[index]);
            let along = add_scaled(offset, -dot(offset, normal), normal);
            let length = (dot(offset, offset) - height * height).max(0.0).sqrt();
            along.map(|x| x * length / norm(along).max(0.3 * length).max(f64::MIN_POSITIVE))
        };
        let weighted = || {
            ring.iter().map(|near| {
                (
                    1.0 - near.squared_distance / (1.000_001 * last.squared_distance),
                    unrolled(near.index),
                )
            })
        };
        let outward = unit(
            weighted().fold([0.0; D], |sum, (weight, offset)| add_scaled(sum, weight, offset)),
        )
        .unwrap_or([0.0; D]);
        let softness = SOFTNESS * self.spacing;
        let least = weighted().map(|(_, offset)| dot(offset, outward)).fold(f64::MAX, f64::min);
        let sum: f64 = weighted()
            .map(|(weight, offset)| weight * ((least - dot(offset, outward)) / softness).exp())
            .sum();
        let hull =
            Jet { value: least - softness * sum.ln() - MARGIN * self.spacing, gradient: outward };
        hull.max(
            Jet::length(sub(place, self.points[ring[0].index]))
                + Jet::constant(-FARTHEST * self.spacing),
        )
    }
}
