//! Which places lie among the samples, as judged by the samples' own spacing.

use std::array::from_fn;

use rustc_hash::FxHashSet;

use crate::{
    median::{median, quantile},
    neighbours::Neighbours,
    parallel,
    vector::{Bounds, sub},
};

/// A sample's spacing is the radius of the ball that holds this many others.
const NEIGHBOURS: usize = 8;
/// The share of its spacing that a sample covers: 98% of a surface that is sampled at random.
const REACH: f64 = 0.7;
/// A lonely sample covers no more than this many times the median reach.
const MAX_REACH_RATIO: f64 = 2.5;
/// The share of the points that may lie beyond each face of their bulk.
const OUTLYING: f64 = 0.005;

/// The region that some samples vouch for: a ball around each.
pub(super) struct Coverage {
    tree: Neighbours<3>,
    reaches: Vec<f64>,
}

impl Coverage {
    /// Each ball's radius is at least `grain`. `None` if the samples are too few to have a spacing.
    pub(super) fn new(samples: &[[f64; 3]], grain: f64) -> Option<Self> {
        // One sample a grain is enough, and keeps the close points of one scan line from hiding the
        // spacing of the lines.
        let (origin, mut occupied) = (*samples.first()?, FxHashSet::default());
        let voxel = |&point: &[f64; 3]| sub(point, origin).map(|x| (x / grain).floor() as i64);
        let thinned: Vec<_> =
            samples.iter().copied().filter(|point| occupied.insert(voxel(point))).collect();
        let tree = Neighbours::new(&thinned);
        let reach = |&point: &[f64; 3]| {
            Some(
                REACH
                    * tree
                        .k_nearest(point, NEIGHBOURS + 1)
                        .get(NEIGHBOURS)?
                        .squared_distance
                        .sqrt(),
            )
        };
        let mut reaches: Vec<f64> =
            parallel::map(&thinned, reach).into_iter().collect::<Option<_>>()?;
        let most = MAX_REACH_RATIO * median(reaches.iter().copied());
        reaches.iter_mut().for_each(|reach| *reach = reach.min(most).max(grain));
        Some(Self { tree, reaches })
    }

    /// The distance to the nearest sample, over that sample's reach. A place is covered up to 1.
    pub(super) fn remoteness(&self, place: [f64; 3]) -> f64 {
        let nearest = self.tree.nearest(place);
        nearest
            .map_or(f64::INFINITY, |near| near.squared_distance.sqrt() / self.reaches[near.index])
    }
}

/// The box around the points, without the few that a scan catches far off through doors and windows.
pub(super) fn bulk<const D: usize>(points: &[[f64; D]]) -> Option<Bounds<D>> {
    let [low, high] = [1.0, -1.0].map(|sign| {
        from_fn(|axis| sign * quantile(points.iter().map(|point| sign * point[axis]), OUTLYING))
    });
    (!points.is_empty()).then_some(Bounds { low, high })
}
