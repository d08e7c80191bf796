//! Entropy, mutual information and sufficiency of arrays, in nats.

use suffstat::info::{self, Distribution, Draws, FeatureMap, JointTable};

use crate::{
    array::Array,
    error::{Error, Result, bad_data},
};

/// The entropy of probabilities that sum to 1.
///
/// # Errors
/// One is negative or not finite, or they have another sum.
pub fn entropy(probabilities: &Array) -> Result<f64, Error> {
    Ok(Distribution::new(&probabilities.values)?.entropy())
}

/// The entropy of whatever was seen so many times each, with the Miller–Madow correction.
///
/// # Errors
/// No count is positive.
pub fn entropy_of_counts(counts: &[usize]) -> Result<f64, Error> {
    Ok(info::entropy_of_counts(counts)?)
}

/// The mutual information of paired labels.
///
/// # Errors
/// The lists are empty or differ in length.
pub fn mutual_information_of_labels(x: &[usize], y: &[usize]) -> Result<f64, Error> {
    Ok(info::mutual_information_of_labels(x, y)?)
}

/// The mutual information of paired measurements of shape N or N × D, by Kraskov's estimator on ranks.
///
/// # Errors
/// Another shape, a value that is not finite, or no more rows than `neighbours`.
pub fn mutual_information(x: &Array, y: &Array, neighbours: usize) -> Result<f64, Error> {
    let draws = |array: &Array| -> Result<Draws> {
        match array.shape[..] {
            [_] => Ok(Draws::scalars(&array.values)?),
            [_, dimension] => Ok(Draws::vectors(dimension, &array.values)?),
            _ => Err(bad_data![format!(
                "measurements have the shape N or N×D, not {:?}",
                array.shape
            )]),
        }
    };
    Ok(info::kraskov_mutual_information(&draws(x)?, &draws(y)?, neighbours)?)
}

/// What a feature of the data loses about the unknown: the paper's eq. 1.
///
/// `joint` holds weights, with a row for each value of the unknown and a column for each value of the
/// data. `feature` holds a label for each column, or a row of probabilities for each.
///
/// # Errors
/// Other shapes, or weights that are negative or not finite.
pub fn sufficiency_score(joint: &Array, feature: &Array) -> Result<f64, Error> {
    let [rows, columns] = joint.shape[..] else {
        return Err(bad_data![format!(
            "a joint table has rows and columns, not the shape {:?}",
            joint.shape
        )]);
    };
    let map = match feature.shape[..] {
        [_] => FeatureMap::deterministic(
            &feature.values.iter().map(|label| (label + 0.0).to_bits()).collect::<Vec<_>>(),
        ),
        [inputs, features] => FeatureMap::random([inputs, features], &feature.values)?,
        _ => {
            return Err(bad_data![format!(
                "a feature is a list of labels or a table, not of shape {:?}",
                feature.shape
            )]);
        }
    };
    Ok(JointTable::from_weights([rows, columns], &joint.values)?.sufficiency_score(&map)?)
}
