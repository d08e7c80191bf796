//! Newton's method for the relaxed weights, which a logarithmic barrier keeps between 0 and 1.
//!
//! It minimises loss(w) + λ Σ wᵢ − β Σ log(wᵢ (1 − wᵢ)), with primal-dual curvature for the barrier.
//! The Hessian is only ever multiplied, inside conjugate gradients.

use suffstat_info::{Cost, Curvature, Loss, ModelError, Posterior};

/// No step takes a weight closer to a bound than this share of its distance.
const MIN_SHRINK: f64 = 0.05;
/// How far a bound's multiplier may stray from its value on the central path, as a factor.
const DUAL_SLACK: f64 = 100.0;
/// The greatest change in a weight's log-odds that a prediction may make.
const MAX_PREDICTION: f64 = 2.5;
/// Weights stay this far below 1, so that 1 − w keeps some digits.
const HIGHEST: f64 = 1.0 - 1e-15;

/// Relaxed weights, with the posterior there. Lists have one entry for each observed sample.
pub(crate) struct Interior<'a, M: Curvature> {
    loss: Loss<'a, M>,
    observed: Vec<usize>,
    pub(crate) lambda: f64,
    /// β.
    pub(crate) barrier: f64,
    point: Point<M>,
    /// The multipliers of the lower and the upper bound.
    duals: Vec<[f64; 2]>,
    max_products: usize,
}

struct Point<M: Curvature> {
    weights: Vec<f64>,
    posterior: M::Posterior,
    loss: Cost,
    gradient: Vec<f64>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn spread(observed: &[usize], count: usize, values: &[f64]) -> Vec<f64> {
    let mut all = vec![0.0; count];
    observed.iter().zip(values).for_each(|(&sample, &value)| all[sample] = value);
    all
}

fn gather(observed: &[usize], all: &[f64]) -> Vec<f64> {
    observed.iter().map(|&sample| all.get(sample).copied().unwrap_or(0.0)).collect()
}

impl<M: Curvature> Point<M> {
    fn new(loss: &Loss<'_, M>, observed: &[usize], weights: Vec<f64>) -> Result<Self, ModelError> {
        let all = spread(observed, loss.model().sample_count(), &weights);
        let posterior = loss.model().condition(&all)?;
        Ok(Self {
            loss: loss.of_posterior(&all, &posterior)?,
            gradient: gather(observed, &loss.gradient(&posterior)),
            weights,
            posterior,
        })
    }
}

impl<'a, M: Curvature> Interior<'a, M> {
    /// Starts near w = 1, at the λ for which that is about right.
    pub(crate) fn new(
        model: &'a M,
        observed: Vec<usize>,
        max_products: usize,
    ) -> Result<Self, ModelError> {
        let loss = Loss::new(model)?;
        let point = Point::new(&loss, &observed, vec![0.8; observed.len()])?;
        let lambda = (-point.gradient.iter().sum::<f64>() / observed.len() as f64).max(1e-12);
        Ok(Self {
            duals: vec![[0.0; 2]; observed.len()],
            loss,
            observed,
            lambda,
            barrier: 0.0,
            point,
            max_products,
        })
    }

    pub(crate) fn loss(&self) -> Cost {
        self.point.loss
    }

    pub(crate) fn total_weight(&self) -> f64 {
        self.point.weights.iter().sum()
    }

    /// One weight for each sample, missing ones included.
    pub(crate) fn weights(&self) -> Vec<f64> {
        spread(&self.observed, self.loss.model().sample_count(), &self.point.weights)
    }

    pub(crate) fn objective(&self) -> f64 {
        self.point.loss.value + self.lambda * self.total_weight()
    }

    /// The objective is convex, so no weights are lower than these by more than this.
    pub(crate) fn gap(&self) -> f64 {
        let slopes = self.point.gradient.iter().map(|slope| slope + self.lambda);
        slopes.zip(&self.point.weights).map(|(slope, weight)| slope * weight - slope.min(0.0)).sum()
    }

    /// How far rounding may have moved the loss and the gap, in nats. Both are small differences of
    /// evidences and misfits, which can be huge.
    pub(crate) fn rounding(&self) -> f64 {
        let misfits: f64 = self.loss.full_misfits().iter().map(|misfit| misfit.abs()).sum();
        let size = self.point.posterior.log_evidence().abs() + misfits + self.objective();
        f64::EPSILON * (self.observed.len() as f64).sqrt() * 16.0 * size
    }

    /// Sets the barrier so that its optimum is above the true one by about `share` of λ Σ w.
    pub(crate) fn set_barrier(&mut self, share: f64) {
        self.barrier = share * self.lambda * self.total_weight() / self.observed.len() as f64;
        self.centre_duals();
    }

    fn centre_duals(&mut self) {
        for (duals, weight) in self.duals.iter_mut().zip(&self.point.weights) {
            for (dual, distance) in duals.iter_mut().zip([*weight, 1.0 - weight]) {
                let central = self.barrier / distance;
                *dual = if *dual == 0.0 {
                    central
                } else {
                    dual.max(central / DUAL_SLACK).min(central * DUAL_SLACK)
                };
            }
        }
    }

