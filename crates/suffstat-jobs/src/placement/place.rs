//! Choosing the sensors that predict the rest best.

use serde_json::Value;
use suffstat::{
    Placed, SensorBudget,
    gpis::{History, Scale},
    info::Observer,
    solvers::Selection,
};
use suffstat_io::Table;
use suffstat_plot::{Format, LossFigure};

use super::{PlacementModel, Readings};
use crate::{
    array::Array,
    checks::{Range, at_most_one, in_range},
    error::{Error, Result, bad_data, noting, usage},
    memory::Need,
    message::{Message, Setting, message},
    names::name_of,
    origin::Origin,
    report::{Report, count, figure},
    solver::{Keep, SearchOptions},
};

/// The options of [`place`]. Without a budget, each sensor must explain 1% of the variance.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlaceOptions {
    /// The candidates; all columns of numbers that are not times, if empty.
    pub columns: Vec<String>,
    /// The time column, which is no candidate, or `none`; the evident one unless given.
    pub time: Option<String>,
    /// How many sensors to choose.
    pub keep: Option<Keep>,
    /// Choose as few as can be found whose error on later rows is within this.
    pub max_rmse: Option<f64>,
    /// How the columns' errors are added up: each on its own scale, but on a common one for images and under a bound.
    pub scale: Option<Scale>,
    /// The columns that are measured already. They stay, and count toward the budget.
    pub installed: Vec<String>,
    /// How the solver searches.
    pub search: SearchOptions,
}

/// Chosen sensors, and how they were found.
#[derive(Clone, Debug)]
pub struct Placement {
    model: PlacementModel,
    origin: Origin,
    selection: Selection,
    scale: Scale,
    /// On later rows, on that scale.
    error: f64,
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
    let (table, origin) = (&readings.table, Origin::of(&readings.table));
    noting(|notes| {
        notes.extend_from_slice(table.notes());
        let (columns, values) = history_of(readings, options, notes)?;
        let budget = origin.blame(options.budget(columns.len(), notes))?;
        let installed = options.installed_among(table, &columns, budget)?;
        let scale = options.scale.or(readings.are_images.then_some(Scale::Common));
        let placing = suffstat::PlaceOptions {
            budget,
            scale,
            installed,
            search: options.search,
            observer: observer.clone(),
        };
        let Placed {
            filler,
            selection,
            rmse_without_sensors: spread,
            graded_sufficiency: sufficiency,
            scale,
            relative_rmse,
            fills,
            ..
        } = origin
            .blame(suffstat::place(columns.len(), &values, placing).map_err(in_terms_of_options))?;
        let mut with_fills: Vec<usize> =
            fills.iter().map(|place| columns[place % columns.len()]).collect();
        with_fills.dedup();
        notes.extend(fills.first().map(|&first| {
            message![format!(
                "{} value(s) far from all others, such as {}, were taken for marks of holes in {}",
                count(fills.len()),
                figure(values[first]),
                readings.list(&with_fills)
            )]
        }));
        let sensors: Vec<usize> = filler.sensors().iter().map(|&sensor| columns[sensor]).collect();
        let name = |&column: &usize| {
            if table.has_header() { Value::from(&*table.names()[column]) } else { column.into() }
        };
        let mut report = Report::new(notes);
        report
            .key("rows", table.row_count())
            .key("candidates", columns.len())
            .key("kept", sensors.len())
            .key("sensors", Value::from_iter(sensors.iter().map(name)))
            .key("rmse", filler.rmse())
            .key("rmse_without_sensors", spread)
            .key("relative_rmse", relative_rmse)
            .key("scale", name_of(scale))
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
                match scale {
                    Scale::Each => format!(
                        "{} of each column's std on later rows (RMSE {}; {} with no sensor)",
                        figure(relative_rmse),
                        figure(filler.rmse()),
                        figure(spread)
                    ),
                    Scale::Common => format!(
                        "{} RMSE on later rows; {} with no sensor",
                        figure(filler.rmse()),
                        figure(spread)
                    ),
                },
            )
            .line("Lost", format!("{} nats on average (graded sufficiency)", figure(sufficiency)));
        let names: Vec<_> = columns.iter().map(|&column| table.names()[column].clone()).collect();
        report.key("errors", Value::from_iter(filler.stds().iter().copied()));
        let error = if scale == Scale::Each { relative_rmse } else { filler.rmse() };
        Ok(Placement {
            model: PlacementModel::new(filler, names),
            origin,
            selection,
            scale,
            error,
            report,
        })
    })
}

