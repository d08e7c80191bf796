//! Where a wall ends: where its contacts no longer surround a place.

use suffstat_geometry::{
    Jet, Neighbours, OrientedPoint, Plane, footprints,
    tuning::{NEIGHBOURS, PARALLEL, SAME_FACE, SLENDER},
    vector::{add_scaled, cross, dot, norm, rejection, signed, sub, unit},
};
use suffstat_numeric::{parallel, quantile, upper_median};

use crate::surface::tuning::{LID_REACH, RIM_CONTACTS, RIM_MARGIN, RIM_TURNS, WALL_REACH};

pub(crate) struct Rim<const D: usize> {
    /// The contacts on the wall, kept or not.
    pub(crate) points: Vec<[f64; D]>,
    /// The side of the square of wall that each has; in 2-D a length.
    pub(crate) spacing: f64,
    /// If the rim is level, as most vessels' are: the plane that it lies in.
    pub(crate) lid: Option<Lid<D>>,
    tree: Neighbours<D>,
}

#[derive(Clone, Copy)]
pub(crate) struct Lid<const D: usize> {
    pub(crate) point: [f64; D],
    /// Of unit length, away from the wall.
    pub(crate) normal: [f64; D],
}

impl<const D: usize> Rim<D> {
    pub(crate) fn new(points: Vec<[f64; D]>) -> Self {
        let tree = Neighbours::new(&points);
        let area = upper_median(footprints(&points, &tree).iter().map(|footprint| footprint.area));
        Self { spacing: area.powf(1.0 / (D as f64 - 1.0)), points, lid: None, tree }
    }

    /// Gives it a lid if its outermost contacts lie in a plane, with all the others to one side.
    pub(super) fn levelled(
        self,
        edges: &[OrientedPoint<D>],
        gradient: &(dyn Fn([f64; D]) -> [f64; D] + Sync),
    ) -> Self {
        let hull =
            parallel::map(&self.points, |&point| self.beyond_hull(point, gradient(point)).value);
        // A rim is about as many spacings long as the wall is wide.
        let bar = quantile(hull.iter().copied(), 1.0 - (hull.len() as f64).sqrt().max(2.0).recip());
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
                && outermost.len() >= NEIGHBOURS
                && tolerance.max(top) < self.spacing
                && depth.abs() > 1.5 * self.spacing;
            is_level.then(|| Lid { point: add_scaled(plane.centre, top, normal), normal })
        };
        Self { lid: lid().or_else(|| self.lid_on(edges)), ..self }
    }

    /// Where touches are too few to line the rim, contacts on its edge may show it: those that have all the wall
    /// behind them, if they face one way.
    fn lid_on(&self, edges: &[OrientedPoint<D>]) -> Option<Lid<D>> {
        let top =
            |normal| self.points.iter().map(|&point| dot(point, normal)).fold(f64::MIN, f64::max);
        let edges: Vec<_> = edges
            .iter()
            .filter_map(|edge| Some(Lid { point: edge.point, normal: edge.normal? }))
            .collect();
        let those = |is_one: &dyn Fn(&Lid<D>) -> bool| {
            edges.iter().copied().filter(is_one).collect::<Vec<_>>()
        };
        let mean_normal = |edges: &[Lid<D>]| {
            let sum = edges.iter().fold([0.0; D], |sum, edge| add_scaled(sum, 1.0, edge.normal));
            unit(sum).filter(|_| edges.len() >= 2 && norm(sum) > SAME_FACE * edges.len() as f64)
        };
        let first = mean_normal(&those(&|edge| {
            top(edge.normal) < dot(edge.point, edge.normal) + self.spacing
        }))?;
        // Contacts on a sharp corner of the base pass that test too, and must not tilt the lid.
        let mean = mean_normal(&those(&|edge| dot(edge.normal, first) > PARALLEL)).unwrap_or(first);
        let least = top(mean) - self.spacing;
        let outer =
            those(&|edge| dot(edge.normal, mean) > SAME_FACE && dot(edge.point, mean) > least);
        // Their places tell the plane better than the normals of a rounded edge, if they span it.
        let plane = Plane::through(outer.iter().map(|edge| edge.point))
            .filter(|plane| plane.breadth() > SLENDER && dot(plane.normal, mean).abs() > PARALLEL);
        let normal = plane.map_or(mean, |plane| signed(plane.normal, dot(plane.normal, mean)));
        let highest = outer.iter().map(|edge| dot(edge.point, normal)).fold(top(normal), f64::max);
        let point = outer.first()?.point;
        Some(Lid { point: add_scaled(point, highest - dot(point, normal), normal), normal })
    }

    /// How far a place lies beyond the rim, along a sheet with this gradient.
    pub(crate) fn beyond(&self, place: [f64; D], gradient: [f64; D]) -> Jet<D> {
        self.under_lid(place, self.beyond_hull(place, gradient))
    }

    /// The distance from the nearest contact.
    pub(super) fn remoteness(&self, place: [f64; D]) -> Jet<D> {
        let near = self.tree.nearest(place);
        near.map_or(Jet::constant(f64::MAX), |near| {
            Jet::length(sub(place, self.points[near.index]))
        })
    }

    /// A lid decides in place of the `hull`, unless that lies far short of it.
    pub(super) fn under_lid(&self, place: [f64; D], hull: Jet<D>) -> Jet<D> {
        let Some(Lid { point, normal }) = self.lid else { return hull };
        Jet { value: dot(sub(place, point), normal), gradient: normal }
            .max(hull + Jet::constant(-LID_REACH * self.spacing))
    }

    /// How far it lies outside the hull of the contacts near it.
    pub(super) fn beyond_hull(&self, place: [f64; D], gradient: [f64; D]) -> Jet<D> {
        let near = self.tree.k_nearest(place, if D == 2 { RIM_CONTACTS / 3 } else { RIM_CONTACTS });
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
            let along = rejection(offset, normal);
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
        let sideways = cross(normal, outward);
        // The farthest contacts count for less, so that the rim does not jump as they come and go.
        let past_all = |turn: f64| {
            let way = unit(add_scaled(outward, turn, sideways)).unwrap_or(outward);
            let past = offsets
                .iter()
                .map(|&(farness, offset)| dot(offset, way) + farness.powi(4) * self.spacing);
            Jet { value: past.fold(f64::MAX, f64::min) - RIM_MARGIN * self.spacing, gradient: way }
        };
        let hull = RIM_TURNS.into_iter().map(past_all).fold(Jet::constant(f64::MIN), Jet::max);
        hull.max(
            Jet::length(sub(place, self.points[ring[0].index]))
                + Jet::constant(-WALL_REACH * self.spacing),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contacts_on_a_corner_of_the_base_do_not_tilt_the_lid() {
        let around = |step: i32, height: f64| {
            let angle = 2.4 * f64::from(step);
            [angle.cos(), angle.sin(), height]
        };
        let rim = Rim::new((0..1000).map(|step| around(step, 0.002 * f64::from(step))).collect());
        let edge = |point, normal| OrientedPoint { point, normal: Some(normal) };
        let mut edges: Vec<_> =
            (0..20).map(|step| edge(around(step, 2.0), [0.0, 0.0, 1.0])).collect();
        edges.extend([0, 8].map(|step| edge(around(step, 0.0), around(step, 0.0))));
        let lid = rim.lid_on(&edges).unwrap();
        assert!(
            lid.normal[2] > 1.0 - 1e-9 && (lid.point[2] - 2.0).abs() < 1e-6,
            "{:?}",
            lid.normal
        );
    }
}
