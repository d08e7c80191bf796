//! What is known of inside and outside apart from the contacts: rays, and points on a known side.

use std::{collections::VecDeque, sync::Arc};

use suffstat_geometry::{
    Bounds, Neighbours, Ray, RayGrid, between_beams, sample,
    tuning::SAMPLE,
    vector::{add_scaled, sub},
};

use super::sidedness::Sided;
use crate::surface::{
    evidence::Log,
    record::{Fan, StoredFreeSpace, open_points, open_vector},
    tuning::{HORIZON, MAX_FREE_CELLS, MAX_RAY_STEPS, MAX_SPAN},
};
use crate::{Error, error};

/// A ray, and how it ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam<const D: usize> {
    pub(crate) ray: Ray<D>,
    /// Absent for a miss.
    pub(crate) contact_noise: Option<f64>,
}

impl<const D: usize> Beam<D> {
    /// The rays that hit, and then the misses. `noise_std` is that of a contact without its own.
    pub(crate) fn all_of(log: &Log<'_, D>, noise_std: f64) -> Vec<Self> {
        let hits = log.contacts.iter().zip(log.origins).filter_map(|(site, &origin)| {
            let contact_noise = site.noise_std.or(Some(noise_std));
            Some(Self { ray: Ray::new(origin?, site.point), contact_noise })
        });
        let misses = log.misses.iter().map(|&ray| Self { ray, contact_noise: None });
        hits.chain(misses).filter(|beam| beam.ray.origin != beam.ray.end).collect()
    }
}

/// This evidence is kept as it was given, and each fit draws its own anchors from it. Clones are cheap.
#[derive(Clone)]
pub(crate) struct FreeSpace<const D: usize> {
    /// All those of a fit, whether or not their contacts were kept; a live map's latest, the oldest first.
    pub(crate) beams: Arc<VecDeque<Beam<D>>>,
    /// The cells that any ray has passed.
    pub(crate) grid: RayGrid<D>,
    /// Points that a fit's rays really passed: one in each cell, or in a sample of those far off.
    passed: Arc<Vec<[f64; D]>>,
    pub(crate) sided: Arc<Vec<Sided<D>>>,
    /// Those of them that are outside.
    pub(crate) outside: Arc<Neighbours<D>>,
}

impl<const D: usize> FreeSpace<D> {
    /// With nothing in it yet.
    pub(crate) fn empty(cell: f64) -> Self {
        Self {
            beams: Arc::default(),
            grid: RayGrid::new([0.0; D], cell),
            passed: Arc::default(),
            sided: Arc::default(),
            outside: Arc::new(Neighbours::new(&[])),
        }
    }

    /// Records the rays in cells of this side, as far as a few times the domain.
    pub(crate) fn new(
        beams: Vec<Beam<D>>,
        sided: Vec<Sided<D>>,
        domain: Bounds<D>,
        cell: f64,
    ) -> Self {
        let (mut grid, mut near, mut far) =
            (RayGrid::new(horizon(domain).low, cell), Vec::new(), Vec::new());
        grid.sweep(within_horizon(&beams, domain), |point| {
            if domain.contains(point) { &mut near } else { &mut far }.push(point)
        });
        grid.sweep_all(&between_beams(&within_horizon(&beams, domain).collect::<Vec<_>>(), cell));
        // So far from the contacts, the field changes slowly.
        near.extend(sample(&far, SAMPLE));
        let outside: Vec<_> = sided.iter().filter(|sided| sided.sign > 0.0).collect();
        let outside = Arc::new(Neighbours::of(&outside, |sided| sided.point));
        Self {
            beams: Arc::new(beams.into()),
            grid,
            passed: Arc::new(near),
            outside,
            sided: Arc::new(sided),
        }
    }

    pub(crate) fn has_rays(&self) -> bool {
        !self.beams.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_rays() && self.sided.is_empty()
    }

    /// The rays that ended on the surface.
    pub(crate) fn hits(&self) -> impl Iterator<Item = Ray<D>> {
        self.beams.iter().filter(|beam| beam.contact_noise.is_some()).map(|beam| beam.ray)
    }

