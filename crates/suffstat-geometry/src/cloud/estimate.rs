//! Outward normals for points that have none.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    orient::{self, Trust},
    planes::{Neighbourhood, PlaneSample, is_broad},
    point::CloudPoint,
    sensor::Sensor,
    strays,
};
use crate::tuning::{EDGE_ON, NEIGHBOURS, ROUGH, ROUNDS};
use crate::vector::{add_scaled, dot, signed, unit};

/// Replaces every normal with an estimate, and drops the points that lie on no surface. The normals
/// that are replaced only suggest a side.
pub(super) fn all<const D: usize>(
    sites: &mut Vec<CloudPoint<D>>,
    sensor: Sensor<D>,
    observer: &Observer,
) -> Result<(), ModelError> {
    let mut planes = PlaneSample::of(sites, sensor);
    let mut neighbourhoods = planes.neighbourhoods();
    for round in 0..ROUNDS {
        observer.report("normals", (round + 1) as f64 / (ROUNDS + 2) as f64)?;
        let before = sites.len();
        strays::drop_off_planes(sites, &planes, &neighbourhoods);
        // So few strays have bent too few planes to be worth fitting them all again.
        if before - sites.len() <= before / 1000 {
            break;
        }
        planes = PlaneSample::of(sites, sensor);
        neighbourhoods = planes.neighbourhoods();
    }
    observer.report("normals", (ROUNDS + 1) as f64 / (ROUNDS + 2) as f64)?;
    let hints: Vec<_> = planes.sites.iter_mut().map(|site| site.normal.take()).collect();
    sites.iter_mut().for_each(|site| site.normal = None);
    Estimates::new(planes, &neighbourhoods, &hints, Trust::Majority).fill(sites);
    Ok(())
}

/// Estimates the missing normals, each on the side of its ray or of the given ones near it.
pub(super) fn missing<const D: usize>(sites: &mut Vec<CloudPoint<D>>, sensor: Sensor<D>) {
    let planes = PlaneSample::of(sites, sensor);
    let neighbourhoods = planes.neighbourhoods();
    let given: Vec<_> = planes.sites.iter().map(|site| site.normal).collect();
    Estimates::new(planes, &neighbourhoods, &given, Trust::Each).fill(sites);
}

/// A sample whose normals point outward.
struct Estimates<'a, const D: usize> {
    planes: PlaneSample<'a, D>,
    /// For each of its normals, the cosine with a ray below which the ray does not show its side.
    doubts: Vec<f64>,
}

impl<'a, const D: usize> Estimates<'a, D> {
    fn new(
        mut planes: PlaneSample<'a, D>,
        neighbourhoods: &[Neighbourhood<D>],
        hints: &[Option<[f64; D]>],
        trust: Trust,
    ) -> Self {
        let (sensor, size) = (planes.sensor, planes.size);
        for (site, around) in planes.sites.iter_mut().zip(neighbourhoods) {
            let estimate = around.plane.and_then(|plane| match sensor.sight(site) {
                Some(sight) => (is_broad(&plane) && plane.roughness() < ROUGH)
                    .then(|| signed(plane.normal, dot(plane.normal, sight))),
                None => Some(plane.normal),
            });
            site.normal = site.normal.or(estimate);
        }
        if !sensor.has_rays() {
            orient::like(&mut planes.sites, hints, trust);
        }
        let doubt = |around: &Neighbourhood<D>| {
            around.plane.map_or(EDGE_ON, |plane| plane.edge_on_cosine(size))
        };
        Self { doubts: neighbourhoods.iter().map(doubt).collect(), planes }
    }

    fn fill(&self, sites: &mut Vec<CloudPoint<D>>) {
        *sites = parallel::map(sites, |site| CloudPoint {
            normal: site.normal.or_else(|| self.normal(site)),
            ..*site
        });
    }

    fn normal(&self, site: &CloudPoint<D>) -> Option<[f64; D]> {
        let nearest = self.planes.tree.nearest(site.point)?;
        let normal = self.planes.normal_at(site.point, nearest);
        let Some(sight) = self.planes.sensor.sight(site) else { return normal };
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
        let votes = self.planes.tree.k_nearest(point, NEIGHBOURS).into_iter().filter_map(|near| {
            let site = &self.planes.sites[near.index];
            let (theirs, sight) = (site.normal?, self.planes.sensor.sight(site)?);
            (dot(theirs, sight) > self.doubts[near.index]).then(|| dot(theirs, normal))
        });
        Some(votes.sum::<f64>()).filter(|sum| sum.abs() > 0.25 * NEIGHBOURS as f64)
    }
}
