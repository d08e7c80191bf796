//! The places where an image's edges meet or turn.

use std::f64::consts::{PI, TAU};

use suffstat_numeric::parallel::by_ranges;

use super::{diffusivity::Diffusivity, planes::Planes};
use crate::{
    data::{Couplings, Grid},
    linalg,
    numeric::{UNWATCHED, tabulate},
};

/// The std of the window in which edges must run two ways, and the pixels to each side that a candidate beats.
const WINDOW: f64 = 1.5;
const APART: isize = 3;
/// The radii at which the edges from a place are counted, and the samples on each ring.
const RINGS: [f64; 2] = [3.5, 6.0];
const SPOKES: usize = 36;
/// An edge changes the field by at least this many contrasts.
const EDGE: f64 = 3.0;
/// An edge lies within this angle on both rings, and a corner turns by more, in radians.
const BEND: f64 = 0.6;
/// The pixels to each side on which an effective variance is found, and how far into its sector it is read.
const PATCH: isize = 7;
const DEPTH: f64 = 2.0;

/// How edges meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeypointKind {
    /// Three or more end there.
    Junction,
    /// One turns.
    Corner,
}

/// A feature of an image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Keypoint {
    /// The nearest pixel, counted row by row.
    pub pixel: usize,
    /// How the edges meet.
    pub kind: KeypointKind,
    /// Summed over the regions that meet there: half the log of the paper's effective variance just inside
    /// each, over that in a flat region.
    pub nats: f64,
}

pub(super) fn find(field: &Planes, diffusivity: Diffusivity) -> Vec<Keypoint> {
    let [xx, xy, yy] = [0, 1, 2].map(|entry| {
        field.blur(&tabulate(field.count(), |pixel| field.structure(pixel)[entry]), WINDOW)
    });
    let lesser =
        tabulate(field.count(), |i| 0.5 * (xx[i] + yy[i]) - (0.5 * (xx[i] - yy[i])).hypot(xy[i]));
    drop((xx, xy, yy));
    let is_peak = |&pixel: &usize| {
        let beats = |step| {
            (lesser[field.shifted(pixel, step)].max(0.0), field.shifted(pixel, step))
                <= (lesser[pixel], pixel)
        };
        lesser[pixel] > (0.2 * diffusivity.contrast).powi(2) && square(APART).all(beats)
    };
    let flat = effective_variances(&|_, _| diffusivity.strength(0.0))
        .map_or(1.0, |variances| variances[variances.len() / 2]);
    let of_run = |run: std::ops::Range<usize>| -> Vec<_> {
        run.filter(is_peak).filter_map(|pixel| examine(field, diffusivity, pixel, flat)).collect()
    };
    let mut found: Vec<Keypoint> = by_ranges(field.count(), 1 << 14, &of_run).flatten().collect();
    found.sort_by(|a, b| b.nats.total_cmp(&a.nats));
    let mut is_taken = vec![false; field.count()];
    found.retain(|one| {
        let is_new = !is_taken[one.pixel];
        square(APART)
            .filter(|_| is_new)
            .for_each(|step| is_taken[field.shifted(one.pixel, step)] = true);
        is_new
    });
    found
}

fn square(reach: isize) -> impl Iterator<Item = [isize; 2]> {
    (-reach..=reach).flat_map(move |down| (-reach..=reach).map(move |right| [right, down]))
}

/// The column and row nearest to all the edges around a pixel (Förstner and Gülch, 1987).
fn meeting_place(field: &Planes, pixel: usize) -> [f64; 2] {
    let (mut sums, mut moments) = ([0.0; 3], [0.0; 2]);
    for step in square(APART + 1) {
        let ([xx, xy, yy], [x, y]) =
            (field.structure(field.shifted(pixel, step)), step.map(|step| step as f64));
        // A faint edge tells where it runs as well as a strong one.
        let weight = (xx + yy + 1e-300).sqrt().recip();
        sums = [sums[0] + weight * xx, sums[1] + weight * xy, sums[2] + weight * yy];
        moments =
            [moments[0] + weight * (xx * x + xy * y), moments[1] + weight * (xy * x + yy * y)];
    }
    let ([xx, xy, yy], [x, y]) = (sums, moments);
    let shift = [yy * x - xy * y, xx * y - xy * x].map(|part| part / (xx * yy - xy * xy));
    [(pixel % field.width) as f64 + shift[0], (pixel / field.width) as f64 + shift[1]]
}

