//! Evidence that surface has gone: a ray through it, or a contact just above or below it.
//!
//! Each is a strike against a cluster. It takes two to forget one, so a single wild reading erases nothing.

use super::{
    Atlas, Page,
    chart::Chart,
    tree::{Entry, Hull, Key},
};
use crate::{
    Ray,
    surface::site::{Normal, Site},
    vector::{add_scaled, dot, norm, sub, unit},
};

/// A contradiction is this many deviations, or the second number for a suspect.
const GATES: [f64; 2] = [4.5, 2.0];
/// A ray at a lesser cosine than this to the normal may be passing an edge.
const GRAZING: f64 = 0.25;
/// Normals at a greater cosine than this are of one face.
const SAME_FACE: f64 = 0.7;
/// A contact further than this many gaps above a cluster may merely hide it.
const HIDING: f64 = 2.5;
/// The clusters that a contact is compared with.
const COMPARED: usize = 10;

/// One reading, as evidence of change.
#[derive(Clone, Copy, Debug)]
pub(in crate::surface) struct Sighting<const D: usize> {
    pub(in crate::surface) contact: Option<Site<D>>,
    pub(in crate::surface) ray: Option<Ray<D>>,
}

type Old<const D: usize> = Entry<Page<D>, D>;

impl<const D: usize> Atlas<D> {
    /// The clusters that a reading contradicts, each once.
    pub(super) fn struck_by(&self, sighting: &Sighting<D>) -> Vec<Key<D>> {
        let mut struck = Vec::new();
        if let Some(site) = &sighting.contact {
            let near = self.pages.nearest::<COMPARED>(site.point).into_iter().flatten();
            let near = near.map(|near| near.entry);
            struck.extend(near.filter(|old| self.displaces(site, old)).map(|old| old.key));
        }
        if let Some(ray) = &sighting.ray {
            let own_noise = sighting.contact.and_then(|site| site.noise_std);
            let noise = own_noise.unwrap_or(self.noise_std());
            let bound = |hull: &Hull<D>| {
                hull.entry_of_line(ray.origin, sub(ray.end, ray.origin), 0.0)
                    .unwrap_or(f64::INFINITY)
            };
            self.pages.search(1.0, bound, |old, _| {
                if self.pierces(ray, noise, old) && !struck.contains(&old.key) {
                    struck.push(old.key);
                }
            });
        }
        struck
    }

    /// The most by which a true point, `aside` from a cluster, can lie off their common tangent plane.
    /// `bending` is 1 if the normals at both are known, and 4 if only the cluster's is.
    fn tolerance(&self, old: &Old<D>, aside: f64, noise: f64, bending: f64) -> f64 {
        let (parameters, cluster) = (&self.prior.parameters, &old.item.cluster);
        // Of a Matérn 3/2 field, the roughest on offer.
        let relief =
            3f64.sqrt() * parameters.signal_std.powi(2) * (aside / parameters.length_scale).powi(3);
        let tilt = 0.5 * (aside * parameters.normal_noise_std).powi(2);
        let variance = bending * (relief + tilt)
            + noise * noise
            + self.prior.value_noise_variance(&cluster.site);
        GATES[usize::from(cluster.standing.is_suspect)] * variance.sqrt()
    }

    /// Whether a newer contact and a cluster face the same way, but cannot lie on one surface.
    pub(super) fn displaces(&self, site: &Site<D>, old: &Old<D>) -> bool {
        let Some(chart) = &old.item.chart else { return false };
        let own = match old.item.cluster.site.normal {
            Normal::Measured(own) => own,
            _ => chart.normal,
        };
        // On any circle, a chord is at right angles to the mean of the normals at its ends.
        let (normal, bending) = match site.normal {
            Normal::Measured(new) if dot(new, own) > SAME_FACE => {
                (unit(add_scaled(own, 1.0, new)).unwrap_or(own), 1.0)
            }
            Normal::Estimated(side) if dot(side, own) > SAME_FACE => (own, 4.0),
            _ => return false,
        };
        let way = sub(site.point, chart.point);
        let height = dot(way, normal);
        let aside = norm(add_scaled(way, -height, normal));
        let noise = site.noise_std.unwrap_or(self.noise_std());
        aside <= chart.gap
            && height.abs() <= HIDING * chart.gap
            && height.abs() > self.tolerance(old, aside, noise, bending)
    }

    fn pierces(&self, ray: &Ray<D>, noise: f64, old: &Old<D>) -> bool {
        let Some(chart) = &old.item.chart else { return false };
        let (way, [start, end]) =
            (sub(ray.end, ray.origin), [ray.origin, ray.end].map(|point| chart.height(point)));
        if start * end >= 0.0 || (start - end).abs() < GRAZING * norm(way) {
            return false;
        }
        let crossing = add_scaled(ray.origin, start / (start - end), way);
        let aside = norm(sub(crossing, chart.point));
        if aside > chart.gap {
            return false;
        }
        let depth = start.abs().min(end.abs()) / self.tolerance(old, aside, noise, 4.0);
        // A suspect may have lost the neighbours that would flank the ray.
        let is_clear_through = old.item.cluster.standing.is_suspect && depth > GATES[0] / GATES[1];
        is_clear_through
            || depth > 1.0
                && (aside <= 0.5 * self.cluster_radius() || self.is_flanked(crossing, chart))
    }

    /// Whether a point lies between a cluster and another of its face, and so not beyond an edge.
    fn is_flanked(&self, point: [f64; D], chart: &Chart<D>) -> bool {
        let way = sub(chart.point, point);
        let others = self.around(point).into_iter().flatten();
        others.filter_map(|near| near.entry.item.chart.as_deref()).any(|other| {
            let back = sub(other.point, point);
            dot(other.normal, chart.normal) > SAME_FACE
                && dot(way, back) < -0.5 * norm(way) * norm(back)
        })
    }
}