    pub(crate) fn misses(&self) -> impl Iterator<Item = Ray<D>> {
        self.beams.iter().filter(|beam| beam.contact_noise.is_none()).map(|beam| beam.ray)
    }

    /// Points that rays passed: their origins, one in each cell, and more along each ray's approach to
    /// its contact, down to `standoff` from it.
    pub(crate) fn path_points(&self, standoff: f64) -> Vec<[f64; D]> {
        let mut points: Vec<_> = self.beams.iter().map(|beam| beam.ray.origin).collect();
        points.dedup();
        points.extend(self.passed.iter());
        for ray in self.hits() {
            let gaps = std::iter::successors(Some(self.grid.side()), |gap| Some(gap / 2.0));
            let approach = gaps.take_while(|&gap| gap > standoff).take(4);
            let shares = approach.map(|gap| gap / ray.length()).filter(|&share| share < 1.0);
            points.extend(shares.map(|share| add_scaled(ray.end, share, sub(ray.origin, ray.end))));
        }
        points
    }

    pub(crate) fn stored(&self) -> StoredFreeSpace {
        let [inside, outside] = [-1.0, 1.0].map(|sign| {
            self.sided
                .iter()
                .filter(|sided| sided.sign == sign)
                .flat_map(|sided| sided.point)
                .collect()
        });
        let fan = |rays: &[Ray<D>]| Fan {
            origin: rays[0].origin.into(),
            ends: rays.iter().flat_map(|ray| ray.end).collect(),
        };
        let fans =
            |rays: Vec<Ray<D>>| rays.chunk_by(|a, b| a.origin == b.origin).map(fan).collect();
        let (hits, misses) = (fans(self.hits().collect()), fans(self.misses().collect()));
        StoredFreeSpace { cell: self.grid.side(), hits, misses, inside, outside }
    }

    pub(crate) fn open(
        stored: StoredFreeSpace,
        domain: Bounds<D>,
        noise_std: f64,
    ) -> Result<Self, Error> {
        let (mut beams, mut sided) = (Vec::new(), Vec::new());
        for (flat, sign) in [(&stored.inside, -1.0), (&stored.outside, 1.0)] {
            sided.extend(open_points(flat)?.iter().map(|&point| Sided::new(point, sign)));
        }
        for (fans, contact_noise) in [(&stored.hits, Some(noise_std)), (&stored.misses, None)] {
            for (index, fan) in fans.iter().enumerate() {
                let origin = open_vector("origin", &fan.origin, index)?;
                let beam = |&end| Beam { ray: Ray::new(origin, end), contact_noise };
                beams.extend(open_points(&fan.ends)?.iter().map(beam));
            }
        }
        // A stored side stands, unless following the rays in it would take far too long.
        let affordable = affordable_cell(
            &beams,
            domain,
            error::finite("the side of a cell", stored.cell)?.max(0.0),
        );
        let cell = if affordable > 2.0 * stored.cell { affordable } else { stored.cell };
        Ok(Self::new(beams, sided, domain, cell))
    }
}

fn horizon<const D: usize>(domain: Bounds<D>) -> Bounds<D> {
    domain.grown(HORIZON * domain.diagonal())
}

fn within_horizon<const D: usize>(
    beams: &[Beam<D>],
    domain: Bounds<D>,
) -> impl Iterator<Item = Ray<D>> + Clone {
    let horizon = horizon(domain);
    beams.iter().filter_map(move |beam| horizon.clip(beam.ray))
}

/// The side of a cell nearest to `wanted` that time and memory allow.
pub(crate) fn affordable_cell<const D: usize>(
    beams: &[Beam<D>],
    domain: Bounds<D>,
    wanted: f64,
) -> f64 {
    let rays = within_horizon(beams, domain);
    let length: f64 = rays.clone().map(|ray| ray.length()).sum();
    let sides = Bounds::around(rays.flat_map(|ray| [ray.origin, ray.end]))
        .map_or([0.0; D], |all| all.sides());
    let filling = (sides.iter().map(|side| side + wanted).product::<f64>() / MAX_FREE_CELLS)
        .powf(1.0 / D as f64);
    wanted
        .max(filling.min(length / MAX_FREE_CELLS))
        .max(length / MAX_RAY_STEPS)
        .max(domain.diagonal() / MAX_SPAN)
}
