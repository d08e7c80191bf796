//! Entropy, mutual information and sufficiency of arrays, in nats.

use suffstat::info::{
    self, Bound, Distribution, Draws, Estimate, FeatureMap, JointTable, Observer,
};

use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    message::{Message, message},
    report::Report,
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

/// The mutual information of paired labels, under the keys `nats`, `std` and `bound`.
///
/// # Errors
/// The lists are empty or differ in length.
pub fn mutual_information_of_labels(x: &[usize], y: &[usize]) -> Result<Report, Error> {
    let estimate = info::information_of_labels(x, y)?;
    let notes = stride_note(Draws::labels(x)?.stride(&[&Draws::labels(y)?]));
    Ok(reported(estimate, "many labels are rare", Vec::from_iter(notes)))
}

/// The mutual information of paired measurements of shape N or N × D, under the same keys.
///
/// # Errors
/// Another shape, a value that is not finite, no more rows than `neighbours`, or a stop by the observer.
pub fn mutual_information(
    x: &Array,
    y: &Array,
    neighbours: usize,
    observer: &Observer,
) -> Result<Report, Error> {
    let draws = |array: &Array| -> Result<Draws> {
        match array.shape[..] {
            _ if array.values.is_empty() => Err(bad_data!["there are no draws"]),
            [_] => Ok(Draws::scalars(&array.values)?),
            [_, dimension] => Ok(Draws::vectors(dimension, &array.values)?),
            _ => Err(bad_data![format!(
                "measurements have the shape N or N×D, not {:?}",
                array.shape
            )]),
        }
    };
    let (x, y) = (draws(x)?, draws(y)?);
    let estimate = info::mutual_information(&x, &y, neighbours, observer)?;
    let notes = Vec::from_iter(stride_note(x.stride(&[&y])));
    Ok(reported(
        estimate,
        "the draws are few for so many dimensions, or so close a dependence",
        notes,
    ))
}

fn reported(estimate: Estimate, cause_of_bound: &str, mut notes: Vec<Message>) -> Report {
    if estimate.bound == Bound::Lower {
        notes.push(message![format!(
            "{cause_of_bound}, so {:.3} nats is only a lower bound",
            estimate.nats
        )]);
    }
    let mut report = Report::new(&notes);
    report.key("nats", estimate.nats).key("std", estimate.std).key("bound", bound_name(estimate));
    report
}

pub(crate) fn bound_name(estimate: Estimate) -> Option<&'static str> {
    match estimate.bound {
        Bound::Tight => None,
        Bound::Lower => Some("lower"),
        Bound::Upper => Some("upper"),
        Bound::Loose => Some("loose"),
    }
}

pub(crate) fn stride_note(stride: usize) -> Option<Message> {
    (stride > 1).then(|| message![format!(
        "each row is much like the one before, as in a log, so only one in {stride} was used, and the std allows for drift; if the rows were merely sorted, shuffle them"
    )])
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
