//! `suffstat sufficiency`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Report, Table, Variable};

use crate::{dialect_flags::HoledFlags, printing, progress};

/// Measure how much a summary of some columns, such as their mean, loses about another column
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat sufficiency readings.csv --state level --feature mean"
)]
pub(crate) struct Sufficiency {
    /// A table with a row for each sample (.csv, .tsv, .txt, .parquet, .npy, or - for standard input)
    table: PathBuf,
    /// The columns that hold what you want to know, by name or number
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',', required = true)]
    state: Vec<String>,
    /// The columns of the feature
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',', required = true)]
    feature: Vec<String>,
    /// The columns that the feature was made from [default: all others]
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',')]
    data: Vec<String>,
    #[command(flatten)]
    form: HoledFlags,
}

impl Sufficiency {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        let table = &Table::read_with(&self.table, &self.form.dialect())?;
        let (state, feature) =
            (Variable::named(table, &self.state)?, Variable::named(table, &self.feature)?);
        let data = match self.data.is_empty() {
            true => Variable::whole(table).without(&state).without(&feature),
            false => Variable::named(table, &self.data)?,
        };
        printing::finish(&jobs::sufficiency(&state, &data, &feature, &progress::bar())?, [], |_| {
            Ok(())
        })
    }
}
