//! The stored form of an atlas. Loading fits its charts again.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Atlas, Update,
    cells::{Cells, Lengths},
    cluster::{Cluster, Member, Standing},
    net::{MAX_KNOTS, Net},
    recent::{MAX_RECENT, Trial},
    tree::Key,
    voids::void,
};
use crate::{
    Error, Ray, error,
    surface::{
        prior::Prior,
        record::{StoredSite, vector},
    },
};

#[derive(Serialize, Deserialize)]
pub(in crate::surface) struct StoredAtlas {
    clock: u64,
    clusters: Vec<StoredCluster>,
    net_spacing: f64,
    /// The ids of clusters.
    net: Vec<u64>,
    cell: f64,
    ray_lengths: Lengths,
    /// The place of each block of cells, and its bits in hexadecimal, as JSON's numbers hold too few.
    swept: Vec<(Vec<i64>, String)>,
    /// Each centre and radius.
    voids: Vec<(Vec<f64>, f64)>,
    /// Each origin and end, and the contact's noise if it hit.
    recent: Vec<(Vec<f64>, Vec<f64>, Option<f64>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredCluster {
    id: u64,
    /// The position of its first contact.
    first: Vec<f64>,
    mean: StoredSite,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    bare: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    members: Vec<(u64, StoredSite)>,
    born: u64,
    standing: Standing,
}

fn damaged(name: &'static str, range: &'static str, value: f64) -> Error {
    Error::BadParameter { name, range, value }
}

impl StoredAtlas {
    pub(in crate::surface) fn of<const D: usize>(atlas: &Atlas<D>) -> Self {
        let clusters = atlas.pages.entries().into_iter().map(|entry| {
            let Cluster { site, is_bare, members, born, standing } = &*entry.item.cluster;
            StoredCluster {
                id: entry.key.id,
                first: entry.key.point.into(),
                mean: StoredSite::of(site),
                bare: *is_bare,
                members: members.iter().map(|one| (one.id, StoredSite::of(&one.site))).collect(),
                born: *born,
                standing: *standing,
            }
        });
        let mut voids = atlas.voids.entries();
        voids.sort_by_key(|void| void.key.point.map(f64::to_bits));
        let blocks = atlas.swept.blocks().into_iter();
        Self {
            clock: atlas.clock,
            clusters: clusters.collect(),
            net_spacing: atlas.net.spacing,
            net: atlas.net.knots.iter().map(|knot| knot.id).collect(),
            cell: atlas.swept.side,
            ray_lengths: atlas.swept.lengths,
            swept: blocks.map(|(place, mask)| (place.into(), format!("{mask:x}"))).collect(),
            voids: voids.iter().map(|void| (void.key.point.into(), void.marks.reach)).collect(),
            recent: atlas
                .recent_trials()
                .map(|&Trial { ray, contact_noise }| {
                    (ray.origin.into(), ray.end.into(), contact_noise)
                })
                .collect(),
        }
    }

    pub(in crate::surface) fn open<const D: usize>(self, prior: Prior) -> Result<Atlas<D>, Error> {
        let mut atlas = Atlas::new(prior);
        atlas.clock = self.clock;
        atlas.swept = Cells::new(error::positive("the cell", self.cell)?, self.ray_lengths);
        for (index, (place, mask)) in self.swept.iter().enumerate() {
            let block = place[..].try_into().ok().zip(u64::from_str_radix(mask, 16).ok());
            let bad = || damaged("a block of cells", "a place and hexadecimal bits", index as f64);
            atlas.swept.add(block.ok_or_else(bad)?);
        }
        for (index, (centre, radius)) in self.voids.iter().enumerate() {
            let radius = error::positive("the radius of a void", *radius)?;
            atlas.voids.set(void(vector("void", centre, index)?, radius));
        }
        for (index, (origin, end, contact_noise)) in self.recent.iter().enumerate().take(MAX_RECENT)
        {
            let ray = Ray::new(vector("origin", origin, index)?, vector("coordinate", end, index)?);
            Arc::make_mut(&mut atlas.recent.0)
                .push_back(Trial { ray, contact_noise: *contact_noise });
        }
        let (mut update, mut keys) = (Update::new(&mut atlas), BTreeMap::new());
        for (index, stored) in self.clusters.into_iter().enumerate() {
            let key = Key { id: stored.id, point: vector("coordinate", &stored.first, index)? };
            if keys.insert(key.id, key).is_some() {
                return Err(damaged("the id of a cluster", "used once", key.id as f64));
            }
            let member =
                |(id, site): &(u64, StoredSite)| Ok(Member { id: *id, site: site.open(index)? });
            let cluster = Cluster {
                site: stored.mean.open(index)?,
                is_bare: stored.bare,
                members: stored.members.iter().map(member).collect::<Result<_, Error>>()?,
                born: stored.born,
                standing: stored.standing,
            };
            update.found(key, cluster);
        }
        if self.net.len() > MAX_KNOTS {
            return Err(Error::TooManyPoints { count: self.net.len(), limit: MAX_KNOTS });
        }
        let knot =
            |id: &u64| keys.get(id).copied().ok_or(damaged("a knot", "a cluster", *id as f64));
        let knots = self.net.iter().map(knot).collect::<Result<_, Error>>()?;
        update.atlas.net = Net::new(self.net_spacing, knots);
        update.is_all_stale = true;
        update.refit();
        Ok(atlas)
    }
}
