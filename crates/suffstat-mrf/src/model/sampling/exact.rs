//! Independent draws from a posterior, by perturbing the equations that give its mean.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64;

use suffstat_info::ModelError;

use crate::{linalg::Factor, model::gaussian::FieldPosterior};

impl FieldPosterior {
    /// `count` exact, independent draws of the field, in the samples' units and laid out like
    /// [`mean`](Self::mean).
    ///
    /// Each is made when it is asked for, at the cost of one solve with the stored factor. The same
    /// seed with a larger `count` extends the same sequence.
    ///
    /// # Errors
    /// A lattice of more than [`Grid::MAX_EXACT_PIXELS`](crate::Grid::MAX_EXACT_PIXELS).
    pub fn draws(
        &self,
        count: usize,
        seed: u64,
    ) -> Result<impl ExactSizeIterator<Item = Vec<f64>>, ModelError> {
        let factor = self.factor()?;
        let (mean, mut seeds) = (self.mean(), Pcg64::seed_from_u64(seed));
        Ok((0..count).map(move |_| {
            let (mut rng, mut draw) = (Pcg64::from_rng(&mut seeds), mean.clone());
            let channels = draw.chunks_exact_mut(self.precisions.len());
            for (channel, scale) in channels.zip(&self.field.0.data.scales) {
                for (value, deviation) in channel.iter_mut().zip(self.deviation(factor, &mut rng)) {
                    *value += scale.unit * deviation;
                }
            }
            draw
        }))
    }

    /// Q is a sum of one square for each observation and each coupling. One normal for each of them
    /// gives a perturbation of covariance Q, and Q⁻¹ times that has covariance Q⁻¹.
    fn deviation(&self, factor: &Factor, rng: &mut Pcg64) -> Vec<f64> {
        let mut noise = |variance: f64| {
            let normal: f64 = StandardNormal.sample(rng);
            variance.sqrt() * normal
        };
        let mut perturbations: Vec<f64> = self.precisions.iter().copied().map(&mut noise).collect();
        self.field.0.couplings.for_each(|i, j, strength| {
            let perturbation = noise(strength);
            perturbations[i] += perturbation;
            perturbations[j] -= perturbation;
        });
        factor.solve(&mut perturbations);
        perturbations
    }
}
