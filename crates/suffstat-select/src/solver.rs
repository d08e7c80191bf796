//! Any of the three solvers, chosen at run time.

use suffstat_info::{Cavity, Curvature, ModelError, Observer, Search};

use crate::{Budget, Continuation, Direct, Effort, Error, LambdaPath, Prune, Selection};

/// Which solver to run.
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

/// How a solver searches.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchOptions {
    /// How long to search.
    pub effort: Effort,
    /// The seed of the search.
    pub seed: u64,
}

/// A method with its settings.
#[derive(Clone, Copy, Debug)]
pub struct Solver<'a> {
    /// Which solver to run.
    pub method: Method,
    /// How many samples to keep.
    pub budget: Budget,
    /// How to search. [`Method::Direct`] does not search.
    pub search: SearchOptions,
    /// Who watches the progress.
    pub observer: &'a Observer,
}

/// What [`Solver::solve`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solved {
    /// The chosen samples.
    pub selection: Selection,
    /// The relaxed weights that led to them, if the method was the continuation.
    pub path: Option<LambdaPath>,
}

impl Solver<'_> {
    /// [`Prune`] with these settings, for a search that has no model behind it.
    pub fn prune(&self) -> Prune {
        let SearchOptions { effort, seed } = self.search;
        Prune::new(self.budget).effort(effort).seed(seed).observer(self.observer.clone())
    }

    /// Runs the method. `search` makes a search of the model's loss, if the method needs one.
    ///
    /// # Errors
    /// A budget that is out of range or out of reach, a failure of the model, or a stop by the observer.
    pub fn solve<'a>(
        &self,
        model: &(impl Curvature + Cavity),
        search: impl FnOnce() -> Result<Box<dyn Search + Send + 'a>, ModelError>,
    ) -> Result<Solved, Error> {
        let (selection, path) = match self.method {
            Method::Prune => (self.prune().run(&mut search()?)?, None),
            Method::Direct => {
                (Direct::new(self.budget).observer(self.observer.clone()).run(model)?, None)
            }
            Method::Continuation => {
                let rounded = Continuation::rounded_by(self.prune()).run(model, &mut *search()?)?;
                (rounded.selection, Some(rounded.path))
            }
        };
        Ok(Solved { selection, path })
    }
}
