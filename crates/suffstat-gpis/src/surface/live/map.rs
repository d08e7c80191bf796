//! The live map and its settings.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use suffstat_geometry::{
    Key, Ray,
    tuning::{GRAZING, PARALLEL, SAMPLE, WIDEST_GAP},
    vector::{add_scaled, dot, norm, sub, unit},
};
use suffstat_info::Observer;

use crate::surface::{
    evidence::Log,
    field::{Atlas, Support, SurfaceField, Update, worth_of},
    posterior::{Reading, Surface},
    process::{Normal, Prior, Site, SurfaceParameters},
    record::MapRecord,
    tuning::{MAX_SPAN, SMALLEST_OBJECT},
    uncertainty::Beam,
};
use crate::{
    Contact, Error,
    error::{self, check_point},
    radial::Radial,
};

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
/// // A door opens. It is forgotten once three scans have reached the wall behind it.
/// for is_gone in [false, false, true] {
///     assert_eq!(map.insert_all(&scan(2.0), &[])?.forgotten.is_empty(), !is_gone);
/// }
/// assert!(map.surface().distance([0.5, 0.0])?.is_some_and(|gap| (gap.signed - 1.5).abs() < 0.02));
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
///
/// Its parameters can be stated, and gates can keep out contacts that tell little:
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
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "MapRecord", try_from = "MapRecord")]
pub struct LiveMap<const D: usize> {
    pub(super) settings: LiveMapBuilder<D>,
    pub(crate) atlas: Arc<Atlas<D>>,
    /// Let go of during a change, so that the atlas is copied only where a clone still shares it.
    surface: OnceLock<Surface<D>>,
    /// The clusters, by id.
    keys: BTreeMap<u64, Key<D>>,
    pub(crate) next_id: u64,
    /// What `next_id` was at the last review of the whole map.
    pub(crate) reviewed: usize,
}

impl<const D: usize> std::fmt::Debug for LiveMap<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LiveMap")
            .field("settings", &self.settings)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

/// The settings of a [`LiveMap`]. By default it admits every contact.
#[derive(Clone, Debug)]
#[must_use]
pub struct LiveMapBuilder<const D: usize> {
    pub(super) noise_std: f64,
    /// If absent, all but the noise are estimated.
    pub(crate) stated: Option<SurfaceParameters>,
    pub(crate) lambda: Option<f64>,
    pub(crate) outlier_gate: Option<f64>,
    pub(crate) capacity: usize,
    pub(crate) probe_radius: f64,
    observer: Observer,
}

impl<const D: usize> LiveMapBuilder<D> {
    /// Admits only contacts worth more than this many nats: the divergence by which a contact's position
    /// moves the posterior. Its normal is not counted.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// Refuses contacts that lie more than this many predicted standard deviations off the surface.
    ///
    /// It catches slips within a few spacings of the known contacts, and lets those further off in as new surface.
    pub fn outlier_gate(self, deviations: f64) -> Self {
        Self { outlier_gate: Some(deviations), ..self }
    }

