//! Contacts from a dense 2-D trace, such as a whisker's.
//!
//! Successive errors in a trace are strongly correlated, so its thousands of points say no more
//! than a few hundred independent ones. Lengths here are in cells of the grid that bins it.

use suffstat_numeric::{parallel, upper_median};

use super::{
    backbone::backbone,
    bins::Bins,
    point::{CloudPoint, points_of},
};
use crate::tuning::{
    BACKBONE_WIDTH, LINE_DEVIATION, LINE_WINDOW, NOISE_BAND, PARALLEL, STD_PER_MEDIAN, TRACE_JUMPS,
    TRACE_LINK, TRACE_POINTS,
};
use crate::vector::{add_scaled, dot, norm, sub};
use crate::{Neighbours, Plane};

pub(super) struct Trace<const D: usize> {
    /// One for each cell on the outline, with a normal of either sign.
    pub(super) sites: Vec<CloudPoint<D>>,
    /// The number of points binned: all but the strays.
    pub(super) points: usize,
    /// The number of cells, including those dropped.
    pub(super) cells: usize,
}

/// `None` unless the sites are a dense 2-D trace, in the order of time.
pub(super) fn bin<const D: usize>(sites: &[CloudPoint<D>]) -> Option<Trace<D>> {
    if D != 2 || sites.len() < TRACE_POINTS {
        return None;
    }
    let dense = without_strays(sites, Bins::fitting(sites)?.side);
    let grid = Bins::fitting(&dense)?;
    let cells = grid.cells(&dense);
    if !is_one_stroke(&points_of(&dense), grid.side, cells.len()) {
        return None;
    }
    let in_cells = |point| sub(point, sites[0].point).map(|x| x / grid.side);
    let points: Vec<_> = cells.iter().map(|cell| in_cells(cell.site.point)).collect();
    let populations: Vec<_> = cells.iter().map(|cell| cell.population).collect();
    let tree = Neighbours::new(&points);
    let on_backbone = backbone(&points, &tree, &populations);
    let near_backbone =
        |&point| tree.within(point, BACKBONE_WIDTH).iter().any(|n| on_backbone[n.index]);
    let in_band: Vec<_> = points.iter().map(near_backbone).collect();

    let contact = |cell: usize| {
        let window =
            tree.within(points[cell], LINE_WINDOW).into_iter().filter(|n| in_band[n.index]);
        let mut window: Vec<_> = window.map(|found| found.index).collect();
        window.sort_unstable();
        let window: Vec<_> = window.into_iter().map(|other| points[other]).collect();
        let normal = tangent(&window, points[cell], on_backbone[cell])?.normal;
        Some(CloudPoint { normal: Some(normal), ..cells[cell].site })
    };
    let kept: Vec<_> = (0..cells.len()).filter(|&cell| in_band[cell]).filter_map(contact).collect();
    let kept = corroborated(&kept, grid.side);
    (!kept.is_empty()).then_some(Trace { sites: kept, points: dense.len(), cells: cells.len() })
}

/// Whether the points creep along their outline, which fills `cells` cells of this `side`. A laser's
/// beams sweep it quickly and over again, and shuffled points leap about.
fn is_one_stroke<const D: usize>(points: &[[f64; D]], side: f64, cells: usize) -> bool {
    let length = |a, b| norm(sub(a, b)) / side;
    // A jump that comes straight back is only a glitch.
    let steps =
        points.windows(4).map(|four| length(four[1], four[2]).min(length(four[0], four[3])));
    let jumps: Vec<_> = steps.filter(|&step| step > TRACE_LINK).collect();
    // Measured in long strides, the way travelled takes no notice of noise.
    let (mut travel, mut anchor) = (0.0, points.first().copied().unwrap_or([0.0; D]));
    for &point in points {
        if length(point, anchor) > TRACE_LINK {
            (travel, anchor) = (travel + length(point, anchor), point);
        }
    }
    let least_points_per_cell = if travel > 4.0 * cells as f64 { 8.0 } else { 2.0 };
    jumps.len() <= TRACE_JUMPS
        && jumps.iter().sum::<f64>() <= 0.25 * travel
        && points.len() as f64 >= least_points_per_cell * travel
}

/// Lone points would each take up a cell, and link outlines that are apart.
fn without_strays<const D: usize>(sites: &[CloudPoint<D>], side: f64) -> Vec<CloudPoint<D>> {
    let tree = Neighbours::new(&points_of(sites));
    let is_accompanied = |site: &CloudPoint<D>| {
        tree.k_nearest(site.point, 4).iter().all(|n| n.squared_distance <= (2.0 * side).powi(2))
    };
    parallel::filter(sites, is_accompanied)
}

/// The sites whose line a good share of their neighbours follow, which the stump of a slip is not.
fn corroborated<const D: usize>(sites: &[CloudPoint<D>], side: f64) -> Vec<CloudPoint<D>> {
    let tree = Neighbours::new(&points_of(sites));
    let followed = |site: &CloudPoint<D>| {
        let near = tree.within(site.point, LINE_WINDOW * side);
        let follows = |other: &CloudPoint<D>| {
            other.normal.zip(site.normal).is_some_and(|(a, b)| {
                let offset =
                    dot(sub(other.point, site.point), add_scaled(a, dot(a, b).signum(), b)) / 2.0;
                dot(a, b).abs() > PARALLEL && offset.abs() < 0.6 * side
            })
        };
        let followers = near.iter().filter(|found| follows(&sites[found.index])).count();
        followers > 2 && 4 * followers > near.len()
    };
    sites.iter().copied().filter(followed).collect()
}

/// The line of least median distance, refitted to its inliers, unless `point` is not among them.
/// A `trusted` point favours lines near itself, so that at a corner it takes its own side's.
fn tangent<const D: usize>(
    window: &[[f64; D]],
    point: [f64; D],
    trusted: bool,
) -> Option<Plane<D>> {
    let spread = |line: &Plane<D>| upper_median(window.iter().map(|&other| line.distance(other)));
    let pairs = (0..window.len()).flat_map(|b| (0..b).map(move |a| [window[a], window[b]]));
    let lines = pairs.filter_map(|pair| Plane::through(pair.into_iter()));
    let pull = if trusted { 0.5 } else { 0.0 };
    let costed = lines.map(|line| (spread(&line) + pull * line.distance(point), line));
    let mut line = costed.min_by(|a, b| a.0.total_cmp(&b.0))?.1;
    let limit = |line: &Plane<D>| NOISE_BAND * (STD_PER_MEDIAN * spread(line)).max(LINE_DEVIATION);
    for _ in 0..2 {
        let limit = limit(&line);
        line = Plane::through(window.iter().copied().filter(|&p| line.distance(p) <= limit))?;
    }
    (line.distance(point) <= limit(&line)).then_some(line)
}
