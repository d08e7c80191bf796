//! Choosing the sensors that predict the rest best.

use serde_json::Value;
use suffstat::{
    Budget,
    gpis::{Filler, History},
    info::Observer,
    solvers::Selection,
};
use suffstat_plot::{Format, LossFigure};

use super::{PlacementModel, Readings};
use crate::{
    array::Array,
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, bad_data, noting, usage},
    memory::Need,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, count, figure},
    solver::{Keep, Method, SearchOptions, Solver},
};

/// Without a budget, each sensor must explain this share of the whole variance.
const WORTHWHILE: f64 = 0.01;
/// How often a bound on the error is tightened, until held-out rows meet it too.
const TIGHTENINGS: usize = 8;

/// The options of [`place`]. Without a budget, each sensor must explain 1% of the variance.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlaceOptions {
    /// The candidates; all columns of numbers that are not times, if empty.
    pub columns: Vec<String>,
    /// How many sensors to choose.
    pub keep: Option<Keep>,
    /// Choose as few as can be found whose error on held-out rows is within this.
    pub max_rmse: Option<f64>,
    /// How the solver searches.
    pub search: SearchOptions,
}

/// Chosen sensors, and how they were found.
#[derive(Clone, Debug)]
pub struct Placement {
    model: PlacementModel,
    origin: Origin,
    selection: Selection,
    report: Report,
}

/// Chooses the columns of a history from which all are predicted with the least squared error.
///
/// # Errors
/// Under three rows, no column of numbers, over 1,000 sensors, or a stop by the observer.
pub fn place(
    readings: &Readings,
    options: &PlaceOptions,
    observer: &Observer,
) -> Result<Placement, Error> {
    in_range(&[(Setting::MaxRmse, options.max_rmse, Range::NonNegative)])?;
    at_most_one(&[
        (Setting::Keep, options.keep.is_some()),
        (Setting::MaxRmse, options.max_rmse.is_some()),
    ])?;
    let (table, origin) = (&readings.0, readings.0.origin.clone());
    noting(|notes| {
        notes.extend(table.notes());
        let (columns, mut history) = history_of(readings, options, observer, notes)?;
        let (selection, filler) = origin.blame(choose(&mut history, options, observer, notes))?;
        let sensors: Vec<usize> = filler.sensors().iter().map(|&sensor| columns[sensor]).collect();
        let name = |&column: &usize| {
            if table.has_header() { Value::from(&*table.names()[column]) } else { column.into() }
        };
        let spread = (history.variances().iter().sum::<f64>() / columns.len() as f64).sqrt();
        let sufficiency = history.graded_sufficiency(filler.sensors())?;
        let mut report = Report::new(notes);
        report
            .key("rows", table.row_count())
            .key("candidates", columns.len())
            .key("kept", sensors.len())
            .key("sensors", Value::from_iter(sensors.iter().map(name)))
            .key("rmse", filler.rmse())
            .key("rmse_without_sensors", spread)
            .key("graded_sufficiency_nats", sufficiency)
            .key("shrinkage", filler.shrinkage())
            .line(
                "Placed",
                format!(
                    "{} of {} sensors, from {} rows",
                    count(sensors.len()),
                    count(columns.len()),
                    count(table.row_count())
                ),
            )
            .line("Sensors", readings.list(&sensors))
            .line(
                "Error",
                format!(
                    "{} RMSE on held-out rows; {} with no sensor",
                    figure(filler.rmse()),
                    figure(spread)
                ),
            )
            .line("Lost", format!("{} nats on average (graded sufficiency)", figure(sufficiency)));
        let names = columns.iter().map(|&column| table.names()[column].clone()).collect();
        Ok(Placement { model: PlacementModel::new(filler, names), origin, selection, report })
    })
}

