//! Balls of air, carved where a ray passed what the charts take for solid.
//!
//! A smooth field bridges the mouth of a cup. One ray through it shows more than its own line to be free,
//! so a void takes a share of the room that the contacts leave.

use super::{
    Atlas,
    tree::{Entry, Key, Marks},
};
use crate::{
    Ray,
    surface::{jet::Jet, site::Site},
    vector::{add_scaled, dot, norm, sub, unit},
};

/// A void's radius over the distance to the nearest cluster.
const SHARE: f64 = 0.5;
/// A contact affects the voids within this many of their radii.
const INFLUENCE: f64 = 4.0;
/// The most rays of a batch that are followed, and the most steps along each.
const MAX_RAYS: usize = 256;
const MAX_STEPS: usize = 200;

pub(super) fn void<const D: usize>(point: [f64; D], radius: f64) -> Entry<(), D> {
    let marks = Marks { influence: INFLUENCE * radius, reach: radius, worth: 0.0 };
    Entry { key: Key { id: 0, point }, marks, item: () }
}

impl<const D: usize> Atlas<D> {
    pub(super) fn carved(&self, point: [f64; D], mut field: Jet<D>) -> Jet<D> {
        // Beyond twice its radius a void lets go, so that its wall is no step in the field.
        self.voids.covering(
            point,
            |marks| 2.0 * marks.reach,
            |void| {
                let (radius, distance) =
                    (void.marks.reach, Jet::length(sub(point, void.key.point)));
                let room = Jet::constant(2.0) + distance.scaled(-radius.recip());
                let air = (Jet::constant(1.0) + room.recip().scaled(-1.0)).scaled(radius);
                field = field.max(air);
            },
        );
        field
    }

    /// Shrinks the voids that a contact comes near, and fills those right behind it.
    pub(super) fn push_back_voids(&mut self, site: &Site<D>) {
        let mut near = Vec::new();
        self.voids.covering(site.point, |marks| marks.influence, |void| near.push(void.clone()));
        for old in near {
            let way = sub(old.key.point, site.point);
            let (radius, normal) = (SHARE * norm(way), site.normal.direction());
            let is_behind = normal.is_some_and(|normal| dot(normal, way) < -0.9 * norm(way));
            if is_behind || radius < self.cluster_radius() {
                self.voids.take(old.key);
            } else if radius < old.marks.reach {
                self.voids.set(void(old.key.point, radius));
            }
        }
    }

    pub(super) fn carve(&mut self, rays: &[Ray<D>]) {
        let stride = rays.len().div_ceil(MAX_RAYS).max(1);
        for ray in rays.iter().skip((self.clock % stride as u64) as usize).step_by(stride) {
            let way = sub(ray.end, ray.origin);
            let (Some(ahead), length, mut travelled) = (unit(way), norm(way), 0.0) else {
                continue;
            };
            for _ in 0..MAX_STEPS {
                let point = add_scaled(ray.origin, travelled, ahead);
                let around = self.around(point);
                let Some(first) = around[0].filter(|_| travelled <= length) else { break };
                let radius = SHARE * first.squared_distance.sqrt();
                if radius >= self.cluster_radius()
                    && self.jet_among(point, &around).value < -self.noise_std()
                {
                    self.voids.set(void(point, radius));
                }
                travelled += radius.max(self.cluster_radius());
            }
        }
    }
}
