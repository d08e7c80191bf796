//! `suffstat restore`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use suffstat::mrf::Error;
use suffstat_io::{Outputs, read_json};

use super::{input::read_guide, source::KeptFile};
use crate::{
    flags,
    report::{Report, count},
};

const EXTENSIONS: &[&str] = &["npy", "csv", "png", "tif", "tiff"];

/// Rebuild a signal or image from its kept samples alone
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat restore kept.json -o restored.png")]
pub(crate) struct Restore {
    /// The .json file that `select` or `thin` wrote
    kept: PathBuf,
    /// The result: .npy, .csv, or for an image .png or .tif at the input's bit depth
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(EXTENSIONS))]
    output: PathBuf,
    /// Also write an estimate of each value's error, in the input's units (.npy, .csv, or a float .tif)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["npy", "csv", "tif", "tiff"]))]
    std: Option<PathBuf>,
    /// The guide that the samples were chosen with
    #[arg(long, value_name = "IMAGE")]
    guide: Option<PathBuf>,
    /// Interpolate across the input's holes too
    #[arg(long)]
    fill_holes: bool,
}

impl Restore {
    pub(crate) fn run(&self) -> Result<Report> {
        let paths = || [&*self.output].into_iter().chain(self.std.as_deref());
        Outputs::check(paths(), [&self.kept].into_iter().chain(&self.guide))?;
        let name = || self.kept.display().to_string();
        let (kept, source) = read_json::<KeptFile>(&self.kept)?.open().with_context(name)?;
        let kept = if self.fill_holes { kept.fill_holes() } else { kept };
        let kept = match read_guide(self.guide.as_deref())? {
            Some(guide) => kept.guide(&guide).with_context(name)?,
            None => kept,
        };
        let restored = match kept.restore() {
            Err(error @ Error::MissingGuide) => bail!("{}: {error}; give it with --guide", name()),
            other => other.with_context(name)?,
        };

        let mut outputs = Outputs::new();
        source.write_values(&mut outputs, &self.output, kept.grid(), restored.values())?;
        if let Some(path) = &self.std {
            source.in_floats().write_values(&mut outputs, path, kept.grid(), &kept.std()?)?;
        }
        outputs.commit()?;
        let (samples, used) = (restored.observed_count(), kept.indices().len());
        let mut report = Report::default();
        report.key("samples", samples).key("kept", used);
        report
            .line("Restored", format!("{} samples from {}", count(samples), count(used)))
            .wrote(paths());
        Ok(report)
    }
}
