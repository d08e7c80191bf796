//! Whether given normals belong to their points at all.
//!
//! They are compared with planes only where the points show a plane beyond doubt, which sparse touches
//! of edges and thin parts do not.

use super::{planes::PlaneSample, point::CloudPoint, sensor::Sensor};
use crate::sample::sample;
use crate::tuning::{ALIGNED, DENSE, PROBES, SAME_FACE, SMOOTH};
use crate::vector::{add_scaled, dot, signed, squared_distance, unit};

/// Whether clearly more than a fifth of the normals are at odds with the positions, signs aside.
pub(super) fn contradict_points<const D: usize>(
    sites: &[CloudPoint<D>],
    sensor: Sensor<D>,
) -> bool {
    let planes = PlaneSample::of(&sample(sites, DENSE), sensor);
    let size = planes.size.max(3 * D + 1);
    if planes.sites.len() < 3 * size {
        return false;
    }
    let is_at_odds = |site: &CloudPoint<D>| {
        let (normal, near) = (site.normal?, planes.tree.k_nearest(site.point, size));
        // Neighbours that do not surround the point may be one slice of the surface.
        let plane = planes.plane(&near, size).filter(|plane| {
            let is_central = squared_distance(plane.centre, site.point) < plane.variances[1];
            let is_seen = !sensor.sees_edge_on(site, plane.normal);
            plane.roughness() < SMOOTH && plane.breadth() > 0.2 && is_central && is_seen
        })?;
        let normals = near.iter().filter_map(|found| planes.sites[found.index].normal);
        let sum = normals.fold([0.0; D], |sum, n| add_scaled(sum, 1.0, signed(n, dot(n, normal))));
        // Noise averages out, so only a wrong frame tilts the neighbours' mean normal far.
        Some(
            dot(normal, plane.normal).abs() < SAME_FACE
                || dot(unit(sum)?, plane.normal).abs() < ALIGNED,
        )
    };
    let verdicts: Vec<_> = sample(&planes.sites, PROBES).iter().filter_map(is_at_odds).collect();
    let (judged, at_odds) = (verdicts.len() as f64, verdicts.iter().filter(|&&odd| odd).count());
    // Among many points, a few planes arise by chance.
    let are_typical = 20 * verdicts.len() >= planes.sites.len().min(PROBES);
    are_typical && at_odds as f64 > judged / 5.0 + 1.5 * judged.sqrt()
}