/// The candidate columns, and their history.
fn history_of(
    readings: &Readings,
    options: &PlaceOptions,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<(Vec<usize>, History)> {
    let (table, rows) = (&readings.0, readings.0.row_count());
    let mut columns =
        options.columns.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
    if table.ends_with_summary() {
        return table.origin.blame(Err(bad_data![
            "its last row sums up the others, and is no reading; remove it"
        ]));
    }
    columns.sort_unstable();
    columns.dedup();
    if columns.is_empty() {
        columns = readings.candidates(notes);
    }
    Need { bytes: 32.0 * (rows + 512) as f64 * columns.len() as f64, multiplies_matrices: true }
        .check("give fewer rows or columns")?;
    let cells = readings.columns(&columns)?;
    let (read, empty): (Vec<_>, Vec<_>) = columns
        .into_iter()
        .zip(cells)
        .partition(|(_, cells)| cells.iter().any(|cell| !cell.is_nan()));
    if read.is_empty() || rows < History::MIN_ROWS {
        return table.origin.blame(Err(bad_data![
            "a history needs a column of numbers for each sensor, and at least three rows"
        ]));
    }
    let is_constant = |cells: &[f64]| {
        cells.iter().copied().reduce(f64::min) == cells.iter().copied().reduce(f64::max)
    };
    let constant: Vec<_> =
        read.iter().filter(|(_, cells)| is_constant(cells)).map(|(column, _)| *column).collect();
    let empty: Vec<_> = empty.into_iter().map(|(column, _)| column).collect();
    for (what, columns) in
        [("empty, and left out", empty), ("constant, and so tell nothing", constant)]
    {
        notes.extend((!columns.is_empty()).then(|| {
            message![format!(
                "{} column(s) are {what}: {}",
                count(columns.len()),
                readings.list(&columns)
            )]
        }));
    }
    let (columns, cells): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    let values = Array::of_channels(vec![rows], &cells).values;
    let holes = values.iter().filter(|value| value.is_nan()).count();
    notes.extend(
        (holes > 0).then(|| {
            message![format!("{} hole(s) were filled from the other columns", count(holes))]
        }),
    );
    let history = table.origin.blame(History::new_with(columns.len(), &values, observer))?;
    Ok((columns, history))
}

/// The best shrinkage depends on the sensors and they on it, so they are chosen again if it changes.
fn choose(
    history: &mut History,
    options: &PlaceOptions,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<(Selection, Filler)> {
    let candidates = history.variances().len();
    let asked = match options.keep {
        Some(Keep::Count(asked)) => asked,
        Some(Keep::Share(share)) => (share * candidates as f64).round() as usize,
        _ => 0,
    };
    if asked.min(candidates) > History::MAX_SENSORS {
        return Err(usage![
            Setting::Keep,
            format!(" must come to at most {} sensors", count(History::MAX_SENSORS))
        ]);
    }
    notes.extend((asked > candidates).then(|| {
        message![format!("there are only {} candidates, so all are kept", count(candidates))]
    }));
    let mut budget = match (options.keep, options.max_rmse) {
        (_, Some(bound)) => Budget::MaxCost(bound * bound * candidates as f64),
        (None | Some(Keep::Auto), _) => {
            Budget::Lambda(WORTHWHILE * history.variances().iter().sum::<f64>())
        }
        (Some(keep), _) => keep.budget()?,
    };
    let solve = |history: &History, budget| -> Result<_> {
        let solver = Solver { method: Method::Prune, budget, search: options.search, observer };
        let selection = solver.prune().run(&mut history.search())?;
        let filler = history.filler(selection.kept())?;
        Ok((selection, filler))
    };
    let mut best = solve(history, budget)?;
    if best.1.shrinkage() != history.shrinkage() && !best.0.kept().is_empty() {
        history.set_shrinkage(best.1.shrinkage())?;
        best = solve(history, budget)?;
    }
    let Some(bound) = options.max_rmse else { return Ok(best) };
    for _ in 0..TIGHTENINGS {
        if best.1.rmse() <= bound || best.0.kept().len() >= History::MAX_SENSORS {
            break;
        }
        budget = Budget::MaxCost(0.999 * best.0.cost().value * (bound / best.1.rmse()).powi(2));
        best = solve(history, budget)?;
    }
    match best.1.rmse() <= bound {
        true => Ok(best),
        false => Err(bad_data![
            Setting::MaxRmse,
            format!(
                " is out of reach: {} sensors leave {} on held-out rows",
                count(best.0.kept().len()),
                figure(best.1.rmse())
            )
        ]),
    }
}

impl Placement {
    /// The model that fills in the other columns.
    pub fn model(&self) -> &PlacementModel {
        &self.model
    }

    /// The sensors, and the error that they leave.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Draws the error against the number of sensors.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let filler = self.model.filler();
        let point =
            |count: usize, cost: f64| [count as f64, (cost / filler.stds().len() as f64).sqrt()];
        let curve: Vec<_> =
            self.selection.curve().iter().map(|one| point(one.count, one.cost)).collect();
        Ok(LossFigure::new(
            "RMSE",
            &curve,
            point(self.selection.kept().len(), self.selection.cost().value),
        )
        .title(&self.origin.title("error against the number of sensors"))
        .subtitle(&format!(
            "As the history's covariance expects it. On held-out rows the chosen sensors left {}.",
            figure(filler.rmse())
        ))
        .render(format)?)
    }
}
