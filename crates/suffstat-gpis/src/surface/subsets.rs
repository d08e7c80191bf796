//! Adding and removing a surface's samples, and choosing among them.

use std::sync::Arc;

use suffstat_info::{Accuracy, Model, ModelError, Observer, Search};

use super::{
    Surface, SurfaceParameters,
    calibration::Calibration,
    engine::Engine,
    free_space::FreeSpace,
    local_search,
    prior::Prior,
    search,
    site::{Normal, Site},
    structure, tracing_bounds,
};
use crate::{Contact, Error, Ray, radial::Radial, vector::Bounds};

impl<const D: usize> Surface<D> {
    /// Adds a contact as the last sample, in O(n²), or O(n) if patched. The parameters stay as they are.
    ///
    /// A contact with an origin adds its ray, which costs a fit. For a cost that does not grow, use a
    /// [`LiveMap`](crate::LiveMap).
    ///
    /// # Errors
    /// A bad contact, or one too many. The surface is then unchanged.
    #[inline(never)]
    pub fn add(&mut self, contact: Contact<D>) -> Result<(), Error> {
        let Some(origin) = contact.origin else { return self.add_site(contact) };
        let (mut grown, mut free_space) = (self.clone(), FreeSpace::clone(&self.free_space));
        grown.add_site(contact)?;
        free_space.hits.push(Ray::new(origin, contact.point));
        grown.set_free_space(free_space, &Observer::default())?;
        *self = grown;
        Ok(())
    }

    fn add_site(&mut self, contact: Contact<D>) -> Result<(), Error> {
        let index = self.sample_count();
        if index >= Self::MAX_POINTS {
            return Err(Error::TooManyPoints { count: index + 1, limit: Self::MAX_POINTS });
        }
        let site = Site::of_contact(&contact, index)?;
        self.check(site.point, index)?;
        self.engine.push(site)?;
        (self.coverage, self.skin, self.structure) = (Arc::default(), Arc::default(), None);
        // The thin plate's domain was stated once, and must not move.
        if let Some(data) = Bounds::around(self.samples().map(|site| site.point))
            .filter(|_| self.engine.prior().radial != Radial::ThinPlate)
        {
            let grown = tracing_bounds(data, data.diagonal());
            self.domain =
                Bounds::around([grown.low, grown.high, self.domain.low, self.domain.high])
                    .unwrap_or(grown);
        }
        Ok(())
    }

    /// Removes a sample, at the cost of [`add`](Self::add); later ones move down by one. Its ray stays.
    ///
    /// # Errors
    /// There is no such sample.
    #[inline(never)]
    pub fn remove(&mut self, sample: usize) -> Result<(), Error> {
        let sites = self.sample_sites();
        let site =
            *sites.get(sample).ok_or(ModelError::NoSuchSample { sample, count: sites.len() })?;
        (self.coverage, self.skin, self.structure) = (Arc::default(), Arc::default(), None);
        self.engine.remove(site)
    }

    /// The same prior given only the listed samples, and all that is known of free space: the
    /// rays of dropped contacts still hold. Those contacts also calibrate the std.
    ///
    /// # Errors
    /// A sample that is out of range, or a singular covariance.
    #[inline(never)]
    pub fn keeping(&self, kept: &[usize]) -> Result<Self, Error> {
        let weights = self.subset_weights(kept)?;
        let mut surface =
            Self::assemble(*self.engine.prior(), self.weighted_sites(&weights), self.domain)?;
        surface.free_space = self.free_space.clone();
        surface.respect_free_space(&Observer::default())?;
        if let Some(structure) = &self.structure {
            let mut next = 0..;
            let numbers: Vec<_> = weights
                .iter()
                .map(|&weight| (weight > 0.0).then(|| next.next()).flatten())
                .collect();
            surface.structure = structure.keeping(&numbers)?.map(Arc::new);
        }
        if let Some(old) = &self.calibration {
            let dropped = self.samples().zip(weights).filter(|entry| entry.1 == 0.0);
            let dropped: Vec<_> = dropped.map(|entry| *entry.0).collect();
            surface.calibration = Some(Arc::new(
                Calibration::of(&surface.engine, &dropped).with_roughness(old.roughness),
            ));
        }
        Ok(surface)
    }

    /// The same observations under another noise of the normals, as one smooth sheet.
    ///
    /// # Errors
    /// A noise that is not positive, or so small that the covariance is singular.
    #[inline(never)]
    pub fn with_normal_noise_std(&self, normal_noise_std: f64) -> Result<Self, Error> {
        let prior = Prior::new(SurfaceParameters { normal_noise_std, ..self.parameters() })?;
        Ok(Self {
            engine: Engine::new(prior, self.engine.sites().to_vec())?,
            structure: None,
            skin: Arc::default(),
            ..self.clone()
        })
    }

    /// A search of the sufficiency loss over the samples, starting with none kept. On a patched
    /// surface its cost is summed over patches, and says that it is approximate. So it does with free
    /// space or estimated normals, which are Gaussian observations only once they are linearised.
    ///
    /// # Errors
    /// The covariance is numerically singular.
    #[inline(never)]
    pub fn search(&self) -> Result<Box<dyn Search + Send>, ModelError> {
        if let Some(mut stacked) = self.stacked()? {
            stacked.free_space = self.free_space.clone();
            return stacked.search();
        }
        match &self.engine {
            Engine::Exact(process) => {
                let is_linearised =
                    |site: &Site<D>| site.is_anchor || matches!(site.normal, Normal::Estimated(_));
                let is_exact =
                    self.free_space.is_empty() && !process.sites.iter().any(is_linearised);
                let accuracy = if is_exact { Accuracy::Exact } else { Accuracy::Approximate };
                Ok(Box::new(search::growth(process, accuracy)?))
            }
            Engine::Patched { .. } | Engine::Live(_) => {
                local_search::search(self.engine.prior(), self.engine.sites())
            }
        }
    }

    /// What the solvers choose from, if that is not this surface itself.
    pub(super) fn stacked(&self) -> Result<Option<Self>, ModelError> {
        self.structure
            .as_ref()
            .map(|structure| structure::stacked(self, structure))
            .transpose()
            .map_err(crate::exact::model_error)
    }
}
