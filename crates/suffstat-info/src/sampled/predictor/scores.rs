//! The nats that held-out predictions prove.

use super::matrix::{Matrix, add_scaled};
use crate::{cholesky::Cholesky, sampled::estimate::Terms};

/// The draws on which the sharpness of a class's chance is chosen.
const TUNED: usize = 2000;
/// The pairs of a value and another draw's prediction that are compared, and the fewest for each draw.
const PAIRS: usize = 20_000_000;
const LEAST_RIVALS: usize = 200;

/// The log of the chance that each draw's class was given, over that class's share (Barber and Agakov, 2003).
///
/// A prediction is each class's chance less its share. It is floored and sharpened, as far as that pays.
pub(super) fn of_classes(classes: &[usize], predicted: &Matrix) -> Terms {
    let mut shares = vec![0.0; predicted.width];
    classes.iter().for_each(|&class| shares[class] += 1.0 / classes.len() as f64);
    let term = |draw: usize, [floor, power]: [f64; 2]| {
        let odds = |class: usize| {
            (floor + (1.0 + predicted.row(draw)[class] / shares[class]).max(0.0)).powf(power)
        };
        (odds(classes[draw])
            / (0..shares.len()).map(|class| shares[class] * odds(class)).sum::<f64>())
        .ln()
    };
    let total = |shape: [f64; 2]| {
        (0..classes.len())
            .step_by(classes.len().div_ceil(TUNED))
            .map(|draw| term(draw, shape))
            .sum::<f64>()
    };
    let shapes = [0.02, 0.2, 1.0, 4.0].into_iter().flat_map(|floor| {
        [0.6, 1.0, 1.6, 2.5, 4.0, 7.0, 12.0].map(|power| [floor, power * (1.0 + floor / 2.0)])
    });
    let best = shapes
        .map(|shape| (total(shape), shape))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or([1.0; 2], |best| best.1);
    Terms((0..classes.len()).map(|draw| term(draw, best)).collect())
}

/// The factor of the covariance of the errors in the first columns of a prediction.
fn errors(wanted: &Matrix, predicted: &Matrix) -> Option<Cholesky> {
    let (mut covariance, share) =
        (Matrix::zeros(wanted.width, wanted.width), 1.0 / wanted.rows().len() as f64);
    for (wanted, predicted) in wanted.rows().zip(predicted.rows()) {
        let errors: Vec<f64> =
            wanted.iter().zip(predicted).map(|(wanted, predicted)| wanted - predicted).collect();
        errors
            .iter()
            .enumerate()
            .for_each(|(row, error)| add_scaled(covariance.row_mut(row), share * error, &errors));
    }
    // The last term stands for the spacing of the ranks.
    let entry = |i: usize, j: usize| covariance.row(i)[j] + f64::from(i == j) * share * share;
    Cholesky::new(&Vec::from_iter(0..wanted.width), entry).ok()
}

/// Less for a better prediction.
pub(super) fn log_misfit(wanted: &Matrix, predicted: &Matrix) -> f64 {
    errors(wanted, predicted).map_or(f64::INFINITY, |factor| factor.half_log_det_from(0))
}

/// How much likelier each value is under its own prediction than under those of `rivals`, with normal errors
/// (van den Oord, Li and Vinyals, 2018). It is a bound whatever the errors' true law, and at most the log of the
/// number of rivals.
pub(super) fn of_values(wanted: &Matrix, predicted: &Matrix, rivals: &[usize]) -> Option<Terms> {
    let (factor, count) = (errors(wanted, predicted)?, wanted.rows().len());
    let whitened = |matrix: &Matrix| {
        let rows = matrix.rows().flat_map(|row| factor.solve(row[..wanted.width].iter().copied()));
        Matrix { width: wanted.width, values: rows.collect() }
    };
    let (wanted, predicted) = (whitened(wanted), whitened(predicted));
    let rivals = &rivals[..rivals.len().min((PAIRS / count).max(LEAST_RIVALS))];
    let term = |draw: usize| {
        let misfit = |other: usize| -> f64 {
            wanted
                .row(draw)
                .iter()
                .zip(predicted.row(other))
                .map(|(wanted, own)| 0.5 * (wanted - own).powi(2))
                .sum()
        };
        let others = rivals.iter().copied().filter(|&other| other != draw);
        let misfits: Vec<f64> = [draw].into_iter().chain(others).map(misfit).collect();
        let least = misfits.iter().copied().fold(f64::INFINITY, f64::min);
        let near = misfits.iter().filter(|&misfit| misfit - least < 20.0);
        least
            - misfits[0]
            - (near.map(|misfit| (least - misfit).exp()).sum::<f64>() / misfits.len() as f64).ln()
    };
    Some(Terms((0..count).map(term).collect()))
}