    /// dw/d log λ = −λ H⁻¹ 1, the paper's continuation; the barrier holds the weights at their bounds.
    pub(crate) fn tangent(&self) -> Result<Vec<f64>, ModelError> {
        self.solve(vec![-self.lambda; self.observed.len()], 0.1)
    }

    /// Multiplies λ by `factor`, and follows the tangent in log-odds, in which the path is nearly straight.
    pub(crate) fn predict(&mut self, tangent: &[f64], factor: f64) -> Result<(), ModelError> {
        let moved = self.point.weights.iter().zip(tangent).map(|(weight, slope)| {
            let growth = (factor.ln() * slope / (weight * (1.0 - weight)))
                .clamp(-MAX_PREDICTION, MAX_PREDICTION)
                .exp();
            (weight * growth / (1.0 - weight + weight * growth)).min(HIGHEST)
        });
        self.point = Point::new(&self.loss, &self.observed, moved.collect())?;
        self.lambda *= factor;
        self.duals.fill([0.0; 2]);
        Ok(())
    }

    /// One damped Newton step. Returns the fall that it promised, as a multiple of the barrier's own
    /// excess, or `None` if rounding leaves no descent.
    pub(crate) fn correct(&mut self, tolerance: f64) -> Result<Option<f64>, ModelError> {
        let terms = self.point.gradient.iter().zip(&self.point.weights);
        let descent: Vec<f64> = terms
            .map(|(slope, w)| self.barrier / w - self.barrier / (1.0 - w) - slope - self.lambda)
            .collect();
        let step = self.solve(descent.clone(), tolerance)?;
        let (promise, before) = (dot(&descent, &step), self.merit(&self.point));
        for halvings in 0..12 {
            let length = 0.5f64.powi(halvings);
            let moved = self.point.weights.iter().zip(&step).map(|(w, step)| {
                (w + length * step)
                    .max(MIN_SHRINK * w)
                    .min(1.0 - MIN_SHRINK * (1.0 - w))
                    .min(HIGHEST)
            });
            let trial = Point::new(&self.loss, &self.observed, moved.collect())?;
            if self.merit(&trial) <= before + 1e-13 * before.abs() {
                for (([lower, upper], old), new) in
                    self.duals.iter_mut().zip(&self.point.weights).zip(&trial.weights)
                {
                    *lower = ((self.barrier - *lower * (new - old)) / old).max(f64::MIN_POSITIVE);
                    *upper = ((self.barrier + *upper * (new - old)) / (1.0 - old))
                        .max(f64::MIN_POSITIVE);
                }
                self.point = trial;
                self.centre_duals();
                return Ok(Some(promise / (self.barrier * self.observed.len() as f64)));
            }
        }
        Ok(None)
    }

    fn merit(&self, point: &Point<M>) -> f64 {
        point.loss.value
            + point
                .weights
                .iter()
                .map(|w| self.lambda * w - self.barrier * (w * (1.0 - w)).ln())
                .sum::<f64>()
    }

    /// (H + the barrier's curvature)⁻¹ `residual`, by conjugate gradients scaled by the diagonal.
    fn solve(&self, mut residual: Vec<f64>, tolerance: f64) -> Result<Vec<f64>, ModelError> {
        let (model, posterior) = (self.loss.model(), &self.point.posterior);
        let stiffness: Vec<f64> = self
            .duals
            .iter()
            .zip(&self.point.weights)
            .map(|([lower, upper], w)| lower / w + upper / (1.0 - w))
            .collect();
        let diagonal = gather(&self.observed, &model.hessian_diagonal(posterior));
        let scaled = |residual: &[f64]| -> Vec<f64> {
            residual.iter().zip(&diagonal).zip(&stiffness).map(|((r, h), s)| r / (h + s)).collect()
        };
        let (mut solution, mut direction) = (vec![0.0; residual.len()], scaled(&residual));
        let mut size = dot(&residual, &direction);
        let enough = tolerance * tolerance * size;
        for _ in 0..self.max_products {
            let product = model.hessian_product(
                posterior,
                &spread(&self.observed, model.sample_count(), &direction),
            )?;
            let mut product = gather(&self.observed, &product);
            product
                .iter_mut()
                .zip(&stiffness)
                .zip(&direction)
                .for_each(|((entry, s), x)| *entry += s * x);
            let length = size / dot(&direction, &product);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            solution.iter_mut().zip(&direction).for_each(|(entry, x)| *entry += length * x);
            residual.iter_mut().zip(&product).for_each(|(entry, x)| *entry -= length * x);
            let next = scaled(&residual);
            let previous = std::mem::replace(&mut size, dot(&residual, &next));
            if size <= enough {
                break;
            }
            direction
                .iter_mut()
                .zip(next)
                .for_each(|(entry, x)| *entry = x + size / previous * *entry);
        }
        Ok(solution)
    }
}
