//! Choosing among a surface's samples.

use std::sync::OnceLock;

use faer::Mat;
use suffstat_info::{Accuracy, Cavity, Curvature, Model, ModelError, Observer, Search};

use super::{
    field::{
        Calibrated, Stack, Subset, SurfaceField, allow_for_error, hits_of, smooth_field,
        unexplained,
    },
    fit::{Anchoring, Kept, weighted_sites},
    posterior::Surface,
    process::{
        Prior, Process, Site, SurfaceParameters, exact_search, samples_of, search_in_windows,
    },
};
use crate::{
    Error, SurfacePosterior,
    exact::{Conditioning, model_error},
};

impl<const D: usize> Surface<D> {
    /// The same prior given only the listed samples, and all that is known of free space: the
    /// rays of dropped contacts still hold. Those contacts also calibrate the std, and any that the new
    /// surface passes over stay as [point obstacles](Self::obstacles).
    ///
    /// # Errors
    /// A sample that is out of range, or a singular covariance.
    #[inline(never)]
    pub fn keeping(&self, kept: &[usize]) -> Result<Self, Error> {
        let anchoring = Anchoring {
            free_space: &self.free_space,
            domain: self.domain,
            observer: &Observer::default(),
        };
        let subset = Kept::new(self.field(), &self.subset_weights(kept)?, anchoring);
        let structured = self.field().structure().map(|structure| structure.keeping(&subset));
        let fit = match structured.transpose()?.flatten() {
            Some(kept) => Calibrated { calibration: self.fit.calibration.clone(), ..kept },
            None => subset.smooth(Vec::new())?,
        };
        let mut hits = [hits_of(self.field()), self.support.obstacles()].concat();
        hits.sort_unstable_by_key(|hit| hit.point.map(f64::to_bits));
        hits.dedup_by_key(|hit| hit.point);
        let surface = |obstacles| {
            Self::new(fit.clone(), self.free_space.clone(), self.domain, obstacles, OnceLock::new())
        };
        // A small piece of surface that no sample lies on is not traced, and so explains nothing.
        let bare = surface(None);
        allow_for_error(&mut hits, bare.field(), bare.support.coverage().typical_reach());
        let zero_set = bare.zero_set();
        let kept =
            surface(Some(unexplained(&hits, &|hit| Some(zero_set.nearest(hit.point)?.foot))));
        Self { refinement: self.refinement.clone(), ..kept }.for_probe(self.probe_radius)
    }

    /// A search of the sufficiency loss over the samples, starting with none kept. On a patched
    /// surface its cost is summed over patches, and says that it is approximate. So it does with free
    /// space or estimated normals, which are Gaussian observations only once they are linearised.
    ///
    /// # Errors
    /// The covariance is numerically singular.
    #[inline(never)]
    pub fn search(&self) -> Result<Box<dyn Search + Send>, ModelError> {
        let Some(stack) = Stack::of(self.field()).map_err(model_error)? else {
            return self.search_of(self.field());
        };
        match stack.process().map_err(model_error)? {
            Some(process) => self.search_of(&process),
            None => search_in_windows(&stack.prior, &stack.sites),
        }
    }

    /// [`search`](Self::search) under another noise of the normals, with the surface as one smooth sheet.
    ///
    /// # Errors
    /// A noise that is not positive, or so small that the covariance is singular.
    #[inline(never)]
    pub fn search_with_normal_noise(
        &self,
        normal_noise_std: f64,
    ) -> Result<Box<dyn Search + Send>, Error> {
        let prior = Prior::new(SurfaceParameters { normal_noise_std, ..self.parameters() })?;
        Ok(self.search_of(&*smooth_field(prior, self.field().sites().to_vec())?)?)
    }

    fn search_of(&self, field: &dyn SurfaceField<D>) -> Result<Box<dyn Search + Send>, ModelError> {
        let Some(process) = field.process() else {
            return search_in_windows(field.prior(), field.sites());
        };
        let is_linearised = |site: &Site<D>| site.is_anchor || site.has_estimated_normal();
        let is_exact = self.free_space.is_empty() && !process.sites.iter().any(is_linearised);
        Ok(Box::new(exact_search(
            process,
            if is_exact { Accuracy::Exact } else { Accuracy::Approximate },
        )?))
    }
}

impl<const D: usize> Model for Surface<D> {
    type Posterior = SurfacePosterior;

    fn sample_count(&self) -> usize {
        samples_of(self.field().sites()).count()
    }

    #[inline(never)]
    fn condition(&self, weights: &[f64]) -> Result<SurfacePosterior, ModelError> {
        self.check_weights(weights)?;
        let stacked = match Stack::of(self.field()).map_err(model_error)? {
            Some(stack) => stack.process().map_err(model_error)?,
            None => None,
        };
        let all = stacked
            .as_ref()
            .or(self.field().process())
            .ok_or_else(|| model_error(Error::Patched))?;
        let given = Process::new(all.prior, weighted_sites(all, weights)).map_err(model_error)?;
        let mut cross = Mat::zeros(given.basis.row_count(), all.basis.row_count());
        for (index, site) in all.sites.iter().enumerate() {
            given.basis.columns_of(site, cross.get_mut(.., all.basis.rows(index)));
        }
        let conditioning = Conditioning {
            factor: &given.factor,
            solved: &given.weights,
            log_partition: given.log_partition(),
            cross,
            gram: all.basis.gram(),
            targets: all.targets(),
            noise_variances: all.noises(),
        };
        let rows = (0..all.sites.len())
            .filter(|&site| !all.sites[site].is_anchor)
            .map(|site| all.basis.rows(site))
            .collect();
        Ok(conditioning.posterior(rows, weights))
    }
}

impl<const D: usize> Curvature for Surface<D> {
    fn hessian_product(
        &self,
        posterior: &SurfacePosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        posterior.hessian_product(direction)
    }

    fn hessian_diagonal(&self, posterior: &SurfacePosterior) -> Vec<f64> {
        posterior.hessian_diagonal()
    }
}

impl<const D: usize> Cavity for Surface<D> {
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        Ok(self.condition(&self.full_weights())?.effective_entropies())
    }
}
