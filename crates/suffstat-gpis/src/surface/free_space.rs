//! What is known of inside and outside apart from the contacts: rays, and points on a known side.
//!
//! This evidence is kept as it was given. Each fit draws its own [anchors](super::anchors) from it.

use std::sync::{Arc, OnceLock};

use super::{sidedness::Sided, swept::Swept};
use crate::{
    Error, Ray,
    sample::sample,
    vector::{Bounds, add_scaled, norm, sub},
};

/// Rays are followed this many diagonals of the surface's domain beyond it.
const HORIZON: f64 = 3.0;
const MAX_FAR_POINTS: usize = 5000;

#[derive(Clone, Debug, Default)]
pub(super) struct FreeSpace<const D: usize> {
    /// The rays that ended on the surface, whether or not their contacts were kept.
    pub(super) hits: Vec<Ray<D>>,
    pub(super) misses: Vec<Ray<D>>,
    pub(super) sided: Vec<Sided<D>>,
    /// The side of the cells in which rays count as having passed; 0 until there are rays.
    pub(super) cell: f64,
    swept: OnceLock<Arc<Swept<D>>>,
}

impl<const D: usize> FreeSpace<D> {
    pub(super) fn new(hits: Vec<Ray<D>>, misses: Vec<Ray<D>>, sided: Vec<Sided<D>>) -> Self {
        Self { hits, misses, sided, cell: 0.0, swept: OnceLock::new() }
    }

    pub(super) fn has_rays(&self) -> bool {
        self.rays().next().is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_rays() && self.sided.is_empty()
    }

    fn rays(&self) -> impl Iterator<Item = Ray<D>> + Clone {
        self.hits.iter().chain(&self.misses).copied()
    }

    /// Sets the cells' side as near to `wanted` as can be afforded.
    pub(super) fn resolve(&mut self, domain: &Bounds<D>, wanted: f64) {
        self.cell = Swept::affordable_side(self.rays(), &horizon(domain), wanted);
        self.swept.take();
    }

    /// Sets a stored side, unless it is far smaller than any that would be chosen.
    pub(super) fn restore_cell(&mut self, domain: &Bounds<D>, cell: f64) -> Result<(), Error> {
        self.resolve(domain, cell);
        if self.cell > 2.0 * cell {
            let (name, range) = ("the side of a cell", "in proportion to the rays");
            return Err(Error::BadParameter { name, range, value: cell });
        }
        self.cell = cell;
        Ok(())
    }

    fn swept(&self, domain: &Bounds<D>) -> &Swept<D> {
        self.swept.get_or_init(|| Arc::new(Swept::new(self.rays(), &horizon(domain), self.cell)))
    }

    /// Whether a ray passed through the point's cell.
    pub(super) fn is_swept(&self, domain: &Bounds<D>, point: [f64; D]) -> bool {
        self.has_rays() && self.swept(domain).contains(point)
    }

    /// Points that rays passed: their origins, one in each cell, and more along each ray's approach to
    /// its contact, down to `standoff` from it.
    pub(super) fn path_points(&self, domain: &Bounds<D>, standoff: f64) -> Vec<[f64; D]> {
        let mut points: Vec<_> = self.rays().map(|ray| ray.origin).collect();
        points.dedup();
        if self.has_rays() {
            let is_near = |point: &[f64; D]| {
                (0..D).all(|axis| (domain.low[axis]..=domain.high[axis]).contains(&point[axis]))
            };
            let (near, far): (Vec<_>, Vec<_>) =
                self.swept(domain).points().into_iter().partition(is_near);
            // So far from the contacts, the field changes slowly.
            points.extend(sample(&far, MAX_FAR_POINTS).into_iter().chain(near));
        }
        for ray in &self.hits {
            let back = sub(ray.origin, ray.end);
            let distances = std::iter::successors(Some(self.cell), |distance| Some(distance / 2.0));
            let approach = distances.take_while(|&distance| distance > standoff).take(4);
            let shares =
                approach.map(|distance| distance / norm(back)).filter(|&share| share < 1.0);
            points.extend(shares.map(|share| add_scaled(ray.end, share, back)));
        }
        points
    }
}

fn horizon<const D: usize>(domain: &Bounds<D>) -> Bounds<D> {
    domain.grown(HORIZON * domain.diagonal())
}
