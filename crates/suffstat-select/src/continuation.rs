//! The paper's continuation in λ.

use suffstat_info::{Cost, Curvature, ModelError, Search};

use crate::{Budget, Error, Prune, Selection, barrier::Interior, budget::Goal, walk::move_to};

/// The greatest factor between one λ of the path and the next.
const STRIDE: f64 = 4.0;
const MAX_STRIDES: usize = 64;
/// The barrier's share of λ Σ w along the path.
const PATH_BARRIER: f64 = 0.03;
/// The last point is refined until its gap is this share of its objective, or the effort is spent.
const FINAL_GAP: f64 = 1e-8;
/// Rounding draws this many times the samples wanted, and prunes them.
const POOL: f64 = 2.0;

/// The paper's continuation: it lets each sample be partly kept, which makes eq. 3 convex, and follows
/// the optimal weights as λ rises from 0.
///
/// The weights are not near 0 or 1. They spread out and peak at edges and borders, so they rank features
/// and bound the loss of every subset; [`run`](Self::run) also rounds them to a subset.
///
/// ```
/// use suffstat_mrf::{GaussianField, Samples};
/// use suffstat_select::{Budget, Continuation};
///
/// let step = Samples::signal((0..20).map(|i| f64::from(i >= 10)).collect())?;
/// let field = GaussianField::builder(&step).noise_std(0.1).build()?;
/// let rounded = Continuation::new(Budget::Count(4)).run(&field, &mut field.search()?)?;
///
/// let weights = rounded.path.last().weights();
/// assert!(weights[10] > weights[15]); // A sample at the edge matters more than one in the flat.
/// // No four samples lose less than the bound, so the gap says how good these are.
/// assert!(rounded.path.lower_bound(4) <= rounded.selection.cost().value);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A model of your own needs a [`Curvature`], which [`check_curvature`](suffstat_info::check_curvature) tests. Its
/// search is a [`Recondition`](suffstat_info::Recondition).
#[derive(Clone, Debug)]
pub struct Continuation {
    rounding: Prune,
}

/// The relaxed weights at one λ.
#[derive(Clone, Debug, PartialEq)]
pub struct PathPoint {
    lambda: f64,
    weights: Vec<f64>,
    loss: Cost,
    gap: f64,
    rounding: f64,
}

/// The points through which a continuation passed, by rising λ. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct LambdaPath {
    points: Vec<PathPoint>,
}

/// What [`Continuation::run`] gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rounded {
    /// The relaxed weights.
    pub path: LambdaPath,
    /// The subset that was rounded from the last of them.
    pub selection: Selection,
}

impl PathPoint {
    /// The price of a whole sample, in nats.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// How much of each sample is kept, from 0 to 1: the paper's 1 − s.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The loss under these weights, in nats.
    pub fn loss(&self) -> Cost {
        self.loss
    }

    /// The most by which loss + λ Σ w exceeds its minimum, in nats.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    fn of<M: Curvature>(interior: &Interior<'_, M>) -> Self {
        Self {
            lambda: interior.lambda,
            weights: interior.weights(),
            loss: interior.loss(),
            gap: interior.gap(),
            rounding: interior.rounding(),
        }
    }
}

impl LambdaPath {
    /// Every point, from λ = 0 on. Those before the last are refined only to a few percent.
    pub fn points(&self) -> &[PathPoint] {
        &self.points
    }

    /// The point at which the budget was met.
    pub fn last(&self) -> &PathPoint {
        &self.points[self.points.len() - 1]
    }

    /// A loss, in nats, that no subset of `count` samples can go below.
    pub fn lower_bound(&self, count: usize) -> f64 {
        let bound = |point: &PathPoint| {
            point.loss.value + point.lambda * (point.total_weight() - count as f64)
                - point.gap
                - point.rounding
        };
        self.points.iter().filter(|point| point.loss.is_exact()).map(bound).fold(0.0, f64::max)
    }
}

impl Continuation {
    /// A solver for this budget, at normal effort and with seed 0. The path ends where the
    /// weights sum to about a budget's count; the rounded subset has exactly that count.
    pub fn new(budget: Budget) -> Self {
        Self { rounding: Prune::new(budget) }
    }

    /// A solver with the budget, effort, seed and observer of `rounding`, which rounds its weights.
    pub fn rounded_by(rounding: Prune) -> Self {
        Self { rounding }
    }

    /// The path, and a subset rounded from its end. `search` must be of the same model's loss.
    ///
    /// # Errors
    /// Those of [`relax`](Self::relax), or a search over other samples.
    pub fn run(&self, model: &impl Curvature, search: &mut dyn Search) -> Result<Rounded, Error> {
        ModelError::check_length(model.sample_count(), search.sample_count())?;
        let path = self.relax(model)?;
        let wanted =
            match self.rounding.budget().goal(search.observed_count(), search.min_kept())? {
                Goal::Count(count) => count as f64,
                _ => path.last().total_weight(),
            };
        let pool = (POOL * wanted).max(search.min_kept() as f64 + 1.0);
        move_to(search, &spread_out(path.last().weights(), pool))?;
        Ok(Rounded { path, selection: self.rounding.run(search)? })
    }

