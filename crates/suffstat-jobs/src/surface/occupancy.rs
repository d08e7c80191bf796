//! A curve's plane as a raster of free, solid and unseen space.

use suffstat::gpis::Surface;
use suffstat::gpis::geometry::{Bounds, vector::add_scaled};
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
    /// Square cells over the box around `points`.
    pub(super) fn around(points: &[[f64; 2]], surface: &Surface<2>) -> Self {
        let bounds = Bounds::around(points.iter().copied()).unwrap_or(Bounds::point([0.0; 2]));
        let side = (bounds.longest_side() / CELLS).max(f64::MIN_POSITIVE);
        let counts = bounds.sides().map(|length| (length / side + 2.0 * MARGIN * CELLS).ceil());
        let corners = [-0.5, 0.5].map(|half| add_scaled(bounds.centre(), half * side, counts));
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
