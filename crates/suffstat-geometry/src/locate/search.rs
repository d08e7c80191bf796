//! Poses worth refining, out of all that there are.
//!
//! Some point lies somewhere on the map. So a few of the points, the *pivots*, are put on each place of the map in turn,
//! and the rest are swung around them. Where a pivot's normal is known, only one angle is left to try.

use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashSet;
use suffstat_numeric::{parallel, upper_median};

use super::{
    fit::{Fit, Problem},
    likelihood::Scatter,
    location::NotLocated,
    points::{Points, Probe},
    target::{Disc, Target},
    voxels::{Voxels, thinned},
};
use crate::pose::twist;
use crate::tuning::{
    COARSEST_SEARCH, FEWEST, FINALISTS, FINEST_SEARCH, NEIGHBOURS, PIVOTS, ROUNDS, SCORED_POINTS,
    SEARCH_POSES, SLENDER, SMOOTH, STARTS,
};
use crate::vector::{cross, dot, norm, resized, sub, tangent, voxel_of};
use crate::{Neighbours, Plane, Pose, sample};

/// A point, with the line of its normal if that was measured or its neighbours show it.
#[derive(Clone, Copy)]
struct Mark<const D: usize> {
    point: [f64; D],
    normal: Option<[f64; D]>,
    /// The normal's sign is known too.
    is_outward: bool,
}

pub(super) struct Search<const D: usize> {
    voxels: Voxels<D>,
    /// The places on which a pivot is put.
    pub(super) seats: Vec<Disc<D>>,
    /// Spread over the points.
    probes: Vec<Probe<D>>,
    marks: Vec<Mark<D>>,
    radius: f64,
}

impl<const D: usize> Search<D> {
    /// As fine as the work allows.
    pub(super) fn new(target: &dyn Target<D>, points: &Points<D>) -> Result<Self, NotLocated> {
        let radius = points.radius;
        let discs = target.discs(0.5 * FINEST_SEARCH * radius);
        let reach = upper_median(discs.iter().map(|disc| disc.surfel.reach));
        let mut side = (FINEST_SEARCH * radius).max(0.5 * reach);
        let probes = spread(&points.probes, 2.0 * side);
        let marks = marks(&probes, &points.probes, side);
        while side <= COARSEST_SEARCH * radius {
            let seats = thinned(&discs, side);
            let turns: usize =
                pivots(&marks).iter().map(|pivot| turns(pivot, side / radius).len()).sum();
            // Before giving up, it works harder.
            let allowance = if 1.25 * side > COARSEST_SEARCH * radius { 8 } else { 1 };
            if seats.len() * turns <= allowance * SEARCH_POSES {
                return Ok(Self {
                    voxels: Voxels::new(&discs, side),
                    seats,
                    probes,
                    marks,
                    radius,
                });
            }
            side *= 1.25;
        }
        Err(NotLocated::TooSmall)
    }

    /// The length within which it tells no poses apart.
    pub(super) fn resolution(&self) -> f64 {
        self.voxels.side
    }

    /// The best distinct fits to the coarse picture.
    pub(super) fn fits(&self) -> Vec<Fit<D>> {
        let (side, mut starts) = (self.voxels.side, Vec::new());
        for pivot in pivots(&self.marks) {
            let about_pivot = Pose::shift(pivot.point.map(|x| -x));
            let turns = turns(&pivot, side / self.radius);
            let turns: Vec<_> = turns.iter().map(|turn| turn.after(&about_pivot)).collect();
            starts.extend(parallel::map(&self.seats, |seat| self.best_on(seat, &turns)));
        }
        starts.sort_by(|a, b| a.misfit.total_cmp(&b.misfit));
        let starts = distinct(starts, |start| start.pose, self.radius, side, STARTS);
        let coarse =
            |probe: &Probe<D>| Probe { variance: probe.variance + (0.1 * side).powi(2), ..*probe };
        let probes: Vec<_> = self.probes.iter().map(coarse).collect();
        let matcher = |point, _| self.voxels.matching(point);
        let problem = Problem { probes: &probes, radius: self.radius, matcher: &matcher };
        let scatter = Scatter { excess: side * side, tilt: 0.25 };
        let mut fits =
            parallel::tasks(&starts, |_, start| problem.refine(start.pose, scatter, 2 * ROUNDS));
        fits.sort_by_cached_key(|fit| ordered(fit.cost()));
        distinct(fits, |fit| fit.pose, self.radius, side, 4 * FINALISTS)
    }

    fn best_on(&self, seat: &Disc<D>, turns: &[Pose<D>]) -> Scored<D> {
        let foot = seat.surfel.foot;
        let seated = Pose::shift(foot.point).after(&upright(foot.normal));
        let mut best = Scored { pose: seated, misfit: f64::INFINITY };
        for turn in turns {
            let (pose, mut misfit) = (seated.after(turn), 0.0);
            let share = (best.misfit / self.marks.len() as f64).min(1.0);
            // One that falls well behind the best so far is given up.
            let keeps_up = |(count, mark): (usize, &Mark<D>)| {
                misfit += self.misfit(&pose, mark);
                misfit < best.misfit.min(share * (count + 1) as f64 + 1.5)
            };
            if self.marks.iter().enumerate().all(keeps_up) {
                best = Scored { pose, misfit };
            }
        }
        best
    }

    /// From 0 on the surface to 1 off it.
    #[inline]
    fn misfit(&self, pose: &Pose<D>, mark: &Mark<D>) -> f64 {
        let point = pose.apply(mark.point);
        let Some(disc) = self.voxels.disc(point) else { return 1.0 };
        let (foot, side) = (disc.surfel.foot, self.voxels.side);
        // A voxel may hold both faces of a wall, so signs are not compared.
        let tilt = mark.normal.map_or(0.0, |own| 1.0 - dot(pose.rotate(own), foot.normal).powi(2));
        ((foot.height(point).powi(2) + disc.beyond.powi(2)) / (side * side) + tilt).min(1.0)
    }
}

