//! Which places lie among some points, as judged by their own spacing, and what the points enclose.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use suffstat_numeric::{parallel, upper_median};

use crate::footprints;
use crate::index::{Dipole, Neighbours, Winding};
use crate::sample::sample;
use crate::tuning::{LARGE_SAMPLE, PROBES, REACH, RING, WIDEST_GAP};
use crate::vector::{sub, voxel_of};

/// A point of a surface.
#[derive(Clone, Copy, Debug)]
pub struct OrientedPoint<const D: usize> {
    /// Where it is.
    pub point: [f64; D],
    /// The outward unit normal, if it is known.
    pub normal: Option<[f64; D]>,
}

/// The region that some points of a surface speak for: a ball around each, whose radius is its *reach*.
pub struct Coverage<const D: usize> {
    tree: Neighbours<D>,
    reaches: Vec<f64>,
    typical_reach: f64,
    winding: Winding<D>,
    /// Negative in a room.
    closure: f64,
    area: f64,
}

impl<const D: usize> Coverage<D> {
    /// Points within `grain` of each other count as one, and no reach is smaller.
    pub fn new(all: &[OrientedPoint<D>], grain: f64) -> Self {
        let grain = grain.max(thinning_grain(all));
        let thinned = thinned(all, grain, |_| ());
        let points: Vec<_> = thinned.iter().map(|one| one.point).collect();
        let tree = Neighbours::new(&points);
        let footprints = footprints(&points, &tree);

        let typical_reach =
            grain.max(REACH * upper_median(footprints.iter().map(|one| one.radius)));
        let reach = |radius: f64| (REACH * radius).clamp(grain, WIDEST_GAP * typical_reach);
        let dipoles = thinned.iter().zip(&footprints).filter_map(|(one, footprint)| {
            Some(Dipole { point: one.point, moment: one.normal?.map(|x| x * footprint.area) })
        });
        let winding = Winding::new(dipoles.collect());
        let on_surface = parallel::map(&sample(&points, PROBES), |&point| winding.at(point));
        Self {
            reaches: footprints.iter().map(|footprint| reach(footprint.radius)).collect(),
            closure: (2.0 * upper_median(on_surface)).clamp(-1.0, 1.0),
            area: footprints.iter().map(|footprint| footprint.area).sum(),
            tree,
            typical_reach,
            winding,
        }
    }

    /// The median reach.
    pub fn typical_reach(&self) -> f64 {
        self.typical_reach
    }

    /// Roughly, of the surface among the points; in 2-D a length.
    pub(crate) fn area(&self) -> f64 {
        self.area
    }

    /// Whether the points are walls or one side of something, and not most of a solid's outline.
    pub fn is_open(&self) -> bool {
        self.closure < 0.5
    }

    /// How nearly the points enclose a solid: 1 for a closed object, about ½ for half of a ball, and
    /// 0 for a plane or a room. It is twice the winding number on the surface itself.
    pub fn closure(&self) -> f64 {
        self.closure.max(0.0)
    }

    /// Whether the points mostly enclose the space that they face.
    pub fn is_room(&self) -> bool {
        self.closure < -0.5
    }

    /// 1 within a closed object, 0 outside it, and −1 within a room.
    pub fn winding_number(&self, place: [f64; D]) -> f64 {
        self.winding.at(place)
    }

    /// How far a place lies beyond the reach of its nearest point; not positive if it is covered.
    pub fn beyond(&self, place: [f64; D]) -> f64 {
        self.tree.nearest(place).map_or(0.0, |near| near.distance() - self.reaches[near.index])
    }

    /// The reach of a place's nearest point: about the spacing of the points there.
    pub fn reach_at(&self, place: [f64; D]) -> f64 {
        self.tree.nearest(place).map_or(self.typical_reach, |near| self.reaches[near.index])
    }

    /// Whether a place is within the reach of its nearest point.
    pub fn covers(&self, place: [f64; D]) -> bool {
        self.remoteness(place) <= 1.0
    }

    /// The distance to the nearest point, over that point's reach.
    pub(crate) fn remoteness(&self, place: [f64; D]) -> f64 {
        let near = self.tree.nearest(place);
        near.map_or(f64::INFINITY, |near| near.distance() / self.reaches[near.index])
    }
}

/// The first point of each `kind` in each voxel of this side.
pub(crate) fn thinned<K: Hash + Eq, const D: usize>(
    all: &[OrientedPoint<D>],
    side: f64,
    kind: fn(&OrientedPoint<D>) -> K,
) -> Vec<&OrientedPoint<D>> {
    let mut occupied = FxHashSet::default();
    let voxel = |point| voxel_of(sub(point, all[0].point), side);
    all.iter().filter(|one| occupied.insert((voxel(one.point), kind(one)))).collect()
}

/// The spacing of a sample of many points; 0 for few.
fn thinning_grain<const D: usize>(all: &[OrientedPoint<D>]) -> f64 {
    if all.len() <= LARGE_SAMPLE {
        return 0.0;
    }
    let few = sample(all, LARGE_SAMPLE);
    let tree = Neighbours::of(&few, |one| one.point);
    upper_median(sample(&few, PROBES).iter().map(|one| tree.radius(one.point, RING + 1)))
}
