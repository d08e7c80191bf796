//! `suffstat locate`.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{self as jobs, Array, Error, Files, LocateOptions, Map, Poses, Report};

use super::scan_flags::ScanFlags;
use crate::{
    flags::{self, NumbersOrFile},
    printing, progress,
};

/// Find the pose of some points in a map or on a mesh, with its covariance
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat locate part.stl touches.csv --noise 0.0005 -o pose.csv"
)]
pub(crate) struct Locate {
    /// A saved surface or live map (.json), or a mesh with faces (.ply, .obj, .stl)
    #[arg(value_parser = flags::file(&["json", "ply", "obj", "stl"]))]
    model: PathBuf,
    #[command(flatten)]
    points: ScanFlags,
    /// A pose to start from, from the points' frame to the map's: TX,TY,TZ,QX,QY,QZ,QW, a matrix row by row, X,Y,RADIANS in 2-D, or a file [default: search all poses]
    #[arg(long, value_name = "POSE|FILE", value_parser = flags::numbers_or_file, allow_hyphen_values = true)]
    guess: Option<NumbersOrFile>,
    /// The standard deviation of a point; raised if they scatter more [default: the map's]
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    noise: Option<f64>,
    /// The points are the centres of a ball tip of this radius
    #[arg(long, value_name = "R", value_parser = flags::non_negative, allow_negative_numbers = true)]
    probe_radius: Option<f64>,
    /// Write the pose as a row that --poses and --guess read: .csv, or - for standard output
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(Files::TABLE_EXTENSIONS))]
    pub(crate) output: Option<PathBuf>,
}

impl Locate {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        let inputs = self.points.paths().chain([&self.model]);
        Files::check(
            &self.output,
            inputs.chain(self.guess.iter().filter_map(NumbersOrFile::file)),
        )?;
        let mut options = LocateOptions::default();
        (options.noise, options.probe_radius) = (self.noise, self.probe_radius);
        options.guess = match &self.guess {
            Some(NumbersOrFile::File(path)) => Some(Poses::read(std::slice::from_ref(path))?),
            Some(NumbersOrFile::Numbers(numbers)) => {
                Some(Poses::of_array(Array::new(vec![numbers.len()], numbers.clone())?)?)
            }
            None => None,
        };
        let (points, map) = (self.points.read(Default::default())?, Map::read(&self.model)?);
        let located = jobs::locate(&map, &points, &options, &progress::bar())?;
        printing::finish(located.report(), &self.output, |files| {
            self.output.iter().try_for_each(|path| located.save(files, path))
        })
    }
}
