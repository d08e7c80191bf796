//! A surface that changes contact by contact.

use std::{collections::BTreeMap, sync::Arc};

use suffstat_info::Observer;

use super::{
    Surface, SurfaceParameters,
    engine::Engine,
    estimate::{Extent, Given, estimate},
    patches::{CAPACITIES, Change, Layout, Patches},
    prior::Prior,
    site::Site,
    tracing_bounds,
};
use crate::{
    Contact, Error, error,
    radial::Radial,
    vector::{Bounds, norm, sub},
};

/// Contacts must lie within this many length scales of the first.
const MAX_REACH: f64 = 1e9;

/// A patched [`Surface`] for a control loop: it starts empty, and each change refits only the patches
/// that it touches, so its cost does not grow with the map.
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
/// The patches near a contact follow it at once. The coarse summaries that fill holes are made again
/// only when they have changed by a quarter, or gained or lost a region, so far from all contacts the
/// field may lag a fresh fit.
///
/// To store a map, serialise its [`surface`](Self::surface). That loads as a [`Surface`], without the
/// ids and gates.
#[derive(Clone, Debug)]
pub struct LiveMap<const D: usize> {
    settings: LiveMapBuilder<D>,
    surface: Surface<D>,
    contacts: BTreeMap<ContactId, Site<D>>,
    next_id: u64,
    /// Around every contact admitted so far.
    data: Option<Bounds<D>>,
}

/// Names a contact in a [`LiveMap`]. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId(u64);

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
}

/// The settings of a [`LiveMap`]. By default it admits every contact.
#[derive(Clone, Debug)]
#[must_use]
pub struct LiveMapBuilder<const D: usize> {
    parameters: SurfaceParameters,
    lambda: Option<f64>,
    outlier_gate: Option<f64>,
    capacity: usize,
}

impl<const D: usize> LiveMapBuilder<D> {
    /// Admits only contacts worth more than this many nats: the divergence by which a contact's position
    /// moves the posterior. Its normal is not counted.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// Refuses contacts that lie more than this many predicted standard deviations off the surface.
    ///
    /// The field's std grows with the distance from the contacts, so the gate catches slips near the
    /// known surface, and lets far contacts in as new surface.
    pub fn outlier_gate(self, deviations: f64) -> Self {
        Self { outlier_gate: Some(deviations), ..self }
    }

    /// Refuses contacts while the map holds this many.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity: capacity.min(Surface::<D>::MAX_POINTS), ..self }
    }

    /// An empty map.
    ///
    /// # Errors
    /// A setting that is not positive, or the thin-plate or linear kernel, which a growing map cannot use.
    #[inline(never)]
    pub fn build(self) -> Result<LiveMap<D>, Error> {
        self.lambda.map(|lambda| error::positive("lambda", lambda)).transpose()?;
        self.outlier_gate.map(|gate| error::positive("the outlier gate", gate)).transpose()?;
        let prior = Prior::new(self.parameters)?;
        if prior.radial == Radial::ThinPlate {
            return Err(Error::UnboundedThinPlate);
        }
        let surface = patched(prior, [0.0; D], &[], None)?;
        Ok(LiveMap { settings: self, surface, contacts: BTreeMap::new(), next_id: 0, data: None })
    }
}

fn domain<const D: usize>(prior: &Prior, data: Option<Bounds<D>>) -> Bounds<D> {
    let data = data.unwrap_or(Bounds { low: [0.0; D], high: [0.0; D] });
    tracing_bounds(data, data.diagonal().max(0.1 * prior.parameters.length_scale))
}

fn patched<const D: usize>(
    prior: Prior,
    first: [f64; D],
    sites: &[Site<D>],
    data: Option<Bounds<D>>,
) -> Result<Surface<D>, Error> {
    // The first contact starts in the middle of a cell.
    let side = prior.parameters.length_scale;
    let patches = Patches::new(
        prior,
        Layout { origin: first.map(|x| x - 0.43 * side), side, capacity: CAPACITIES[0] },
        sites,
    )?;
    Ok(Surface::plain(Engine::Patched { patches, sites: Arc::default() }, domain(&prior, data)))
}

impl<const D: usize> LiveMap<D> {
    /// Starts from stated parameters, which change only in [`reestimate`](Self::reestimate).
    pub fn builder(parameters: SurfaceParameters) -> LiveMapBuilder<D> {
        LiveMapBuilder {
            parameters,
            lambda: None,
            outlier_gate: None,
            capacity: Surface::<D>::MAX_POINTS,
        }
    }

    /// The number of contacts in the map.
    pub fn len(&self) -> usize {
        self.contacts.len()
    }

    /// Whether the map has no contact.
    pub fn is_empty(&self) -> bool {
        self.contacts.is_empty()
    }

