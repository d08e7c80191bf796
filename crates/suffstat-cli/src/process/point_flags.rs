//! The flags that read points and say what they are.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{Error, PointInput, PointOptions, SurfaceOptions};

use crate::flags;

#[derive(Args)]
pub(super) struct PointFlags {
    /// Points, with or without outward normals: x,y[,z][,nx,ny[,nz]] in a table, .xyz, .npy, .ply, .pcd or .obj
    #[arg(value_name = "POINTS")]
    input: PathBuf,
    /// The coordinate columns, by name or number
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    coords: Vec<String>,
    /// The columns of the outward normal
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    normals: Vec<String>,
    /// A column with each point's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    noise_column: Option<String>,
    /// The points are the centres of a ball tip of this radius
    #[arg(long, value_name = "R", value_parser = flags::non_negative, allow_negative_numbers = true, help_heading = "Input")]
    probe_radius: Option<f64>,
    /// Where the sensor was, to orient estimated normals
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', value_parser = flags::finite, allow_hyphen_values = true, help_heading = "Input")]
    viewpoint: Vec<f64>,
    /// Ignore the viewpoint in a .pcd file
    #[arg(long, conflicts_with = "viewpoint", help_heading = "Input")]
    no_viewpoint: bool,
    /// Points known to be outside, such as the probe's path
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    free_space: Option<PathBuf>,
    /// The points measure a field in this column; the surface is its level set
    #[arg(long, value_name = "COLUMN", requires = "level", conflicts_with_all = ["normals", "probe_radius", "viewpoint"], help_heading = "Input")]
    value: Option<String>,
    /// The level of that set; inside is where the field is lower
    #[arg(long, value_name = "V", requires = "value", value_parser = flags::finite, allow_negative_numbers = true, help_heading = "Input")]
    level: Option<f64>,
}

impl PointFlags {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.input].into_iter().chain(&self.free_space)
    }

    pub(super) fn read(&self) -> Result<PointInput, Error> {
        let mut options = PointOptions::default().coords(&self.coords).normals(&self.normals);
        if let Some(column) = &self.noise_column {
            options = options.noise_column(column);
        }
        if let Some(column) = &self.value {
            options = options.value_column(column);
        }
        PointInput::read(&self.input, &options)
    }

    /// The options that these flags set, for points of this dimension.
    pub(super) fn options(&self, dimension: usize) -> Result<SurfaceOptions, Error> {
        let read = |path| PointInput::read(path, &PointOptions::default().dimension(dimension));
        let mut options = SurfaceOptions::default();
        options.probe_radius = self.probe_radius;
        options.viewpoint = Some(self.viewpoint.clone()).filter(|given| !given.is_empty());
        options.no_viewpoint = self.no_viewpoint;
        options.free_space = self.free_space.as_deref().map(read).transpose()?;
        options.level = self.level;
        Ok(options)
    }
}
