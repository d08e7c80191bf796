//! A surface as a model whose samples can be weighted.

use faer::Mat;
use suffstat_info::{Cavity, Curvature, Model, ModelError};

use super::{Surface, engine::Engine, process::Process};
use crate::{
    Error, SurfacePosterior,
    exact::{Conditioning, model_error},
};

impl<const D: usize> Model for Surface<D> {
    type Posterior = SurfacePosterior;

    fn sample_count(&self) -> usize {
        self.samples().count()
    }

    #[inline(never)]
    fn condition(&self, weights: &[f64]) -> Result<SurfacePosterior, ModelError> {
        self.check_weights(weights)?;
        if let Some(stacked) = self.stacked()? {
            return stacked.condition(weights);
        }
        let Engine::Exact(all) = &self.engine else {
            return Err(model_error(Error::Patched));
        };
        let given = Process::new(all.prior, self.weighted_sites(weights)).map_err(model_error)?;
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
        let rows = self.sample_sites().into_iter().map(|site| all.basis.rows(site)).collect();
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