    /// The most contacts. Beyond it, those that carry least information are evicted, and their places
    /// become unseen.
    ///
    /// It bounds the free space too, at 2,048 cells for each contact. The farthest from the sensor is
    /// forgotten first, and is then unseen.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity: capacity.min(Surface::<D>::MAX_POINTS), ..self }
    }

    /// Takes the contacts' points as the centres of a ball tip, and moves each inward by its radius.
    ///
    /// Without a measured normal, it moves along the map's own, or where nothing was touched yet along its ray.
    /// Its noise then allows for an oblique touch.
    pub fn probe_radius(self, probe_radius: f64) -> Self {
        Self { probe_radius, ..self }
    }

    /// Who watches the progress of [`reestimate`](LiveMap::reestimate). It is not stored with the map.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// An empty map.
    ///
    /// # Errors
    /// A setting that is not positive, or a kernel that a growing map cannot use, such as the thin plate.
    #[inline(never)]
    pub fn build(self) -> Result<LiveMap<D>, Error> {
        const { assert!(D == 2 || D == 3, "surfaces have two or three dimensions") };
        let noise_std = error::positive("the noise", self.noise_std)?;
        let first = SurfaceParameters::for_object(SMALLEST_OBJECT * noise_std, noise_std);
        let atlas = Atlas::new(Prior::new(self.stated.unwrap_or(first))?);
        self.around(atlas)
    }

    pub(crate) fn around(self, atlas: Atlas<D>) -> Result<LiveMap<D>, Error> {
        self.lambda.map(|lambda| error::positive("lambda", lambda)).transpose()?;
        self.outlier_gate.map(|gate| error::positive("the outlier gate", gate)).transpose()?;

        if atlas.prior().radial == Radial::ThinPlate {
            return Err(Error::UnboundedThinPlate);
        }
        let (keys, atlas) = (atlas.keys().map(|key| (key.id, key)).collect(), Arc::new(atlas));
        let surface = Surface::of_atlas(atlas.clone()).for_probe(self.probe_radius)?.into();
        Ok(LiveMap { settings: self, atlas, surface, keys, next_id: 0, reviewed: 0 })
    }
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
    /// It was averaged into this earlier contact, which lies within three noise deviations.
    Merged(ContactId),
    /// Its point is not finite, as a sensor reports a beam that did not come back. It was passed over, as is a
    /// frame's hole or mixed pixel.
    NoReturn,
}

/// What a batch of readings did to a [`LiveMap`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Insertion {
    /// One for each contact, or for each pixel of a frame.
    pub admissions: Vec<Admission>,
    /// The contacts that were seen to have gone, or were evicted, which may include some just admitted.
    pub forgotten: Vec<ContactId>,
}

/// A contact on its way into the map.
#[derive(Clone, Copy)]
pub(super) struct Offer<const D: usize> {
    pub(super) site: Site<D>,
    /// The cluster that it is to join, if that is known.
    pub(super) home: Option<Key<D>>,
    /// The readings that it stands for lie this far from it.
    pub(super) spread: f64,
}

fn has_returned<const D: usize>(end: [f64; D]) -> bool {
    end.iter().all(|x| x.is_finite())
}

impl<const D: usize> LiveMap<D> {
    /// Starts from stated parameters, which change only in [`reestimate`](Self::reestimate).
    pub fn builder(parameters: SurfaceParameters) -> LiveMapBuilder<D> {
        LiveMapBuilder { stated: Some(parameters), ..Self::with_noise(parameters.noise_std) }
    }

    /// Starts from the std of a contact alone, and estimates the other parameters each time that the
    /// map doubles, up to 4,096 contacts.
    pub fn with_noise(noise_std: f64) -> LiveMapBuilder<D> {
        let (capacity, observer) = (Surface::<D>::MAX_POINTS, Observer::default());
        LiveMapBuilder {
            noise_std,
            stated: None,
            lambda: None,
            outlier_gate: None,
            probe_radius: 0.0,
            capacity,
            observer,
        }
    }

