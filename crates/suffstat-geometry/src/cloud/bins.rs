//! Binning a dense trace on a grid.

use std::array::from_fn;

use suffstat_numeric::upper_median;

use super::point::CloudPoint;
use crate::Bounds;
use crate::sample::sample;
use crate::tuning::{FEWEST, GROWTH, LARGE_SAMPLE, TRACE_CELLS};
use crate::vector::squared_distance;

/// An occupied cell.
pub(super) struct Bin<const D: usize> {
    /// The input point nearest the cell's median.
    pub(super) site: CloudPoint<D>,
    pub(super) population: usize,
}

pub(super) struct Bins<const D: usize> {
    origin: [f64; D],
    pub(super) side: f64,
}

impl<const D: usize> Bins<D> {
    /// The finest grid with at most `TRACE_CELLS` occupied cells in which the trace looks like a curve.
    pub(super) fn fitting(sites: &[CloudPoint<D>]) -> Option<Self> {
        let sites = sample(sites, LARGE_SAMPLE);
        let origin = from_fn(|axis| upper_median(sites.iter().map(|site| site.point[axis])));
        let occupied = |side| Self { origin, side }.occupied(&sites);
        // The median distance, unlike the bounding box, takes no notice of far strays.
        let extent =
            upper_median(sites.iter().map(|site| squared_distance(site.point, origin))).sqrt();
        let diagonal = Bounds::around(sites.iter().map(|site| site.point))?.diagonal();
        let mut side = (extent / TRACE_CELLS as f64).max(1e-12 * diagonal);
        if side == 0.0 {
            return None;
        }
        while occupied(2.0 * side) > TRACE_CELLS {
            side *= 2.0;
        }
        while occupied(side) > TRACE_CELLS {
            side *= GROWTH;
        }
        // Doubling the side halves the cells on a curve, and quarters those in a band.
        while occupied(side) > FEWEST.max(occupied(2.0 * side) * 5 / 2) {
            side *= GROWTH;
        }
        Some(Self { origin, side })
    }

    fn key(&self, site: &CloudPoint<D>) -> [i64; D] {
        from_fn(|axis| ((site.point[axis] - self.origin[axis]) / self.side).round() as i64)
    }

    fn occupied(&self, sites: &[CloudPoint<D>]) -> usize {
        let mut keys: Vec<_> = sites.iter().map(|site| self.key(site)).collect();
        keys.sort_unstable();
        keys.chunk_by(|a, b| a == b).count()
    }

    /// The occupied cells, in the order of their points.
    pub(super) fn cells(&self, sites: &[CloudPoint<D>]) -> Vec<Bin<D>> {
        let mut keyed: Vec<_> = sites.iter().map(|site| (self.key(site), site)).collect();
        keyed.sort_by_key(|&(key, _)| key);
        let cell = |members: &[([i64; D], &CloudPoint<D>)]| {
            let middle =
                from_fn(|axis| upper_median(members.iter().map(|(_, site)| site.point[axis])));
            let gap = |site: &CloudPoint<D>| squared_distance(site.point, middle);
            let site =
                members.iter().map(|(_, site)| **site).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            Some(Bin { site, population: members.len() })
        };
        let mut cells: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).filter_map(cell).collect();
        cells.sort_by_key(|cell| cell.site.index);
        cells
    }
}
