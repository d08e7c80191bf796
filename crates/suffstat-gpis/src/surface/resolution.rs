//! The cells in which a surface is traced: by default about as fine as its contacts lie, and finer
//! around thin parts.

use suffstat_numeric::{parallel, upper_median};

use super::{Form, Surface, coverage::bulk, site::Site};
use crate::{
    Error,
    level_set::{Cells, Detail},
    neighbours::Neighbours,
    sample::sample,
    vector::{Bounds, add_scaled, dot, norm, sub},
};

/// The cells that span the distance from a point to its nearest neighbour, by default.
const CELLS_PER_GAP: f64 = 1.6;
/// How much finer the default cells may become because the bulk of a scan is smaller than its extent.
const MAX_ZOOM: f64 = 4.0;
/// So many points ask for the finest default anyway.
const MAX_POINTS: usize = 100_000;
/// The contacts at which the thickness is measured.
const PROBES: usize = 4000;
/// A part is thin if fewer cells than this span it, and is then given about so many.
const CELLS_ACROSS: f64 = 3.0;
/// Refinement adds no more than about this many cells on the surface.
const MAX_ADDED_CELLS: f64 = 1.5e5;

#[derive(Clone, Copy)]
pub(super) enum Resolution {
    /// Exactly this many cells along the data's longest side.
    Given(usize),
    /// For a result, which may keep to the bulk of the contacts.
    Fine { zooms: bool },
    /// A few vertices between neighbouring samples, to choose among.
    Coarse,
}

impl Resolution {
    pub(super) fn of(given: Option<usize>, zooms: bool) -> Self {
        given.map_or(Self::Fine { zooms }, Self::Given)
    }
}

impl<const D: usize> Surface<D> {
    /// The finest resolution that may be asked for.
    pub const MAX_RESOLUTION: usize = if D == 2 { 100_000 } else { 2048 };

    pub(super) fn cells(&self, resolution: Resolution) -> Result<Cells<D>, Error> {
        let all: Vec<_> = self.samples().collect();
        let extent = Bounds::around(all.iter().map(|site| site.point)).map_or(0.0, longest);
        // The surface of a few close contacts can reach far beyond them.
        let side = extent.max(0.4 * longest(self.domain));
        if let Resolution::Given(cells) = resolution {
            return match (2..=Self::MAX_RESOLUTION).contains(&cells) {
                true => Ok(Cells::even(self.domain, side / cells as f64)),
                false => Err(Error::BadParameter {
                    name: "the resolution",
                    range: "from 2 to 2,048 (100,000 in 2-D)",
                    value: cells as f64,
                }),
            };
        }
        let sites: Vec<_> = all.iter().copied().step_by(all.len() / MAX_POINTS + 1).collect();
        let points: Vec<_> = sites.iter().map(|site| site.point).collect();
        let tree = Neighbours::new(&points);
        let gap = |&point| Some(tree.k_nearest(point, 2).last()?.squared_distance.sqrt());
        let gaps = points.iter().step_by(points.len() / 1000 + 1).filter_map(gap);
        let gaps_along = Some(side / upper_median(gaps.filter(|&gap| gap > 0.0)))
            .filter(|count| count.is_finite());
        let zoom = || bulk(&points).map_or(1.0, |bulk| (extent / longest(bulk)).min(MAX_ZOOM));
        let [least, most] = match resolution {
            Resolution::Coarse if D == 2 => [200.0, 2000.0],
            Resolution::Coarse => [24.0, 96.0],
            _ if D == 2 => [400.0, 4000.0],
            Resolution::Fine { zooms: true } => [64.0, 256.0 * zoom()],
            _ => [64.0, 256.0],
        };
        let per_gap = if matches!(resolution, Resolution::Coarse) { 0.7 } else { CELLS_PER_GAP };
        let size =
            side / gaps_along.map_or(least, |count| (per_gap * count).round().clamp(least, most));
        if matches!(self.form(), Form::Wall { .. }) {
            return Ok(Cells::even(self.domain, size));
        }
        Ok(self.refined(&sites, &tree, size))
    }

    /// Cells of this `size`, cut finer where they are too coarse for a part that the contacts show from both sides.
    fn refined(&self, sites: &[&Site<D>], tree: &Neighbours<D>, size: f64) -> Cells<D> {
        let detail = |site: &&Site<D>| {
            let normal = site.normal.direction()?;
            let behind = add_scaled(site.point, -CELLS_ACROSS * size, normal);
            let other = sites[tree.nearest(behind)?.index];
            let chord = sub(other.point, site.point);
            let thickness = -dot(chord, normal);
            let is_thin = dot(other.normal.direction()?, normal) < -0.5
                && (2.0 * self.parameters().noise_std..CELLS_ACROSS * size).contains(&thickness)
                && self.value(add_scaled(site.point, -0.5 * thickness, normal)) < 0.0;
            is_thin.then(|| Detail {
                bounds: Bounds { low: site.point, high: site.point }.grown(norm(chord)),
                // Along a pole or a wall nothing changes, and the cells stay long.
                parts: normal.map(|x| {
                    (x.abs() * CELLS_ACROSS * size / thickness).round().clamp(1.0, 64.0) as u8
                }),
            })
        };
        let probes = sample(sites, PROBES);
        let mut details: Vec<_> = parallel::map(&probes, detail).into_iter().flatten().collect();
        details.retain(|detail| detail.parts != [1; D]);
        let mut cells = Cells { bounds: self.domain, size, details };
        while !cells.details.is_empty() && self.added_cells(&cells, &probes) > MAX_ADDED_CELLS {
            let most = (0.8 * size / cells.finest()) as u8;
            cells
                .details
                .iter_mut()
                .for_each(|detail| detail.parts = detail.parts.map(|parts| parts.min(most.max(1))));
            cells.details.retain(|detail| detail.parts != [1; D]);
        }
        cells
    }

    /// Roughly how many more cells the surface crosses for the details.
    fn added_cells(&self, cells: &Cells<D>, probes: &[&Site<D>]) -> f64 {
        let growth = |(site, parts): (&&Site<D>, [u8; D])| {
            let (parts, normal) =
                (parts.map(f64::from), site.normal.direction().unwrap_or([0.6; D]));
            let all: f64 = parts.iter().product();
            (0..D).map(|axis| normal[axis].abs() * (all / parts[axis] - 1.0)).sum::<f64>()
        };
        let parts = cells.parts_at(probes.iter().map(|site| site.point));
        let mean = probes.iter().zip(parts).map(growth).sum::<f64>() / probes.len() as f64;
        mean * self.coverage().area() / cells.size.powi(D as i32 - 1)
    }
}

fn longest<const D: usize>(bounds: Bounds<D>) -> f64 {
    bounds.sides()[bounds.longest_axis()]
}
