//! An index of a fitted surface's zero level set, for queries that must not overlook a part of it.
//!
//! The level set is traced once and stood in for by small tangent discs, in a tree of boxes. The discs
//! only say where to look: answers come from the field itself.

use suffstat_info::Observer;
use suffstat_numeric::{median_split, parallel};

use super::{Surface, coverage::Coverage, distance::Foot, resolution::Resolution, scan::FOLLOWED};
use crate::{
    Error,
    level_set::{self, Field},
    sample::sample,
    vector::{Bounds, add_scaled, dot, norm, squared_distance, sub},
};

/// The most discs in a leaf of the tree.
const LEAF: usize = 8;
/// The most samples that get a disc of their own, for detail finer than the traced cells.
const MAX_SAMPLES: usize = 50_000;
/// Every point of the level set is within this many radii of a disc's centre: a cell's diagonal.
const COVER: f64 = 1.75;

pub(super) struct Skin<const D: usize> {
    /// In the order of the tree's leaves.
    centres: Vec<Foot<D>>,
    /// Of each disc: the side of a traced cell.
    pub(super) radius: f64,
    /// Node `n` has the children `2n + 1` and `2n + 2`, which halve its discs.
    boxes: Vec<Bounds<D>>,
    /// Whether surface counts only among the contacts. In a map made from rays, the rest is the edge of
    /// what is unseen.
    keeps_to_contacts: bool,
}

/// A node of the tree, with the discs under it.
#[derive(Clone, Copy)]
struct Branch<'a, const D: usize> {
    node: usize,
    centres: &'a [Foot<D>],
}

impl<const D: usize> Branch<'_, D> {
    fn children(self) -> Option<[Self; 2]> {
        let (low, high) = self.centres.split_at(self.centres.len() / 2);
        let child = |offset, centres| Self { node: 2 * self.node + offset, centres };
        (self.centres.len() > LEAF).then(|| [child(1, low), child(2, high)])
    }
}

/// A stretch of a ray, by distances from its origin.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub(super) entry: f64,
    pub(super) exit: f64,
}

impl<const D: usize> Skin<D> {
    fn new(mut centres: Vec<Foot<D>>, radius: f64, keeps_to_contacts: bool) -> Self {
        let mut boxes = Vec::new();
        grow(&mut boxes, 0, &mut centres);
        Self { centres, radius, boxes, keeps_to_contacts }
    }

    /// The least `cost` under `limit`, and its disc. No disc in a box costs less than the box's `bound`.
    fn cheapest(
        &self,
        limit: f64,
        bound: impl Fn(&Bounds<D>) -> f64,
        cost: impl Fn(&Foot<D>) -> f64,
    ) -> Option<Foot<D>> {
        if self.centres.is_empty() {
            return None;
        }
        let root = Branch { node: 0, centres: &self.centres };
        // The tree has fewer than 32 levels, and each leaves one branch waiting.
        let (mut waiting, mut count) = ([(root, bound(&self.boxes[0])); 32], 1);
        let (mut least, mut best) = (limit, None);
        while count > 0 {
            count -= 1;
            let (branch, at_least) = waiting[count];
            if at_least >= least {
                continue;
            }
            if let Some(children) = branch.children() {
                let [a, b] = children.map(|child| (child, bound(&self.boxes[child.node])));
                [waiting[count], waiting[count + 1]] = if a.1 < b.1 { [b, a] } else { [a, b] };
                count += 2;
                continue;
            }
            for centre in branch.centres {
                let cost = cost(centre);
                if cost < least {
                    (least, best) = (cost, Some(*centre));
                }
            }
        }
        best
    }

    /// The centre of the nearest disc that is `wanted`, if that is nearer than `limit`.
    pub(super) fn nearest_disc(
        &self,
        to: [f64; D],
        limit: f64,
        wanted: impl Fn(&Foot<D>) -> bool,
    ) -> Option<Foot<D>> {
        let bound = |bounds: &Bounds<D>| {
            let nearest = std::array::from_fn(|i| to[i].clamp(bounds.low[i], bounds.high[i]));
            squared_distance(nearest, to).sqrt() - self.radius
        };
        self.cheapest(limit, bound, |centre| {
            let height = dot(sub(to, centre.point), centre.normal);
            let beside = (norm(centre.pull(to)) - self.radius).max(0.0);
            let distance = (height * height + beside * beside).sqrt();
            if distance < limit && wanted(centre) { distance } else { f64::INFINITY }
        })
    }

