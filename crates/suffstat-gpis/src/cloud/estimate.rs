//! Normals from planes fitted to neighbourhoods, and the stray points that fit no plane.

use suffstat_info::{ModelError, Observer};

use super::orient;
use super::site::{Site, points_of};
use crate::neighbours::{Neighbour, Neighbours};
use crate::plane::Plane;
use crate::sample::sample;
use crate::vector::{norm, sub};
use crate::{median::median, parallel};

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
/// The neighbours that judge whether a point is a stray.
const JURY: usize = 10;
/// In a smaller cloud, a stray cannot be told from the only touch on some part.
const MIN_FOR_STRAYS: usize = 50;

/// The neighbourhood of one point.
#[derive(Clone, Copy)]
struct Patch<const D: usize> {
    plane: Option<Plane<D>>,
    /// Whether the nearest points form neither a sheet nor a scan line.
    shapeless: bool,
    /// The distance that holds `JURY` neighbours.
    radius: f64,
}

/// A sample of a cloud, thin enough that a few dozen neighbours reach beyond the noise.
struct Support<const D: usize> {
    sites: Vec<Site<D>>,
    tree: Neighbours<D>,
    /// The number of points in a neighbourhood.
    size: usize,
}

impl<const D: usize> Support<D> {
    fn of(cloud: &[Site<D>]) -> Self {
        let mut limit = MAX_SUPPORT;
        loop {
            let sites = sample(cloud, limit);
            let mut support = Self { tree: Neighbours::new(&points_of(&sites)), sites, size: 0 };
            let roughness = support.choose_size();
            limit = support.sites.len() / 2;
            if support.size < Self::sizes()[SIZES.len() - 1] || roughness < NOISY || limit < PROBES
            {
                return support;
            }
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
            median(probes.iter().map(rough)) * (size as f64 / (size - D) as f64).powi(2)
        });
        let best = (0..sizes.len()).fold(0, |a, b| if roughness[b] < roughness[a] { b } else { a });
        self.size = sizes[best];
        roughness[best]
    }

    fn plane(&self, near: &[Neighbour], size: usize) -> Option<Plane<D>> {
        Plane::through(near.iter().take(size).map(|found| self.sites[found.index].point))
    }

    fn patch(&self, point: [f64; D]) -> Patch<D> {
        let near = self.tree.k_nearest(point, self.size.max(JURY + 1));
        let mut plane = self.plane(&near, self.size);
        let broad = |plane: Plane<D>| plane.variances[1] > SLENDER * plane.variances[D - 1];
        let shapeless = plane.is_some_and(|plane| broad(plane) && plane.roughness() > SHAPELESS);
        for size in [32, 128, 512] {
            if plane.is_some_and(broad) {
                break;
            }
            plane = self.plane(&self.tree.k_nearest(point, size), size);
        }
        Patch { plane, shapeless, radius: near[JURY.min(near.len() - 1)].squared_distance.sqrt() }
    }

    /// The site with the normal of the nearest in the sample.
    fn lending_normal(&self, site: &Site<D>) -> Site<D> {
        let nearest = self.tree.nearest(site.point);
        Site { normal: nearest.and_then(|found| self.sites[found.index].normal), ..*site }
    }

    fn patches(&self) -> Vec<Patch<D>> {
        parallel::map(&self.sites, |site| self.patch(site.point))
    }

    /// Removes the strays among `cloud`. Sparseness alone does not make one, since far walls are
    /// sparse: it lies off its neighbours' planes, or its sparse neighbours have no shape.
    fn drop_strays(
        &self,
        patches: &[Patch<D>],
        viewpoint: Option<[f64; D]>,
        cloud: &mut Vec<Site<D>>,
    ) {
        let range = |site: &Site<D>| viewpoint.map_or(1.0, |at| norm(sub(site.point, at)));
        let usual_angle = median(patches.iter().zip(&self.sites).map(|(p, s)| p.radius / range(s)));
        let usual_radius = median(patches.iter().map(|patch| patch.radius));
        let belongs = |site: &Site<D>| {
            let near = self.tree.k_nearest(site.point, JURY + 1);
            let radius = near[near.len() - 1].squared_distance.sqrt();
            let jury = || near[1..].iter().map(|found| &patches[found.index]);
            let planes = || jury().filter_map(|patch| patch.plane);
            let their_radius = median(jury().map(|patch| patch.radius));
            let height = median(planes().map(|plane| plane.distance(site.point)));
            // Where sparse touches curve away, a sound point is off the planes but not alone.
            let gap = near[2].squared_distance.sqrt();
            let outlier = height.min(gap / 1.5) > 0.5 * their_radius
                && height > 4.0 * median(planes().map(|plane| plane.variances[0])).sqrt();
            let scattered = radius > 2.5 * usual_radius.max(usual_angle * range(site))
                && 2 * jury().filter(|patch| patch.shapeless).count() >= JURY;
            !(outlier || scattered || radius > 4.0 * their_radius)
        };
        let kept: Vec<_> = parallel::filter(cloud, belongs);
        // Strays are a minority by definition.
        if 2 * kept.len() > cloud.len() {
            *cloud = kept;
        }
    }
}

/// The sites that lie on a surface, with outward normals.
pub(super) fn without_strays<const D: usize>(
    mut sites: Vec<Site<D>>,
    viewpoint: Option<[f64; D]>,
    observer: &Observer,
) -> Result<Vec<Site<D>>, ModelError> {
    const ROUNDS: usize = 3;
    let mut support = Support::of(&sites);
    let mut patches = support.patches();
    for round in 0..if sites.len() < MIN_FOR_STRAYS { 0 } else { ROUNDS } {
        observer.report("normals", (round + 1) as f64 / (ROUNDS + 2) as f64)?;
        let before = sites.len();
        support.drop_strays(&patches, viewpoint, &mut sites);
        // So few strays have bent too few planes to be worth fitting them all again.
        if before - sites.len() <= before / 1000 {
            break;
        }
        support = Support::of(&sites);
        patches = support.patches();
    }
    for (site, patch) in support.sites.iter_mut().zip(&patches) {
        site.normal = patch.plane.map(|plane| plane.normal);
    }
    observer.report("normals", (ROUNDS + 1) as f64 / (ROUNDS + 2) as f64)?;
    orient::outward(&mut support.sites, viewpoint);
    Ok(parallel::map(&sites, |site| support.lending_normal(site)))
}

/// Estimates the missing normals, each on the side that the given ones near it suggest.
pub(super) fn fill_gaps<const D: usize>(sites: &mut [Site<D>]) {
    let mut support = Support::of(sites);
    let patches = support.patches();
    let given: Vec<_> = support.sites.iter().map(|site| site.normal).collect();
    for (site, patch) in support.sites.iter_mut().zip(&patches) {
        site.normal = site.normal.or(patch.plane.map(|plane| plane.normal));
    }
    orient::like(&mut support.sites, &given);
    let filled = parallel::map(sites, |site| {
        if site.normal.is_some() { *site } else { support.lending_normal(site) }
    });
    sites.copy_from_slice(&filled);
}