    /// The surface as it is now. Its point queries allocate nothing once a thread has made a few.
    ///
    /// A clone of it is a snapshot: it costs a few reference counts, can go to another thread, and does
    /// not see later changes.
    pub fn surface(&self) -> &Surface<D> {
        &self.surface
    }

    /// Offers a contact to the map.
    ///
    /// # Errors
    /// A contact that is not finite or lies 10⁹ length scales from the others, or a singular covariance.
    /// The map is then unchanged.
    #[inline(never)]
    pub fn insert(&mut self, contact: Contact<D>) -> Result<Admission, Error> {
        let (site, prior) = (Site::of_contact(&contact, self.len())?, *self.surface.engine.prior());
        let distance = self.data.map_or(0.0, |data| norm(sub(site.point, data.centre())));
        if distance > MAX_REACH * prior.parameters.length_scale {
            return Err(Error::BadPoint {
                index: self.len(),
                what: "distance from the map",
                value: distance,
            });
        }
        if let Some(refusal) = self.refusal(&site) {
            return Ok(refusal);
        }
        if self.data.is_none() {
            self.surface = patched(prior, site.point, &[], None)?;
        }
        self.apply(Change::Insert, &site)?;
        self.data = Bounds::around(
            self.data.into_iter().flat_map(|data| [data.low, data.high]).chain([site.point]),
        );
        self.surface.domain = domain(&prior, self.data);
        let id = ContactId(self.next_id);
        self.next_id += 1;
        self.contacts.insert(id, site);
        Ok(Admission::Admitted(id))
    }

    fn refusal(&self, site: &Site<D>) -> Option<Admission> {
        let LiveMapBuilder { lambda, outlier_gate, capacity, .. } = self.settings;
        if self.len() >= capacity {
            return Some(Admission::Full);
        }
        // The first contact has nothing to agree with.
        lambda.or(outlier_gate).filter(|_| !self.is_empty())?;
        let (miss, variance) =
            (self.surface.engine.mean(site.point), self.surface.engine.std(site.point).powi(2));
        let noise = site.noise_std.unwrap_or(self.surface.parameters().noise_std).powi(2);
        let (squared_deviations, gain) =
            (miss * miss / (variance + noise), variance / (variance + noise));
        let worth = 0.5 * ((variance / noise).ln_1p() - gain + gain * squared_deviations);
        match (outlier_gate, lambda) {
            (Some(gate), _) if squared_deviations > gate * gate => Some(Admission::Outlier),
            (_, Some(lambda)) if worth <= lambda => Some(Admission::Redundant),
            _ => None,
        }
    }

    /// Takes a contact out. Returns whether it was there.
    ///
    /// # Errors
    /// A singular covariance. The map is then unchanged.
    #[inline(never)]
    pub fn remove(&mut self, id: ContactId) -> Result<bool, Error> {
        let Some(&site) = self.contacts.get(&id) else { return Ok(false) };
        self.apply(Change::Remove, &site)?;
        self.contacts.remove(&id);
        Ok(true)
    }

    fn apply(&mut self, change: Change, site: &Site<D>) -> Result<(), Error> {
        if let Engine::Patched { patches, sites } = &mut self.surface.engine {
            patches.apply(change, site)?;
            *sites = Arc::default();
            self.surface.coverage = Arc::default();
        }
        Ok(())
    }

    /// Estimates the parameters from the contacts now in the map, and refits all of it. Ids stay valid.
    ///
    /// # Errors
    /// An empty map, or one without normals. The map is then unchanged.
    pub fn reestimate(&mut self) -> Result<SurfaceParameters, Error> {
        self.reestimate_with(&Observer::default())
    }

    /// [`reestimate`](Self::reestimate), watched by an observer.
    ///
    /// # Errors
    /// Those of [`reestimate`](Self::reestimate), or a stop by the observer.
    #[inline(never)]
    pub fn reestimate_with(&mut self, observer: &Observer) -> Result<SurfaceParameters, Error> {
        let sites: Vec<Site<D>> = self.contacts.values().copied().collect();
        let data = Bounds::around(sites.iter().map(|site| site.point)).ok_or(Error::NoPoints)?;
        if sites.iter().all(|site| site.normal.direction().is_none()) {
            return Err(Error::NoOrientation);
        }
        let old = self.surface.parameters();
        let size = Some(data.diagonal()).filter(|&size| size > 0.0).unwrap_or(old.length_scale);
        let given = Given { kernel: old.kernel, ..Given::default() };
        let prior = estimate(&sites, &given, Extent { data: size, domain: size }, observer)?;
        self.surface = patched(prior, sites[0].point, &sites, Some(data))?;
        self.data = Some(data);
        Ok(prior.parameters)
    }
}
