//! `suffstat fill`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Error, Files, FillOptions, PerColumn, Report, Restored};

use super::input_flags::{InputFlags, read_guide};
use crate::{flags, printing, progress};

/// Fill the holes of a signal, a raster or sparse depth, with a std for each value
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat fill terrain.tif -o filled.tif --std std.tif --plot fill.png"
)]
pub(crate) struct Fill {
    #[command(flatten)]
    input: InputFlags,
    /// The result: .csv (or - for standard output), .parquet, .npy, or for an image .png or .tif at the input's bit depth
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Restored::EXTENSIONS), help_heading = "Output")]
    output: Option<PathBuf>,
    /// Also write the std of each value's error, which is 0 where it was measured (.npy, .csv, .parquet or a float .tif)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Restored::STD_EXTENSIONS), help_heading = "Output")]
    std: Option<PathBuf>,
    /// Draw the input, the result and the std: .png or .svg
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS), help_heading = "Output")]
    plot: Option<PathBuf>,
    /// An image of the same size that tells of this one, such as the colour view of a depth map
    #[arg(long, value_name = "IMAGE", help_heading = "Model")]
    guide: Option<PathBuf>,
    /// A column comes round with this period, such as dir=360 for degrees; a lone column needs no name
    #[arg(long, value_name = "[NAME=]P", value_parser = str::parse::<PerColumn<f64>>, allow_negative_numbers = true, help_heading = "Model")]
    period: Vec<PerColumn<f64>>,
}

impl Fill {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.std).chain(&self.plot)
    }

    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.paths(), [&self.input.input].into_iter().chain(&self.guide))?;
        let (input, mut options) = (self.input.read()?, FillOptions::default());
        self.output.iter().chain(&self.std).try_for_each(|path| input.check_output(path))?;
        options.guide = read_guide(self.guide.as_deref())?;
        self.period.iter().for_each(|periods| options.period.extend(periods));
        let filled = jobs::fill(&input, &options, &progress::bar())?;
        printing::finish(filled.result().report(), self.paths(), |files| {
            self.output.iter().try_for_each(|path| filled.result().save(files, path))?;
            self.std.iter().try_for_each(|path| filled.result().save_std(files, path))?;
            self.plot.iter().try_for_each(|path| files.picture(path, |format| filled.plot(format)))
        })
    }
}