/// The angles, ascending, at which edges cross a ring.
fn crossings(field: &Planes, diffusivity: Diffusivity, [x, y]: [f64; 2], radius: f64) -> Vec<f64> {
    let ring: Vec<Vec<f64>> = (0..SPOKES)
        .map(|spoke| {
            let (sin, cos) = (TAU * spoke as f64 / SPOKES as f64).sin_cos();
            field
                .channels
                .iter()
                .map(|values| field.sample(values, [x + radius * cos, y + radius * sin]))
                .collect()
        })
        .collect();
    let change = |spoke: usize, reach: usize| -> f64 {
        let pairs =
            ring[(spoke + reach) % SPOKES].iter().zip(&ring[(spoke + SPOKES + 1 - reach) % SPOKES]);
        pairs.map(|(after, before)| (after - before).powi(2)).sum::<f64>().sqrt()
    };
    let is_steepest = |spoke: usize| {
        (1..=3).all(|step| {
            change(spoke, 1) > change(spoke + step, 1)
                && change(spoke, 1) >= change(spoke + SPOKES - step, 1)
        })
    };
    let edges = (0..SPOKES)
        .filter(|&spoke| is_steepest(spoke) && change(spoke, 2) > EDGE * diffusivity.contrast);
    edges.map(|spoke| TAU * (spoke as f64 + 0.5) / SPOKES as f64).collect()
}

fn angle_between(one: f64, other: f64) -> f64 {
    PI - ((one - other).abs() - PI).abs()
}

/// On a patch with these couplings between its pixels: each one's variance given all but its own value.
fn effective_variances(strength: &dyn Fn(usize, usize) -> f64) -> Option<Vec<f64>> {
    let side = 2 * PATCH as usize + 1;
    let couplings = Couplings::new(&Grid::part(side, side), |edge| strength(edge.from, edge.to));
    let variances = linalg::variances(&couplings, &vec![1.0; side * side], UNWATCHED).ok()?;
    Some(variances.into_iter().map(|variance| variance / (1.0 - variance)).collect())
}

fn examine(
    field: &Planes,
    diffusivity: Diffusivity,
    candidate: usize,
    flat: f64,
) -> Option<Keypoint> {
    let place @ [x, y] = meeting_place(field, candidate);
    let is_inside = |place: f64, side: usize| {
        place >= PATCH as f64 && place.round() + (PATCH as f64) < side as f64
    };
    let pixel = (is_inside(x, field.width) && is_inside(y, field.height))
        .then(|| y.round() as usize * field.width + x.round() as usize)?;
    let patch: Vec<usize> = square(PATCH).map(|step| field.shifted(pixel, step)).collect();
    if !patch.contains(&candidate) || patch.iter().any(|&pixel| field.channels[0][pixel].is_nan()) {
        return None;
    }
    let [inner, mut edges] = RINGS.map(|radius| crossings(field, diffusivity, place, radius));
    let is_clean = inner.len() == edges.len();
    edges.retain(|&outer| inner.iter().any(|&other| angle_between(outer, other) < BEND));
    // Edges that all run one way are a straight edge or a thin line.
    if edges.iter().all(|&edge| edges.iter().all(|&other| (edge - other).sin().abs() < BEND.sin()))
        && edges.len() > 2
    {
        return None;
    }
    let kind = match edges[..] {
        [one, other] if is_clean && angle_between(one, other) < PI - BEND => KeypointKind::Corner,
        [_, _, _, ..] if is_clean && edges.len() == inner.len() => KeypointKind::Junction,
        _ => return None,
    };
    let variances = effective_variances(&|from, to| {
        diffusivity.strength(field.squared_difference(patch[from], patch[to]))
    })?;
    let sector = |edge: usize| {
        let (start, end) = (edges[edge], edges.get(edge + 1).copied().unwrap_or(edges[0] + TAU));
        let (sin, cos) = (0.5 * (start + end)).sin_cos();
        let [right, down] = [x + DEPTH * cos - x.round(), y + DEPTH * sin - y.round()]
            .map(|step| step.round() as isize + PATCH);
        0.5 * (variances[(down * (2 * PATCH + 1) + right) as usize] / flat).ln()
    };
    Some(Keypoint { pixel, kind, nats: (0..edges.len()).map(sector).sum() })
}
