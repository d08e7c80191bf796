//! Places where two groups saw the same surface.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::view::View;
use crate::pose::{Twist, leverage};
use crate::tuning::{OVERLAP_CELL, PARTNERS, SAME_FACE};
use crate::vector::{add_scaled, dot, norm, rejection, sub, unit, voxel_of};
use crate::{Pose, sample};

/// One group's facet, and another group that has facets near it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) groups: [usize; 2],
    facet: usize,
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
    pub(super) variance: f64,
}

/// At most so many, among groups whose facets have about this `reach`. Partners are drawn at random, since the
/// nearest of many would be those that agree by chance.
pub(super) fn links<const D: usize>(views: &[View<D>], reach: f64, most: usize) -> Vec<Link> {
    let (side, mut present) = (OVERLAP_CELL * reach, FxHashMap::<_, Vec<usize>>::default());
    let place = |group: usize, facet: usize| {
        add_scaled(views[group].pivot, 1.0, views[group].facets[facet].point)
    };
    let all = (0..views.len())
        .flat_map(|group| (0..views[group].facets.len()).map(move |facet| (group, facet)));
    for (group, facet) in all.clone() {
        let groups = present.entry(voxel_of(place(group, facet), side)).or_default();
        if groups.last() != Some(&group) {
            groups.push(group);
        }
    }
    let (mut rng, mut links) = (Pcg64Mcg::seed_from_u64(0), Vec::new());
    for (group, facet) in all {
        // Two copies of a wall may lie on either side of a cell's face.
        let near = place(group, facet).map(|x| x + side * (rng.random::<f64>() - 0.5));
        let Some(groups) = present.get(&voxel_of(near, side)) else { continue };
        let is_held_out =
            voxel_of(place(group, facet), side).iter().fold(0, |sum, x| sum ^ x) & 1 == 1;
        let others = groups.sample(&mut rng, PARTNERS + 1).filter(|&&other| other != group);
        links.extend(others.take(PARTNERS).map(|&other| Link {
            groups: [group, other],
            facet,
            is_held_out,
        }));
    }
    sample(&links, most)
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
        (dot(normal, other.normal) > SAME_FACE && aside <= 1.0).then(|| Gap {
            groups: self.groups,
            height: dot(chord, mean),
            rows: [
                leverage(own.point, across.rotate_back(mean)),
                leverage(point, mean).map(|x| -x),
            ],
            variance: (own.variance + other.variance) * (1.0 + aside * aside),
        })
    }
}
