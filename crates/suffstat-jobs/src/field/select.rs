//! The samples that lose the least information.

use suffstat::{Budget, Levels, Nats, info::Observer, mrf::StandardMisfit as Misfit};

use super::{
    footprint::Footprint,
    input::SampleInput,
    model::FieldOptions,
    selection::{Selection, note_surplus},
};
use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, noting},
    message::{Message, Setting, message},
    names::Named,
    report::{count, figure},
    solver::{Keep, Method, SearchOptions},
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

impl Named for Misfit {
    const SETTING: Setting = Setting::Misfit;
    const NAMES: &[(&str, Self)] = &[
        ("quadratic", Self::Quadratic),
        ("absolute", Self::Absolute),
        ("huber", Self::huber()),
        ("student", Self::student()),
    ];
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
        let SelectOptions { method, search, misfit, scores, .. } = *options;
        let (model, observer) = (options.model.checked(input, notes)?, observer.clone());
        let asked =
            suffstat::SelectOptions { budget, model, misfit, method, search, scores, observer };
        let summary = input.blame(suffstat::select(&input.samples, asked))?;

        notes.extend(summary.levels().and_then(note_unresolved));
        notes.extend(note_surplus(options.keep, input));
        if options.keep == Some(Keep::Auto) && !input.samples.grid().is_lattice() {
            notes.push(message![
                "the prior's couplings already hold the edges, so few samples are worth their price; `features` lists the changes, and `thin` keeps what restores them"
            ]);
        }
        Ok(Selection::of_summary(input, summary, notes))
    })
}

fn note_unresolved(levels: Levels) -> Option<Message> {
    let estimate = levels.unresolved?;
    Some(message![format!(
        "the {} levels that this length allows cannot resolve the estimates of sigma ({}) and mu ({}), so coarser ones were used",
        count(levels.count),
        figure(estimate.noise_std),
        figure(estimate.smoothness.unwrap_or(f64::NAN)),
    )])
}

impl SelectOptions {
    fn budget(&self) -> Result<Budget<Nats>> {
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
        let bound = max_loss.map(|loss| Budget::MaxCost(Nats(loss)));
        Ok(keep.or(bound).or(lambda.map(Budget::Lambda)).unwrap_or_default())
    }
}
