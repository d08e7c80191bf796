//! Balls of air, carved where a ray passed what the charts take for solid.
//!
//! A smooth field bridges the mouth of a cup. One ray through it shows more than its own line to be free,
//! so a void takes a share of the room that the contacts leave.

use suffstat_geometry::{
    Item, Jet, Key, Ray,
    tuning::ALIGNED,
    vector::{dot, norm, sub},
};
use suffstat_numeric::parallel;

use super::Atlas;
use crate::surface::{
    field::support::Support,
    process::Site,
    tuning::{CARVING_STRIDE, FREE_BALL, LONGEST_RAY, RECENT_RAYS},
};

#[derive(Clone, Copy)]
pub(crate) struct Void<const D: usize> {
    pub(crate) centre: [f64; D],
    pub(crate) radius: f64,
}

impl<const D: usize> Item<D> for Void<D> {
    type Summary = ();

    fn key(&self) -> Key<D> {
        Key::at(self.centre)
    }

    fn reach(&self) -> f64 {
        self.radius
    }

    fn summary(&self) {}
}

impl<const D: usize> Atlas<D> {
    pub(super) fn add_void(&mut self, void: Void<D>) {
        self.void_count += usize::from(self.voids.get(void.key()).is_none());
        self.voids.set(void);
    }

    pub(super) fn carved(&self, point: [f64; D], mut field: Jet<D>) -> Jet<D> {
        // Beyond twice its radius a void lets go, so that its wall is no step in the field.
        self.voids.covering(
            point,
            |hull| 2.0 * hull.reach,
            |&Void { centre, radius }| {
                let room =
                    Jet::constant(2.0) + Jet::length(sub(point, centre)).scaled(-radius.recip());
                field = field.max((Jet::constant(1.0) + room.recip().scaled(-1.0)).scaled(radius));
            },
        );
        field
    }

    /// Shrinks the voids that a contact comes near, and fills those right behind it, up to twice the
    /// clearance that they were made from.
    pub(super) fn push_back_voids(&mut self, site: &Site<D>) {
        let mut near = Vec::new();
        self.voids.covering(
            site.point,
            |hull| 2.0 * hull.reach / FREE_BALL,
            |&void| near.push(void),
        );
        for old in near {
            let way = sub(old.centre, site.point);
            let (radius, normal) = (FREE_BALL * norm(way), site.normal.direction());
            let is_behind = normal.is_some_and(|normal| dot(normal, way) < -ALIGNED * norm(way));
            if is_behind || radius < self.cluster_radius() {
                self.void_count -= usize::from(self.voids.take(old.key()).is_some());
            } else if radius < old.radius {
                self.voids.set(Void { radius, ..old });
            }
        }
    }

    /// The first place along a ray, from a range on, that the field takes for solid: its range, and the void
    /// that belongs there.
    fn next_void(&self, ray: &Ray<D>, mut range: f64) -> Option<(f64, Void<D>)> {
        let (line, end) = (ray.line()?, ray.length().min(LONGEST_RAY * self.cell()));
        while range <= end {
            let (centre, around) = (line.at(range), self.around(line.at(range)));
            let radius = FREE_BALL * around[0]?.squared_distance.sqrt();
            if radius >= self.cluster_radius()
                && self.jet_among(centre, &around).value < -self.noise_std()
            {
                return Some((range, Void { centre, radius }));
            }
            range += radius.max(self.cluster_radius());
        }
        None
    }

    pub(super) fn carve(&mut self, rays: &[Ray<D>]) {
        let stride = rays.len().div_ceil(RECENT_RAYS).clamp(1, CARVING_STRIDE);
        let rays: Vec<_> =
            rays.iter().skip((self.clock % stride as u64) as usize).step_by(stride).collect();
        // Most meet nothing, and voids only add air.
        let firsts = parallel::map(&rays, |ray| self.next_void(ray, 0.0));
        for (ray, first) in rays.into_iter().zip(firsts) {
            let mut next = first.and_then(|(range, _)| self.next_void(ray, range));
            while let Some((range, void)) = next {
                self.add_void(void);
                next = self.next_void(ray, range + void.radius);
            }
        }
    }
}
