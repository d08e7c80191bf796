//! `suffstat features`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, FeatureOptions, Files, Report};

use super::input_flags::InputFlags;
use crate::{flags, printing, progress};

/// Find where something happens: a signal's steps, kinks, spikes and changes of spread, or an image's keypoints and edges
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat features log.csv -o found.csv --plot found.png")]
pub(crate) struct Features {
    #[command(flatten)]
    input: InputFlags,
    /// List the strongest N: of an image however weak, of a signal at most those that stand out [default: all that stand out from the noise]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Output")]
    keep: Option<u32>,
    /// Write each feature's place, kind, worth in nats and columns: .csv, or - for standard output
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS), help_heading = "Output")]
    output: Option<PathBuf>,
    /// Write an image's edges: a strength on lines one pixel wide, and 0 elsewhere (.npy, or a float .tif)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["npy", "tif", "tiff"]), help_heading = "Output")]
    edges: Option<PathBuf>,
    /// Draw the data and the features: .png or .svg
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS), help_heading = "Output")]
    plot: Option<PathBuf>,
}

impl Features {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.edges).chain(&self.plot)
    }

    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.paths(), [&self.input.input])?;
        let mut options = FeatureOptions::default();
        options.keep = self.keep.map(|count| count as usize);
        let found = jobs::features(&self.input.read()?, &options, &progress::bar())?;
        printing::finish(found.report(), self.paths(), |files| {
            self.output.iter().try_for_each(|path| found.save(files, path))?;
            self.edges.iter().try_for_each(|path| found.save_edges(files, path))?;
            self.plot.iter().try_for_each(|path| files.picture(path, |format| found.plot(format)))
        })
    }
}
