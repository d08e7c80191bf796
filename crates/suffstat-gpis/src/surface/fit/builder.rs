//! Gathering the observations and parameters of a surface.

use std::sync::Arc;

use suffstat_geometry::{Bounds, Ray};
use suffstat_info::Observer;

use super::{
    anchors::Anchoring,
    form::best_form,
    nugget::lesser_noise,
    overlap::despite_overlap,
    unknown_normals::{fit_with_normals, held_out_with_normals},
};
use crate::surface::{
    evidence::{Discarded, Log, Logged, Refinement, StatedPoseNoise, find_groups},
    field::{Calibrated, coverage_of, is_scene},
    posterior::Surface,
    process::{Domain, Extent, Floor, Given, Prior, Site, estimate, points_of},
    tuning::{DOMAIN_MARGIN, ENCLOSING, MAX_EXACT_ROWS},
    uncertainty::{Beam, FreeSpace, Sided, affordable_cell},
};
use crate::{
    Contact, Error, KernelKind,
    error::{self, check_point},
};

/// The observations and settings of a [`Surface`]. Parameters that are not set are estimated by maximum
/// evidence, summed over spatial blocks of up to 640 rows (160 contacts with normals in 3-D).
///
/// | Setting | Units | Estimated within |
/// |---|---|---|
/// | [`length_scale`](Self::length_scale) | length | 3 spacings (at most 0.02 diagonals of the data) to 3 diagonals |
/// | [`signal_std`](Self::signal_std) | length | what keeps the prior's gradient from 0.4 to 3 |
/// | [`noise_std`](Self::noise_std) | length | 0.002 spacings (at most 2 × 10⁻⁵ diagonals) to 0.05 diagonals |
/// | [`normal_noise_std`](Self::normal_noise_std) | none | 0.005 to 0.5 |
/// | [`prior_mean`](Self::prior_mean) | length | a quarter of the diagonal, or the length scale if that is less |
///
/// For [`measured`](Self::measured) values alone, the mean and both stds follow the values instead.
///
/// The std is calibrated by holding out samples, and whole [groups](Contact::group) or regions of them, whether the
/// parameters were set or estimated. Of a surface of contacts, it also grows with the distance from anything observed.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SurfaceBuilder<'a, const D: usize> {
    contacts: &'a [Contact<D>],
    misses: &'a [Ray<D>],
    order: Option<&'a [Logged]>,
    inside: &'a [[f64; D]],
    outside: &'a [[f64; D]],
    measured_points: &'a [[f64; D]],
    measured_values: &'a [f64],
    measured_noise_stds: Option<&'a [f64]>,
    level: f64,
    floor: Option<Floor<D>>,
    given: Given,
    pose_noise: Option<StatedPoseNoise>,
    is_smooth: bool,
    observer: Observer,
}

/// Where the sites lie.
struct Region<const D: usize> {
    /// Down to any floor.
    data: Bounds<D>,
    /// Their diagonal, unless that is 0.
    size: f64,
    /// Where the surface is followed.
    bounds: Bounds<D>,
}

impl<const D: usize> Surface<D> {
    /// Fits contacts with every parameter estimated.
    ///
    /// # Errors
    /// Those of [`SurfaceBuilder::fit`].
    pub fn fit(contacts: &[Contact<D>]) -> Result<Self, Error> {
        Self::builder().contacts(contacts).fit()
    }

    /// For other observations, or to fix parameters.
    pub fn builder<'a>() -> SurfaceBuilder<'a, D> {
        SurfaceBuilder::default()
    }
}

impl<'a, const D: usize> SurfaceBuilder<'a, D> {
    /// Points on the surface. [`Cloud`](crate::Cloud) finds the normals of raw points.
    pub fn contacts(self, contacts: &'a [Contact<D>]) -> Self {
        Self { contacts, ..self }
    }

    /// Rays that ended without touching anything. Like the ray to each contact that has an
    /// [origin](Contact::origin), their whole path is free.
    pub fn misses(self, misses: &'a [Ray<D>]) -> Self {
        Self { misses, ..self }
    }

