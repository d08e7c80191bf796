//! A model with one slip at a time, which the checks must name.

use suffstat_info::{Curvature, Loss, Model, ModelError, Posterior, check_curvature, check_model};

const READINGS: [f64; 4] = [0.9, 1.1, 4.0, -0.5];

/// One level with a standard normal prior, read with unit noise. The method that is named gives a share too much.
#[derive(Clone, Copy)]
struct Readings {
    slip: &'static str,
    excess: f64,
}

struct Level {
    model: Readings,
    mean: f64,
    variance: f64,
    weights: Vec<f64>,
}

impl Readings {
    fn list(self, method: &str, entry: impl Fn(usize) -> f64) -> Vec<f64> {
        (0..4)
            .map(|sample| entry(sample) * if method == self.slip { 1.0 + self.excess } else { 1.0 })
            .collect()
    }
}

impl Model for Readings {
    type Posterior = Level;

    fn sample_count(&self) -> usize {
        4
    }

    fn condition(&self, weights: &[f64]) -> Result<Level, ModelError> {
        self.check_weights(weights)?;
        let variance = 1.0 / (1.0 + weights.iter().sum::<f64>());
        let mean = variance * READINGS.iter().zip(weights).map(|(y, w)| w * y).sum::<f64>();
        Ok(Level { model: *self, mean, variance, weights: weights.to_vec() })
    }
}

impl Level {
    fn miss(&self, sample: usize) -> f64 {
        READINGS[sample] - self.mean
    }

    fn covariance(&self, i: usize, j: usize) -> f64 {
        self.variance * (0.5 * self.variance + self.miss(i) * self.miss(j))
    }
}

impl Posterior for Level {
    fn log_evidence(&self) -> f64 {
        let squares: f64 = READINGS.iter().zip(&self.weights).map(|(y, w)| w * y * y).sum();
        0.5 * (self.variance.ln() + self.mean.powi(2) / self.variance - squares)
    }

    fn expected_misfits(&self) -> Vec<f64> {
        self.model
            .list("expected_misfits", |sample| 0.5 * (self.miss(sample).powi(2) + self.variance))
    }

    fn log_flip_ratios(&self) -> Vec<f64> {
        self.model.list("log_flip_ratios", |sample| {
            let change = 1.0 - 2.0 * self.weights[sample];
            let scale = 1.0 + change * self.variance;
            -0.5 * (scale.ln() + change * self.miss(sample).powi(2) / scale)
        })
    }
}

impl Curvature for Readings {
    fn hessian_product(&self, level: &Level, direction: &[f64]) -> Result<Vec<f64>, ModelError> {
        Ok(self.list("hessian_product", |i| {
            (0..4).map(|j| level.covariance(i, j) * direction[j]).sum()
        }))
    }

    fn hessian_diagonal(&self, level: &Level) -> Vec<f64> {
        self.list("hessian_diagonal", |sample| level.covariance(sample, sample))
    }
}

#[test]
fn a_sound_model_passes_and_each_slip_is_named() {
    check_curvature(&Readings { slip: "", excess: 0.0 }).unwrap();
    for slip in ["expected_misfits", "log_flip_ratios", "hessian_product", "hessian_diagonal"] {
        let model = Readings { slip, excess: 0.01 };
        let found = check_curvature(&model);
        assert!(
            matches!(found, Err(ModelError::Inconsistent(own)) if own.method == slip),
            "{found:?}"
        );
        assert_eq!(check_model(&model).is_ok(), slip.starts_with("hessian"));
    }
}

#[test]
fn a_loss_below_zero_is_an_error_unless_it_is_rounding() {
    let nearly_all = [1.0, 1.0, 1.0 - 1e-9, 1.0];
    let model = Readings { slip: "expected_misfits", excess: 1.0 };
    let loss = Loss::new(&model).unwrap();
    assert!(
        matches!(loss.of_subset(&[0, 1]), Err(ModelError::NegativeLoss { nats }) if nats < -1.0)
    );
    assert_eq!(loss.of_weights(&nearly_all).unwrap().value, 0.0);
}