    /// The first stretch of a ray, beyond `passed`, in which it may cross the level set.
    pub(super) fn next_stretch(
        &self,
        origin: [f64; D],
        direction: [f64; D],
        passed: f64,
    ) -> Option<Stretch> {
        let reach = COVER * self.radius;
        let bound = |bounds: &Bounds<D>| {
            let (bounds, mut entry, mut exit) = (bounds.grown(reach), passed, f64::INFINITY);
            for axis in 0..D {
                let [a, b] = [bounds.low[axis], bounds.high[axis]]
                    .map(|face| (face - origin[axis]) / direction[axis]);
                (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
            }
            if entry <= exit { entry } else { f64::INFINITY }
        };
        let through = |centre: &Foot<D>| {
            let along = dot(sub(centre.point, origin), direction);
            let miss = squared_distance(add_scaled(origin, along, direction), centre.point);
            // NaN for a ray that passes the ball by.
            let half = (reach * reach - miss).sqrt();
            (along + half > passed)
                .then(|| Stretch { entry: (along - half).max(passed), exit: along + half })
        };
        let entry = |centre: &Foot<D>| through(centre).map_or(f64::INFINITY, |part| part.entry);
        through(&self.cheapest(f64::INFINITY, bound, entry)?)
    }
}

fn grow<const D: usize>(boxes: &mut Vec<Bounds<D>>, node: usize, centres: &mut [Foot<D>]) {
    let Some(bounds) = Bounds::around(centres.iter().map(|centre| centre.point)) else { return };
    boxes.resize(boxes.len().max(node + 1), bounds);
    boxes[node] = bounds;
    if centres.len() > LEAF {
        median_split(centres, D, |centre, axis| centre.point[axis]);
        let (low, high) = centres.split_at_mut(centres.len() / 2);
        grow(boxes, 2 * node + 1, low);
        grow(boxes, 2 * node + 2, high);
    }
}

/// A field that is followed only near the contacts, if `among` is given.
struct Followed<'a, const D: usize> {
    field: &'a dyn Field<D>,
    among: Option<&'a Coverage<D>>,
}

impl<const D: usize> Field<D> for Followed<'_, D> {
    fn values(&self, points: &[[f64; D]]) -> Vec<f64> {
        let mut values = self.field.values(points);
        if let Some(among) = self.among {
            let is_far = parallel::map(points, |&point| among.remoteness(point) > FOLLOWED);
            values.iter_mut().zip(is_far).filter(|far| far.1).for_each(|far| *far.0 = f64::NAN);
        }
        values
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.field.stds(points)
    }
}

impl<const D: usize> Surface<D> {
    /// The index, built on first use. As for `coverage`, that is done outside the lock.
    pub(super) fn skin(&self) -> Result<&Skin<D>, Error> {
        if let Some(skin) = self.skin.get() {
            return Ok(skin);
        }
        let coverage = self.coverage();
        let among = (self.free_space.has_rays() && self.may_stray() && coverage.is_open())
            .then_some(coverage);
        let cells = self.cells(Resolution::Coarse)?;
        let mut starts = self.traced(self, &cells, |field, seeds| {
            level_set::points(&Followed { field, among }, &cells, seeds, &Observer::default())
        })?;
        starts.extend(sample(&self.engine.landmarks(), MAX_SAMPLES));
        let counts = |foot: &Foot<D>| among.is_none_or(|among| among.remoteness(foot.point) <= 1.0);
        let centres = parallel::map(&starts, |&start| self.project(start).filter(counts));
        let skin = Skin::new(centres.into_iter().flatten().collect(), cells.size, among.is_some());
        Ok(self.skin.get_or_init(|| skin))
    }

    /// Whether a zero of the field is taken for surface.
    pub(super) fn counts(&self, skin: &Skin<D>, point: [f64; D]) -> bool {
        !skin.keeps_to_contacts || self.coverage().remoteness(point) <= 1.0
    }
}
