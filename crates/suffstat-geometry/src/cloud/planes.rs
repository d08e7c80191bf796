//! Tangent planes, fitted to neighbourhoods in a sample of the cloud.

use suffstat_numeric::{parallel, upper_median};

use super::{
    point::{CloudPoint, points_of},
    sensor::Sensor,
    strands,
};
use crate::sample::sample;
use crate::tuning::{
    DENSE, MAX_SAMPLE, NEIGHBOURS, PLANE_SIZES, PROBES, ROUGH, SAME_FACE, SHAPELESS, SLENDER,
    SMOOTH,
};
use crate::vector::{add_scaled, dot, unit};
use crate::{Neighbour, Neighbours, Plane};

/// The neighbourhood of one point.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<const D: usize> {
    pub(super) plane: Option<Plane<D>>,
    /// Whether the nearest points form neither a sheet nor a scan line.
    pub(super) shapeless: bool,
    /// The distance that holds `NEIGHBOURS` neighbours.
    pub(super) radius: f64,
}

/// A sample of a cloud, thin enough that a few dozen neighbours reach beyond the noise and across
/// scan lines.
pub(super) struct PlaneSample<'a, const D: usize> {
    pub(super) sites: Vec<CloudPoint<D>>,
    pub(super) tree: Neighbours<D>,
    pub(super) sensor: Sensor<'a, D>,
    /// The number of points in a neighbourhood.
    pub(super) size: usize,
    /// Whether scan lines or slices were thinned.
    pub(super) has_strands: bool,
}

/// Whether the plane's points span every direction of the surface.
pub(super) fn is_broad<const D: usize>(plane: &Plane<D>) -> bool {
    plane.breadth() > SLENDER
}

impl<'a, const D: usize> PlaneSample<'a, D> {
    pub(super) fn of(cloud: &[CloudPoint<D>], sensor: Sensor<'a, D>) -> Self {
        let mut limit = MAX_SAMPLE;
        loop {
            let mut planes = Self::evened(sample(cloud, limit), sensor);
            let roughness = planes.choose_size();
            let can_halve = planes.sites.len() / 2 >= PROBES;
            // Within a cloud of noise all sizes are rough, and any may be the smoothest by chance.
            let is_beyond_noise =
                planes.size < Self::sizes()[PLANE_SIZES.len() - 1] && roughness < ROUGH;
            if is_beyond_noise || roughness < SMOOTH || !can_halve {
                return planes;
            }
            limit = limit.min(cloud.len()) / 2;
        }
    }

    fn evened(sites: Vec<CloudPoint<D>>, sensor: Sensor<'a, D>) -> Self {
        let index = |sites: &[CloudPoint<D>]| Neighbours::new(&points_of(sites));
        let tree = index(&sites);
        match strands::thinned(&sites, &tree, sensor) {
            Some(sites) => Self { tree: index(&sites), sites, sensor, size: 0, has_strands: true },
            None => Self { tree, sites, sensor, size: 0, has_strands: false },
        }
    }

    fn sizes() -> [usize; PLANE_SIZES.len()] {
        PLANE_SIZES.map(|size| size * (D - 1))
    }

    /// Noise makes small neighbourhoods rough and curvature large ones: takes the smoothest size,
    /// and returns its roughness.
    fn choose_size(&mut self) -> f64 {
        let sizes = Self::sizes();
        let around = |site: &CloudPoint<D>| self.tree.k_nearest(site.point, sizes[sizes.len() - 1]);
        let probes: Vec<_> = sample(&self.sites, PROBES).iter().map(around).collect();
        let roughness = sizes.map(|size| {
            let rough = |near: &Vec<_>| self.plane(near, size).map_or(1.0, |p| p.roughness());
            // A plane has D degrees of freedom, which flatter a fit to few points.
            upper_median(probes.iter().map(rough)) * (size as f64 / (size - D) as f64).powi(2)
        });
        // Fewer points may all lie on one strand, whose plane is the smoothest of all.
        let least = if self.has_strands { 2 } else { 0 };
        let smoother = |a: usize, b: usize| if roughness[b] < roughness[a] { b } else { a };
        let best = (least..sizes.len()).fold(least, smoother);
        self.size = sizes[best];
        roughness[best]
    }

    pub(super) fn plane(&self, near: &[Neighbour], size: usize) -> Option<Plane<D>> {
        Plane::through(near.iter().take(size).map(|found| self.sites[found.index].point))
    }

    fn neighbourhood(&self, site: &CloudPoint<D>) -> Neighbourhood<D> {
        let near = self.tree.k_nearest(site.point, self.size.max(NEIGHBOURS + 1));
        let own = self.plane(&near, self.size);
        let shapeless = own.is_some_and(|plane| is_broad(&plane) && plane.roughness() > SHAPELESS);
        let wider = || {
            let sizes = [32, 128, 512].into_iter().filter(|&size| size > self.size);
            sizes.filter_map(|size| self.plane(&self.tree.k_nearest(site.point, size), size))
        };
        let is_edge_on = |plane: &Plane<D>| self.sensor.sees_edge_on(site, plane.normal);
        // Close to a sensor, points are so dense that their noise hides the surface.
        let is_swamped = |plane: &Plane<D>| {
            self.sensor.has_rays() && self.sites.len() >= DENSE && (shapeless || is_edge_on(plane))
        };
        let is_clear = |plane: &Plane<D>| {
            let holds_site = plane.distance(site.point) < 3.0 * plane.variances[0].sqrt();
            is_broad(plane) && plane.roughness() < SMOOTH && holds_site && !is_edge_on(plane)
        };
        let plane = match own.filter(is_broad) {
            Some(plane) if is_swamped(&plane) => wider().take(2).find(is_clear),
            Some(plane) => Some(plane),
            None => wider().find(is_broad),
        };
        let radius = near[NEIGHBOURS.min(near.len() - 1)].squared_distance.sqrt();
        Neighbourhood { plane: plane.or(own), shapeless, radius }
    }

    pub(super) fn neighbourhoods(&self) -> Vec<Neighbourhood<D>> {
        parallel::map(&self.sites, |site| self.neighbourhood(site))
    }

    /// The normal at a point whose nearest site is `nearest`. Thinned strands leave wide gaps, over
    /// which like normals are blended.
    pub(super) fn normal_at(&self, point: [f64; D], nearest: Neighbour) -> Option<[f64; D]> {
        let normal = self.sites[nearest.index].normal?;
        if !self.has_strands || nearest.squared_distance == 0.0 {
            return Some(normal);
        }
        let add = |sum, near: Neighbour| match self.sites[near.index].normal {
            Some(other) if dot(normal, other) > SAME_FACE => {
                add_scaled(sum, nearest.squared_distance / near.squared_distance, other)
            }
            _ => sum,
        };
        unit(self.tree.k_nearest(point, 4).into_iter().fold([0.0; D], add))
    }
}