    /// The number of contacts in the map. Those that were merged count as one.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether the map has no contact.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The surface as it is now. Its point queries allocate nothing.
    ///
    /// A clone of it is a snapshot: it costs a few reference counts, can go to another thread, and does
    /// not see later changes.
    pub fn surface(&self) -> &Surface<D> {
        self.surface.get_or_init(|| Surface {
            probe_radius: self.settings.probe_radius,
            ..Surface::of_atlas(self.atlas.clone())
        })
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
    /// A contact is forgotten once [rays have passed through its place](Surface::discarded), repeatedly. The
    /// gates judge each contact by the map as it was before the batch, and the ray of a refused contact still
    /// counts. A contact or a miss whose end is not finite had no return, and is passed over. The readings
    /// of one [group](Contact::group), such as a stroke, have one vote.
    ///
    /// # Errors
    /// An origin or a normal that is not finite, a point 10⁹ length scales from the others, or under a probe
    /// radius a contact with neither. The map is then unchanged.
    #[inline(never)]
    pub fn insert_all(
        &mut self,
        contacts: &[Contact<D>],
        misses: &[Ray<D>],
    ) -> Result<Insertion, Error> {
        self.check(contacts, misses)?;
        let returned =
            contacts.iter().enumerate().filter(|(_, contact)| has_returned(contact.point));
        let origins: Vec<_> = returned.clone().map(|(_, contact)| contact.origin).collect();
        let sites = returned.map(|(index, contact)| self.site_of(contact, index));
        let sites = sites.collect::<Result<Vec<_>, _>>()?;
        let misses: Vec<_> = misses.iter().copied().filter(|miss| has_returned(miss.end)).collect();
        let offers: Vec<_> =
            sites.iter().map(|&site| Offer { site, home: None, spread: 0.0 }).collect();
        let log = Log { contacts: &sites, origins: &origins, misses: &misses };
        let vote = |update: &mut Update<'_, D>, _: &[Key<D>]| {
            update.forget(log.scans(0..sites.len()).iter().map(|scan| log.measurements(scan)));
        };
        let Insertion { admissions, forgotten } =
            self.take(&offers, vote, &Beam::all_of(&log, self.settings.noise_std));
        let mut admissions = admissions.into_iter();
        let mut admission =
            |contact: &Contact<D>| has_returned(contact.point).then(|| admissions.next()).flatten();
        Ok(Insertion {
            admissions: contacts
                .iter()
                .map(|contact| admission(contact).unwrap_or(Admission::NoReturn))
                .collect(),
            forgotten,
        })
    }

