//! Bounded minimisation of a negative log evidence, by L-BFGS-B.

use std::cell::RefCell;

use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, Constraints, CostFunction, Executor,
    FirstOrderState, Gradient, Lbfgsb,
};

/// The search ends with the first step that gains less than this, in nats.
const TOLERANCE: f64 = 1e-3;

/// The best point seen in at most `max_evaluations` calls, or `None` if the start cannot be evaluated.
///
/// `objective` fills in its gradient, and returns `None` where it has no value. The coordinates should
/// be such that a step of 1 is moderate, as it is for logarithms. A start out of bounds moves onto them.
pub(crate) fn minimise(
    start: &[f64],
    bounds: &[[f64; 2]],
    max_evaluations: usize,
    mut objective: impl FnMut(&[f64], &mut [f64]) -> Option<f64>,
) -> Option<Vec<f64>> {
    let start = start.iter().zip(bounds).map(|(x, [low, high])| x.max(*low).min(*high)).collect();
    let first = Trial::at(start, &mut objective)?;
    // The first step is the gradient itself, which unscaled would leap to a corner of the box.
    let scale = first.gradient.iter().fold(1.0, |most, slope| slope.abs().max(most));
    let state = FirstOrderState::new(first.point.clone());
    let wall = first.value + scale;
    let search =
        RefCell::new(Search { objective, best: first, left: max_evaluations.saturating_sub(1) });
    let [lower, upper] = [0, 1].map(|side| bounds.iter().map(|pair| pair[side]).collect());
    let problem = Problem { search: &search, lower, upper, scale, wall };
    let solver = Lbfgsb::new().with_absolute_cost_change_tolerance(TOLERANCE / scale);
    if !bounds.is_empty() {
        // However the run ends, the best point seen stands.
        let _ = Executor::new(problem, solver, state).max_iter(max_evaluations as u64).run();
    }
    Some(search.into_inner().best.point)
}

#[derive(Clone)]
struct Trial {
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

impl Trial {
    fn at(
        point: Vec<f64>,
        objective: &mut impl FnMut(&[f64], &mut [f64]) -> Option<f64>,
    ) -> Option<Self> {
        let mut gradient = vec![0.0; point.len()];
        let value = objective(&point, &mut gradient)?;
        let is_finite = value.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        is_finite.then_some(Self { point, value, gradient })
    }
}

struct Search<F> {
    objective: F,
    best: Trial,
    /// Evaluations that may still be spent.
    left: usize,
}

struct Problem<'a, F> {
    search: &'a RefCell<Search<F>>,
    lower: Vec<f64>,
    upper: Vec<f64>,
    /// The solver sees the objective divided by this.
    scale: f64,
    /// Stands in where there is no value. It exceeds the start's, so the line search turns back.
    wall: f64,
}

struct OutOfEvaluations;

impl<F> Constraints for Problem<'_, F> {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new().with_bounds(BoxBounds::new(Some(&self.lower), Some(&self.upper)))
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> Option<f64>> CostFunction for Problem<'_, F> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = OutOfEvaluations;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, OutOfEvaluations> {
        Ok(self.cost_and_gradient(point)?.0)
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> Option<f64>> Gradient for Problem<'_, F> {
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, OutOfEvaluations> {
        Ok(self.cost_and_gradient(point)?.1)
    }

    fn cost_and_gradient(&self, point: &Vec<f64>) -> Result<(f64, Vec<f64>), OutOfEvaluations> {
        let search = &mut *self.search.borrow_mut();
        let trial = if *point == search.best.point {
            search.best.clone()
        } else {
            search.left = search.left.checked_sub(1).ok_or(OutOfEvaluations)?;
            match Trial::at(point.clone(), &mut search.objective) {
                Some(trial) => trial,
                None => return Ok((self.wall / self.scale, vec![0.0; point.len()])),
            }
        };
        let gradient = trial.gradient.iter().map(|slope| slope / self.scale).collect();
        let value = trial.value / self.scale;
        if trial.value < search.best.value {
            search.best = trial;
        }
        Ok((value, gradient))
    }
}

#[cfg(test)]
mod tests {
    use super::minimise;

    /// Least at (3, −2).
    fn bowl(x: &[f64], gradient: &mut [f64]) -> Option<f64> {
        gradient.copy_from_slice(&[1000.0 * (x[0] - 3.0), 40.0 * (x[1] + 2.0)]);
        Some(500.0 * (x[0] - 3.0).powi(2) + 20.0 * (x[1] + 2.0).powi(2))
    }

    #[test]
    fn finds_the_least_within_the_bounds() {
        let best = minimise(&[0.0, 9.0], &[[-5.0, 5.0], [-1.0, 5.0]], 50, bowl).unwrap();
        assert!((best[0] - 3.0).abs() < 1e-2 && (best[1] + 1.0).abs() < 1e-9, "{best:?}");
    }

    #[test]
    fn turns_back_where_there_is_no_value_and_keeps_to_its_budget() {
        let mut calls = 0;
        let mut fenced = |x: &[f64], gradient: &mut [f64]| {
            calls += 1;
            bowl(x, gradient).filter(|_| x[0] < 2.5)
        };
        assert_eq!(minimise(&[4.0, 0.0], &[[-5.0, 5.0]; 2], 20, &mut fenced), None);
        let best = minimise(&[0.0, -2.0], &[[-5.0, 5.0]; 2], 20, &mut fenced).unwrap();
        assert!((2.3..2.5).contains(&best[0]) && calls <= 21, "{best:?} after {calls}");
    }
}
