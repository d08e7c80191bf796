//! A regression as a model whose rows can be weighted and chosen.

use std::{ops::Range, sync::OnceLock};

use faer::{Mat, MatMut};
use suffstat_info::{Accuracy, Cavity, Curvature, Model, ModelError, Search};
use suffstat_numeric::dense::dot;

use super::{
    Regression,
    data::{Data, gather},
    pooled::Pooled,
    process::{Dense, GivenMean, Process},
    screening::Screened,
};
use crate::{
    Error, Kernel, SurfacePosterior, error,
    exact::{Conditioning, Growth, Sites, Whole, model_error, row_misfits},
    kernel::prior_variance,
};

/// A [`Regression`] conditioned on weighted rows, at the rows themselves.
pub type RegressionPosterior = SurfacePosterior;

impl<K: Kernel> Regression<K> {
    /// The sufficiency loss over its [`rows`](Self::rows), which a solver numbers from 0. It starts with none kept.
    ///
    /// The parameters, the prior mean and each row's noise stay as all the rows gave them. The loss is approximate if the
    /// model [is](Self::neighbours), or has more than [`Regression::MAX_EXACT_POINTS`] rows. Rows are then chosen from a
    /// random pool, which grows with those that are kept.
    ///
    /// # Errors
    /// A row without noise, whose loss is infinite.
    pub fn search(&self) -> Result<Box<dyn Search + Send + '_>, ModelError> {
        let (process, noise_variances) = (&self.process, self.noisy_variances()?);
        if process.neighbours().is_some() || process.data.count() > Dense::MAX_ROWS {
            return Ok(Box::new(Pooled::new(process).map_err(model_error)?));
        }
        let dense = process.dense().map_err(model_error)?;
        let whole = Whole {
            targets: excesses(process),
            is_anchor: vec![false; self.values.len()],
            log_partition: log_partition(process, &dense),
            misfits: row_misfits(&dense.factor, &dense.weights(&process.level), &noise_variances),
            noise_variances,
        };
        Ok(Box::new(Growth::new(Box::new(self), whole, Accuracy::Exact)?))
    }

    /// The model given only these rows, with all that was estimated held.
    ///
    /// # Errors
    /// No row, or one that is out of range.
    pub fn keeping(&self, rows: &[usize]) -> Result<Self, Error> {
        let weights = self.subset_weights(rows)?;
        if rows.is_empty() {
            return Err(Error::NoPoints);
        }
        let (rows, process) = (kept(&weights), self.weighted(&weights)?);
        let screened = Screened {
            rows: rows.iter().map(|&row| self.rows()[row]).collect(),
            ..self.screened.clone()
        };
        Ok(self.holding(
            screened,
            gather(&self.points, self.dimension(), &rows),
            gather(&self.values, 1, &rows),
            process,
        ))
    }

    /// The same model given other rows in place of its own, with all that was estimated held. None is screened or discounted.
    ///
    /// # Errors
    /// No rows or too many, lists that do not match, or numbers that the model cannot take.
    pub fn given(&self, points: Vec<f64>, values: Vec<f64>) -> Result<Self, Error> {
        let embedded = self.embedded(&points, Regression::MAX_POINTS)?;
        error::length("values", points.len() / self.dimension(), values.len())?;
        error::all_finite("value", &values, 1)?;
        let scaled: Vec<f64> = values.iter().map(|&value| self.transform.apply(value)).collect();
        match scaled.iter().position(|value| !value.is_finite()) {
            Some(index) => return Err(Error::NoLogarithm { index, value: values[index] }),
            None if values.is_empty() => return Err(Error::NoPoints),
            None => {}
        }
        let Process { kernel, noise_std, level, .. } = &self.process;
        let mut data = Data::new(self.embedding.width(), embedded, scaled);
        data.own_noise
            .fill((self.typical_noise_variance() - noise_std * noise_std).max(0.0).sqrt());
        data.loudness = (0..data.count())
            .map(|row| self.law.loudness(data.point(row), data.values[row]))
            .collect();
        let given = GivenMean { mean: Some(level.mean), std: Some(level.std) };
        let process = Process::new(data, kernel.clone(), *noise_std, given, self.neighbours())?;
        Ok(self.holding(Screened::of((0..values.len()).collect()), points, values, process))
    }

    fn holding(
        &self,
        screened: Screened,
        points: Vec<f64>,
        values: Vec<f64>,
        process: Process<K>,
    ) -> Self {
        Self {
            names: self.names.clone(),
            embedding: self.embedding.clone(),
            law: self.law.clone(),
            band: self.band.clone(),
            log_evidence: OnceLock::new(),
            candidates: Vec::new(),
            held_out: OnceLock::new(),
            screened,
            points,
            values,
            process,
            ..*self
        }
    }

    fn weighted(&self, weights: &[f64]) -> Result<Process<K>, Error> {
        let (Process { data, kernel, level, .. }, rows) = (&self.process, kept(weights));
        let mut data = data.subset(&rows);
        data.loudness.iter_mut().zip(&rows).for_each(|(loudness, &row)| *loudness /= weights[row]);
        self.process.like(
            data,
            kernel.clone(),
            GivenMean { mean: Some(level.mean), std: Some(level.std) },
        )
    }

    fn noisy_variances(&self) -> Result<Vec<f64>, ModelError> {
        let variances: Vec<f64> =
            (0..self.values.len()).map(|row| self.process.noise_variance(row)).collect();
        match variances.iter().position(|&variance| variance <= 0.0) {
            Some(sample) => Err(ModelError::Singular { sample }),
            None => Ok(variances),
        }
    }
}

