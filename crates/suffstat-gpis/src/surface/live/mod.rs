//! A surface that changes reading by reading.

mod builder;
mod record;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::Arc};

use suffstat_info::Observer;

pub use self::builder::LiveMapBuilder;
use self::builder::{Retention, Scaling};
pub(crate) use self::record::MapRecord;
use super::{
    Surface, SurfaceParameters,
    atlas::{Atlas, Gone, Key, Sighting, worth},
    engine::Engine,
    site::{Normal, Site, check_point},
    tracing_bounds,
};
use crate::{
    Contact, Error, Ray,
    vector::{Bounds, norm, sub},
};

/// Readings must lie within this many length scales of the others.
const MAX_REACH: f64 = 1e9;
/// The whole map is reviewed each time that the contacts admitted double, until they are this many.
const LAST_REVIEW: usize = 4096;

/// A [`Surface`] for a control loop: it starts empty, and each change refits only the small processes
/// around it, so its cost does not grow with the map.
///
/// Given only the noise, it finds its own scale, takes rays, and follows what moves:
///
/// ```
/// use suffstat_gpis::{Contact, LiveMap};
///
/// let mut map = LiveMap::with_noise(0.01).build()?;
/// let scan = |wall: f64| -> Vec<_> {
///     let ends = (-50..50).map(|beam| [wall, 0.02 * wall * f64::from(beam)]);
///     ends.map(|end| Contact::without_normal(end).with_origin([0.0, 0.0])).collect()
/// };
/// map.insert_all(&scan(1.0), &[])?;
/// // A door opens, and the beams reach the wall behind it.
/// let insertion = map.insert_all(&scan(2.0), &[])?;
/// assert!(!insertion.forgotten.is_empty());
/// assert!(map.surface().distance([0.5, 0.0])?.is_some_and(|gap| (gap.signed - 1.5).abs() < 0.02));
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
///
/// With stated parameters it keeps each contact that passes its gates:
///
/// ```
/// use suffstat_gpis::{Admission, Contact, LiveMap, SurfaceParameters};
///
/// let parameters = SurfaceParameters::for_object(0.2, 0.0005);
/// let mut map = LiveMap::builder(parameters).lambda(0.1).capacity(5000).build()?;
/// for step in 0..2000 {
///     let (sin, cos) = (0.1 * f64::from(step)).sin_cos();
///     if let Admission::Admitted(id) = map.insert(Contact::new([0.05 * cos, 0.05 * sin], [cos, sin]))? {
///         println!("{id:?} was worth keeping");
///     }
/// }
/// assert!(map.len() < 200 && map.surface().query([0.0, 0.0])?.p_inside() > 0.9);
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
///
/// It serialises whole, as the versioned record `suffstat-map`, and goes on exactly as it would have.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(into = "MapRecord", try_from = "MapRecord")]
pub struct LiveMap<const D: usize> {
    settings: LiveMapBuilder<D>,
    /// Its engine is always an atlas.
    surface: Surface<D>,
    /// The cluster of each contact.
    clusters: BTreeMap<u64, Key<D>>,
    next_id: u64,
    /// The number of contacts admitted by the last review.
    reviewed: usize,
}

/// Names a contact in a [`LiveMap`]. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId(u64);

impl From<ContactId> for u64 {
    fn from(id: ContactId) -> Self {
        id.0
    }
}

impl From<u64> for ContactId {
    fn from(id: u64) -> Self {
        Self(id)
    }
}

/// What became of a contact that was offered to a [`LiveMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// It is in the map.
    Admitted(ContactId),
    /// It is worth no more than λ.
    Redundant,
    /// It lies outside the outlier gate.
    Outlier,
    /// The map is at its capacity.
    Full,
    /// It was averaged into this earlier contact, by a [merging](LiveMapBuilder::merging) map.
    Merged(ContactId),
}

/// What a batch of readings did to a [`LiveMap`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Insertion {
    /// One for each contact.
    pub admissions: Vec<Admission>,
    /// The contacts that were contradicted or evicted, which may include some just admitted.
    pub forgotten: Vec<ContactId>,
}

fn atlas_of<const D: usize>(surface: &mut Surface<D>) -> &mut Atlas<D> {
    match &mut surface.engine {
        Engine::Live(atlas) => atlas,
        _ => unreachable!("a live map is built on an atlas"),
    }
}

