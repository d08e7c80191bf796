//! Filling in every column from a few sensors, and the stored form of that model.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};
use suffstat_numeric::{
    Cholesky, Version,
    dense::{add_product, dot, product},
};

use crate::{Error, error, fills::is_nines};

/// A reading marks a hole if it is this many times the sensor's usual size from its mean, or all nines and so many stds.
const FAR: f64 = 1e6;
const FAR_CODE: f64 = 8.0;

/// Of `suffstat-placement`.
const NEWEST_VERSION: u32 = 1;

/// Predicts every column of a [`History`](super::History) from some sensors. It is stored through serde, as
/// the versioned record `suffstat-placement`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Record")]
pub struct Filler(pub(super) Record);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) format: Format,
    pub(super) version: Version<NEWEST_VERSION>,
    pub(super) sensors: Vec<usize>,
    pub(super) shrinkage: f64,
    pub(super) means: Vec<f64>,
    pub(super) stds: Vec<f64>,
    /// For each column in turn, its weight on each sensor.
    pub(super) gains: Vec<f64>,
    /// Of the sensors.
    pub(super) covariance: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Format {
    #[serde(rename = "suffstat-placement")]
    Placement,
}

/// One reading of every column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Filled {
    /// What each is expected to read.
    pub mean: Vec<f64>,
    /// The standard deviation of that reading, its own noise included; 0 where it was measured.
    pub std: Vec<f64>,
}

impl Filler {
    /// The columns that are measured, in ascending order.
    pub fn sensors(&self) -> &[usize] {
        &self.0.sensors
    }

    /// Each column's root-mean-square error on later rows, if every sensor is read.
    pub fn stds(&self) -> &[f64] {
        &self.0.stds
    }

    /// The root mean square of the [`stds`](Self::stds), the sensors' zeros included.
    pub fn rmse(&self) -> f64 {
        (dot(&self.0.stds, &self.0.stds) / self.0.stds.len() as f64).sqrt()
    }

    /// The [shrinkage](super::History::shrinkage) that predicted later rows best.
    pub fn shrinkage(&self) -> f64 {
        self.0.shrinkage
    }

    /// Whether this reading of the sensor at a `place` among them marks a hole: it is far from all that the sensor
    /// read, as 10³⁷ is, or less far and written as −999 is.
    pub fn is_fill(&self, place: usize, reading: f64) -> bool {
        let Record { sensors, means, covariance, .. } = &self.0;
        let Some(&sensor) = sensors.get(place) else { return false };
        let (gap, std) =
            ((reading - means[sensor]).abs(), covariance[place * (sensors.len() + 1)].sqrt());
        reading.is_finite()
            && gap > FAR_CODE * std
            && (gap > FAR * (std + means[sensor].abs()) && std > 1e-90 || is_nines(reading))
    }

    /// All columns, from a reading for each sensor. A sensor that reads NaN or a [fill](Self::is_fill) is filled in too, and widens the stds.
    ///
    /// # Errors
    /// Another number of readings, or one that is infinite.
    pub fn fill(&self, readings: &[f64]) -> Result<Filled, Error> {
        let Record { sensors, means, stds, gains: all_gains, covariance, .. } = &self.0;
        let count = sensors.len();
        error::length("readings", count, readings.len())?;
        let (failed, read): (Vec<usize>, Vec<usize>) =
            (0..count).partition(|&i| readings[i].is_nan() || self.is_fill(i, readings[i]));
        let mut excess = vec![0.0; count];
        for &i in &read {
            excess[i] = error::finite("a reading", readings[i])? - means[sensors[i]];
        }
        let gains = MatRef::from_column_major_slice(all_gains, count, means.len());
        let mut std = stds.clone();
        if !failed.is_empty() {
            let part = |rows: &[usize], columns: &[usize]| {
                Mat::from_fn(rows.len(), columns.len(), |i, j| {
                    covariance[rows[i] * count + columns[j]]
                })
            };
            let factor = Cholesky::new(part(&read, &read))
                .map_err(|pivot| Error::Singular { index: pivot.0 })?;
            let (mut weights, mut left) = (part(&read, &failed), part(&failed, &failed));
            factor.solve(weights.as_mut());
            add_product(left.as_mut(), -1.0, part(&failed, &read).as_ref(), weights.as_ref());
            for (column, &i) in failed.iter().enumerate() {
                excess[i] = read
                    .iter()
                    .zip(weights.col_as_slice(column))
                    .map(|(&j, weight)| weight * excess[j])
                    .sum();
            }
            let reliance =
                Mat::from_fn(failed.len(), std.len(), |i, column| gains[(failed[i], column)]);
            let spread = product(left.as_ref(), reliance.as_ref());
            for (column, std) in std.iter_mut().enumerate() {
                *std = std.hypot(
                    dot(spread.col_as_slice(column), reliance.col_as_slice(column)).max(0.0).sqrt(),
                );
            }
        }
        let expected = |(column, mean): (usize, &f64)| {
            mean + dot(&all_gains[column * count..][..count], &excess)
        };
        let mut mean: Vec<f64> = means.iter().enumerate().map(expected).collect();
        read.iter().for_each(|&i| mean[sensors[i]] = readings[i]);
        Ok(Filled { mean, std })
    }
}

impl TryFrom<Record> for Filler {
    type Error = Error;

    fn try_from(record: Record) -> Result<Self, Error> {
        let Record { sensors, means, stds, gains, covariance, .. } = &record;
        error::length("stds", means.len(), stds.len())?;
        error::length("gains", means.len() * sensors.len(), gains.len())?;
        error::length("covariances", sensors.len().pow(2), covariance.len())?;
        if let Some(&sensor) = sensors.iter().find(|&&sensor| sensor >= means.len()) {
            let (name, range) = ("a sensor", "one of the columns");
            return Err(Error::BadParameter { name, range, value: sensor as f64 });
        }
        Ok(Self(record))
    }
}