    /// The order in which the contacts and the misses were measured. A contact that was read again from the
    /// same origin, to the last digit, may be listed again.
    ///
    /// A hit is [discarded](Surface::discarded) if later scans pass through its place. Without an order, the
    /// contacts are taken to be in that of time, and each miss to belong to the last scan from its origin.
    pub fn order(self, order: &'a [Logged]) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Points known to be inside. A sign is matched by its first two moments, an approximation.
    pub fn inside(self, inside: &'a [[f64; D]]) -> Self {
        Self { inside, ..self }
    }

    /// Points known to be outside, such as a probe's path; treated like [`inside`](Self::inside).
    pub fn outside(self, outside: &'a [[f64; D]]) -> Self {
        Self { outside, ..self }
    }

    /// Measurements of a field whose level set at `level` is the surface.
    ///
    /// The surface's field is the measured one minus `level`, so inside is where it is lower. As samples
    /// for selection, these points are numbered after the contacts.
    pub fn measured(self, points: &'a [[f64; D]], values: &'a [f64], level: f64) -> Self {
        Self { measured_points: points, measured_values: values, level, ..self }
    }

    /// A noise of its own for each [`measured`](Self::measured) value.
    pub fn measured_noise_stds(self, noise_stds: &'a [f64]) -> Self {
        Self { measured_noise_stds: Some(noise_stds), ..self }
    }

    /// Nothing lies below this floor, and the surface is closed at it. Contacts with the floor itself are
    /// [discarded](Surface::discarded), and their rays still hold.
    pub fn floor(self, floor: Floor<D>) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// The kernel; Matérn 3/2 by default. Those that are for regression only are refused.
    pub fn kernel(self, kernel: KernelKind) -> Self {
        Self { given: Given { kernel, ..self.given }, ..self }
    }

    /// Fixes the distance over which the field is correlated.
    pub fn length_scale(self, length_scale: f64) -> Self {
        Self { given: Given { length_scale: Some(length_scale), ..self.given }, ..self }
    }

    /// Fixes the field's standard deviation far from all data.
    pub fn signal_std(self, signal_std: f64) -> Self {
        Self { given: Given { signal_std: Some(signal_std), ..self.given }, ..self }
    }

    /// Fixes the standard deviation of a contact along its normal.
    pub fn noise_std(self, noise_std: f64) -> Self {
        Self { given: Given { noise_std: Some(noise_std), ..self.given }, ..self }
    }

    /// Fixes the standard deviation of each component of a unit normal.
    pub fn normal_noise_std(self, normal_noise_std: f64) -> Self {
        Self { given: Given { normal_noise_std: Some(normal_noise_std), ..self.given }, ..self }
    }

    /// Fixes the field's value far from all data.
    pub fn prior_mean(self, prior_mean: f64) -> Self {
        Self { given: Given { prior_mean: Some(prior_mean), ..self.given }, ..self }
    }

    /// Fixes how far each [group's](Contact::group) pose may be off: the std of each coordinate of its position, and of
    /// each of its angles in radians. Without a `turn`, that moves its points as far as the `shift` does.
    ///
    /// By default both are estimated where groups overlap. The poses are [refined](Surface::refinement), and what is left
    /// of their error counts in the std. A shift of 0 alone believes them.
    pub fn pose_noise(self, shift: f64, turn: Option<f64>) -> Self {
        Self { pose_noise: Some(StatedPoseNoise { shift, turn }), ..self }
    }

    /// Fits one smooth sheet, even where a thin wall or creases would explain the contacts better.
    ///
    /// Those are tried for 12 or more contacts that all have measured normals, and a wall also if all have a
    /// probe's rays instead. Neither is if the length scale, the signal std or the prior mean is set, if there
    /// are inside or outside points, or for a scan so dense that few contacts lie beside an edge.
    pub fn smooth(self) -> Self {
        Self { is_smooth: true, ..self }
    }

    /// Who watches the progress.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Estimates what was not set, and fits the surface.
    ///
    /// # Errors
    /// No points or too many; a number that is not finite; a parameter out of range; nothing that tells
    /// inside from outside; no contact that still stands; or a singular covariance.
    #[inline(never)]
    pub fn fit(&self) -> Result<Surface<D>, Error> {
        let _span = tracing::info_span!("fit surface", contacts = self.contacts.len()).entered();
        let sites = self.sites()?;
        self.check_rays()?;
        let refinement =
            Refinement::new(self.contacts, &sites[..self.contacts.len()], self.pose_noise)?;
        let surface = match refinement.moved(self.contacts, self.misses) {
            None => self.fit_as_posed(sites)?,
            Some((contacts, misses)) => {
                let moved = SurfaceBuilder { contacts: &contacts, misses: &misses, ..self.clone() };
                moved.fit_as_posed(moved.sites()?)?
            }
        };
        Ok(Surface { refinement: Arc::new(refinement), ..surface })
    }

    fn fit_as_posed(&self, mut sites: Vec<Site<D>>) -> Result<Surface<D>, Error> {
        let sided = self.sided()?;
        let mut origins: Vec<_> = self.contacts.iter().map(|contact| contact.origin).collect();
        let (mut region, mut misses) = (self.region(&sites)?, self.misses.to_vec());
        let mut first = self.estimate(&sites, &region)?;
        let discarded = self.discarded(&sites, &origins, &first)?;
        if !discarded.is_empty() {
            // Their rays now end in the air. Those to a thing that moved may lie inside it.
            let miss = |&contact: &usize| Some(Ray::new(origins[contact]?, sites[contact].point));
            misses.extend(discarded.passed.iter().chain(&discarded.floor).filter_map(miss));
            (sites, origins) = (discarded.standing(sites), discarded.standing(origins));
            if sites.is_empty() {
                return Err(if discarded.floor.is_empty() {
                    Error::NothingStands
                } else {
                    Error::NothingAboveFloor
                });
            }
            if let Some(floor) = self
                .floor
                .filter(|_| origins.iter().all(Option::is_none) && !discarded.floor.is_empty())
            {
                floor.turn_guesses_outward(&mut sites);
            }
            region = self.region(&sites)?;
            first = self.estimate(&sites, &region)?;
        }
        find_groups(&mut sites[..origins.len()], &origins);
        // Large fits take the guesses as they are, and need no copy.
        let guesses = if sites.len() <= MAX_EXACT_ROWS { sites.clone() } else { Vec::new() };
        let estimate = |sites: &[Site<D>]| self.estimate(sites, &region);
        let field = fit_with_normals(sites, &origins, first, &estimate, &self.observer)?;
        let Region { data, size, bounds } = region;
        let domain = Domain::new(bounds, field.prior()).above(self.floor);
        domain.check(sided.iter().map(|sided| sided.point))?;

        let coverage = coverage_of(&*field, &domain);
        let log =
            Log { contacts: &field.sites()[..origins.len()], origins: &origins, misses: &misses };
        let beams = Beam::all_of(&log, field.prior().parameters.noise_std);
        let wanted = if beams.is_empty() { size } else { coverage.typical_reach() };
        let cell = affordable_cell(&beams, bounds, wanted);
        let free_space = FreeSpace::new(beams, sided, bounds, cell);
        // Without measured normals, nothing stops a solid from running on past its last contacts.
        let is_enclosed = field.process().is_some()
            && field.sites().iter().all(Site::has_estimated_normal)
            && coverage.closure() > ENCLOSING;
        let anchoring = Anchoring { free_space: &free_space, domain, observer: &self.observer };
        let mut field = anchoring.respect_free_space(field)?;
        let stands_on_floor = self.floor.is_some() && !is_scene(&coverage, &free_space);
        if is_enclosed || stands_on_floor {
            field = anchoring.close_off(field, data)?;
        }
        let alone = held_out_with_normals(&guesses, &origins, *field.prior(), &self.observer)?;
        let mut fit = Calibrated::throughout(alone, field);
        if self.may_have_structure(&free_space) {
            fit = best_form(fit, &free_space, &self.given, &self.observer)?;
        }
        let surface = Surface::new(fit, free_space, domain, None, coverage.into());
        Ok(Surface { discarded: Arc::new(discarded), ..surface })
    }

    fn region(&self, sites: &[Site<D>]) -> Result<Region<D>, Error> {
        let data = Bounds::around(sites.iter().map(|site| site.point)).ok_or(Error::NoPoints)?;
        if self.inside.is_empty()
            && sites.iter().all(|site| site.normal.direction().is_none() && site.value == 0.0)
        {
            return Err(Error::NoOrientation);
        }
        // A single point has no size of its own.
        let size = Some(data.diagonal())
            .filter(|&size| size > 0.0)
            .or(self.given.length_scale)
            .unwrap_or(1.0);
        // An object may reach down to its floor, however high it was touched.
        let feet = self
            .floor
            .iter()
            .flat_map(|floor| sites.iter().map(|site| floor.beneath(site.point, size)));
        let data = Bounds::around(feet.chain([data.low, data.high])).unwrap_or(data);
        let is_measured = self.contacts.is_empty() && data.diagonal() > 0.0;
        Ok(Region {
            data,
            size,
            bounds: if is_measured { data } else { data.grown(DOMAIN_MARGIN * size) },
        })
    }

    fn estimate(&self, sites: &[Site<D>], region: &Region<D>) -> Result<Prior, Error> {
        let extent = Extent { data: region.size, domain: region.bounds.diagonal() };
        let estimate = |sites: &[Site<D>]| {
            let prior = estimate(sites, &self.given, extent, &self.observer)?;
            let is_free = self.given.noise_std.is_none();
            match is_free.then(|| lesser_noise(sites, prior.parameters.noise_std)).flatten() {
                Some(noise) => estimate(
                    sites,
                    &Given { noise_std: Some(noise), ..self.given },
                    extent,
                    &self.observer,
                ),
                None => Ok(prior),
            }
        };
        let prior = match self.contacts.iter().any(|contact| contact.origin.is_some()) {
            true => despite_overlap(sites, region.size, &estimate)?,
            false => estimate(sites)?,
        };
        Domain::new(region.bounds, &prior).check(points_of(sites)).map(|()| prior)
    }

    fn check_rays(&self) -> Result<(), Error> {
        for (index, miss) in self.misses.iter().enumerate() {
            check_point("miss's origin", miss.origin, index)?;
            check_point("miss's end", miss.end, index)?;
        }
        self.order.unwrap_or_default().iter().enumerate().try_for_each(|(index, &entry)| {
            let (place, count) = match entry {
                Logged::Contact(place) => (place, self.contacts.len()),
                Logged::Miss(place) => (place, self.misses.len()),
            };
            let beyond = Error::BadPoint { index, what: "place in its list", value: place as f64 };
            if place < count { Ok(()) } else { Err(beyond) }
        })
    }

    /// Only rays vote. The order of points without them need not be that of time.
    fn discarded(
        &self,
        sites: &[Site<D>],
        origins: &[Option<[f64; D]>],
        prior: &Prior,
    ) -> Result<Discarded, Error> {
        let log = Log { contacts: &sites[..origins.len()], origins, misses: self.misses };
        let has_ray = |&contact: &usize| origins[contact].is_some();
        let scans = match self.order {
            Some(order) => log.scans_in(order.iter().copied().filter(|entry| match entry {
                Logged::Contact(contact) => has_ray(contact),
                Logged::Miss(_) => true,
            })),
            None => log.scans((0..origins.len()).filter(has_ray)),
        };
        let gone = Discarded::from_log(&log, &scans, prior.parameters.noise_std, &self.observer)?;
        Ok(match self.floor {
            Some(floor) => gone.and_on(floor, &log, prior),
            None => gone,
        })
    }

    /// A point on a known side is a hard fact, which only the smooth fit observes.
    fn may_have_structure(&self, free_space: &FreeSpace<D>) -> bool {
        let Given { kernel, length_scale, signal_std, prior_mean, .. } = self.given;
        let is_prior_stated =
            length_scale.or(signal_std).or(prior_mean).is_some() || kernel == KernelKind::ThinPlate;
        !self.is_smooth && !is_prior_stated && free_space.sided.is_empty()
    }

    fn sided(&self) -> Result<Vec<Sided<D>>, Error> {
        let signs =
            |points: &'a [[f64; D]], sign| points.iter().map(move |&point| Sided::new(point, sign));
        let sided = signs(self.inside, -1.0).chain(signs(self.outside, 1.0)).enumerate();
        sided
            .map(|(index, sided)| check_point("coordinate", sided.point, index).map(|()| sided))
            .collect()
    }

    fn sites(&self) -> Result<Vec<Site<D>>, Error> {
        let count = self.contacts.len() + self.measured_points.len();
        if count > Surface::<D>::MAX_POINTS {
            return Err(Error::TooManyPoints { count, limit: Surface::<D>::MAX_POINTS });
        }
        let (points, noise_stds) = (self.measured_points, self.measured_noise_stds);
        error::length("values", points.len(), self.measured_values.len())?;
        error::length("noise stds", points.len(), noise_stds.map_or(points.len(), <[_]>::len))?;
        error::all_finite("value", self.measured_values, 1)?;
        let level = error::finite("the level", self.level)?;
        let touched = |(index, contact)| Site::of_contact(contact, index);
        let measured = |(index, &point)| {
            let noise_std = noise_stds.map(|stds| stds[index]);
            let site =
                Site::of_contact(&Contact { noise_std, ..Contact::without_normal(point) }, index)?;
            Ok(Site { value: self.measured_values[index] - level, ..site })
        };
        let contacts = self.contacts.iter().enumerate().map(touched);
        let mut sites = Vec::with_capacity(count);
        for site in contacts.chain(points.iter().enumerate().map(measured)) {
            sites.push(site?);
        }
        Ok(sites)
    }
}
