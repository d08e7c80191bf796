//! Outward normals for points that have none.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    orient::{self, Trust},
    sensor::{EDGE_ON, Sensor},
    site::{Site, signed},
    strays,
    support::{JURY, Patch, Support, is_broad},
};
use crate::vector::{add_scaled, dot, unit};

/// Above this roughness, the ray is a better guess than the plane's normal.
const ROUGHEST: f64 = 0.35;

/// Replaces every normal with an estimate, and drops the points that lie on no surface. The normals
/// that are replaced only suggest a side.
pub(super) fn all<const D: usize>(
    sites: &mut Vec<Site<D>>,
    sensor: Sensor<D>,
    observer: &Observer,
) -> Result<(), ModelError> {
    const ROUNDS: usize = 3;
    let mut support = Support::of(sites, sensor);
    let mut patches = support.patches();
    for round in 0..ROUNDS {
        observer.report("normals", (round + 1) as f64 / (ROUNDS + 2) as f64)?;
        let before = sites.len();
        strays::drop_off_planes(sites, &support, &patches);
        // So few strays have bent too few planes to be worth fitting them all again.
        if before - sites.len() <= before / 1000 {
            break;
        }
        support = Support::of(sites, sensor);
        patches = support.patches();
    }
    observer.report("normals", (ROUNDS + 1) as f64 / (ROUNDS + 2) as f64)?;
    let hints: Vec<_> = support.sites.iter_mut().map(|site| site.normal.take()).collect();
    sites.iter_mut().for_each(|site| site.normal = None);
    Estimates::new(support, &patches, &hints, Trust::Majority).fill(sites);
    Ok(())
}

/// Estimates the missing normals, each on the side of its ray or of the given ones near it.
pub(super) fn missing<const D: usize>(sites: &mut Vec<Site<D>>, sensor: Sensor<D>) {
    let support = Support::of(sites, if sensor.has_rays() { sensor } else { Sensor::Unknown });
    let patches = support.patches();
    let given: Vec<_> = support.sites.iter().map(|site| site.normal).collect();
    Estimates::new(support, &patches, &given, Trust::Each).fill(sites);
}

/// A support whose normals point outward.
struct Estimates<'a, const D: usize> {
    support: Support<'a, D>,
    /// For each of its normals, the cosine with a ray below which the ray does not show its side.
    doubts: Vec<f64>,
}

impl<'a, const D: usize> Estimates<'a, D> {
    fn new(
        mut support: Support<'a, D>,
        patches: &[Patch<D>],
        hints: &[Option<[f64; D]>],
        trust: Trust,
    ) -> Self {
        let (sensor, size) = (support.sensor, support.size as f64);
        for (site, patch) in support.sites.iter_mut().zip(patches) {
            let estimate = patch.plane.and_then(|plane| match sensor.sight(site) {
                Some(sight) => (is_broad(&plane) && plane.roughness() < ROUGHEST)
                    .then(|| signed(plane.normal, dot(plane.normal, sight))),
                None => Some(plane.normal),
            });
            site.normal = site.normal.or(estimate);
        }
        if !sensor.is_known() {
            orient::like(&mut support.sites, hints, trust);
        }
        // Two standard errors of a least-squares slope.
        let doubt = |patch: &Patch<D>| {
            patch.plane.map_or(0.0, |plane| 2.0 * (plane.roughness() / size).sqrt()).max(EDGE_ON)
        };
        Self { doubts: patches.iter().map(doubt).collect(), support }
    }

    fn fill(&self, sites: &mut Vec<Site<D>>) {
        *sites = parallel::map(sites, |site| Site {
            normal: site.normal.or_else(|| self.normal(site)),
            ..*site
        });
    }

    fn normal(&self, site: &Site<D>) -> Option<[f64; D]> {
        let nearest = self.support.tree.nearest(site.point)?;
        let normal = self.support.normal_at(site.point, nearest);
        let Some(sight) = self.support.sensor.sight(site) else { return normal };
        let facing = normal.and_then(|normal| {
            let (cosine, doubt) = (dot(normal, sight), self.doubts[nearest.index]);
            if cosine.abs() > doubt {
                return Some(signed(normal, cosine));
            }
            let normal = signed(normal, self.side_nearby(site.point, normal)?);
            unit(add_scaled(normal, doubt - dot(normal, sight), sight))
        });
        facing.or(Some(sight))
    }

    /// The side that the clearly seen neighbours give to a plane seen edge-on. There is none if it
    /// only bridges a jump in depth.
    fn side_nearby(&self, point: [f64; D], normal: [f64; D]) -> Option<f64> {
        let votes = self.support.tree.k_nearest(point, JURY).into_iter().filter_map(|near| {
            let site = &self.support.sites[near.index];
            let (theirs, sight) = (site.normal?, self.support.sensor.sight(site)?);
            (dot(theirs, sight) > self.doubts[near.index]).then(|| dot(theirs, normal))
        });
        Some(votes.sum::<f64>()).filter(|sum| sum.abs() > 0.25 * JURY as f64)
    }
}
