//! `suffstat score`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use suffstat_io::{Outputs, Table, read_json};

use super::{
    input::{Input, InputFlags, Shape},
    model::ModelFlags,
    outcome::{self, OutputFlags, Purpose},
    source::KeptFile,
};
use crate::{flags, report::Report};

/// Grade anyone's choice of samples
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat score camera.png --kept kept.csv")]
pub(crate) struct Score {
    #[command(flatten)]
    input: InputFlags,
    /// The kept positions, from 0: a table with an `index` column, or `row` and `col`; or a kept .json
    #[arg(long, value_name = "FILE")]
    kept: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Score {
    pub(crate) fn run(&self) -> Result<Report> {
        Outputs::check(
            self.output.paths(),
            [&self.input.input, &self.kept].into_iter().chain(&self.model.guide.path),
        )?;
        let input = self.input.read()?;
        let kept = match &*flags::extension(&self.kept) {
            "json" => stored_positions(&self.kept, &input)?,
            _ => listed_positions(&self.kept, &input)?,
        };
        let field = self.model.field(&input, None)?;
        let summary = suffstat::score(&field, &kept).with_context(|| input.name())?;
        self.output.stage(&input, &summary, Purpose::Information)?.commit()?;
        let mut report = outcome::report(&input, field.parameters(), &summary);
        report.wrote(self.output.paths());
        Ok(report)
    }
}

fn stored_positions(path: &Path, input: &Input) -> Result<Vec<usize>> {
    let kept = read_json::<KeptFile>(path)?.kept;
    ensure!(
        kept.grid() == input.samples.grid(),
        "{}: its samples were not kept from {}",
        path.display(),
        input.name()
    );
    Ok(kept.indices().to_vec())
}

fn listed_positions(path: &Path, input: &Input) -> Result<Vec<usize>> {
    let table = Table::read(path)?;
    let grid = input.samples.grid();
    let is_named = |name: &str| table.column(name).is_ok();
    let by_row_and_column = grid.is_lattice()
        && if table.has_header() { !is_named("index") } else { table.names().len() > 1 };
    let names: &[&str] = if by_row_and_column { &["row", "col"] } else { &["index"] };
    let read = |(place, name): (usize, &&str)| {
        table.numbers(if table.has_header() { table.column(name)? } else { place })
    };
    let columns = names.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;

    let sample_in = |row: usize| -> Result<usize> {
        let whole = |value: f64| match value >= 0.0 && value.fract() == 0.0 {
            true => Ok(value as usize),
            false => bail!("{value} is not a position; positions are whole numbers from 0"),
        };
        let sample = match (&input.shape, whole(columns[0][row])?) {
            (Shape::Signal(signal), index) => signal.sample_of_row(index),
            (Shape::Image(_), index) if !by_row_and_column => {
                Some(index).filter(|&index| index < grid.sample_count())
            }
            (Shape::Image(_), r) => Some(whole(columns[1][row])?)
                .filter(|&c| r < grid.height() && c < grid.width())
                .map(|c| r * grid.width() + c),
        };
        let sample = sample.with_context(|| {
            format!("this position lies outside {}; positions count from 0", input.name())
        })?;
        ensure!(
            !input.samples.values()[sample].is_nan(),
            "this position is a hole in {}, and cannot be kept",
            input.name()
        );
        Ok(sample)
    };
    let place = |row| format!("{}, line {}", path.display(), table.line(row).unwrap_or_default());
    (0..table.row_count()).map(|row| sample_in(row).with_context(|| place(row))).collect()
}
