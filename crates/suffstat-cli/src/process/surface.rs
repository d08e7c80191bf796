//! `suffstat surface`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{
    self as jobs, Error, Files, FittedSurface, Keep, Method, Report, Shape, SurfaceOptions,
};

use super::{kernel_flags::KernelFlags, point_flags::PointFlags};
use crate::{
    flags, printing, progress,
    search_flags::{SearchFlags, method},
};

/// Fit a curve or surface, with its uncertainty, to touched or scanned points
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat surface touches.csv --keep 100 -o mesh.ply --save model.json --plot mesh.png"
)]
pub(crate) struct SurfaceCommand {
    #[command(flatten)]
    points: PointFlags,
    /// Keep only this many contacts, this share of them, or as many as are worth ln n nats each [default: all]
    #[arg(long, group = "budget", value_name = "N|P%|auto", value_parser = str::parse::<Keep>, help_heading = "Budget")]
    keep: Option<Keep>,
    /// Keep as few contacts as can be found within this loss
    #[arg(long, group = "budget", value_name = "NATS", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_loss: Option<f64>,
    /// The solver that chooses the contacts
    #[arg(long, value_parser = method(), default_value = "prune", help_heading = "Search")]
    method: Method,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    kernel: KernelFlags,
    /// The standard deviation of each component of a unit normal
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    normal_noise: Option<f64>,
    /// Fit one smooth sheet, even where a thin wall or creases would explain the contacts better
    #[arg(long)]
    smooth: bool,
    /// Report the N most informative places to touch next
    #[arg(long, value_name = "N", help_heading = "Output")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=SurfaceOptions::MAX_SUGGESTIONS as i64))]
    suggest: Option<u16>,
    /// Nothing lies below this height along --up, as for an object on a table; the surface is closed there
    #[arg(long, value_name = "H", value_parser = flags::finite, allow_negative_numbers = true)]
    floor: Option<f64>,
    /// The direction that is up. No suggested approach rises, and without --floor none ends below all the contacts [default with --floor: the last axis]
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', value_parser = flags::finite, allow_hyphen_values = true)]
    up: Option<Vec<f64>>,
    /// Suggest only touches within the box that has these low and high corners
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", requires = "suggest", value_delimiter = ',', value_parser = flags::finite, allow_hyphen_values = true, help_heading = "Output")]
    reachable: Option<Vec<f64>>,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// The mesh (.ply, .obj, .stl) or the contours (.csv, .svg); may be repeated
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Shape::EXTENSIONS))]
    output: Vec<PathBuf>,
    /// Cells along the data's longest side [default: follows the spacing of the points]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    resolution: Option<u32>,
    /// Leave out surface whose standard deviation is above this
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    max_std: Option<f64>,
    /// Keep the surface that a one-sided scan only suggests, far from its points
    #[arg(long)]
    whole: bool,
    /// Save the model, for `suffstat query` (.json)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["json"]))]
    save: Option<PathBuf>,
    /// Write the kept contacts, each with its data row in the input and its ray's origin (.csv)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS))]
    save_kept: Option<PathBuf>,
    /// Write each group's refined pose, as rows that --poses reads (.csv)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS))]
    save_poses: Option<PathBuf>,
    /// Draw the surface, coloured by its uncertainty, or a large 2-D scan as a map (.png or .svg)
    #[arg(long, value_name = "FILE", value_parser = flags::file(Files::PICTURE_EXTENSIONS))]
    plot: Option<PathBuf>,
}

impl OutputFlags {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output
            .iter()
            .chain(&self.save)
            .chain(&self.save_kept)
            .chain(&self.save_poses)
            .chain(&self.plot)
    }

    fn write(&self, files: &mut Files, fitted: &FittedSurface) -> Result<(), Error> {
        self.output.iter().try_for_each(|path| fitted.save_shape(files, path))?;
        self.plot.iter().try_for_each(|path| files.picture(path, |format| fitted.plot(format)))?;
        self.save.iter().try_for_each(|path| fitted.model().save(files, path))?;
        self.save_poses.iter().try_for_each(|path| fitted.save_poses(files, path))?;
        self.save_kept.iter().try_for_each(|path| fitted.save_kept(files, path))
    }
}

impl SurfaceCommand {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.paths()
    }

    pub(crate) fn run(&self) -> Result<Report, Error> {
        Files::check(self.output.paths(), self.points.paths())?;
        let points = self.points.read()?;
        self.output
            .output
            .iter()
            .try_for_each(|path| Shape::check_path(points.dimension(), path))?;
        let mut options = self.points.options(points.dimension())?;
        options.keep = self.keep;
        options.max_loss = self.max_loss;
        options.method = self.method;
        options.search = self.search.options();
        options.model = self.kernel.options();
        options.normal_noise = self.normal_noise;
        options.smooth = self.smooth;
        options.suggest = self.suggest.map(usize::from);
        options.access.up.clone_from(&self.up);
        options.access.floor = self.floor;
        options.access.reachable.clone_from(&self.reachable);
        options.trace.resolution = self.output.resolution.map(|cells| cells as usize);
        options.trace.max_std = self.output.max_std;
        options.trace.whole = self.output.whole;
        let fitted = jobs::surface(&points, &options, &progress::bar())?;
        printing::finish(fitted.report(), self.output.paths(), |files| {
            self.output.write(files, &fitted)
        })
    }
}
