//! Places where two groups saw the same surface.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::view::{Facet, View};
use crate::Pose;
use crate::pose::{Twist, leverage};
use crate::tuning::{OVERLAP_CELL, PARTNERS, SAME_FACE, WIDEST_MISPLACEMENT};
use crate::vector::{add_scaled, dot, norm, rejection, sub, unit, voxel_of};

/// One group's facet, and another group that has facets near it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) groups: [usize; 2],
    facet: usize,
    /// The same for the facets of one group in one cell.
    pub(super) cell: usize,
    /// In one of two sets of cells that alternate like a chessboard's squares.
    pub(super) is_held_out: bool,
}

/// How far a link's facet lies above the other group's surface.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub(super) groups: [usize; 2],
    pub(super) height: f64,
    /// How a small motion of each group about its pivot changes that.
    pub(super) rows: [Twist; 2],
    /// The error of each row, as the two facets' normals show it.
    pub(super) row_errors: [Twist; 2],
    pub(super) variance: f64,
}

/// About so many at most, among groups whose facets have about this `reach`. Partners are drawn at random, since the
/// nearest of many would be those that agree by chance.
pub(super) fn links<const D: usize>(views: &[View<D>], reach: f64, most: usize) -> Vec<Link> {
    let mut placed = Vec::new();
    for (group, view) in views.iter().enumerate() {
        let place = |(facet, one): (usize, &Facet<D>)| Placed {
            cell: voxel_of(add_scaled(view.pivot, 1.0, one.point), OVERLAP_CELL * reach),
            group,
            facet,
        };
        placed.extend(view.facets.iter().enumerate().map(place));
    }
    placed.sort_unstable();
    let cells: FxHashMap<_, _> =
        placed.chunk_by(|a, b| a.cell == b.cell).map(|cell| (cell[0].cell, cell)).collect();
    let (mut rng, mut links) = (Pcg64Mcg::seed_from_u64(0), Vec::new());
    let share = (most as f64 / (PARTNERS * placed.len()) as f64).min(1.0);
    let mut parts: Vec<_> =
        placed.chunk_by(|a, b| (a.cell, a.group) == (b.cell, b.group)).collect();
    parts.retain(|_| rng.random_bool(share));
    let present = |own: &[Placed<D>]| {
        let mut others: Vec<_> = cells[&own[0].cell].iter().map(|one| one.group).collect();
        others.dedup();
        others.retain(|&other| other != own[0].group);
        others
    };
    let mut met = vec![Vec::new(); views.len()];
    for own in placed.chunk_by(|a, b| (a.cell, a.group) == (b.cell, b.group)) {
        // Copies of a wall may lie on either side of a cell's face.
        let beside = own[0].cell.map(|x| x.saturating_add(rng.random_range(-1..=1)));
        let others = [own[0].cell, beside]
            .into_iter()
            .filter_map(|cell| Some(cells.get(&cell)?.choose(&mut rng)?.group));
        met[own[0].group].extend(others.filter(|&other| other != own[0].group));
    }
    for (number, own) in parts.into_iter().enumerate() {
        let (Placed { cell, group, .. }, others) = (own[0], present(own));
        // A wall that is far off lies in cells of its own, so it is compared with the groups that are met elsewhere.
        let others = if others.is_empty() { &met[group] } else { &others };
        let is_held_out = cell.iter().fold(0, |sum, x| sum ^ x) & 1 == 1;
        for &other in others.sample(&mut rng, PARTNERS) {
            links.extend(own.iter().map(|one| Link {
                groups: [group, other],
                facet: one.facet,
                cell: number,
                is_held_out,
            }));
        }
    }
    links
}

/// A facet in its cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Placed<const D: usize> {
    cell: [i64; D],
    group: usize,
    facet: usize,
}

impl Link {
    /// Each of the `poses` takes its view's facets to the world. `None` if the other group has no such surface there.
    pub(super) fn gap<const D: usize>(&self, views: &[View<D>], poses: &[Pose<D>]) -> Option<Gap> {
        let [a, b] = self.groups;
        let (own, across) = (views[a].facets[self.facet], poses[b].inverse().after(&poses[a]));
        let (point, normal) = (across.apply(own.point), across.rotate(own.normal));
        let other = views[b].facets[views[b].tree.nearest(point)?.index];
        // On any circle, a chord is at right angles to the mean of the normals at its ends.
        let (chord, mean) = (sub(point, other.point), unit(add_scaled(normal, 1.0, other.normal))?);
        let aside = norm(rejection(chord, mean)) / other.reach;
        let (height, tilt) = (dot(chord, mean), sub(normal, mean));
        (dot(normal, other.normal) > SAME_FACE
            && aside <= 1.0
            && height.abs() <= other.reach.max(WIDEST_MISPLACEMENT * norm(point)))
        .then(|| Gap {
            groups: self.groups,
            height,
            row_errors: [leverage(own.point, across.rotate_back(tilt)), leverage(point, tilt)],
            rows: [
                leverage(own.point, across.rotate_back(mean)),
                leverage(point, mean).map(|x| -x),
            ],
            variance: (own.variance + other.variance) * (1.0 + aside * aside),
        })
    }
}
