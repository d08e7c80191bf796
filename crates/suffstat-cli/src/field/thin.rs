//! `suffstat thin`.

use clap::Args;
use suffstat_jobs::{
    self as jobs, Bound, Error, Files, Interpolate, Keep, Kept, Message, PerColumn, Report,
    ThinOptions, Weight,
};

use super::{
    input_flags::{InputFlags, read_guide},
    model_flags::GuideFlag,
    output_flags::OutputFlags,
};
use crate::{flags, interruption, printing, progress, search_flags::SearchFlags};

/// Make a log, a raster or an image smaller, within an error that you choose
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat thin log.csv --max-error 1% --refit-values -o kept.suff --plot thinned.png"
)]
pub(crate) struct Thin {
    #[command(flatten)]
    input: InputFlags,
    /// Keep this many samples, or this share of the valid ones [default: 5%]
    #[arg(long, group = "budget", value_name = "N|P%", value_parser = Keep::size, help_heading = "Budget")]
    keep: Option<Keep>,
    /// Keep as few samples as can be found within this root-mean-square error, in the input's units
    #[arg(long, group = "budget", value_name = "E", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_rmse: Option<f64>,
    /// Keep as few samples as can be found with none restored further off than this: 0.5, or 1% of each column's range, or a list, or NAME=E for some columns
    #[arg(long, group = "budget", value_name = "E[,E…]", value_parser = str::parse::<PerColumn<Bound>>, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_error: Vec<PerColumn<Bound>>,
    /// Keep the least and the greatest value of each channel
    #[arg(long, help_heading = "Budget")]
    keep_extremes: bool,
    /// Count a signal's error for each sample, or for each unit of time
    #[arg(long, value_parser = flags::word::<Weight>(), default_value = "samples", help_heading = "Budget")]
    weight: Weight,
    /// Read a table row by row in bounded memory, and write each kept row to one .csv or - as it settles; Ctrl-C writes the rest
    #[arg(long, requires_all = ["max_error", "output"], help_heading = "Budget")]
    #[arg(conflicts_with_all = ["keep_extremes", "refit_values", "plot", "path", "repeated_times"])]
    stream: bool,
    /// Store the values that restore best, in place of the measured ones; with --max-error, those that take the fewest bytes
    #[arg(long, help_heading = "Restoring")]
    refit_values: bool,
    /// How an image is restored; triangles are also written by -o MESH.ply [default: triangles, or laplace with --guide]
    #[arg(long, value_parser = flags::word::<Interpolate>(), help_heading = "Restoring")]
    interpolate: Option<Interpolate>,
    /// With --max-error, make the meshes of tiles that share a row or a column meet exactly
    #[arg(long, requires = "max_error", conflicts_with = "stream", help_heading = "Restoring")]
    seamless: bool,
    /// A column comes round with this period, such as dir=360 for degrees; a lone column needs no name
    #[arg(long, value_name = "[NAME=]P", value_parser = str::parse::<PerColumn<f64>>, allow_negative_numbers = true, help_heading = "Restoring")]
    period: Vec<PerColumn<f64>>,
    #[command(flatten, next_help_heading = "Restoring")]
    guide: GuideFlag,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
}

impl Thin {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.output.paths(), [&self.input.input].into_iter().chain(&self.guide.path))?;
        let mut options = ThinOptions::default();
        self.max_error.iter().for_each(|bounds| options.max_error.extend(bounds));
        self.period.iter().for_each(|periods| options.period.extend(periods));
        if self.stream {
            return self.stream(&options);
        }
        let input = self.input.read()?;
        options.keep = self.keep;
        options.max_rmse = self.max_rmse;
        options.keep_extremes = self.keep_extremes;
        options.weight = self.weight;
        // The smallest file may keep every pixel, which would make a needlessly large mesh.
        let wants_mesh =
            self.output.paths().any(|path| Kept::is_mesh(path)) && input.signal().is_none();
        options.interpolate = self.interpolate.or(wants_mesh.then_some(Interpolate::Triangles));
        options.seamless = self.seamless;
        options.refit_values = self.refit_values;
        options.guide = read_guide(self.guide.path.as_deref())?;
        options.search = self.search.options();
        let thinned = jobs::thin(&input, &options, &progress::bar())?;
        self.output.finish(&thinned)
    }

    fn stream(&self, options: &ThinOptions) -> Result<Report, Error> {
        let outputs: Vec<_> = self.output.paths().map(|path| &**path).collect();
        let observer = interruption::watch().unwrap_or_else(|error| {
            printing::note(&Message::from(format!("a signal will end this at once: {error}")));
            Default::default()
        });
        let (input, reading) = (&self.input.input, &self.input.options());
        jobs::thin_stream(input, &outputs, reading, options, &observer, &mut printing::note)
    }
}