#[derive(Clone, Copy)]
struct Scored<const D: usize> {
    pose: Pose<D>,
    misfit: f64,
}

/// A key that sorts as the number does.
pub(super) fn ordered(number: f64) -> i64 {
    let bits = number.to_bits().cast_signed();
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// The first so many whose poses differ by more than `gap` from those before.
pub(super) fn distinct<T, const D: usize>(
    all: Vec<T>,
    pose: impl Fn(&T) -> Pose<D>,
    radius: f64,
    gap: f64,
    most: usize,
) -> Vec<T> {
    let mut taken: Vec<Pose<D>> = Vec::new();
    let is_new = |one: &T| {
        let new = pose(one);
        let is_near = |old: &Pose<D>| {
            (old.translation()[0] - new.translation()[0]).abs() <= gap
                && old.gap(&new, radius) <= gap
        };
        let is_new = !taken.iter().any(is_near);
        taken.extend(is_new.then_some(new));
        is_new
    };
    all.into_iter().filter(is_new).take(most).collect()
}

/// A sample in which a densely measured part counts for no more than its size, in no spatial order.
fn spread<const D: usize>(probes: &[Probe<D>], side: f64) -> Vec<Probe<D>> {
    let mut seen = FxHashSet::default();
    let (mut first, others): (Vec<Probe<D>>, Vec<_>) =
        probes.iter().partition(|probe| seen.insert(voxel_of(probe.measured.point, side)));
    first = sample(&first, SCORED_POINTS);
    first.extend(sample(&others, SCORED_POINTS - first.len()));
    let mut numbered: Vec<_> = (0u32..).zip(first).collect();
    numbered.sort_by_key(|(number, _)| number.reverse_bits());
    numbered.into_iter().map(|(_, probe)| probe).collect()
}

fn marks<const D: usize>(chosen: &[Probe<D>], all: &[Probe<D>], side: f64) -> Vec<Mark<D>> {
    let tree = Neighbours::of(all, |probe| probe.measured.point);
    let mark = |probe: &Probe<D>| {
        let measured = probe.measured;
        let estimate = || {
            let near = tree
                .within(measured.point, tree.radius(measured.point, NEIGHBOURS).max(1.5 * side));
            let plane = Plane::through(near.iter().map(|near| all[near.index].measured.point))?;
            (all.len() >= FEWEST && plane.roughness() < SMOOTH && plane.breadth() > SLENDER)
                .then_some(plane.normal)
        };
        let normal = measured.normal.or_else(estimate);
        Mark { point: measured.point, normal, is_outward: measured.normal.is_some() }
    };
    chosen.iter().map(mark).collect()
}

/// There are several, as any may be off the map or on an edge. Those near the middle swing the rest least.
fn pivots<const D: usize>(marks: &[Mark<D>]) -> Vec<Mark<D>> {
    let mut pivots: Vec<_> = marks.iter().copied().filter(|mark| mark.normal.is_some()).collect();
    let most = if D == 2 || pivots.len() >= PIVOTS.min(marks.len()) { PIVOTS } else { PIVOTS / 2 };
    if D == 2 || most < PIVOTS {
        pivots = marks.iter().map(|&mark| Mark { normal: None, ..mark }).collect();
    }
    pivots.truncate(3 * most);
    pivots.sort_by_key(|mark| norm(mark.point).to_bits());
    pivots.into_iter().step_by(if marks.len() > 2 * most { 2 } else { 1 }).take(most).collect()
}

/// A rotation that takes the last axis to a unit vector.
fn upright<const D: usize>(normal: [f64; D]) -> Pose<D> {
    let up: [f64; 3] = resized(normal);
    let first = if D == 2 { cross(up, [0.0, 0.0, 1.0]) } else { tangent(up).unwrap_or(up) };
    let axes = if D == 2 { [first, up, up] } else { [first, cross(up, first), up] };
    Pose::of_axes(std::array::from_fn(|i| resized(axes[i])))
}

/// The rotations that may take a pivot's normal to the last axis. They move a point at a distance of 1 by about
/// twice this `step` from one to the next.
fn turns<const D: usize>(pivot: &Mark<D>, step: f64) -> Vec<Pose<D>> {
    let angle = if D == 2 { step } else { 2.0 * step };
    let normals: Vec<[f64; D]> = match pivot.normal {
        _ if D == 2 => vec![resized([0.0, 1.0])],
        Some(normal) if pivot.is_outward => vec![normal],
        Some(normal) => vec![normal, sub([0.0; D], normal)],
        None => {
            // Fibonacci's spiral spreads them evenly over the sphere.
            let count = (4.0 * PI / angle.powi(2)).ceil();
            let on_spiral = |i: u32| {
                let height = 1.0 - (2.0 * f64::from(i) + 1.0) / count;
                let (sin, cos) = (PI * (3.0 - 5f64.sqrt()) * f64::from(i)).sin_cos();
                let width = (1.0 - height * height).sqrt();
                resized([width * cos, width * sin, height])
            };
            (0..count as u32).map(on_spiral).collect()
        }
    };
    let count = (TAU / angle).ceil();
    let spin = |i: u32| Pose::screw(twist([0.0; 3], [0.0, 0.0, TAU * f64::from(i) / count]));
    let spun = |normal| (0..count as u32).map(move |i| spin(i).after(&upright(normal).inverse()));
    normals.into_iter().flat_map(spun).collect()
}
