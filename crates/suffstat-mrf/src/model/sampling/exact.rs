//! Independent draws from a posterior, by perturbing the equations that give its mean.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64;

use suffstat_info::ModelError;

use crate::{
    linalg::Factor,
    model::gaussian::{FieldPosterior, GroupPosterior},
};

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
        let factors = self.groups.iter().map(GroupPosterior::factor);
        let factors = factors.collect::<Result<Vec<_>, _>>()?;
        let (mean, mut seeds) = (self.mean(), Pcg64::seed_from_u64(seed));
        Ok((0..count).map(move |_| {
            let mut rng = Pcg64::from_rng(&mut seeds);
            let groups = self.groups.iter().zip(&factors);
            let deviations = groups.map(|(group, factor)| group.deviations(factor, &mut rng));
            let mut draw = self.by_channel(deviations.collect());
            draw.iter_mut().zip(&mean).for_each(|(value, mean)| *value += mean);
            draw
        }))
    }
}

impl GroupPosterior {
    /// One draw less the mean, channel after channel.
    fn deviations(&self, factor: &Factor, rng: &mut Pcg64) -> Vec<f64> {
        let channels = self.field.0.data.scales.iter().flat_map(|scale| {
            self.deviation(factor, rng).into_iter().map(|deviation| scale.unit * deviation)
        });
        channels.collect()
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