    /// Follows the relaxed weights until the budget is met.
    ///
    /// # Errors
    /// A budget that is out of range, a failure of the model, or a stop by the observer.
    pub fn relax(&self, model: &impl Curvature) -> Result<LambdaPath, Error> {
        let _span = tracing::info_span!("continuation", samples = model.sample_count()).entered();
        let observed: Vec<usize> =
            (0..model.sample_count()).filter(|&sample| model.is_observed(sample)).collect();
        let count = observed.len();
        let goal = self.rounding.budget().goal(count, model.min_kept())?;
        let mut points = vec![PathPoint {
            lambda: 0.0,
            weights: model.full_weights(),
            loss: Cost::exact(0.0),
            gap: 0.0,
            rounding: 0.0,
        }];
        if count == 0 || [Goal::Count(count), Goal::Lambda(0.0), Goal::MaxCost(0.0)].contains(&goal)
        {
            return Ok(LambdaPath { points });
        }

        let (observer, depth) =
            (&self.rounding.observer, self.rounding.effort.allowance().newton_work / count as f64);
        let mut interior = Interior::new(model, observed, depth.clamp(6.0, 300.0) as usize)?;
        if let Goal::Lambda(lambda) = goal {
            interior.lambda = interior.lambda.min(lambda);
        }
        for _ in 0..MAX_STRIDES {
            observer.report(
                "relaxing",
                1.0 - interior.total_weight().max(1.0).ln() / (count as f64).ln(),
            )?;
            interior.set_barrier(PATH_BARRIER);
            for _ in 0..8 {
                if interior.correct(0.2)?.is_none_or(|promise| promise < 2.0) {
                    break;
                }
            }
            let is_met = match goal {
                Goal::Count(count) => interior.total_weight() <= 1.02 * (count as f64).max(0.5),
                Goal::MaxCost(limit) => {
                    interior.loss().value >= 0.98 * limit || interior.total_weight() <= 1.0
                }
                Goal::Lambda(lambda) => interior.lambda >= lambda * (1.0 - 1e-12),
            };
            if is_met {
                break;
            }
            points.push(PathPoint::of(&interior));
            let tangent = interior.tangent()?;
            interior.predict(&tangent, stride(&interior, goal, tangent.iter().sum()))?;
        }

        if let Goal::Lambda(lambda) = goal {
            interior.lambda = lambda;
        }
        let (steps, mut share) = ((depth / 2.0).clamp(4.0, 100.0), PATH_BARRIER);
        for step in 0..steps as usize {
            observer.report("refining", step as f64 / steps)?;
            match interior.correct(0.1f64.min(share.sqrt()))? {
                Some(_) if interior.gap() <= FINAL_GAP * interior.objective() => break,
                Some(promise) if promise < 2.0 => {
                    share = (share / 8.0).max(0.1 * FINAL_GAP);
                    interior.set_barrier(share);
                }
                Some(_) => {}
                None => break,
            }
        }
        points.push(PathPoint::of(&interior));
        Ok(LambdaPath { points })
    }
}

/// The factor on λ that should meet the goal, within a stride. `weight_slope` is dΣw/d log λ.
fn stride<M: Curvature>(interior: &Interior<'_, M>, goal: Goal, weight_slope: f64) -> f64 {
    let (total, loss) = (interior.total_weight(), interior.loss().value);
    let factor = match goal {
        Goal::Lambda(lambda) => return (lambda / interior.lambda).min(STRIDE),
        Goal::Count(count) => (count as f64 / total).powf(total / weight_slope),
        // Along the path, d loss = −λ dΣw.
        Goal::MaxCost(limit) => (limit / loss).powf(-loss / (interior.lambda * weight_slope)),
    };
    if factor > 1.0 { factor.clamp(1.02, STRIDE) } else { STRIDE }
}

/// About `count` samples, each with a chance in proportion to its weight, at even steps of the running
/// sum. The greatest weights alone would clump.
fn spread_out(weights: &[f64], count: f64) -> Vec<usize> {
    let mut scale = count / weights.iter().sum::<f64>();
    for _ in 0..20 {
        scale *= count / weights.iter().map(|weight| (scale * weight).min(1.0)).sum::<f64>();
    }
    let mut owed = 0.5;
    let is_drawn = |sample: &usize| {
        owed += (scale * weights[*sample]).min(1.0) * f64::from(weights[*sample] > 0.0);
        let drawn = owed >= 1.0;
        owed -= f64::from(drawn);
        drawn
    };
    (0..weights.len()).filter(is_drawn).collect()
}
