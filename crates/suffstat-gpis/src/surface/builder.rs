//! Gathering the observations and parameters of a surface.

use std::sync::Arc;

use suffstat_info::Observer;

use super::{
    Surface,
    calibration::Calibration,
    check_domain,
    estimate::{Extent, Given, estimate},
    free_space::FreeSpace,
    sidedness::Sided,
    site::{Site, check_point},
    structure::Structure,
    tracing_bounds, unknown_normals,
};
use crate::{Contact, Error, KernelKind, Ray, error, vector::Bounds};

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
/// The std of a surface of contacts is calibrated by holding each out, and grows with the distance from
/// anything observed. With all five parameters set, it is the plain process's instead.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SurfaceBuilder<'a, const D: usize> {
    contacts: &'a [Contact<D>],
    misses: &'a [Ray<D>],
    inside: &'a [[f64; D]],
    outside: &'a [[f64; D]],
    measured_points: &'a [[f64; D]],
    measured_values: &'a [f64],
    measured_noise_stds: Option<&'a [f64]>,
    level: f64,
    given: Given,
    is_smooth: bool,
    observer: Observer,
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

    /// The kernel; Matérn 3/2 by default. The linear one is refused.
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

    /// Fits one smooth sheet, even where a thin wall or creases would explain the contacts better.
    ///
    /// Those are tried for 12 to 2,048 contacts that all have measured normals, unless the length scale,
    /// the signal std or the prior mean is set, or there are inside or outside points.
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
    /// inside from outside; or a singular covariance.
    #[inline(never)]
    pub fn fit(&self) -> Result<Surface<D>, Error> {
        let _span = tracing::info_span!("fit surface", contacts = self.contacts.len()).entered();
        let mut sites = self.sites()?;
        let free_space = self.free_space()?;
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
        let is_measured = self.contacts.is_empty();
        let domain =
            if is_measured && data.diagonal() > 0.0 { data } else { tracing_bounds(data, size) };
        let extent = Extent { data: size, domain: domain.diagonal() };
        let estimate = |sites: &[Site<D>]| estimate(sites, &self.given, extent, &self.observer);
        let origins: Vec<_> = self.contacts.iter().map(|contact| contact.origin).collect();
        let prior = unknown_normals::settle(&mut sites, &origins, &estimate, &self.observer)?;
        for (index, sided) in free_space.sided.iter().enumerate() {
            check_domain(&prior, &domain, sided.point, index)?;
        }
        let mut surface = Surface::assemble(prior, sites, domain)?;
        surface.set_free_space(free_space, &self.observer)?;
        if self.measured_points.is_empty() && !self.given.is_complete() {
            surface.close_off(&self.observer)?;
            let is_noise_stated = self.given.noise_std.is_some()
                || self.contacts.iter().all(|contact| contact.noise_std.is_some());
            let doubted = if is_noise_stated { 0.0 } else { prior.parameters.noise_std };
            surface.calibration =
                Some(Arc::new(Calibration::of(&surface.engine, &[]).doubting_noise(doubted)));
        }
        let Given { length_scale, signal_std, prior_mean, .. } = self.given;
        if !self.is_smooth && length_scale.or(signal_std).or(prior_mean).is_none() {
            surface.structure =
                Structure::find(&surface, &self.given, &self.observer)?.map(Arc::new);
        }
        Ok(surface)
    }

    fn free_space(&self) -> Result<FreeSpace<D>, Error> {
        let signs =
            |points: &'a [[f64; D]], sign| points.iter().map(move |&point| Sided { point, sign });
        let sided: Vec<_> = signs(self.inside, -1.0).chain(signs(self.outside, 1.0)).collect();
        for (index, sided) in sided.iter().enumerate() {
            check_point("coordinate", sided.point, index)?;
        }
        for (index, miss) in self.misses.iter().enumerate() {
            check_point("miss's origin", miss.origin, index)?;
            check_point("miss's end", miss.end, index)?;
        }
        let hits = self
            .contacts
            .iter()
            .filter_map(|contact| Some(Ray::new(contact.origin?, contact.point)));
        let has_length = |ray: &Ray<D>| ray.origin != ray.end;
        let misses = self.misses.iter().copied().filter(has_length).collect();
        Ok(FreeSpace::new(hits.filter(has_length).collect(), misses, sided))
    }

    fn sites(&self) -> Result<Vec<Site<D>>, Error> {
        let count = self.contacts.len() + self.measured_points.len();
        if count > Surface::<D>::MAX_POINTS {
            return Err(Error::TooManyPoints { count, limit: Surface::<D>::MAX_POINTS });
        }
        error::length("values", self.measured_points.len(), self.measured_values.len())?;
        error::length(
            "noise stds",
            self.measured_points.len(),
            self.measured_noise_stds.unwrap_or(self.measured_values).len(),
        )?;
        error::all_finite("value", self.measured_values, 1)?;
        let level = error::finite("the level", self.level)?;
        let contacts = self
            .contacts
            .iter()
            .enumerate()
            .map(|(index, contact)| Site::of_contact(contact, index));
        let measured = self.measured_points.iter().zip(self.measured_values).enumerate().map(
            |(index, (&point, value))| {
                let contact = Contact {
                    noise_std: self.measured_noise_stds.map(|stds| stds[index]),
                    ..Contact::without_normal(point)
                };
                Ok(Site { value: value - level, ..Site::of_contact(&contact, index)? })
            },
        );
        contacts.chain(measured).collect()
    }
}
