//! A curve's plane as a raster of free, solid and unseen space.

use suffstat::gpis::Surface;
use suffstat_plot::Occupancy;

/// Cells along the longer side: about two pixels each in a figure.
const CELLS: f64 = 700.0;
/// The room around the points, as a share of the longer side.
const MARGIN: f64 = 0.04;

pub(super) struct OccupancyGrid {
    /// The lower left and the upper right.
    pub(super) corners: [[f64; 2]; 2],
    pub(super) columns: usize,
    /// Row by row from the top.
    pub(super) cells: Vec<Occupancy>,
}

impl OccupancyGrid {
    /// Square cells over the box around `points`, of which there is at least one.
    pub(super) fn around(points: &[[f64; 2]], surface: &Surface<2>) -> Self {
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::NAN, pick))
        };
        let (low, high) = (extreme(f64::min), extreme(f64::max));
        let side = ((high[0] - low[0]).max(high[1] - low[1]) / CELLS).max(f64::MIN_POSITIVE);
        let counts =
            [0, 1].map(|axis| ((high[axis] - low[axis]) / side + 2.0 * MARGIN * CELLS).ceil());
        let corners = [-0.5, 0.5].map(|half| {
            [0, 1].map(|axis| low[axis].midpoint(high[axis]) + half * counts[axis] * side)
        });
        let ([[left, _], [_, top]], [columns, rows]) =
            (corners, counts.map(|count| count as usize));
        let centre = |cell: usize| {
            let [across, down] = [cell % columns, cell / columns].map(|i| (i as f64 + 0.5) * side);
            [left + across, top - down]
        };
        let centres: Vec<_> = (0..columns * rows).map(centre).collect();
        let occupancy = |(&centre, is_seen): (_, bool)| match is_seen.then(|| surface.mean(centre))
        {
            Some(Ok(mean)) if mean > 0.0 => Occupancy::Free,
            Some(Ok(_)) => Occupancy::Solid,
            // A thin-plate model has no value outside its domain.
            Some(Err(_)) | None => Occupancy::Unseen,
        };
        let cells = centres.iter().zip(surface.seen(&centres)).map(occupancy).collect();
        Self { corners, columns, cells }
    }
}
