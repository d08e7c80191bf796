//! The edges that meet at a keypoint, and where they do.

use std::{
    f64::consts::{PI, TAU},
    sync::LazyLock,
};

use super::super::planes::{Planes, square};

/// The radii at which the edges from a place are counted, in pixels, and the samples on each ring.
const RINGS: [f64; 2] = [3.5, 6.0];
const SPOKES: usize = 36;
/// An edge is at least this share of the steepest on its ring.
const EDGE: f64 = 0.3;
/// An edge lies within this angle on both rings, and a corner turns by more, in radians.
const BEND: f64 = 0.5;
/// The std of the window in which edges vote for where they meet, and the most that a round of votes moves
/// that place, in pixels.
const WINDOW: f64 = 2.5;
const STRIDE: f64 = 2.0;
/// The square by which edges miss their meeting, over what their blur explains. Up to the first they meet, and
/// beyond the second they do not.
const MISSES: [f64; 2] = [1.7, 2.6];
/// Those of a crossing may miss by this much, since a camera lets light or dark regions swell.
const CROSSING_MISS: f64 = 6.0;

static DIRECTIONS: LazyLock<[(f64, f64); SPOKES]> =
    LazyLock::new(|| std::array::from_fn(|spoke| (TAU * spoke as f64 / SPOKES as f64).sin_cos()));

/// Which edges meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeypointKind {
    /// Three or more end there.
    Junction,
    /// One turns.
    Corner,
    /// No straight ones do: a dot, the end of a line, or texture.
    Spot,
}

/// The kind of the keypoint at a peak, and its column and row. Where edges meet it lies at their meeting, since the
/// peak lies a little inside a corner.
pub(super) fn examine(smooth: &Planes, peak: [f64; 2]) -> (KeypointKind, [f64; 2]) {
    let (meeting, miss) = meeting(smooth, peak);
    if miss < CROSSING_MISS {
        // A crossing has a peak in each of two regions, which lead slowly to its middle.
        let (middle, _) = self::meeting(smooth, meeting);
        if edges_from(smooth, middle).is_some_and(|edges| is_crossing(&edges)) {
            return (KeypointKind::Junction, middle);
        }
    }
    if miss < MISSES[1] {
        // It moves by degrees, so that a small change of the image moves it little.
        let share = ((MISSES[1] - miss) / (MISSES[1] - MISSES[0])).min(1.0);
        let kind = match edges_from(smooth, meeting).map(|edges| edges.len()) {
            None => KeypointKind::Spot,
            Some(2) => KeypointKind::Corner,
            Some(_) => KeypointKind::Junction,
        };
        return (kind, [0, 1].map(|axis| peak[axis] + share * (meeting[axis] - peak[axis])));
    }
    (KeypointKind::Spot, peak)
}

/// Whether they are two straight lines, as on a chessboard.
fn is_crossing(edges: &[f64]) -> bool {
    edges.len() == 4 && (0..2).all(|edge| angle_between(edges[edge], edges[edge + 2]) > PI - BEND)
}

/// The place nearest to the lines along all the edges around a peak, and how far they miss it; NaN if there is none.
fn meeting(smooth: &Planes, peak: [f64; 2]) -> ([f64; 2], f64) {
    let (centre, mut patch) = (peak.map(f64::round), Vec::with_capacity(169));
    for [right, down] in square(6) {
        let [x, y] = [centre[0] + right as f64, centre[1] + down as f64];
        if x >= 0.0 && y >= 0.0 && x < smooth.width as f64 && y < smooth.height as f64 {
            let (column, row) = (x as usize, y as usize);
            patch.push((
                [x, y],
                smooth.structure_at(column, row),
                smooth.squared_laplacian(column, row),
            ));
        }
    }
    patch.retain(|(.., curvature)| !curvature.is_nan());
    let (mut place, mut miss) = (peak, 0.0);
    for _ in 0..2 {
        let mut sums = [0.0; 7];
        for &(at, [xx, xy, yy], curvature) in &patch {
            let [x, y] = [at[0] - place[0], at[1] - place[1]];
            // Nearly a Gaussian, at less cost.
            let weight = (1.0 - (x * x + y * y) / (16.0 * WINDOW * WINDOW)).max(0.0).powi(8);
            let pull = [xx * x + xy * y, xy * x + yy * y];
            let terms = [xx, xy, yy, pull[0], pull[1], x * pull[0] + y * pull[1], curvature];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
        }
        let [xx, xy, yy, x, y, squares, curvature] = sums.map(|sum| sum / (sums[0] + sums[2]));
        let shift = [yy * x - xy * y, xx * y - xy * x].map(|part| part / (xx * yy - xy * xy));
        // Across a blurred edge, the squared slope has a variance of 1 / 4 `curvature`.
        miss = 4.0 * curvature * (squares - shift[0] * x - shift[1] * y);
        place = [0, 1].map(|axis| place[axis] + shift[axis].clamp(-STRIDE, STRIDE));
    }
    (place, if place.iter().all(|place| place.is_finite()) { miss } else { f64::NAN })
}

/// The ascending angles of the edges that leave a place, if all are straight and they do not run one way.
fn edges_from(smooth: &Planes, place: [f64; 2]) -> Option<Vec<f64>> {
    let [inner, edges] = RINGS.map(|radius| crossings(smooth, place, radius));
    let is_straight = |&outer: &f64| inner.iter().any(|&other| angle_between(outer, other) < BEND);
    // Edges that all run one way are a straight edge or a thin line.
    let is_across =
        |&edge: &f64| edges.iter().any(|&other| (edge - other).sin().abs() > BEND.sin());
    let do_meet =
        inner.len() == edges.len() && edges.iter().all(is_straight) && edges.iter().any(is_across);
    do_meet.then_some(edges)
}

/// The angles at which edges cross a ring.
fn crossings(smooth: &Planes, [x, y]: [f64; 2], radius: f64) -> Vec<f64> {
    let mut changes = [0.0; SPOKES];
    for values in &smooth.channels {
        let ring = DIRECTIONS
            .map(|(sin, cos)| smooth.sample(values, [x + radius * cos, y + radius * sin]));
        for (spoke, change) in changes.iter_mut().enumerate() {
            *change += (ring[(spoke + 1) % SPOKES] - ring[spoke]).powi(2);
        }
    }
    let least = EDGE * EDGE * changes.into_iter().fold(0.0, f64::max);
    let is_edge = |&spoke: &usize| {
        let [own, at] = [spoke, spoke + SPOKES];
        let beats = |step| {
            changes[own] > changes[(at + step) % SPOKES]
                && changes[own] >= changes[(at - step) % SPOKES]
        };
        changes[own] > least && (1..=3).all(beats)
    };
    (0..SPOKES).filter(is_edge).map(|spoke| TAU * (spoke as f64 + 0.5) / SPOKES as f64).collect()
}

fn angle_between(one: f64, other: f64) -> f64 {
    PI - ((one - other).abs() - PI).abs()
}
