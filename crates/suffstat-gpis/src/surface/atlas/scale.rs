//! What an atlas learns from all its clusters together: its parameters, and which side is outside.

use suffstat_info::Observer;

use super::{
    Atlas, Update,
    chart::{NEIGHBOURS, are_opposite, faces, with_plane_normals},
    net::Net,
    tree::Key,
};
use crate::{
    Cloud, Error, SurfaceParameters,
    surface::{
        estimate::{Extent, Given, estimate},
        prior::Prior,
        site::{Normal, Site},
    },
    vector::squared_distance,
};

/// The neighbourhoods from which a quick estimate is made. It takes some tens of milliseconds.
const SAMPLED: usize = 10;
/// Fewer clusters than this say too little, and get parameters in proportion to their extent.
const TOO_FEW: usize = 8;
/// An object is taken to be at least this many noise deviations across.
const SMALLEST: f64 = 50.0;

impl<const D: usize> Atlas<D> {
    /// The parameters for a map that has no contact yet.
    pub(in crate::surface) fn first_parameters(noise_std: f64) -> SurfaceParameters {
        SurfaceParameters::for_object(SMALLEST * noise_std, noise_std)
    }

    fn size(&self) -> f64 {
        self.bounds().map_or(0.0, |all| all.diagonal()).max(SMALLEST * self.noise_std())
    }

    /// The parameters of greatest evidence for these sites, but for the noise.
    pub(in crate::surface) fn estimate(
        &self,
        sites: &[Site<D>],
        observer: &Observer,
    ) -> Result<Prior, Error> {
        let SurfaceParameters { kernel, noise_std, .. } = self.prior.parameters;
        let given = Given { kernel, noise_std: Some(noise_std), ..Given::default() };
        estimate(sites, &given, Extent { data: self.size(), domain: self.size() }, observer)
    }

    /// Parameters from a sample of the clusters.
    pub(in crate::surface) fn quick_estimate(&self) -> Result<Prior, Error> {
        let entries = self.pages.entries();
        if entries.len() < TOO_FEW {
            return Prior::new(SurfaceParameters::for_object(self.size(), self.noise_std()));
        }
        let mut sites: Vec<Site<D>> = Vec::new();
        for entry in entries.iter().step_by(entries.len().div_ceil(SAMPLED)) {
            let (near, distances) = self.neighbourhood(entry.key);
            let across = distances[distances.len() / 2];
            for site in faces(&with_plane_normals(&near)).0 {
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
        debug_assert!(sites.len() <= SAMPLED * NEIGHBOURS);
        self.estimate(&sites, &Observer::default())
    }
}

impl<const D: usize> Update<'_, D> {
    /// If most clusters have neither a normal nor a ray, finds their outer side from their shape.
    pub(in crate::surface) fn orient_bare_clusters(&mut self) {
        let entries = self.atlas.pages.entries();
        let bare = entries.iter().filter(|entry| entry.item.cluster.is_bare);
        let (keys, points): (Vec<Key<D>>, Vec<_>) =
            bare.map(|entry| (entry.key, entry.item.cluster.site.point)).unzip();
        if 2 * keys.len() <= entries.len() {
            return;
        }
        // Points that span no surface yet keep the guesses they have.
        let Ok(found) = Cloud::new(&points).contacts() else { return };
        for (contact, &index) in found.contacts().iter().zip(found.indices()) {
            let side = contact.normal.map_or(Normal::Unknown, Normal::Estimated);
            self.edit(keys[index], |cluster| cluster.site.normal = side);
        }
        self.atlas.net = Net::new(self.atlas.net.spacing, self.atlas.net.knots.clone());
        self.is_all_stale = true;
    }
}
