//! `suffstat restore`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use suffstat_io::{Outputs, read_json};

use super::source::KeptFile;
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
    /// Interpolate across the input's holes too
    #[arg(long)]
    fill_holes: bool,
}

impl Restore {
    pub(crate) fn run(&self) -> Result<Report> {
        Outputs::check([&self.output], [&self.kept])?;
        let name = || self.kept.display().to_string();
        let (kept, source) = read_json::<KeptFile>(&self.kept)?.open().with_context(name)?;
        let kept = if self.fill_holes { kept.without_holes() } else { kept };
        let restored = kept.restore().with_context(name)?;

        let mut outputs = Outputs::new();
        source.write_values(&mut outputs, &self.output, kept.grid(), restored.values())?;
        outputs.commit()?;
        let (samples, used) = (restored.observed_count(), kept.indices().len());
        let mut report = Report::default();
        report.key("samples", samples).key("kept", used);
        report
            .line("Restored", format!("{} samples from {}", count(samples), count(used)))
            .wrote([&*self.output]);
        Ok(report)
    }
}
