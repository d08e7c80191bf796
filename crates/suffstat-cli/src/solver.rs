//! The flags that choose a solver, and running it on any model.

use anyhow::Result;
use clap::{Args, ValueEnum};
use suffstat::{
    Budget,
    info::{Cavity, Curvature, ModelError, Search},
    solvers::{Continuation, Direct, LambdaPath, Prune, Rounded, Selection},
};

use crate::{
    plot::{Format, LossFigure},
    progress,
};

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// How long to search
    #[arg(long, value_enum, default_value_t)]
    effort: Effort,
    /// The seed of the search
    #[arg(long, default_value_t, value_name = "N")]
    seed: u64,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Effort {
    Fast,
    #[default]
    Normal,
    Max,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Method {
    /// Drop cheap samples, then exchange: the least loss
    #[default]
    Prune,
    /// The paper's relaxed weights, then rounded
    Continuation,
    /// The paper's ranking by effective variance
    Direct,
}

/// A selection, and the relaxed weights that led to it if there were any.
pub(crate) struct Solved {
    pub(crate) selection: Selection,
    pub(crate) path: Option<LambdaPath>,
}

impl SearchFlags {
    fn effort(&self) -> suffstat::Effort {
        match self.effort {
            Effort::Fast => suffstat::Effort::Fast,
            Effort::Normal => suffstat::Effort::Normal,
            Effort::Max => suffstat::Effort::Max,
        }
    }

    pub(crate) fn prune(&self, budget: Budget) -> Prune {
        Prune::new(budget).effort(self.effort()).seed(self.seed).observer(progress::bar())
    }

    pub(crate) fn solve<'a>(
        &self,
        method: Method,
        budget: Budget,
        model: &(impl Curvature + Cavity),
        search: impl FnOnce() -> Result<Box<dyn Search + Send + 'a>, ModelError>,
    ) -> Result<Solved> {
        Ok(match method {
            Method::Prune => {
                Solved { selection: self.prune(budget).run(&mut search()?)?, path: None }
            }
            Method::Direct => Solved {
                selection: Direct::new(budget).observer(progress::bar()).run(model)?,
                path: None,
            },
            Method::Continuation => {
                let solver = Continuation::new(budget)
                    .effort(self.effort())
                    .seed(self.seed)
                    .observer(progress::bar());
                let Rounded { path, selection, .. } = solver.run(model, &mut *search()?)?;
                Solved { selection, path: Some(path) }
            }
        })
    }
}

impl Solved {
    /// The loss against the number of samples kept.
    pub(crate) fn draw_losses(&self, name: &str, format: Format) -> Result<Vec<u8>> {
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
        let figure = LossFigure {
            title: &format!("{name}: information lost against samples kept"),
            subtitle: "The subsets that the solver passed through. Only the chosen one was improved by exchange.",
            cost_label: "loss (nats)",
            curve: &curve,
            relaxed: &bounds.collect::<Vec<_>>(),
            chosen: [self.selection.kept().len() as f64, self.selection.cost().value],
        };
        figure.render(format)
    }
}
