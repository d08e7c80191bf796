//! The flags that read clouds and depth images.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{Array, DepthCamera, Error, PointInput, PointOptions, Poses, ScanOptions};

use crate::{
    dialect_flags::DialectFlags,
    flags::{self, NumbersOrFile},
};

#[derive(Args)]
pub(super) struct ScanFlags {
    /// Points, with or without outward normals: x,y[,z][,nx,ny[,nz]] in a table, .npy, .xyz, .xyzn, .xyzrgb, .pts, .asc, .ply, .pcd, .obj, .stl, .las or .laz; or a depth image. Several are joined
    #[arg(value_name = "POINTS", required = true)]
    inputs: Vec<PathBuf>,
    /// The coordinate columns, by name or number
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    coords: Vec<String>,
    /// The columns of the outward normal, or `none`
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    normals: Vec<String>,
    /// The columns of where each ray began, or `none` [default: ox,oy,oz]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    origins: Vec<String>,
    /// The column in which 0 marks a ray that ended in free space, or `none` [default: hit]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    hit_column: Option<String>,
    /// A column with each point's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    noise_column: Option<String>,
    /// The inputs are depth images (.png, .tif, .npy) from this camera: FX,FY,CX,CY in pixels, a 3×3 matrix row by row, or a file of either. Repeat it to give each image its own
    #[arg(long, value_name = "FX,FY,CX,CY|FILE", value_parser = flags::numbers_or_file, allow_hyphen_values = true, help_heading = "Input")]
    intrinsics: Vec<NumbersOrFile>,
    /// A pixel's depth is its value over this [default: 1]
    #[arg(long, value_name = "S", requires = "intrinsics", value_parser = flags::positive, allow_negative_numbers = true, help_heading = "Input")]
    depth_scale: Option<f64>,
    /// A pose for each input, from sensor to world: rows `tx ty tz qx qy qz qw`, or matrices as in KITTI's and 7-Scenes' files; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    poses: Vec<PathBuf>,
    #[command(flatten)]
    form: DialectFlags,
}

impl ScanFlags {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs
            .iter()
            .chain(&self.poses)
            .chain(self.intrinsics.iter().filter_map(|one| one.file()))
    }

    /// `others` has the columns that these flags do not name.
    pub(super) fn read(&self, others: PointOptions) -> Result<PointInput, Error> {
        let mut scans = ScanOptions::default();
        scans.columns = PointOptions {
            coords: self.coords.clone(),
            normals: self.normals.clone(),
            origins: self.origins.clone(),
            hit: self.hit_column.clone(),
            noise: self.noise_column.clone(),
            dialect: self.form.dialect(),
            ..others
        };
        for camera in &self.intrinsics {
            scans.cameras.extend(match camera {
                NumbersOrFile::File(path) => DepthCamera::read(path, self.depth_scale)?,
                NumbersOrFile::Numbers(numbers) => DepthCamera::all_in(
                    &Array::new(vec![numbers.len()], numbers.clone())?,
                    self.depth_scale,
                )?,
            });
        }
        scans.poses = (!self.poses.is_empty()).then(|| Poses::read(&self.poses)).transpose()?;
        PointInput::read_scans(&self.inputs, &scans)
    }
}
