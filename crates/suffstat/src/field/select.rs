//! The samples that lose the least information.

use suffstat_info::{Cavity, Loss, Model, ModelError, Observer};
use suffstat_mrf::{Interpolation, Samples, StandardMisfit};
use suffstat_select::{Budget, Method, Nats, SearchOptions, Solved, Solver};

use super::{
    kinds::in_kind,
    levels::{Quantised, quantise},
    model::ModelOptions,
    summary::{Graded, Summary},
};
use crate::error::Error;

/// The options of [`select`]. A budget alone converts to them.
#[derive(Clone, Debug, Default)]
pub struct SelectOptions {
    /// How many samples to keep; 5% by default.
    pub budget: Budget<Nats>,
    /// The model.
    pub model: ModelOptions,
    /// The law of a signal's noise. All but the quadratic put the signal on a grid of levels, and make
    /// ρ 0 unless it is given.
    pub misfit: StandardMisfit,
    /// The solver.
    pub method: Method,
    /// How it searches.
    pub search: SearchOptions,
    /// Also find one number for each sample: the price of dropping it if kept (prune), its weight
    /// (continuation), or its effective variance (direct).
    pub scores: bool,
    /// Who watches the progress.
    pub observer: Observer,
}

impl From<Budget<Nats>> for SelectOptions {
    fn from(budget: Budget<Nats>) -> Self {
        Self { budget, ..Self::default() }
    }
}

/// Finds the samples that lose the least information, as `suffstat select` does.
///
/// ```
/// use suffstat::{Budget, Nats, mrf::Samples};
///
/// let step = Samples::signal(vec![0.1, 0.0, 0.1, 0.0, 5.0, 5.1, 4.9, 5.0])?;
/// let summary = suffstat::select(&step, Budget::MaxCost(Nats(2.0)))?;
/// assert!(summary.loss().value <= 2.0);
/// # Ok::<(), suffstat::Error>(())
/// ```
///
/// # Errors
/// Options that are out of range or do not suit the samples, or a stop by the observer.
pub fn select(samples: &Samples, options: impl Into<SelectOptions>) -> Result<Summary, Error> {
    let options = options.into();
    match options.misfit {
        StandardMisfit::Quadratic => options.select_on_field(samples),
        _ => options.select_on_levels(samples),
    }
}

impl SelectOptions {
    fn select_on_field(&self, samples: &Samples) -> Result<Summary, Error> {
        let field = self.model.field(samples, &self.observer)?;
        let solved = self.solver().solve(&field, || field.search())?;
        let scores = self.find_scores(&field, &solved, || field.effective_variances())?;
        // The search has found the loss, which spares conditioning on all the samples again.
        let (kept, loss) = (solved.selection.kept(), solved.selection.cost());
        let restoration = in_kind(field.interpolation(), &[])?.keep(kept)?;
        let posterior = field.condition(&field.subset_weights(kept)?)?;
        let graded = Graded {
            parameters: field.parameters(),
            loss,
            mean: posterior.mean(),
            std: posterior.std(),
        };
        let mut summary = Summary::assemble(samples, restoration, graded)?;
        (summary.solved, summary.scores) = (Some(solved), scores);
        Ok(summary)
    }

    fn select_on_levels(&self, samples: &Samples) -> Result<Summary, Error> {
        let Quantised { chain, parameters, levels } =
            quantise(samples, &self.model, self.misfit, &self.observer)?;
        let solved = self.solver().solve(&chain, || chain.search())?;
        // The variance that has the same entropy over that of the noise.
        let as_variance = |entropy: f64| parameters.noise_std.powi(2) * (2.0 * entropy).exp();
        let scores = self.find_scores(&chain, &solved, || {
            Ok(chain.effective_entropies()?.into_iter().map(as_variance).collect())
        })?;
        let restoration =
            in_kind(Interpolation::new(samples), &[])?.keep(solved.selection.kept())?;
        let weights = chain.subset_weights(solved.selection.kept())?;
        let posterior = chain.condition(&weights)?;
        let loss = Loss::new(&chain)?.of_posterior(&weights, &posterior)?;
        let graded = Graded { parameters, loss, mean: posterior.mean(), std: posterior.std() };
        let mut summary = Summary::assemble(samples, restoration, graded)?;
        (summary.solved, summary.scores, summary.levels) = (Some(solved), scores, Some(levels));
        Ok(summary)
    }

    fn solver(&self) -> Solver<'_> {
        let Self { method, search, ref observer, .. } = *self;
        Solver { method, budget: self.budget.into(), search, observer }
    }

    fn find_scores(
        &self,
        model: &impl Model,
        solved: &Solved,
        effective_variances: impl FnOnce() -> Result<Vec<f64>, ModelError>,
    ) -> Result<Option<Vec<f64>>, ModelError> {
        let scores = match (&solved.path, self.method) {
            _ if !self.scores => return Ok(None),
            (Some(path), _) => path.last().weights().to_vec(),
            (None, Method::Direct) => effective_variances()?,
            (None, _) => {
                let weights = model.subset_weights(solved.selection.kept())?;
                let prices = Loss::new(model)?.flip_prices(&weights, &model.condition(&weights)?);
                prices
                    .into_iter()
                    .zip(weights)
                    .map(|(price, weight)| if weight > 0.0 { price } else { f64::NAN })
                    .collect()
            }
        };
        Ok(Some(scores))
    }
}
