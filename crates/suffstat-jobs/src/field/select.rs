//! The samples that lose the least information.

use suffstat::{
    Budget, Summary,
    info::{Cavity, Loss, Model, Observer},
    mrf::{DiscreteChain, GaussianField, StandardMisfit},
};

use super::{
    figure::Purpose,
    footprint::Footprint,
    input::SampleInput,
    model::FieldOptions,
    robust,
    selection::{Selection, noted_budget},
};
use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, noting, usage},
    message::Setting,
    names::Named,
    report::figure,
    solver::{Keep, Method, SearchOptions, Solved, Solver},
};

/// The options of [`select`]. At most one budget may be given; without any, 5% are kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SelectOptions {
    /// A budget: how many samples to keep.
    pub keep: Option<Keep>,
    /// A budget: as few samples as can be found within this loss, in nats.
    pub max_loss: Option<f64>,
    /// A budget: the samples that are worth more than this many nats each.
    pub lambda: Option<f64>,
    /// The solver.
    pub method: Method,
    /// How it searches.
    pub search: SearchOptions,
    /// The model.
    pub model: FieldOptions,
    /// The law of a signal's noise.
    pub misfit: Misfit,
    /// Also find one number for each sample: the price of dropping it if kept (prune), its weight
    /// (continuation), or its effective variance (direct).
    pub scores: bool,
}

/// The law of a signal's noise. All but the first put the signal on a grid of levels, and make
/// `rho` 0 unless it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misfit {
    /// Gaussian.
    #[default]
    Quadratic,
    /// Laplacian.
    Absolute,
    /// Gaussian near the value, and Laplacian far from it.
    Huber,
    /// Student's t.
    Student,
}

impl Named for Misfit {
    const SETTING: Setting = Setting::Misfit;
    const NAMES: &[(&str, Self)] = &[
        ("quadratic", Self::Quadratic),
        ("absolute", Self::Absolute),
        ("huber", Self::Huber),
        ("student", Self::Student),
    ];
}

impl Misfit {
    fn robust(self) -> Option<StandardMisfit> {
        match self {
            Self::Quadratic => None,
            Self::Absolute => Some(StandardMisfit::Absolute),
            Self::Huber => Some(StandardMisfit::huber()),
            Self::Student => Some(StandardMisfit::student()),
        }
    }
}

/// What selecting under one model gave.
struct Chosen {
    solved: Solved,
    summary: Summary,
    scores: Option<Vec<f64>>,
    /// The number of levels, if the signal was put on a grid of them.
    levels: Option<usize>,
}

/// Keeps the samples of a signal or image that lose the least information.
///
/// # Errors
/// Options that are out of range or do not suit the input, or a stop by the observer.
pub fn select(
    input: &SampleInput,
    options: &SelectOptions,
    observer: &Observer,
) -> Result<Selection, Error> {
    noting(|notes| {
        let budget = options.budget()?;
        input.check_memory(&Footprint::SELECT)?;
        let (field, chain) = match options.misfit.robust() {
            None => (options.model.field(input, observer, notes)?, None),
            Some(_) if input.samples.grid().is_lattice() => {
                return input
                    .name
                    .blame(Err(usage![Setting::Misfit, " is for signals, and this is an image"]));
            }
            Some(misfit) => {
                let (field, chain) = robust::chain(input, &options.model, misfit, observer, notes)?;
                (field, Some(chain))
            }
        };
        let budget = noted_budget(budget, input, notes);
        let solver = Solver { method: options.method, budget, search: options.search, observer };
        let Chosen { solved, summary, scores, levels } =
            input.name.blame(options.choose(&field, chain, &solver))?;

        let kept = summary.kept().indices().len();
        if options.keep == Some(Keep::Auto) && !input.samples.grid().is_lattice() {
            notes.push(crate::message::message![
                "the prior's couplings already hold the edges, so few samples are worth their price; `features` lists the changes, and `thin` keeps what restores them"
            ]);
        }
        let mut selection =
            Selection::new(input, Some(field.parameters()), summary, Purpose::Information, notes);
        let report = &mut selection.report;
        if let Some(levels) = levels {
            report
                .key("levels", levels)
                .line("", format!("the loss is that of the signal on a grid of {levels} levels"));
        }
        if let Some(path) = &solved.path {
            let bound = path.lower_bound(kept);
            report
                .key("lambda", path.last().lambda())
                .key("loss_lower_bound", bound)
                .key("relaxed_gap", path.last().gap())
                .line(
                    "Bound",
                    format!("no subset of this size loses less than {} nats", figure(bound)),
                );
        }
        (selection.solved, selection.scores) = (Some(solved), scores);
        Ok(selection)
    })
}

impl SelectOptions {
    fn budget(&self) -> Result<Option<Budget>> {
        let Self { keep, max_loss, lambda, .. } = *self;
        at_most_one(&[
            (Setting::Keep, keep.is_some()),
            (Setting::MaxLoss, max_loss.is_some()),
            (Setting::Lambda, lambda.is_some()),
        ])?;
        in_range(&[
            (Setting::MaxLoss, max_loss, Range::NonNegative),
            (Setting::Lambda, lambda, Range::NonNegative),
        ])?;
        let keep = keep.map(Keep::budget).transpose()?;
        Ok(keep.or(max_loss.map(Budget::MaxCost)).or(lambda.map(Budget::Lambda)))
    }

    fn choose(
        &self,
        field: &GaussianField,
        chain: Option<DiscreteChain>,
        solver: &Solver,
    ) -> Result<Chosen> {
        let Some(chain) = chain else {
            let solved = solver.solve(field, || field.search())?;
            let scores = self.scores(field, &solved, || Ok(field.effective_variances()?))?;
            let summary = Summary::of_selection(field, &solved.selection)?;
            return Ok(Chosen { summary, solved, scores, levels: None });
        };
        let solved = solver.solve(&chain, || chain.search())?;
        // The variance that has the same entropy over that of the noise.
        let as_variance =
            |entropy: f64| field.parameters().noise_std.powi(2) * (2.0 * entropy).exp();
        let scores = self.scores(&chain, &solved, || {
            Ok(chain.effective_entropies()?.into_iter().map(as_variance).collect())
        })?;
        Ok(Chosen {
            summary: Summary::of_discrete(&chain, solved.selection.kept())?,
            solved,
            scores,
            levels: Some(chain.state_count()),
        })
    }

    fn scores(
        &self,
        model: &impl Model,
        solved: &Solved,
        effective_variances: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Option<Vec<f64>>> {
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
