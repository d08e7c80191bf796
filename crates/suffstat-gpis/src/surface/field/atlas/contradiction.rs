//! Evidence that surface has gone: a ray through it, or a contact just above or below it.
//!
//! It takes two to forget a cluster, so a single wild reading erases nothing.

use suffstat_geometry::{
    Key, Ray,
    tuning::{GRAZING, NEIGHBOURS, SAME_FACE, WIDEST_GAP},
    vector::{add_scaled, distance, dot, norm, rejection, sub, unit},
};

use super::{Atlas, Charted, chart::Chart};
use crate::surface::{
    process::{Normal, Site},
    tuning::{BAND, CONTRADICTION},
    uncertainty::Beam,
};

/// One reading: a contact, a ray, or both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measurement<const D: usize> {
    pub(crate) contact: Option<Site<D>>,
    pub(crate) ray: Option<Ray<D>>,
}

impl<const D: usize> Atlas<D> {
    pub(crate) fn beam(&self, reading: &Measurement<D>) -> Option<Beam<D>> {
        let contact_noise = reading.contact.map(|site| site.noise_std.unwrap_or(self.noise_std()));
        Some(Beam { ray: reading.ray?, contact_noise })
    }

    /// The clusters that a reading contradicts, each once.
    pub(super) fn contradicted_by(&self, reading: &Measurement<D>) -> Vec<Key<D>> {
        let mut keys = Vec::new();
        if let Some(site) = &reading.contact {
            let near = self.charts.nearest::<NEIGHBOURS>(site.point).into_iter().flatten();
            keys.extend(near.filter(|old| self.displaces(site, old.item)).map(|old| old.item.key));
        }
        if let Some(Beam { ray, contact_noise }) = self.beam(reading) {
            self.charts.along(ray, |old| {
                if self.pierces(&ray, contact_noise.unwrap_or(self.noise_std()), old)
                    && !keys.contains(&old.key)
                {
                    keys.push(old.key);
                }
            });
        }
        keys
    }

    /// The most by which a true point, `aside` from a cluster, can lie off their common tangent plane.
    /// `bending` is 1 if the normals at both are known, and 4 if only the cluster's is.
    fn allowance(&self, old: &Charted<D>, aside: f64, noise: f64, bending: f64) -> f64 {
        let (parameters, cluster) = (&self.prior.parameters, &old.cluster);
        // Of a Matérn 3/2 field, the roughest on offer.
        let relief =
            3f64.sqrt() * parameters.signal_std.powi(2) * (aside / parameters.length_scale).powi(3);
        let tilt = 0.5 * (aside * parameters.normal_noise_std).powi(2);
        let variance = bending * (relief + tilt)
            + noise * noise
            + self.prior.value_noise_variance(&cluster.site);
        variance.sqrt() * if cluster.belief.is_suspect { BAND } else { CONTRADICTION }
    }

    /// Whether a newer contact and a cluster face the same way, but cannot lie on one surface.
    pub(super) fn displaces(&self, site: &Site<D>, old: &Charted<D>) -> bool {
        let Some(chart) = &old.chart else { return false };
        let own = match old.cluster.site.normal {
            Normal::Measured(own) => own,
            _ => chart.foot.normal,
        };
        // On any circle, a chord is at right angles to the mean of the normals at its ends.
        let (normal, bending) = match site.normal {
            Normal::Measured(new) if dot(new, own) > SAME_FACE => {
                (unit(add_scaled(own, 1.0, new)).unwrap_or(own), 1.0)
            }
            Normal::Estimated(side) if dot(side, own) > SAME_FACE => (own, 4.0),
            _ => return false,
        };
        let way = sub(site.point, chart.foot.point);
        let height = dot(way, normal);
        let aside = norm(rejection(way, normal));
        let noise = site.noise_std.unwrap_or(self.noise_std());
        aside <= chart.gap
            && height.abs() <= WIDEST_GAP * chart.gap
            && height.abs() > self.allowance(old, aside, noise, bending)
    }

    fn pierces(&self, ray: &Ray<D>, noise: f64, old: &Charted<D>) -> bool {
        let Some(chart) = &old.chart else { return false };
        let [start, end] = [ray.origin, ray.end].map(|point| chart.foot.height(point));
        let is_steep = |_: &_| (start - end).abs() >= GRAZING * ray.length();
        let Some(crossing) = chart.foot.crossing(ray).filter(is_steep) else { return false };
        let aside = distance(crossing, chart.foot.point);
        if aside > chart.gap {
            return false;
        }
        let depth = start.abs().min(end.abs()) / self.allowance(old, aside, noise, 4.0);
        // A suspect may have lost the neighbours that would flank the ray.
        let is_clear_through = old.cluster.belief.is_suspect && depth > CONTRADICTION / BAND;
        is_clear_through
            || depth > 1.0
                && (aside <= 0.5 * self.cluster_radius() || self.is_flanked(crossing, chart))
    }

    /// Whether a point lies between a cluster and another of its face, and so not beyond an edge.
    fn is_flanked(&self, point: [f64; D], chart: &Chart<D>) -> bool {
        let way = sub(chart.foot.point, point);
        let others = self.around(point).into_iter().flatten();
        others.filter_map(|near| near.item.chart.as_deref()).any(|other| {
            let back = sub(other.foot.point, point);
            dot(other.foot.normal, chart.foot.normal) > SAME_FACE
                && dot(way, back) < -0.5 * norm(way) * norm(back)
        })
    }
}