    /// Admits the offers that pass the gates. Their scans then `vote`, given the clusters that they became or joined.
    pub(super) fn take(
        &mut self,
        offers: &[Offer<D>],
        vote: impl FnOnce(&mut Update<'_, D>, &[Key<D>]),
        beams: &[Beam<D>],
    ) -> Insertion {
        suffstat_numeric::parallel::rouse();
        let refusals: Vec<_> = offers.iter().map(|offer| self.refusal(&offer.site)).collect();
        self.surface.take();
        let (mut update, mut touched) = (Arc::make_mut(&mut self.atlas).update(), Vec::new());
        let mut admit = |&Offer { site, home, spread }: &Offer<D>| {
            let site = Site { group: None, ..site };
            let key = home
                .inspect(|&home| update.join(home, &site))
                .unwrap_or_else(|| update.add(self.next_id, site));
            update.widen(key, spread);
            touched.push(key);
            if key.id != self.next_id {
                return Admission::Merged(ContactId(key.id));
            }
            self.next_id += 1;
            self.keys.insert(key.id, key);
            Admission::Admitted(ContactId(key.id))
        };
        let admissions = offers
            .iter()
            .zip(refusals)
            .map(|(offer, refusal)| refusal.unwrap_or_else(|| admit(offer)))
            .collect();
        // The whole map is reviewed each time that it doubles, until it is a fair sample of any later one.
        if self.reviewed < SAMPLE && self.next_id as usize >= (2 * self.reviewed).max(1) {
            self.reviewed = self.next_id as usize;
            update.orient_bare_clusters();
            // Should the estimate fail, the last one still serves.
            if let Some(Ok(prior)) =
                self.settings.stated.is_none().then(|| update.atlas().quick_estimate())
            {
                update.set_prior(prior);
            }
        }
        vote(&mut update, &touched);
        let gone = update.finish(beams, self.settings.capacity);
        Insertion { admissions, forgotten: self.settle(gone) }
    }

    /// Where the probe's ball touched.
    fn site_of(&self, contact: &Contact<D>, index: usize) -> Result<Site<D>, Error> {
        let (mut site, radius) = (Site::of_contact(contact, index)?, self.settings.probe_radius);
        if radius == 0.0 {
            return Ok(site);
        }
        let mut normal = site.normal.direction().ok_or(Error::ProbeWithoutNormal { index })?;
        if contact.normal.and_then(unit).is_none() {
            let nearest = self.surface().zero_set().nearest(site.point);
            let known = nearest.filter(|near| {
                near.distance < 2.0 * radius && dot(near.foot.normal, normal) > GRAZING
            });
            // The root mean square of 1 − cos θ for parallel moves onto a ball is 1/√6.
            let slant = if known.is_some() { 1.0 - PARALLEL } else { 6f64.sqrt().recip() };
            site.noise_std =
                Some(site.noise_std.unwrap_or(self.settings.noise_std).hypot(slant * radius));
            normal = known.map_or(normal, |near| near.foot.normal);
        }
        Ok(Site { point: add_scaled(site.point, -radius, normal), ..site })
    }

    /// Of the beams that returned.
    pub(super) fn check(&self, contacts: &[Contact<D>], misses: &[Ray<D>]) -> Result<(), Error> {
        let first = contacts.iter().map(|contact| contact.point).find(|&point| has_returned(point));
        let centre = (!self.is_empty()).then(|| self.surface().domain.bounds.centre()).or(first);
        let check = |point: [f64; D], index: usize| {
            check_point("coordinate", point, index)?;
            let distance = norm(sub(point, centre.unwrap_or(point)));
            match distance > MAX_SPAN * self.surface().parameters().length_scale {
                true => {
                    Err(Error::BadPoint { index, what: "distance from the map", value: distance })
                }
                false => Ok(()),
            }
        };
        let hits = contacts.iter().map(|one| Ray::new(one.origin.unwrap_or(one.point), one.point));
        let rays = hits.enumerate().chain(misses.iter().copied().enumerate());
        rays.filter(|(_, ray)| has_returned(ray.end))
            .try_for_each(|(index, ray)| check(ray.end, index).and(check(ray.origin, index)))
    }

    fn refusal(&self, site: &Site<D>) -> Option<Admission> {
        let LiveMapBuilder { lambda, outlier_gate, .. } = self.settings;
        // The first contact has nothing to agree with.
        lambda.or(outlier_gate).filter(|_| !self.is_empty())?;
        let Reading { mean: miss, std, .. } = self.surface().prediction(site.point);
        let (variance, noise) = (std * std, self.atlas.prior().value_noise_variance(site));
        // Further off it is no slip, but something new.
        let is_near = || self.atlas.room(site.point) <= WIDEST_GAP * self.atlas.spacing(site.point);
        match (outlier_gate, lambda) {
            (Some(gate), _) if is_near() && miss * miss > gate * gate * (variance + noise) => {
                Some(Admission::Outlier)
            }
            (_, Some(lambda)) if worth_of(miss, variance, noise) <= lambda => {
                Some(Admission::Redundant)
            }
            _ => None,
        }
    }

    /// Brings all else into line with the atlas.
    fn settle(&mut self, gone: Vec<u64>) -> Vec<ContactId> {
        gone.iter().for_each(|id| _ = self.keys.remove(id));
        // Made now, so that no query allocates.
        self.surface();
        gone.into_iter().map(ContactId).collect()
    }

    fn change(&mut self, change: impl FnOnce(&mut Update<'_, D>)) {
        self.surface.take();
        let mut update = Arc::make_mut(&mut self.atlas).update();
        change(&mut update);
        let gone = update.finish(&[], self.settings.capacity);
        self.settle(gone);
    }

    /// Takes a contact out, with those that were merged into it. Returns whether it was there. The
    /// free space of its ray stays.
    #[inline(never)]
    pub fn remove(&mut self, id: ContactId) -> bool {
        let Some(&key) = self.keys.get(&id.0) else { return false };
        self.change(|update| update.delete(key));
        true
    }

    /// Estimates the parameters, but for the noise, from the contacts now in the map, and refits all of
    /// it. Ids stay valid.
    ///
    /// # Errors
    /// An empty map, one whose outer side is not known, or a stop by the observer. The map is then unchanged.
    #[inline(never)]
    pub fn reestimate(&mut self) -> Result<SurfaceParameters, Error> {
        if self.is_empty() {
            return Err(Error::NoPoints);
        }
        if self.atlas.sites().iter().all(|site| site.normal == Normal::Unknown) {
            return Err(Error::NoOrientation);
        }
        let prior = self.atlas.estimate(self.atlas.sites(), &self.settings.observer)?;
        self.change(|update| update.set_prior(prior));
        self.settings.stated = self.settings.stated.and(Some(prior.parameters));
        Ok(prior.parameters)
    }
}
