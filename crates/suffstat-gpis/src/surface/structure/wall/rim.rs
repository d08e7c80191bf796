//! Where a wall ends: where its contacts no longer surround a place.

use std::array::from_fn;

use suffstat_numeric::{parallel, quantile, upper_median};

use crate::{
    footprint::footprints,
    neighbours::Neighbours,
    plane::Plane,
    surface::jet::Jet,
    vector::{add_scaled, dot, norm, sub, unit},
};

/// The contacts whose hull is taken: about four spacings around, so that the rim runs straight.
const NEIGHBOURS: usize = 48;
/// The directions tried, as tangents of their angle to the way out from those contacts' centre.
const TURNS: [f64; 9] = [0.0, -0.15, 0.15, -0.32, 0.32, -0.55, 0.55, -0.9, 0.9];
/// The true rim lies about this many spacings beyond the hull.
const MARGIN: f64 = 0.1;
/// The outermost contacts number this times the root of the count.
const OUTERMOST: f64 = 1.0;
/// No wall lies this many spacings from every contact.
const FARTHEST: f64 = 3.0;

pub(super) struct Rim<const D: usize> {
    /// The contacts on the wall, kept or not.
    pub(super) points: Vec<[f64; D]>,
    /// The side of the square of wall that each has; in 2-D a length.
    pub(super) spacing: f64,
    /// If the rim is level, as most vessels' are: the plane that it lies in.
    pub(super) lid: Option<Lid<D>>,
    tree: Neighbours<D>,
}

#[derive(Clone, Copy)]
pub(super) struct Lid<const D: usize> {
    pub(super) point: [f64; D],
    /// Of unit length, away from the wall.
    pub(super) normal: [f64; D],
}

impl<const D: usize> Rim<D> {
    pub(super) fn new(points: Vec<[f64; D]>) -> Self {
        let tree = Neighbours::new(&points);
        let area = upper_median(footprints(&points, &tree).iter().map(|footprint| footprint.area));
        Self { spacing: area.powf(1.0 / (D as f64 - 1.0)), points, lid: None, tree }
    }

    /// Gives it a lid if its outermost contacts lie in a plane, with all the others to one side.
    pub(super) fn levelled(self, gradient: &(dyn Fn([f64; D]) -> [f64; D] + Sync)) -> Self {
        let hull =
            parallel::map(&self.points, |&point| self.beyond_hull(point, gradient(point)).value);
        // A rim is about as many spacings long as the wall is wide.
        let bar =
            quantile(hull.iter().copied(), 1.0 - OUTERMOST / (hull.len() as f64).sqrt().max(2.0));
        let outermost: Vec<_> = self
            .points
            .iter()
            .zip(hull)
            .filter(|entry| entry.1 >= bar)
            .map(|entry| *entry.0)
            .collect();
        let lid = || {
            let first = Plane::through(outermost.iter().copied())?;
            let tolerance =
                3.0 * upper_median(outermost.iter().map(|&point| first.distance(point)));
            let plane = Plane::through(
                outermost.iter().copied().filter(|&point| first.distance(point) <= tolerance),
            )?;
            let heights = |normal| {
                self.points.iter().map(move |&point| dot(sub(point, plane.centre), normal))
            };
            let depth = upper_median(heights(plane.normal));
            let normal = plane.normal.map(|x| -x * depth.signum());
            let top = quantile(heights(normal), 1.0 - 1.5 / self.points.len() as f64);
            let is_level = D == 3
                && outermost.len() >= 10
                && tolerance.max(top) < self.spacing
                && depth.abs() > 1.5 * self.spacing;
            is_level.then(|| Lid { point: add_scaled(plane.centre, top, normal), normal })
        };
        Self { lid: lid(), ..self }
    }

    /// How far a place lies beyond the rim, along a sheet with this gradient.
    pub(super) fn beyond(&self, place: [f64; D], gradient: [f64; D]) -> Jet<D> {
        let hull = self.beyond_hull(place, gradient);
        let Some(Lid { point, normal }) = self.lid else { return hull };
        Jet { value: dot(sub(place, point), normal), gradient: normal }
            .max(hull + Jet::constant(-1.5 * self.spacing))
    }

    /// How far it lies outside the hull of the contacts near it.
    fn beyond_hull(&self, place: [f64; D], gradient: [f64; D]) -> Jet<D> {
        let near = self.tree.k_nearest(place, if D == 2 { NEIGHBOURS / 3 } else { NEIGHBOURS });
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
        let offsets: Vec<_> = ring
            .iter()
            .map(|near| {
                (
                    near.squared_distance / last.squared_distance.max(f64::MIN_POSITIVE),
                    unrolled(near.index),
                )
            })
            .collect();
        let centre = offsets
            .iter()
            .fold([0.0; D], |sum, &(farness, offset)| add_scaled(sum, 1.0 - farness, offset));
        let outward = unit(centre).unwrap_or([0.0; D]);
        let sideways: [f64; D] = from_fn(|axis| {
            let [next, other] = [1, 2].map(|step| (axis + step) % D);
            if D == 3 { normal[next] * outward[other] - normal[other] * outward[next] } else { 0.0 }
        });
        // The farthest contacts count for less, so that the rim does not jump as they come and go.
        let past_all = |turn: f64| {
            let way = unit(add_scaled(outward, turn, sideways)).unwrap_or(outward);
            let past = offsets
                .iter()
                .map(|&(farness, offset)| dot(offset, way) + farness.powi(4) * self.spacing);
            Jet { value: past.fold(f64::MAX, f64::min) - MARGIN * self.spacing, gradient: way }
        };
        let hull = TURNS.into_iter().map(past_all).fold(Jet::constant(f64::MIN), Jet::max);
        hull.max(
            Jet::length(sub(place, self.points[ring[0].index]))
                + Jet::constant(-FARTHEST * self.spacing),
        )
    }
}
