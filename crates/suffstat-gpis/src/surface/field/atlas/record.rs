//! An atlas to its stored form and back. Loading fits its charts again.

use std::{collections::BTreeMap, sync::Arc};

use suffstat_geometry::{Key, Ray};

use super::{
    Atlas, Charted, cluster::Cluster, inducing::InducingPoints, update::Update, voids::Void,
};
use crate::surface::{
    evidence::Votes,
    process::Prior,
    record::{StoredAtlas, StoredCluster, StoredSite, damaged, open_vector},
    tuning::{INDUCING_POINTS, RECENT_RAYS},
    uncertainty::{Beam, FreeSpace},
};
use crate::{Error, error};

impl<const D: usize> Atlas<D> {
    pub(crate) fn stored(&self) -> StoredAtlas {
        let cluster = |one: &Charted<D>| {
            let (Key { id, point }, Cluster { site, pending, spread, is_bare, born, votes }) =
                (one.key, *one.cluster);
            StoredCluster {
                id,
                first: point.into(),
                mean: StoredSite::of(&site),
                pending: pending.as_ref().map(StoredSite::of),
                spread: Some(spread),
                bare: is_bare,
                born,
                votes: Some(votes),
            }
        };
        let (FreeSpace { grid, beams, .. }, mut voids) = (&self.free_space, self.voids.items());
        voids.sort_by_key(|void| void.centre.map(f64::to_bits));
        let beam = |&Beam { ray, contact_noise }: &Beam<D>| {
            (ray.origin.into(), ray.end.into(), contact_noise)
        };
        StoredAtlas {
            clock: self.clock,
            scans: self.scans,
            evicted: self.has_evicted,
            clusters: self.charts.items().into_iter().map(cluster).collect(),
            net_spacing: self.inducing.spacing,
            net: self.inducing.keys.iter().map(|key| key.id).collect(),
            cell: grid.side(),
            ray_lengths: self.ray_lengths,
            swept: grid
                .blocks()
                .into_iter()
                .map(|(place, bits)| (place.into(), format!("{bits:x}")))
                .collect(),
            voids: voids.iter().map(|void| (void.centre.into(), void.radius)).collect(),
            recent: beams.iter().map(beam).collect(),
        }
    }

    pub(crate) fn open(stored: StoredAtlas, prior: Prior) -> Result<Self, Error> {
        let free_space = FreeSpace::empty(error::positive("the cell", stored.cell)?);
        let mut atlas = Self {
            clock: stored.clock,
            scans: stored.scans,
            has_evicted: stored.evicted,
            ray_lengths: stored.ray_lengths,
            free_space,
            ..Self::new(prior)
        };
        for (index, (place, bits)) in stored.swept.iter().enumerate() {
            let block = place[..].try_into().ok().zip(u64::from_str_radix(bits, 16).ok());
            let (place, bits) = block.ok_or(damaged(
                "a block of cells",
                "a place and hexadecimal bits",
                index as f64,
            ))?;
            atlas.free_space.grid.add_block(place, bits);
        }
        for (index, (centre, radius)) in stored.voids.iter().enumerate() {
            let radius = error::positive("the radius of a void", *radius)?;
            atlas.add_void(Void { centre: open_vector("void", centre, index)?, radius });
        }
        for (index, (origin, end, contact_noise)) in
            stored.recent.iter().enumerate().take(RECENT_RAYS)
        {
            let ray = Ray::new(
                open_vector("origin", origin, index)?,
                open_vector("coordinate", end, index)?,
            );
            Arc::make_mut(&mut atlas.free_space.beams)
                .push_back(Beam { ray, contact_noise: *contact_noise });
        }
        atlas.note_scanner();
        let (mut update, mut keys) = (Update::new(&mut atlas), BTreeMap::new());
        for (index, StoredCluster { id, first, mean, pending, spread, bare, born, votes }) in
            stored.clusters.into_iter().enumerate()
        {
            let key = Key { id, point: open_vector("coordinate", &first, index)? };
            if keys.insert(id, key).is_some() {
                return Err(damaged("the id of a cluster", "used once", id as f64));
            }
            let (site, pending) =
                (mean.open(index)?, pending.map(|site| site.open(index)).transpose()?);
            let votes = votes.unwrap_or(Votes::confirmed(site.weight.ceil() as u16));
            let spread = spread.unwrap_or(update.atlas.cluster_radius());
            update.insert(key, Cluster { site, pending, spread, is_bare: bare, born, votes });
        }
        if stored.net.len() > INDUCING_POINTS {
            return Err(Error::TooManyPoints { count: stored.net.len(), limit: INDUCING_POINTS });
        }
        let key = |id: &u64| {
            keys.get(id).copied().ok_or(damaged("an inducing point", "a cluster", *id as f64))
        };
        let inducing = stored.net.iter().map(key).collect::<Result<_, Error>>()?;
        update.atlas.inducing = InducingPoints::new(stored.net_spacing, inducing);
        update.is_all_stale = true;
        update.refit();
        Ok(atlas)
    }
}