fn in_terms_of_options(error: suffstat::Error) -> Error {
    let suffstat::Error::RmseOutOfReach { sensors, rmse } = error else { return error.into() };
    let left = format!("{} sensors leave {} on later rows", count(sensors), figure(rmse));
    bad_data![Setting::MaxRmse, " is out of reach: ", left]
}

/// The candidate columns, and their readings row by row.
fn history_of(
    readings: &Readings,
    options: &PlaceOptions,
    notes: &mut Vec<Message>,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let (table, rows) = (&readings.table, readings.table.row_count());
    let mut columns =
        options.columns.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()?;
    if table.ends_with_summary() {
        return Origin::of(table).blame(Err(bad_data![
            "its last row sums up the others, and is no reading; remove it"
        ]));
    }
    columns.sort_unstable();
    columns.dedup();
    if columns.is_empty() {
        columns = readings.candidates(options.time.as_deref(), notes)?;
    }
    Need { bytes: 32.0 * (rows + 512) as f64 * columns.len() as f64, multiplies_matrices: true }
        .check("give fewer rows or columns")?;
    let cells = readings.columns(&columns)?;
    let (read, empty): (Vec<_>, Vec<_>) = columns
        .into_iter()
        .zip(cells)
        .partition(|(_, cells)| cells.iter().any(|cell| !cell.is_nan()));
    if read.is_empty() || rows < History::MIN_ROWS {
        return Origin::of(table).blame(Err(bad_data![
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
    notes.extend((holes > 0).then(|| {
        message![format!(
            "{} hole(s): a column counts, and is relied on, only as often as it was read",
            count(holes)
        )]
    }));
    Ok((columns, values))
}

impl PlaceOptions {
    /// The places of the installed sensors among the `candidates`.
    fn installed_among(
        &self,
        table: &Table,
        candidates: &[usize],
        budget: SensorBudget,
    ) -> Result<Vec<usize>> {
        let place = |name: &String| {
            let absent =
                |_| usage![Setting::Installed, format!(": {name:?} is no candidate with readings")];
            candidates.binary_search(&table.column(name)?).map_err(absent)
        };
        let mut installed = self.installed.iter().map(place).collect::<Result<Vec<_>>>()?;
        installed.sort_unstable();
        installed.dedup();
        match budget {
            SensorBudget::Count(count) if count < installed.len() => Err(usage![
                Setting::Keep,
                " counts the sensors of ",
                Setting::Installed,
                format!(" too, so it must be at least {}", installed.len())
            ]),
            _ => Ok(installed),
        }
    }

    fn budget(&self, candidates: usize, notes: &mut Vec<Message>) -> Result<SensorBudget> {
        let (budget, asked) = match self.keep.map(Keep::checked).transpose()? {
            Some(Keep::Count(asked)) => (SensorBudget::Count(asked), asked),
            Some(Keep::Share(share)) => {
                (SensorBudget::Share(share), (share * candidates as f64).round() as usize)
            }
            _ => (self.max_rmse.map_or(SensorBudget::Auto, SensorBudget::MaxRmse), 0),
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
        Ok(budget)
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
        let installed = filler.sensors().len() - self.selection.kept().len();
        let point = |count: usize, cost: f64| {
            [(installed + count) as f64, (cost / filler.stds().len() as f64).sqrt()]
        };
        let curve: Vec<_> =
            self.selection.curve().iter().map(|one| point(one.count, one.cost)).collect();
        let subtitle = &format!(
            "As the history's covariance expects it. On later rows the chosen sensors left {}.",
            figure(self.error)
        );
        let title = &self.origin.title("error against the number of sensors");
        let chosen = point(self.selection.kept().len(), self.selection.cost().value);
        let cost_label =
            if self.scale == Scale::Each { "RMSE, in each column's stds" } else { "RMSE" };
        let figure = LossFigure {
            title,
            subtitle,
            count_label: "sensors",
            cost_label,
            curve: &curve,
            relaxed: &[],
            chosen,
        };
        Ok(figure.render(format)?)
    }
}
