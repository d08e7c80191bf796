//! `suffstat restore`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{
    self as jobs, Curve, Error, Files, Kept, Places, Report, RestoreOptions, Restored,
};

use super::input_flags::read_guide;
use crate::{dialect_flags::DialectFlags, flags, printing, progress};

/// Rebuild a signal or image from its kept samples alone
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat restore kept.json -o restored.png")]
pub(crate) struct Restore {
    /// The .suff or .json file that `select` or `thin` wrote; with --at, also the .csv
    kept: PathBuf,
    /// The result: .csv (or - for standard output), .parquet, .npy, or for an image .png or .tif at the input's bit depth
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Restored::EXTENSIONS))]
    output: PathBuf,
    /// Also write an estimate of each value's error, in the input's units (.npy, .csv, or a float .tif)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Restored::STD_EXTENSIONS))]
    std: Option<PathBuf>,
    /// The guide that the samples were chosen with
    #[arg(long, value_name = "IMAGE")]
    guide: Option<PathBuf>,
    /// Interpolate across the input's holes too
    #[arg(long)]
    fill_holes: bool,
    /// Restore a signal at the times in this table instead, to a .csv with each value and its std
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["std", "guide"])]
    at: Option<PathBuf>,
    #[command(flatten)]
    form: DialectFlags,
}

impl Restore {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.output].into_iter().chain(&self.std)
    }

    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.paths(), [&self.kept].into_iter().chain(&self.guide).chain(&self.at))?;
        if let Some(times) = &self.at {
            let curve = Curve::read(&self.kept, &self.form.dialect(), self.fill_holes)?;
            let answers =
                curve.at(&Places::File(times.clone(), self.form.dialect()), &progress::bar())?;
            return printing::finish(answers.report(), self.paths(), |files| {
                answers.save(files, &self.output)
            });
        }
        let kept = Kept::read(&self.kept)?;
        let mut options = RestoreOptions::default();
        options.guide = read_guide(self.guide.as_deref())?;
        options.fill_holes = self.fill_holes;
        options.std = self.std.is_some();
        let restored = jobs::restore(&kept, &options, &progress::bar())?;
        printing::finish(restored.report(), self.paths(), |files| {
            restored.save(files, &self.output)?;
            self.std.iter().try_for_each(|path| restored.save_std(files, path))
        })
    }
}