fn domain<const D: usize>(atlas: &Atlas<D>) -> Bounds<D> {
    let data = atlas.bounds().unwrap_or(Bounds { low: [0.0; D], high: [0.0; D] });
    tracing_bounds(data, data.diagonal().max(0.1 * atlas.prior.parameters.length_scale))
}

impl<const D: usize> LiveMap<D> {
    /// Starts from stated parameters, which change only in [`reestimate`](Self::reestimate).
    pub fn builder(parameters: SurfaceParameters) -> LiveMapBuilder<D> {
        LiveMapBuilder::new(parameters, Scaling::Stated, Retention::Each)
    }

    /// Starts from the std of a contact alone, and estimates the other parameters each time that the
    /// map doubles, up to 4,096 contacts. The map is [merging](LiveMapBuilder::merging).
    pub fn with_noise(noise_std: f64) -> LiveMapBuilder<D> {
        let parameters = Atlas::<D>::first_parameters(noise_std);
        LiveMapBuilder::new(parameters, Scaling::Estimated, Retention::Merged)
    }

    /// The number of contacts in the map. Those that were merged count as one.
    pub fn len(&self) -> usize {
        self.clusters.len()
    }

    /// Whether the map has no contact.
    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty()
    }

    /// The surface as it is now. Its point queries allocate nothing.
    ///
    /// A clone of it is a snapshot: it costs a few reference counts, can go to another thread, and does
    /// not see later changes.
    pub fn surface(&self) -> &Surface<D> {
        &self.surface
    }

    /// Offers a contact to the map.
    ///
    /// # Errors
    /// Those of [`insert_all`](Self::insert_all).
    #[inline(never)]
    pub fn insert(&mut self, contact: Contact<D>) -> Result<Admission, Error> {
        Ok(self.insert_all(&[contact], &[])?.admissions[0])
    }

    /// Offers the readings of one moment, such as a scan: contacts, and rays that met nothing.
    ///
    /// Older surface that two readings contradict is forgotten. The gates judge each contact by the map
    /// as it was before the batch, and the ray of a refused contact still counts.
    ///
    /// # Errors
    /// A reading that is not finite or lies 10⁹ length scales from the others. The map is then unchanged.
    #[inline(never)]
    pub fn insert_all(
        &mut self,
        contacts: &[Contact<D>],
        misses: &[Ray<D>],
    ) -> Result<Insertion, Error> {
        let mut sightings = self.sightings(contacts, misses)?;
        let sites: Vec<_> = sightings.iter().filter_map(|sighting| sighting.contact).collect();
        let refusals: Vec<_> = sites.iter().map(|site| self.refusal(site)).collect();
        let LiveMapBuilder { capacity, scaling, retention, .. } = self.settings;
        // A map with stated parameters keeps what it is given, unless a ray shows that it has gone.
        sightings.retain(|sighting| sighting.ray.is_some() || scaling == Scaling::Estimated);

        let atlas = atlas_of(&mut self.surface);
        let strikes = atlas.strikes(&sightings);
        let (mut update, keeps_each) = (atlas.update(), retention == Retention::Each);
        let mut admissions = Vec::with_capacity(sites.len());
        for (site, refusal) in sites.into_iter().zip(refusals) {
            let is_full = keeps_each && self.clusters.len() >= capacity;
            admissions.push(is_full.then_some(Admission::Full).or(refusal).unwrap_or_else(|| {
                let (id, key) = (self.next_id, update.add(self.next_id, site, keeps_each));
                if key.id != id && !keeps_each {
                    return Admission::Merged(ContactId(key.id));
                }
                self.next_id += 1;
                self.clusters.insert(id, key);
                Admission::Admitted(ContactId(id))
            }));
        }
        update.forget(strikes);
        let count = self.next_id as usize;
        if self.reviewed < LAST_REVIEW && count >= (2 * self.reviewed).max(1) {
            self.reviewed = count;
            update.orient_bare_clusters();
            // Should the estimate fail, the last one still serves.
            let estimate = (scaling == Scaling::Estimated).then(|| update.atlas().quick_estimate());
            if let Some(Ok(prior)) = estimate {
                update.set_prior(prior);
            }
        }
        update.evict(capacity);
        let gone = update.finish(&sightings);
        Ok(Insertion { admissions, forgotten: self.settle(gone) })
    }

    /// Checks the readings. The contacts come first.
    fn sightings(
        &self,
        contacts: &[Contact<D>],
        misses: &[Ray<D>],
    ) -> Result<Vec<Sighting<D>>, Error> {
        let first = contacts.first().map(|contact| contact.point);
        let centre = (!self.is_empty()).then(|| self.surface.domain.centre()).or(first);
        let check = |point: [f64; D], index: usize| {
            check_point("coordinate", point, index)?;
            let distance = norm(sub(point, centre.unwrap_or(point)));
            match distance > MAX_REACH * self.surface.parameters().length_scale {
                true => {
                    Err(Error::BadPoint { index, what: "distance from the map", value: distance })
                }
                false => Ok(()),
            }
        };
        let hits = contacts.iter().enumerate().map(|(index, contact)| {
            let site = Site::of_contact(contact, index)?;
            [contact.point]
                .into_iter()
                .chain(contact.origin)
                .try_for_each(|end| check(end, index))?;
            let ray = contact.origin.map(|origin| Ray::new(origin, contact.point));
            Ok(Sighting { contact: Some(site), ray })
        });
        let misses = misses.iter().enumerate().map(|(index, &ray)| {
            [ray.origin, ray.end].into_iter().try_for_each(|end| check(end, index))?;
            Ok(Sighting { contact: None, ray: Some(ray) })
        });
        hits.chain(misses).collect()
    }

    fn refusal(&self, site: &Site<D>) -> Option<Admission> {
        let LiveMapBuilder { lambda, outlier_gate, .. } = self.settings;
        // The first contact has nothing to agree with.
        lambda.or(outlier_gate).filter(|_| !self.is_empty())?;
        let (jet, std) = self.surface.engine.atlas()?.read(site.point);
        let (miss, variance) = (jet.value, std * std);
        let noise = self.surface.engine.prior().value_noise_variance(site);
        match (outlier_gate, lambda) {
            (Some(gate), _) if miss * miss > gate * gate * (variance + noise) => {
                Some(Admission::Outlier)
            }
            (_, Some(lambda)) if worth(miss, variance, noise) <= lambda => {
                Some(Admission::Redundant)
            }
            _ => None,
        }
    }

    /// Brings all else into line with the atlas.
    fn settle(&mut self, gone: Gone) -> Vec<ContactId> {
        gone.iter().for_each(|id| _ = self.clusters.remove(id));
        self.surface.domain = domain(atlas_of(&mut self.surface));
        self.surface.coverage = Arc::default();
        gone.into_iter().map(ContactId).collect()
    }

    /// Takes a contact out, with those that were merged into it. Returns whether it was there. The
    /// free space of its ray stays.
    ///
    /// # Errors
    /// None at present.
    #[inline(never)]
    pub fn remove(&mut self, id: ContactId) -> Result<bool, Error> {
        let Some(key) = self.clusters.remove(&id.0) else { return Ok(false) };
        let mut update = atlas_of(&mut self.surface).update();
        update.remove(id.0, key);
        let gone = update.finish(&[]);
        self.settle(gone);
        Ok(true)
    }

    /// Estimates the parameters, but for the noise, from the contacts now in the map, and refits all of
    /// it. Ids stay valid.
    ///
    /// # Errors
    /// An empty map, or one whose outer side is not known. The map is then unchanged.
    pub fn reestimate(&mut self) -> Result<SurfaceParameters, Error> {
        self.reestimate_with(&Observer::default())
    }

    /// [`reestimate`](Self::reestimate), watched by an observer.
    ///
    /// # Errors
    /// Those of [`reestimate`](Self::reestimate), or a stop by the observer.
    #[inline(never)]
    pub fn reestimate_with(&mut self, observer: &Observer) -> Result<SurfaceParameters, Error> {
        let atlas = atlas_of(&mut self.surface);
        if atlas.sites().is_empty() {
            return Err(Error::NoPoints);
        }
        if atlas.sites().iter().all(|site| site.normal == Normal::Unknown) {
            return Err(Error::NoOrientation);
        }
        let prior = atlas.estimate(atlas.sites(), observer)?;
        let mut update = atlas.update();
        update.set_prior(prior);
        let gone = update.finish(&[]);
        self.settle(gone);
        Ok(prior.parameters)
    }
}
