//! Whether given normals belong to their points at all.
//!
//! They are compared with planes only where the points show a plane beyond doubt, which sparse touches
//! of edges and thin parts do not.

use super::sensor::Sensor;
use super::site::{Site, signed};
use super::support::Support;
use crate::sample::sample;
use crate::vector::{add_scaled, dot, squared_distance, unit};

/// The sites examined.
const SAMPLE: usize = 2000;
/// The places at which a plane is sought.
const PROBES: usize = 600;
/// The roughness below which a plane is beyond doubt.
const SMOOTH: f64 = 0.06;
/// The cosine of 45°: noise seldom tilts one normal farther.
const ONE: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// The cosine of 20°: noise averages out, so only a wrong frame tilts a neighbourhood's mean farther.
const MEAN: f64 = 0.94;

/// Whether clearly more than a fifth of the normals are at odds with the positions, signs aside.
pub(super) fn contradict_points<const D: usize>(sites: &[Site<D>], sensor: Sensor<D>) -> bool {
    let support = Support::of(&sample(sites, SAMPLE), sensor);
    let size = support.size.max(3 * D + 1);
    if support.sites.len() < 3 * size {
        return false;
    }
    let is_at_odds = |site: &Site<D>| {
        let (normal, near) = (site.normal?, support.tree.k_nearest(site.point, size));
        // Neighbours that do not surround the point may be one slice of the surface.
        let plane = support.plane(&near, size).filter(|plane| {
            let is_central = squared_distance(plane.centre, site.point) < plane.variances[1];
            let is_seen = !sensor.sees_edge_on(site, plane.normal);
            plane.roughness() < SMOOTH && plane.breadth() > 0.2 && is_central && is_seen
        })?;
        let normals = near.iter().filter_map(|found| support.sites[found.index].normal);
        let sum = normals.fold([0.0; D], |sum, n| add_scaled(sum, 1.0, signed(n, dot(n, normal))));
        Some(dot(normal, plane.normal).abs() < ONE || dot(unit(sum)?, plane.normal).abs() < MEAN)
    };
    let verdicts: Vec<_> = sample(&support.sites, PROBES).iter().filter_map(is_at_odds).collect();
    let (judged, at_odds) = (verdicts.len() as f64, verdicts.iter().filter(|&&odd| odd).count());
    // Among many points, a few planes arise by chance.
    let are_typical = 20 * verdicts.len() >= support.sites.len().min(PROBES);
    are_typical && at_odds as f64 > judged / 5.0 + 1.5 * judged.sqrt()
}
