//! Budgets, the choice of a solver, and running it on any model.

use std::str::FromStr;

use suffstat::{
    Budget, Effort,
    info::{Cavity, Curvature, ModelError, Observer, Search},
    solvers::{Continuation, Direct, LambdaPath, Prune, Rounded, Selection},
};
use suffstat_plot::{Format, LossFigure};

use crate::{
    error::{Error, Result, usage},
    message::Setting,
    names::Named,
    origin::Origin,
};

/// How many samples to keep. It parses from `N`, `P%` or `auto`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Keep {
    /// This many, at least 1.
    Count(usize),
    /// This share of the valid ones, above 0 and at most 1.
    Share(f64),
    /// As many as are worth ln n nats each.
    Auto,
}

impl Keep {
    /// Parses `N` or `P%`, for a job whose cost is not in nats.
    ///
    /// # Errors
    /// Anything else, or a number that is out of range.
    pub fn size(text: &str) -> Result<Self, Error> {
        match text.strip_suffix('%') {
            Some(percent) => Self::Share(percent.parse().unwrap_or(f64::NAN) / 100.0),
            None => Self::Count(text.parse().unwrap_or(0)),
        }
        .checked()
    }

    fn checked(self) -> Result<Self> {
        match self {
            Self::Count(0) => Err(usage!["expected a count of at least 1, or a share such as 5%"]),
            Self::Share(share) if !(share > 0.0 && share <= 1.0) => {
                Err(usage!["expected a share above 0% and at most 100%"])
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn budget(self) -> Result<Budget> {
        Ok(match self.checked()? {
            Self::Count(count) => Budget::Count(count),
            Self::Share(share) => Budget::Share(share),
            Self::Auto => Budget::Auto,
        })
    }
}

impl FromStr for Keep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "auto" { Ok(Self::Auto) } else { Self::size(text) }
    }
}

/// The solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Drop cheap samples, then exchange: the least loss.
    #[default]
    Prune,
    /// The paper's relaxed weights, then rounded.
    Continuation,
    /// The paper's ranking by effective variance.
    Direct,
}

impl Named for Method {
    const SETTING: Setting = Setting::Method;
    const NAMES: &[(&str, Self)] =
        &[("prune", Self::Prune), ("continuation", Self::Continuation), ("direct", Self::Direct)];
}

/// How a solver searches.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SearchOptions {
    /// How long to search.
    pub effort: Effort,
    /// The seed of the search.
    pub seed: u64,
}

/// A selection, and the relaxed weights that led to it if there were any.
#[derive(Clone, Debug)]
pub(crate) struct Solved {
    pub(crate) selection: Selection,
    pub(crate) path: Option<LambdaPath>,
}

pub(crate) struct Solver<'a> {
    pub(crate) method: Method,
    pub(crate) budget: Budget,
    pub(crate) search: SearchOptions,
    pub(crate) observer: &'a Observer,
}

impl Solver<'_> {
    pub(crate) fn prune(&self) -> Prune {
        let SearchOptions { effort, seed } = self.search;
        Prune::new(self.budget).effort(effort).seed(seed).observer(self.observer.clone())
    }

    pub(crate) fn solve<'a>(
        &self,
        model: &(impl Curvature + Cavity),
        search: impl FnOnce() -> Result<Box<dyn Search + Send + 'a>, ModelError>,
    ) -> Result<Solved> {
        let (SearchOptions { effort, seed }, observer) = (self.search, self.observer.clone());
        Ok(match self.method {
            Method::Prune => Solved { selection: self.prune().run(&mut search()?)?, path: None },
            Method::Direct => Solved {
                selection: Direct::new(self.budget).observer(observer).run(model)?,
                path: None,
            },
            Method::Continuation => {
                let solver =
                    Continuation::new(self.budget).effort(effort).seed(seed).observer(observer);
                let Rounded { path, selection, .. } = solver.run(model, &mut *search()?)?;
                Solved { selection, path: Some(path) }
            }
        })
    }
}

impl Solved {
    /// The loss against the number of samples kept.
    pub(crate) fn draw_losses(&self, origin: &Origin, format: Format) -> Result<Vec<u8>> {
        let curve: Vec<[f64; 2]> = self
            .selection
            .curve()
            .iter()
            .filter(|point| point.count > 0)
            .map(|point| [point.count as f64, point.cost])
            .collect();
        let bounds = self.path.iter().flat_map(|path| {
            let counts =
                path.points().iter().rev().map(|point| point.weights().iter().sum::<f64>().ceil());
            counts.map(|count| [count, path.lower_bound(count as usize)])
        });
        let chosen = [self.selection.kept().len() as f64, self.selection.cost().value];
        Ok(LossFigure::new("loss (nats)", &curve, chosen)
            .title(&origin.title("information lost against samples kept"))
            .subtitle("The subsets that the solver passed through. Only the chosen one was improved by exchange.")
            .relaxed(&bounds.collect::<Vec<_>>())
            .render(format)?)
    }
}
