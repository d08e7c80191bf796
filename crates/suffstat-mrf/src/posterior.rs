//! A Gaussian field conditioned on weighted samples.

use rayon::prelude::*;
use suffstat_info::{Accuracy, ModelError, Posterior};

use crate::{
    GaussianField, Grid,
    bulk::tabulate,
    couplings::Couplings,
    precision::{Factor, Marginals, Tiling},
    progress::{Report, UNWATCHED},
    standard::{Standard, per_channel},
};

/// The most probable field under some weights, in standard units.
pub(crate) struct Mode {
    /// d = mean − y, channel after channel.
    pub(crate) residuals: Vec<f64>,
    pub(crate) energy: f64,
    pub(crate) log_det: f64,
}

impl Mode {
    /// `precisions` holds wᵢ/σᵢ².
    pub(crate) fn find(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        report: Report<'_>,
    ) -> Result<Self, ModelError> {
        Ok(Solved::new(data, couplings, precisions, |_| [Vec::new(), Vec::new()], report)?.mode)
    }

    fn new(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        residuals: Vec<f64>,
        log_det: f64,
    ) -> Self {
        let mut twice_energy = 0.0;
        for (y, d) in data.channels().zip(residuals.chunks_exact(precisions.len())) {
            twice_energy +=
                precisions.iter().zip(d).map(|(precision, d)| precision * d * d).sum::<f64>();
            couplings.for_each(|i, j, strength| {
                twice_energy += strength * ((y[i] - y[j]) + (d[i] - d[j])).powi(2)
            });
        }
        Self { residuals, energy: 0.5 * twice_energy, log_det }
    }
}

/// A mode, with two more numbers for each sample that the same factors gave.
struct Solved {
    mode: Mode,
    extras: [Vec<f64>; 2],
    /// `None` if the lattice was solved in tiles.
    factor: Option<Factor>,
}

impl Solved {
    /// Solving for the residual keeps it accurate where it is tiny.
    fn new(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        extras: fn(&Factor) -> [Vec<f64>; 2],
        report: Report<'_>,
    ) -> Result<Self, ModelError> {
        let mode = |residuals, log_det| Mode::new(data, couplings, precisions, residuals, log_det);
        let solved = |factor: &Factor, mut pull: Vec<f64>| {
            factor.solve(&mut pull);
            pull
        };
        if let Some(tiling) = Tiling::if_large(couplings, precisions) {
            let pull = couplings.pull(&data.values);
            let mosaic = tiling.solve(
                &|tile| {
                    let [first, second] = extras(&tile.factor);
                    Ok([solved(&tile.factor, tile.crop(&pull)), first, second])
                },
                report,
            )?;
            let (log_det, [residuals, extras @ ..]) = (tiling.log_det(&mosaic)?, mosaic.layers);
            return Ok(Self { mode: mode(residuals, log_det), extras, factor: None });
        }
        let (factor, pull) =
            rayon::join(|| Factor::new(couplings, precisions), || couplings.pull(&data.values));
        let factor = factor?;
        let (mode, extras) =
            rayon::join(|| mode(solved(&factor, pull), factor.log_det()), || extras(&factor));
        Ok(Self { mode, extras, factor: Some(factor) })
    }
}

/// The posterior of a [`GaussianField`] under some weights.
pub struct FieldPosterior {
    pub(crate) field: GaussianField,
    factor: Option<Factor>,
    /// wᵢ/σᵢ².
    pub(crate) precisions: Vec<f64>,
    pub(crate) mode: Mode,
    pub(crate) marginals: Marginals,
}

impl FieldPosterior {
    pub(crate) fn new(field: &GaussianField, weights: &[f64]) -> Result<Self, ModelError> {
        let precisions = tabulate(weights.len(), |i| weights[i] * field.0.precisions[i]);
        let marginals = |factor: &Factor| {
            let Marginals { variances, prior_shares } = factor.marginals();
            [variances, prior_shares]
        };
        let Solved { mode, extras: [variances, prior_shares], factor } =
            Solved::new(&field.0.data, &field.0.couplings, &precisions, marginals, UNWATCHED)?;
        let marginals = Marginals { variances, prior_shares };
        Ok(Self { field: field.clone(), factor, precisions, mode, marginals })
    }

    /// The factor of the whole precision, which a lattice in tiles does not have.
    pub(crate) fn factor(&self) -> Result<&Factor, ModelError> {
        let (count, limit) = (self.precisions.len(), Grid::MAX_EXACT_PIXELS);
        self.factor.as_ref().ok_or(ModelError::TooLarge { count, limit })
    }

    /// The mean of each sample, missing ones included, in its own units; channel after channel.
    pub fn mean(&self) -> Vec<f64> {
        let data = &self.field.0.data;
        per_channel(&data.scales, data.sample_count(), |scale, at, _| {
            scale.centre + scale.unit * (data.values[at] + self.mode.residuals[at])
        })
    }

    /// The standard deviation of each sample, laid out like [`mean`](Self::mean).
    pub fn std(&self) -> Vec<f64> {
        let (data, variances) = (&self.field.0.data, &self.marginals.variances);
        per_channel(&data.scales, variances.len(), |scale, _, i| scale.unit * variances[i].sqrt())
    }

    pub(crate) fn channel_count(&self) -> f64 {
        self.field.0.data.channel_count() as f64
    }

    #[inline]
    pub(crate) fn squared_residual(&self, sample: usize) -> f64 {
        self.mode.residuals[sample..].iter().step_by(self.precisions.len()).map(|d| d * d).sum()
    }

    /// 1 − wᵢ vᵢ/σᵢ²: the share of a sample's precision that the other samples give.
    #[inline]
    pub(crate) fn cavity_share(&self, sample: usize) -> f64 {
        let own_share = self.precisions[sample] * self.marginals.variances[sample];
        if own_share < 0.5 { 1.0 - own_share } else { self.marginals.prior_shares[sample] }
    }

    #[inline]
    pub(crate) fn log_flip_ratio(&self, sample: usize) -> f64 {
        let precision = self.field.0.precisions[sample];
        let (signed, scale) = match self.precisions[sample] > 0.0 {
            true => (-precision, self.cavity_share(sample)),
            false => (precision, 1.0 + precision * self.marginals.variances[sample]),
        };
        if scale <= 0.0 {
            return f64::INFINITY;
        }
        -0.5 * (self.channel_count() * scale.ln() + signed * self.squared_residual(sample) / scale)
    }
}

impl std::fmt::Debug for FieldPosterior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FieldPosterior")
            .field("log_evidence", &self.log_evidence())
            .finish_non_exhaustive()
    }
}

impl Posterior for FieldPosterior {
    fn log_evidence(&self) -> f64 {
        -0.5 * self.channel_count() * self.mode.log_det - self.mode.energy
    }

    fn accuracy(&self) -> Accuracy {
        self.field.0.data.grid.accuracy()
    }

    fn expected_misfits(&self) -> Vec<f64> {
        let terms = self.field.0.precisions.par_iter().zip(&self.marginals.variances).enumerate();
        terms
            .map(|(i, (precision, variance))| {
                0.5 * precision * (self.squared_residual(i) + self.channel_count() * variance)
            })
            .collect()
    }

    fn log_flip_ratios(&self) -> Vec<f64> {
        (0..self.precisions.len())
            .into_par_iter()
            .map(|sample| self.log_flip_ratio(sample))
            .collect()
    }
}
