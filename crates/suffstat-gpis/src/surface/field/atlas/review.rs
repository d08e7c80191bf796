//! What an atlas learns from all its clusters together: its parameters, and which side is outside.

use suffstat_geometry::{Key, vector::squared_distance};
use suffstat_info::Observer;

use super::{
    Atlas,
    chart::{are_opposite, by_face, with_plane_normals},
    update::Update,
};
use crate::surface::{
    process::{Extent, Given, Normal, Prior, Site, SurfaceParameters, estimate},
    tuning::{ESTIMATE_CHARTS, INNER, SMALLEST_OBJECT},
};
use crate::{Error, cloud::Cloud};

impl<const D: usize> Atlas<D> {
    fn size(&self) -> f64 {
        self.charts
            .bounds()
            .map_or(0.0, |all| all.diagonal())
            .max(SMALLEST_OBJECT * self.noise_std())
    }

    /// The parameters of greatest evidence for these sites, but for the noise.
    pub(crate) fn estimate(&self, sites: &[Site<D>], observer: &Observer) -> Result<Prior, Error> {
        let SurfaceParameters { kernel, noise_std, .. } = self.prior.parameters;
        let given = Given { kernel, noise_std: Some(noise_std), ..Given::default() };
        estimate(sites, &given, Extent { data: self.size(), domain: self.size() }, observer)
    }

    /// Parameters from a sample of the clusters.
    pub(crate) fn quick_estimate(&self) -> Result<Prior, Error> {
        let entries = self.charts.items();
        // Fewer clusters than fill one neighbourhood say too little, and get parameters in proportion to their extent.
        if entries.len() < INNER {
            return Prior::new(SurfaceParameters::for_object(self.size(), self.noise_std()));
        }
        let mut sites: Vec<Site<D>> = Vec::new();
        for entry in entries.iter().step_by(entries.len().div_ceil(ESTIMATE_CHARTS)) {
            let (near, distances) = self.neighbourhood(entry.key);
            let across = distances[distances.len() / 2];
            for site in by_face(&with_plane_normals(&near)).0 {
                // The far face of a thin wall would be taken for roughness.
                let clashes = |old: &Site<D>| {
                    old.point == site.point
                        || are_opposite(old, &site)
                            && squared_distance(old.point, site.point) < across * across
                };
                if !sites.iter().any(clashes) {
                    sites.push(site);
                }
            }
        }
        self.estimate(&sites, &Observer::default())
    }
}

impl<const D: usize> Update<'_, D> {
    /// If most clusters have neither a normal nor a ray, finds their outer side from their shape.
    pub(crate) fn orient_bare_clusters(&mut self) {
        let entries = self.atlas.charts.items();
        let bare = entries.iter().filter(|entry| entry.cluster.is_bare);
        let (keys, points): (Vec<Key<D>>, Vec<_>) =
            bare.map(|entry| (entry.key, entry.cluster.site.point)).unzip();
        if 2 * keys.len() <= entries.len() {
            return;
        }
        // Points that span no surface yet keep the guesses they have.
        let Ok(found) = Cloud::new(&points).contacts() else { return };
        for (contact, &index) in found.contacts().iter().zip(found.indices()) {
            let side = contact.normal.map_or(Normal::Unknown, Normal::Estimated);
            self.edit(keys[index], |cluster| cluster.site.normal = side);
        }

        self.is_all_stale = true;
    }
}