fn kept(weights: &[f64]) -> Vec<usize> {
    (0..weights.len()).filter(|&row| weights[row] > 0.0).collect()
}

fn excesses<K>(process: &Process<K>) -> Vec<f64> {
    process.data.values.iter().map(|value| value - process.level.mean).collect()
}

fn log_partition<K: Kernel>(process: &Process<K>, dense: &Dense) -> f64 {
    let log_noise: f64 =
        (0..process.data.count()).map(|row| process.noise_variance(row).ln()).sum();
    -0.5 * (dot(&excesses(process), &dense.weights(&process.level)) + dense.factor.log_det()
        - log_noise)
}

impl<K: Kernel> Sites for &Regression<K> {
    fn site_count(&self) -> usize {
        self.values.len()
    }

    fn rows(&self, site: usize) -> Range<usize> {
        site..site + 1
    }

    fn prior_variance(&self, site: usize, _row: usize) -> f64 {
        prior_variance(self.kernel(), self.process.data.point(site))
    }

    fn columns(&self, site: usize, columns: MatMut<'_, f64>) {
        if let Some(column) = columns.col_mut(0).try_as_col_major_mut() {
            self.kernel().row(
                self.process.data.point(site),
                self.process.data.batch(),
                column.as_slice_mut(),
            );
        }
    }
}

/// Conditioning takes up to [`Regression::MAX_JOINT_POINTS`] rows. [`Regression::search`] takes more.
impl<K: Kernel> Model for Regression<K> {
    type Posterior = RegressionPosterior;

    fn sample_count(&self) -> usize {
        self.values.len()
    }

    fn condition(&self, weights: &[f64]) -> Result<RegressionPosterior, ModelError> {
        self.check_weights(weights)?;
        let (count, limit) = (self.values.len(), Regression::MAX_JOINT_POINTS);
        if count > limit {
            return Err(ModelError::TooLarge { count, limit });
        }
        let (process, noise_variances) = (&self.process, self.noisy_variances()?);
        let given = self.weighted(weights).map_err(model_error)?;
        let dense = given.dense().map_err(model_error)?;
        let with_all = |part: &Process<K>| -> Mat<f64> {
            part.data.cross_covariance(&part.kernel, &process.data.points)
        };
        let conditioning = Conditioning {
            factor: &dense.factor,
            solved: &dense.weights(&given.level),
            log_partition: log_partition(&given, &dense),
            cross: with_all(&given),
            gram: with_all(process),
            targets: excesses(process),
            noise_variances,
        };
        Ok(conditioning.posterior((0..count).map(|row| row..row + 1).collect(), weights))
    }
}

impl<K: Kernel> Curvature for Regression<K> {
    fn hessian_product(
        &self,
        posterior: &RegressionPosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        posterior.hessian_product(direction)
    }

    fn hessian_diagonal(&self, posterior: &RegressionPosterior) -> Vec<f64> {
        posterior.hessian_diagonal()
    }
}

impl<K: Kernel> Cavity for Regression<K> {
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        Ok(self.condition(&self.full_weights())?.effective_entropies())
    }
}
