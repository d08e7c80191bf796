//! Tangent planes, fitted to neighbourhoods in a sample of the cloud.

use suffstat_numeric::{parallel, upper_median};

use super::{
    sensor::Sensor,
    site::{DENSE, Site, points_of},
    strands,
};
use crate::{
    neighbours::{Neighbour, Neighbours},
    plane::Plane,
    sample::sample,
    vector::{add_scaled, dot, unit},
};

/// Planes are fitted at no more points than this; the others borrow the nearest plane.
const MAX_SUPPORT: usize = 200_000;
/// The points at which neighbourhood sizes are tried.
const PROBES: usize = 500;
/// Neighbourhood sizes, in points for each dimension of the surface.
const SIZES: [usize; 6] = [3, 4, 6, 8, 12, 16];
/// Above this median roughness, noise swamps even the largest neighbourhood.
const NOISY: f64 = 0.08;
/// Above this roughness, points fill a volume.
const SHAPELESS: f64 = 0.15;
/// A neighbourhood whose variance across is less than this share of that along is one scan line.
const SLENDER: f64 = 0.05;
/// The neighbours that judge a point: whether it is a stray, and which side it faces.
pub(super) const JURY: usize = 10;

/// The neighbourhood of one point.
#[derive(Clone, Copy)]
pub(super) struct Patch<const D: usize> {
    pub(super) plane: Option<Plane<D>>,
    /// Whether the nearest points form neither a sheet nor a scan line.
    pub(super) shapeless: bool,
    /// The distance that holds `JURY` neighbours.
    pub(super) radius: f64,
}

/// A sample of a cloud, thin enough that a few dozen neighbours reach beyond the noise and across
/// scan lines.
pub(super) struct Support<'a, const D: usize> {
    pub(super) sites: Vec<Site<D>>,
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

impl<'a, const D: usize> Support<'a, D> {
    pub(super) fn of(cloud: &[Site<D>], sensor: Sensor<'a, D>) -> Self {
        let mut limit = MAX_SUPPORT;
        loop {
            let mut support = Self::evened(sample(cloud, limit), sensor);
            let roughness = support.choose_size();
            let can_halve = support.sites.len() / 2 >= PROBES;
            if support.size < Self::sizes()[SIZES.len() - 1] || roughness < NOISY || !can_halve {
                return support;
            }
            limit = limit.min(cloud.len()) / 2;
        }
    }

    fn evened(sites: Vec<Site<D>>, sensor: Sensor<'a, D>) -> Self {
        let index = |sites: &[Site<D>]| Neighbours::new(&points_of(sites));
        let tree = index(&sites);
        match strands::thinned(&sites, &tree, sensor) {
            Some(sites) => Self { tree: index(&sites), sites, sensor, size: 0, has_strands: true },
            None => Self { tree, sites, sensor, size: 0, has_strands: false },
        }
    }

    fn sizes() -> [usize; SIZES.len()] {
        SIZES.map(|size| size * (D - 1))
    }

    /// Noise makes small neighbourhoods rough and curvature large ones: takes the smoothest size,
    /// and returns its roughness.
    fn choose_size(&mut self) -> f64 {
        let sizes = Self::sizes();
        let around = |site: &Site<D>| self.tree.k_nearest(site.point, sizes[sizes.len() - 1]);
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

    fn patch(&self, site: &Site<D>) -> Patch<D> {
        let near = self.tree.k_nearest(site.point, self.size.max(JURY + 1));
        let own = self.plane(&near, self.size);
        let shapeless = own.is_some_and(|plane| is_broad(&plane) && plane.roughness() > SHAPELESS);
        let wider = || {
            let sizes = [32, 128, 512].into_iter().filter(|&size| size > self.size);
            sizes.filter_map(|size| self.plane(&self.tree.k_nearest(site.point, size), size))
        };
        let is_edge_on = |plane: &Plane<D>| self.sensor.sees_edge_on(site, plane.normal);
        // Close to a sensor, points are so dense that their noise hides the surface.
        let is_swamped = |plane: &Plane<D>| {
            self.sensor.is_known() && self.sites.len() >= DENSE && (shapeless || is_edge_on(plane))
        };
        let is_clear = |plane: &Plane<D>| {
            let holds_site = plane.distance(site.point) < 3.0 * plane.variances[0].sqrt();
            is_broad(plane) && plane.roughness() < NOISY && holds_site && !is_edge_on(plane)
        };
        let plane = match own.filter(is_broad) {
            Some(plane) if is_swamped(&plane) => wider().take(2).find(is_clear),
            Some(plane) => Some(plane),
            None => wider().find(is_broad),
        };
        let radius = near[JURY.min(near.len() - 1)].squared_distance.sqrt();
        Patch { plane: plane.or(own), shapeless, radius }
    }

    pub(super) fn patches(&self) -> Vec<Patch<D>> {
        parallel::map(&self.sites, |site| self.patch(site))
    }

    /// The normal at a point whose nearest site is `nearest`. Thinned strands leave wide gaps, over
    /// which like normals are blended.
    pub(super) fn normal_at(&self, point: [f64; D], nearest: Neighbour) -> Option<[f64; D]> {
        let normal = self.sites[nearest.index].normal?;
        if !self.has_strands || nearest.squared_distance == 0.0 {
            return Some(normal);
        }
        let add = |sum, near: Neighbour| match self.sites[near.index].normal {
            Some(other) if dot(normal, other) > 0.5 => {
                add_scaled(sum, nearest.squared_distance / near.squared_distance, other)
            }
            _ => sum,
        };
        unit(self.tree.k_nearest(point, 4).into_iter().fold([0.0; D], add))
    }
}
