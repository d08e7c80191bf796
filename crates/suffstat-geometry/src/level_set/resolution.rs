//! The cells in which a surface is traced: by default about as fine as its samples lie, and finer around
//! thin parts.

use std::array::from_fn;

use suffstat_numeric::{parallel, quantile, upper_median};

use super::lattice::{Cells, Detail};
use crate::sample::sample;
use crate::tuning::{
    CELLS_ACROSS, CELLS_PER_GAP, LEAST_GAP, MAX_ADDED_CELLS, MAX_SAMPLE, MAX_ZOOM, PROBES, SAMPLE,
    STRAY_SHARE,
};
use crate::vector::{add_scaled, dot, norm, sub};
use crate::{Bounds, ImplicitField, Neighbours, OrientedPoint};

#[derive(Clone, Copy)]
pub(super) enum Resolution {
    /// Exactly this many cells along the samples' longest side.
    Given(usize),
    /// For a result.
    Fine,
    /// For the result of a scan, which keeps to the bulk of its samples.
    Zoomed,
    /// A few cells between neighbouring samples, for surfels.
    Coarse,
}

/// What cells are chosen from.
pub(super) struct Sampled<'a, const D: usize> {
    pub(super) field: &'a dyn ImplicitField<D>,
    pub(super) domain: Bounds<D>,
    pub(super) samples: &'a [OrientedPoint<D>],
    pub(super) noise_std: f64,
    /// Of the surface among the samples.
    pub(super) area: f64,
}

impl<const D: usize> Sampled<'_, D> {
    pub(super) fn cells(&self, resolution: Resolution) -> Cells<D> {
        let bounds = Bounds::around(self.samples.iter().map(|one| one.point));
        let extent = bounds.map_or(0.0, |bounds| bounds.longest_side());
        // The surface of a few close samples can reach far beyond them.
        let side = extent.max(0.4 * self.domain.longest_side());
        if let Resolution::Given(cells) = resolution {
            return Cells::even(self.domain, side / cells as f64);
        }
        let stride = self.samples.len() / MAX_SAMPLE + 1;
        let few: Vec<_> = self.samples.iter().copied().step_by(stride).collect();
        let (tree, probes) = (Neighbours::of(&few, |one| one.point), sample(&few, SAMPLE));
        let gaps = sample(&probes, PROBES).into_iter().map(|one| tree.radius(one.point, 2));
        // Samples along strokes lie close, but tell no more of the surface than if they were spread over it.
        let even = (self.area / few.len() as f64).powf(1.0 / (D as f64 - 1.0));
        let gaps_along = side / upper_median(gaps.filter(|&gap| gap > 0.0)).max(LEAST_GAP * even);
        let (per_gap, least, most) = match resolution {
            Resolution::Coarse if D == 2 => (0.7, 200.0, 2000.0),
            Resolution::Coarse => (0.7, 24.0, 96.0),
            _ if D == 2 => (CELLS_PER_GAP, 400.0, 4000.0),
            Resolution::Zoomed => {
                (CELLS_PER_GAP, 64.0, 256.0 * (extent / bulk(&few).longest_side()).min(MAX_ZOOM))
            }
            _ => (CELLS_PER_GAP, 64.0, 256.0),
        };
        let count = if gaps_along.is_finite() { (per_gap * gaps_along).round() } else { least };
        let size = side / count.clamp(least, most);
        // A field that knows its thickness is traced thickened.
        match self.field.thickness() {
            Some(_) => Cells::even(self.domain, size),
            None => self.refined(&probes, |point| Some(few[tree.nearest(point)?.index]), size),
        }
    }

    /// Cells of this `size`, cut finer where they are too coarse for a part that the samples show from
    /// both sides.
    fn refined(
        &self,
        probes: &[OrientedPoint<D>],
        nearest: impl Fn([f64; D]) -> Option<OrientedPoint<D>> + Sync,
        size: f64,
    ) -> Cells<D> {
        let detail = |&OrientedPoint { point, normal }: &OrientedPoint<D>| {
            let normal = normal?;
            let other = nearest(add_scaled(point, -CELLS_ACROSS * size, normal))?;
            let chord = sub(other.point, point);
            let thickness = -dot(chord, normal);
            let is_thin = dot(other.normal?, normal) < -0.5
                && (2.0 * self.noise_std..CELLS_ACROSS * size).contains(&thickness)
                && self.field.value(add_scaled(point, -0.5 * thickness, normal)) < 0.0;
            is_thin.then(|| Detail {
                bounds: Bounds::point(point).grown(norm(chord)),
                // Along a pole or a wall nothing changes, and the cells stay long.
                parts: normal.map(|x| {
                    (x.abs() * CELLS_ACROSS * size / thickness).round().clamp(1.0, 64.0) as u8
                }),
            })
        };
        let mut details: Vec<_> = parallel::map(probes, detail).into_iter().flatten().collect();
        details.retain(|detail| detail.parts != [1; D]);
        let mut cells = Cells { bounds: self.domain, size, details };
        while !cells.details.is_empty() && self.added_cells(&cells, probes) > MAX_ADDED_CELLS {
            let most = (0.8 * size / cells.finest()) as u8;
            for detail in &mut cells.details {
                detail.parts = detail.parts.map(|parts| parts.min(most.max(1)));
            }
            cells.details.retain(|detail| detail.parts != [1; D]);
        }
        cells
    }

    /// Roughly how many more cells the surface crosses for the details.
    fn added_cells(&self, cells: &Cells<D>, probes: &[OrientedPoint<D>]) -> f64 {
        let growth = |(probe, parts): (&OrientedPoint<D>, [u8; D])| {
            let (parts, normal) = (parts.map(f64::from), probe.normal.unwrap_or([0.6; D]));
            let all: f64 = parts.iter().product();
            (0..D).map(|axis| normal[axis].abs() * (all / parts[axis] - 1.0)).sum::<f64>()
        };
        let parts = cells.parts_at(probes.iter().map(|probe| probe.point));
        let mean = probes.iter().zip(parts).map(growth).sum::<f64>() / probes.len() as f64;
        mean * self.area / cells.size.powi(D as i32 - 1)
    }
}

/// The box around the points, without the few that a scan catches far off through doors and windows.
fn bulk<const D: usize>(points: &[OrientedPoint<D>]) -> Bounds<D> {
    let [low, high] = [1.0, -1.0].map(|sign| {
        from_fn(|axis| {
            sign * quantile(points.iter().map(|one| sign * one.point[axis]), STRAY_SHARE)
        })
    });
    Bounds { low, high }
}
