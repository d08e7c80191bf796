//! Ridge regression, with the penalty that predicts held-out draws best.

use super::{
    FOLDS, Folds,
    matrix::{Matrix, add_scaled},
};
use crate::{Error, Observer, cholesky::Cholesky};

/// For each draw that is learnt from.
const PENALTIES: [f64; 6] = [1e-5, 1e-3, 0.02, 0.15, 1.0, 10.0];

/// Both matrices have columns whose means are 0.
pub(super) fn predict(
    given: &Matrix,
    wanted: &Matrix,
    folds: &Folds,
    observer: &Observer,
) -> Result<Matrix, Error> {
    let width = given.width;
    // For each fold, the sums of products among the given columns, up to the diagonal, and with the wanted ones.
    let mut sums = vec![(Matrix::zeros(width, width), Matrix::zeros(wanted.width, width)); FOLDS];
    for (done, &draw) in folds.learnt.iter().enumerate() {
        if done % 1024 == 0 {
            observer
                .report("predicting", done as f64 / folds.learnt.len() as f64)
                .map_err(|_| Error::Stopped)?;
        }
        let ((among, with), row) = (&mut sums[folds.of_draw[draw]], given.row(draw));
        (0..width)
            .for_each(|column| add_scaled(among.row_mut(column), row[column], &row[..=column]));
        wanted
            .row(draw)
            .iter()
            .enumerate()
            .for_each(|(column, &value)| add_scaled(with.row_mut(column), value, row));
    }
    let mut all = vec![Matrix::zeros(folds.of_draw.len(), wanted.width); PENALTIES.len()];
    for fold in 0..FOLDS {
        observer.report("predicting", fold as f64 / FOLDS as f64).map_err(|_| Error::Stopped)?;
        let (mut among, mut with) =
            (Matrix::zeros(width, width), Matrix::zeros(wanted.width, width));
        for (_, own) in sums.iter().enumerate().filter(|&(other, _)| other != fold) {
            add_scaled(&mut among.values, 1.0, &own.0.values);
            add_scaled(&mut with.values, 1.0, &own.1.values);
        }
        let (count, columns) =
            (folds.learning(fold).count().max(1) as f64, Vec::from_iter(0..width));
        for (penalty, predicted) in PENALTIES.into_iter().zip(&mut all) {
            let entry =
                |i: usize, j: usize| among.row(i)[j] + if i == j { penalty * count } else { 0.0 };
            let factor = Cholesky::new(&columns, entry)?;
            let weights: Vec<Vec<f64>> = with.rows().map(|sums| factor.solve_both(sums)).collect();
            for draw in folds.held_out(fold) {
                for (value, weights) in predicted.row_mut(draw).iter_mut().zip(&weights) {
                    *value = weights
                        .iter()
                        .zip(given.row(draw))
                        .map(|(weight, value)| weight * value)
                        .sum();
                }
            }
        }
    }
    let nearest = all
        .into_iter()
        .min_by(|a, b| a.squared_distance(wanted).total_cmp(&b.squared_distance(wanted)));
    Ok(nearest.expect("there are penalties"))
}
