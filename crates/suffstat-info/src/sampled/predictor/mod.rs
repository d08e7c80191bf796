//! A lower bound on information, from predictions of one variable by the other.
//!
//! A prediction is a function of the given variable, so it tells no more than that does. Each is made without
//! the draw that it is scored on, or any draw with the same given values.

mod matrix;
mod network;
mod ridge;
mod scores;

use self::matrix::{Matrix, mixed};
use super::{
    draws::Draws,
    estimate::{CHOICE, Terms},
    kraskov,
};
use crate::{Error, Observer};

const FOLDS: usize = 5;
/// The most draws that predictors learn from. All are scored.
const LEARNT: usize = 25_000;
/// The most values that a target may have, to be predicted as labels.
const CLASSES: usize = 200;
/// A target with no more is predicted only so.
const FEW_CLASSES: usize = 12;

/// The draws, dealt into folds.
struct Folds {
    of_draw: Vec<usize>,
    /// Those to learn from, in no order that the input had.
    learnt: Vec<usize>,
}

impl Folds {
    fn new(target: &Draws, given: &Draws) -> Self {
        let key = |point: &[usize]| point.iter().fold(0, |key, &rank| mixed(key ^ rank as u64));
        let keys: Vec<[u64; 2]> =
            given.points().zip(target.points()).map(|(x, y)| [key(x), key(y)]).collect();
        // Values that often repeat are categories, and must be learnt from in every fold.
        let are_categories = 10 * given.kinds().1 <= given.count();
        let mut order: Vec<usize> = (0..keys.len()).collect();
        order.sort_unstable_by_key(|&draw| keys[draw]);
        let mut of_draw = vec![0; keys.len()];
        for (place, &draw) in order.iter().enumerate() {
            of_draw[draw] = (if are_categories { mixed(place as u64) } else { keys[draw][0] }
                % FOLDS as u64) as usize;
        }
        let mut dealt: Vec<(u64, usize)> =
            (0..).map(|place: u64| mixed(!place)).zip(order).collect();
        dealt.sort_unstable();
        Self { of_draw, learnt: dealt.into_iter().map(|(_, draw)| draw).take(LEARNT).collect() }
    }

    fn learning(&self, fold: usize) -> impl Iterator<Item = usize> + Clone {
        self.learnt.iter().copied().filter(move |&draw| self.of_draw[draw] != fold)
    }

    fn held_out(&self, fold: usize) -> impl Iterator<Item = usize> {
        (0..self.of_draw.len()).filter(move |&draw| self.of_draw[draw] == fold)
    }
}

/// `known` is a part of the given variable, whose fine detail is kept beside a prediction.
pub(super) fn bound(
    target: &Draws,
    given: &Draws,
    known: Option<&Draws>,
    neighbours: usize,
    observer: &Observer,
) -> Result<Terms, Error> {
    let (folds, (classes, class_count)) = (Folds::new(target, given), target.kinds());
    let has_classes = class_count <= CLASSES && 5 * class_count <= target.count();
    let mut bounds = Vec::new();
    if has_classes {
        let wanted = Matrix::indicators(&classes, class_count);
        let all = predictions(given, &wanted, &folds, observer)?;
        bounds.extend(all.iter().map(|predicted| scores::of_classes(&classes, predicted)));
    }
    if !has_classes || class_count > FEW_CLASSES || class_count == 2 {
        let wanted = Matrix::normal_scores(target);
        // The data may tell only of a value's size, so its square is predicted too.
        let asked = if target.dimension == 1 && class_count > 2 {
            wanted.with_squares()
        } else {
            wanted.clone()
        };
        let all = predictions(given, &asked, &folds, observer)?;
        let misfit = |predicted: &&Matrix| scores::log_misfit(&wanted, predicted);
        let best = all.iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(&all[0]);
        bounds.extend(scores::of_values(&wanted, best, &folds.learnt));
        // Neighbours among a few predictions assume no law of the errors.
        let last = &all[all.len() - 1];
        for (predicted, width) in
            [(best, target.dimension), (last, asked.width)].into_iter().filter(|entry| entry.1 <= 2)
        {
            let near =
                kraskov::terms(target, &predicted.first_columns(width).ranked()?, neighbours);
            if bounds.iter().all(|other| near.beats(other, 0.0)) {
                bounds.push(near);
            }
        }
        if let Some(known) = known.filter(|known| known.dimension + 2 * target.dimension <= 4) {
            let near = kraskov::terms(
                target,
                &best.first_columns(target.dimension).ranked()?.beside(known),
                neighbours,
            );
            bounds.extend(bounds.iter().all(|other| near.beats(other, 0.0)).then_some(near));
        }
    }
    let best = bounds.into_iter().max_by(|a, b| a.mean().total_cmp(&b.mean())).map(|best| best.0);
    let charged = |term: f64| term - CHOICE / target.count() as f64;
    Ok(Terms(
        best.map_or(vec![0.0; target.count()], |terms| terms.into_iter().map(charged).collect()),
    ))
}

/// Held-out predictions, the nearest last: a linear one, a sum of curves, a network, and the mean of two.
fn predictions(
    given: &Draws,
    wanted: &Matrix,
    folds: &Folds,
    observer: &Observer,
) -> Result<Vec<Matrix>, Error> {
    let linear = Matrix::normal_scores(given).narrowed();
    let mut all = vec![ridge::predict(&linear, wanted, folds, observer)?];
    if let Some(curves) = Matrix::expanded(given, Matrix::CURVES) {
        all.push(ridge::predict(&curves, wanted, folds, observer)?);
    }
    all.sort_by(|a, b| b.squared_distance(wanted).total_cmp(&a.squared_distance(wanted)));
    if given.dimension > 1 {
        let inputs =
            Matrix::expanded(given, 1).filter(|inputs| inputs.width <= 2 * linear.width + 60);
        let network =
            network::predict(inputs.as_ref().unwrap_or(&linear), wanted, folds, observer)?;
        all.extend([network.mean_with(&all[all.len() - 1]), network]);
        all.sort_by(|a, b| b.squared_distance(wanted).total_cmp(&a.squared_distance(wanted)));
    }
    Ok(all)
}
