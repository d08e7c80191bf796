//! Which places lie among the contacts, as judged by their own spacing, and what they enclose.

use std::array::from_fn;

use rustc_hash::FxHashSet;
use suffstat_numeric::{parallel, quantile, upper_median};

use super::site::Site;
use crate::{
    footprint::footprints,
    neighbours::Neighbours,
    sample::sample,
    vector::{Bounds, sub},
    winding::{Dipole, Winding},
};

/// More contacts than this are thinned evenly, to about so many.
const SAMPLES: usize = 12_000;
/// The share of its footprint's radius that a contact covers: 98% of a surface sampled at random.
const REACH: f64 = 0.7;
/// A lonely contact covers no more than this many times the median reach.
const MAX_REACH_RATIO: f64 = 2.5;
/// The share of the points that may lie beyond each face of their bulk.
const OUTLYING: f64 = 0.005;
/// The contacts at which the closure is measured.
const PROBES: usize = 400;

/// The region that some contacts vouch for: a ball around each.
pub(super) struct Coverage<const D: usize> {
    tree: Neighbours<D>,
    reaches: Vec<f64>,
    typical_reach: f64,
    winding: Winding<D>,
    closure: f64,
    area: f64,
}

/// How a place lies to its nearest contact.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub(super) distance: f64,
    /// The radius of the contact's ball.
    pub(super) reach: f64,
}

impl<const D: usize> Coverage<D> {
    /// Contacts within `grain` of each other count as one, and no ball is smaller.
    pub(super) fn new(contacts: &[&Site<D>], grain: f64) -> Self {
        let grain = grain.max(thinning_grain(contacts));
        let (origin, mut occupied) =
            (contacts.first().map_or([0.0; D], |site| site.point), FxHashSet::default());
        let voxel = |site: &Site<D>| sub(site.point, origin).map(|x| (x / grain).floor() as i64);
        let thinned: Vec<_> = contacts.iter().filter(|site| occupied.insert(voxel(site))).collect();
        let points: Vec<_> = thinned.iter().map(|site| site.point).collect();
        let tree = Neighbours::new(&points);
        let footprints = footprints(&points, &tree);

        let typical_reach =
            grain.max(REACH * upper_median(footprints.iter().map(|foot| foot.radius)));
        let reach = |radius: f64| (REACH * radius).clamp(grain, MAX_REACH_RATIO * typical_reach);
        let dipoles = thinned.iter().zip(&footprints).filter_map(|(site, footprint)| {
            let moment = site.normal.direction()?.map(|x| x * footprint.area);
            Some(Dipole { point: site.point, moment })
        });
        let winding = Winding::new(dipoles.collect());
        let on_surface = parallel::map(&sample(&points, PROBES), |&point| winding.at(point));
        Self {
            reaches: footprints.iter().map(|footprint| reach(footprint.radius)).collect(),
            closure: (2.0 * upper_median(on_surface)).clamp(0.0, 1.0),
            area: footprints.iter().map(|footprint| footprint.area).sum(),
            tree,
            typical_reach,
            winding,
        }
    }

    pub(super) fn typical_reach(&self) -> f64 {
        self.typical_reach
    }

    /// Roughly, of the surface among the contacts; in 2-D a length.
    pub(super) fn area(&self) -> f64 {
        self.area
    }

    /// Whether the contacts are walls or one side of something, and not most of a solid's outline.
    pub(super) fn is_open(&self) -> bool {
        self.closure < 0.5
    }

    /// How nearly the contacts enclose a solid: 1 for a closed object, about ½ for half of a ball, and
    /// 0 for a plane or a room. It is twice the winding number on the surface itself.
    pub(super) fn closure(&self) -> f64 {
        self.closure
    }

    /// 1 within a closed object, 0 outside it, and −1 within a room.
    pub(super) fn winding_number(&self, place: [f64; D]) -> f64 {
        self.winding.at(place)
    }

    /// `None` if there are no contacts.
    pub(super) fn gap(&self, place: [f64; D]) -> Option<Gap> {
        let near = self.tree.nearest(place)?;
        Some(Gap { distance: near.squared_distance.sqrt(), reach: self.reaches[near.index] })
    }

    /// The distance to the nearest contact, over that contact's reach. A place is covered up to 1.
    pub(super) fn remoteness(&self, place: [f64; D]) -> f64 {
        self.gap(place).map_or(f64::INFINITY, |gap| gap.distance / gap.reach)
    }
}

/// The spacing of a sample of many contacts; 0 for few.
fn thinning_grain<const D: usize>(contacts: &[&Site<D>]) -> f64 {
    if contacts.len() <= SAMPLES {
        return 0.0;
    }
    let points: Vec<_> = sample(contacts, SAMPLES).iter().map(|site| site.point).collect();
    let tree = Neighbours::new(&points);
    let spacing = |&point| Some(tree.k_nearest(point, 5).last()?.squared_distance.sqrt());
    upper_median(sample(&points, PROBES).iter().filter_map(spacing))
}

/// The box around the points, without the few that a scan catches far off through doors and windows.
pub(super) fn bulk<const D: usize>(points: &[[f64; D]]) -> Option<Bounds<D>> {
    let [low, high] = [1.0, -1.0].map(|sign| {
        from_fn(|axis| sign * quantile(points.iter().map(|point| sign * point[axis]), OUTLYING))
    });
    (!points.is_empty()).then_some(Bounds { low, high })
}
