//! Entropy and mutual information estimated from discrete draws.

use crate::{Distribution, Error, nats::non_negative};

/// Estimates an entropy in nats from how often each outcome was seen.
///
/// The entropy of the frequencies is too low on average. This adds the Miller–Madow correction,
/// (outcomes seen − 1) / (2 × draws), which is enough when most outcomes are seen several times.
/// With very few draws the estimate can exceed the log of the number of outcomes seen.
///
/// # Errors
/// No count is positive.
pub fn entropy_of_counts(counts: &[usize]) -> Result<f64, Error> {
    let seen: Vec<f64> = counts.iter().filter(|&&count| count > 0).map(|&c| c as f64).collect();
    let entropy = Distribution::from_weights(&seen)?.entropy();
    Ok(entropy + (seen.len() - 1) as f64 / (2.0 * seen.iter().sum::<f64>()))
}

/// Estimates the mutual information of paired labels in nats, as H(X) + H(Y) − H(X, Y) by
/// [`entropy_of_counts`].
///
/// The estimate is held between 0 and the log of the smaller number of distinct labels. Labels that
/// seldom repeat inflate it; for measurements use [`kraskov_mutual_information`](crate::kraskov_mutual_information).
///
/// ```
/// let sky = ["clear", "grey", "clear", "grey"].repeat(50);
/// let rain = [false, true, false, true].repeat(50);
/// let nats = suffstat_info::mutual_information_of_labels(&sky, &rain)?;
/// assert_eq!(suffstat_info::nats_to_bits(nats), 1.0);
/// # Ok::<(), suffstat_info::Error>(())
/// ```
///
/// # Errors
/// The lists are empty or differ in length.
pub fn mutual_information_of_labels<X: Ord, Y: Ord>(x: &[X], y: &[Y]) -> Result<f64, Error> {
    Error::check_length("labels", x.len(), y.len())?;
    let (x_counts, y_counts) = (tally(x.iter()), tally(y.iter()));
    let apart = entropy_of_counts(&x_counts)? + entropy_of_counts(&y_counts)?;
    let together = entropy_of_counts(&tally(x.iter().zip(y)))?;
    let most = (x_counts.len().min(y_counts.len()) as f64).ln();
    Ok(non_negative(apart - together).min(most))
}

fn tally<Label: Ord>(labels: impl Iterator<Item = Label>) -> Vec<usize> {
    let mut labels: Vec<Label> = labels.collect();
    labels.sort_unstable();
    labels.chunk_by(Label::eq).map(<[Label]>::len).collect()
}
