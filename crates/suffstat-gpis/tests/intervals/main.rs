//! Intervals for a new reading, and the models that the evidence chooses for them. All data are simulated.

mod many_rows;
mod series;
mod tables;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{Prediction, Regression};

fn uniform(count: usize, high: f64, seed: u64) -> Vec<f64> {
    let mut rng = Pcg64::seed_from_u64(seed);
    (0..count).map(|_| high * rng.random::<f64>()).collect()
}

fn normal(seed: u64) -> impl Iterator<Item = f64> {
    Pcg64::seed_from_u64(seed).sample_iter(StandardNormal)
}

fn noisy(truth: &[f64], std: f64, seed: u64) -> Vec<f64> {
    truth.iter().zip(normal(seed)).map(|(value, error)| value + std * error).collect()
}

fn each(places: &[f64], value: impl Fn(f64) -> f64) -> Vec<f64> {
    places.iter().map(|&place| value(place)).collect()
}

fn rmse(predictions: &[Prediction], truth: &[f64]) -> f64 {
    let squares = predictions.iter().zip(truth).map(|(one, value)| (one.mean - value).powi(2));
    (squares.sum::<f64>() / truth.len() as f64).sqrt()
}

fn coverage(predictions: &[Prediction], readings: &[f64]) -> f64 {
    let pairs = predictions.iter().zip(readings);
    pairs.filter(|(one, reading)| (one.lower..=one.upper).contains(reading)).count() as f64
        / readings.len() as f64
}

/// Its answers at 95%, which a stored copy must give too.
fn ask(model: &Regression, at: &[f64]) -> Vec<Prediction> {
    let loaded: Regression = serde_json::from_str(&serde_json::to_string(model).unwrap()).unwrap();
    let predictions = model.predict(at, 0.95).unwrap();
    assert!(loaded.predict(at, 0.95).unwrap() == predictions);
    predictions
}
