//! The sensors that predict the rest best.

use std::collections::BTreeSet;

use suffstat_gpis::{Filler, History, Scale};
use suffstat_info::Observer;
use suffstat_select::{Budget, Method, SearchOptions, Selection, Solver};

use crate::error::Error;

/// The share of the whole variance that each sensor must explain under [`SensorBudget::Auto`].
const WORTHWHILE: f64 = 0.01;
/// How often a bound on the error is tightened, until held-out rows meet it too.
const TIGHTENINGS: usize = 8;

/// How many sensors to choose, of at most [`History::MAX_SENSORS`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum SensorBudget {
    /// Each must explain 1% of the whole variance.
    #[default]
    Auto,
    /// This many, or all if there are fewer.
    Count(usize),
    /// This share of the candidates, above 0 and at most 1.
    Share(f64),
    /// As few as can be found whose error on later rows is within this, on the [scale](PlaceOptions::scale).
    MaxRmse(f64),
}

/// The options of [`place`]. A budget alone converts to them.
#[derive(Clone, Debug, Default)]
pub struct PlaceOptions {
    /// How many sensors to choose.
    pub budget: SensorBudget,
    /// How the columns' errors are added up: [`Scale::Each`] by default, but [`Scale::Common`] under a bound on them.
    pub scale: Option<Scale>,
    /// The columns that are measured already. They stay, and count toward the budget.
    pub installed: Vec<usize>,
    /// How the solver searches.
    pub search: SearchOptions,
    /// Who watches the progress.
    pub observer: Observer,
}

impl From<SensorBudget> for PlaceOptions {
    fn from(budget: SensorBudget) -> Self {
        Self { budget, ..Self::default() }
    }
}

/// Chosen sensors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placed {
    /// The sensors, and the model that fills in the other columns from them.
    pub filler: Filler,
    /// How those that were not installed were found. Its cost is the expected squared error of all columns together.
    pub selection: Selection,
    /// The root-mean-square error of each column's mean.
    pub rmse_without_sensors: f64,
    /// The scale on which they were chosen.
    pub scale: Scale,
    /// On that scale, the error on later rows over the error with no sensor.
    pub relative_rmse: f64,
    /// Their [graded sufficiency](History::graded_sufficiency), in nats.
    pub graded_sufficiency: f64,
    /// The readings that were taken for [marks of holes](History::fills).
    pub fills: Vec<usize>,
}

/// Chooses the columns from which all are predicted with the least squared error, as `suffstat place` does.
///
/// `rows` holds `columns` past readings for each time in turn. NaN is a hole.
///
/// ```
/// use suffstat::SensorBudget;
///
/// // Thirty places along a string, which swings in two modes.
/// let reading = |t: f64, x: f64| (1.3 * t).sin() * (0.1 * x).sin() + t.cos() * (0.2 * x).sin();
/// let rows: Vec<f64> = (0..3000).map(|i| reading(f64::from(i / 30), f64::from(i % 30))).collect();
/// let placed = suffstat::place(30, &rows, SensorBudget::MaxRmse(0.01))?;
/// assert!(placed.filler.sensors().len() <= 3 && placed.filler.rmse() <= 0.01);
/// # Ok::<(), suffstat::Error>(())
/// ```
///
/// # Errors
/// Those of [`History::new`], or a budget that is out of range or out of reach.
pub fn place(
    columns: usize,
    rows: &[f64],
    options: impl Into<PlaceOptions>,
) -> Result<Placed, Error> {
    let options = options.into();
    let mut history = History::new(columns, rows, &options.observer)?;
    let is_bounded = matches!(options.budget, SensorBudget::MaxRmse(_));
    let scale = options.scale.unwrap_or(if is_bounded { Scale::Common } else { Scale::Each });
    history.set_scale(scale);
    let spread =
        history.pooled(&Vec::from_iter(history.variances().iter().map(|variance| variance.sqrt())));
    let installed = Vec::from_iter(BTreeSet::from_iter(options.installed.iter().copied()));
    let besides = |count: usize| Budget::Count(count.min(columns).saturating_sub(installed.len()));
    let budget = match options.budget {
        SensorBudget::Auto => Budget::Lambda(WORTHWHILE * spread * spread * columns as f64),
        SensorBudget::Count(count) => besides(count),
        SensorBudget::Share(share) if installed.is_empty() => Budget::Share(share),
        SensorBudget::Share(share) => besides((share * columns as f64).round() as usize),
        // The sign is kept, so that the solver refuses a negative bound.
        SensorBudget::MaxRmse(bound) => Budget::MaxCost(bound * bound.abs() * columns as f64),
    };
    let solve = |history: &History, budget| -> Result<_, Error> {
        let PlaceOptions { search, ref observer, .. } = options;
        let solver = Solver { method: Method::Prune, budget, search, observer };
        let selection = solver.prune().run(&mut history.search_beside(&installed)?)?;
        Ok((history.filler(&[&installed, selection.kept()].concat())?, selection))
    };
    let (mut filler, mut selection) = solve(&history, budget)?;
    // The best shrinkage depends on the sensors and they on it, so they are chosen again if it changes.
    if filler.shrinkage() != history.shrinkage() && !filler.sensors().is_empty() {
        history.set_shrinkage(filler.shrinkage())?;
        (filler, selection) = solve(&history, budget)?;
    }
    let error = |filler: &Filler| history.pooled(filler.stds());
    if let SensorBudget::MaxRmse(bound) = options.budget {
        for _ in 0..TIGHTENINGS {
            if error(&filler) <= bound || filler.sensors().len() >= History::MAX_SENSORS {
                break;
            }
            let tighter = 0.999 * selection.cost().value * (bound / error(&filler)).powi(2);
            (filler, selection) = solve(&history, Budget::MaxCost(tighter))?;
        }
        if error(&filler) > bound || error(&filler).is_nan() {
            return Err(Error::RmseOutOfReach {
                sensors: filler.sensors().len(),
                rmse: error(&filler),
            });
        }
    }
    Ok(Placed {
        graded_sufficiency: history.graded_sufficiency(filler.sensors())?,
        rmse_without_sensors: (history.variances().iter().sum::<f64>() / columns as f64).sqrt(),
        relative_rmse: if spread > 0.0 { error(&filler) / spread } else { 0.0 },
        fills: history.fills().to_vec(),
        scale,
        filler,
        selection,
    })
}
