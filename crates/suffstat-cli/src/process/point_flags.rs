//! The flags that read points and say what they are.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValue, TypedValueParser},
};
use suffstat_jobs::{
    DepthCamera, Error, Orientation, PointInput, PointOptions, Poses, ScanOptions, SurfaceOptions,
};

use crate::{dialect_flags::DialectFlags, flags};

#[derive(Args)]
pub(super) struct PointFlags {
    /// Points, with or without outward normals: x,y[,z][,nx,ny[,nz]] in a table, .npy, .xyz, .xyzn, .xyzrgb, .pts, .asc, .ply, .pcd, .obj, .stl, .las or .laz; or a depth image. Several are joined
    #[arg(value_name = "POINTS", required = true)]
    inputs: Vec<PathBuf>,
    /// The coordinate columns, by name or number
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    coords: Vec<String>,
    /// The columns of the outward normal, or `none`
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    normals: Vec<String>,
    /// Whether to believe the signs of given normals
    #[arg(long, value_parser = orientation(), default_value = "given", help_heading = "Input")]
    orient: Orientation,
    /// The columns of where each ray began, or `none` [default: ox,oy,oz]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = "Input")]
    origins: Vec<String>,
    /// The column in which 0 marks a ray that ended in free space, or `none` [default: hit]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    hit_column: Option<String>,
    /// The column whose label is shared by the readings of one stroke, press or frame, or `none` [default: group, or else found from the origins and the order of the rows]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    group_column: Option<String>,
    /// The inputs are depth images (.png, .tif, .npy) from a camera with these, in pixels
    #[arg(long, value_name = "FX,FY,CX,CY", value_delimiter = ',', value_parser = flags::finite, allow_hyphen_values = true, help_heading = "Input")]
    intrinsics: Vec<f64>,
    /// A pixel's depth is its value over this [default: 1]
    #[arg(long, value_name = "S", requires = "intrinsics", value_parser = flags::positive, allow_negative_numbers = true, help_heading = "Input")]
    depth_scale: Option<f64>,
    /// One row `tx ty tz qx qy qz qw` for each input, from sensor to world
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    poses: Option<PathBuf>,
    /// A column with each point's noise, as a standard deviation
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    noise_column: Option<String>,
    /// The points are the centres of a ball tip of this radius, which suggestions leave room for
    #[arg(long, value_name = "R", value_parser = flags::non_negative, allow_negative_numbers = true, help_heading = "Input")]
    probe_radius: Option<f64>,
    /// Where the sensor was: the origin of all rays
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', value_parser = flags::finite, allow_hyphen_values = true, help_heading = "Input")]
    viewpoint: Vec<f64>,
    /// Start no rays at the viewpoint in a .pcd file, nor at a pose
    #[arg(long, conflicts_with = "viewpoint", help_heading = "Input")]
    no_viewpoint: bool,
    /// Points known to be outside, such as the probe's path
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    free_space: Option<PathBuf>,
    /// The points measure a field in this column; the surface is its level set
    #[arg(long, value_name = "COLUMN", requires = "level", conflicts_with_all = ["normals", "probe_radius", "viewpoint", "origins", "hit_column", "intrinsics"], help_heading = "Input")]
    value: Option<String>,
    /// The level of that set; inside is where the field is lower
    #[arg(long, value_name = "V", requires = "value", value_parser = flags::finite, allow_negative_numbers = true, help_heading = "Input")]
    level: Option<f64>,
    #[command(flatten)]
    form: DialectFlags,
}

fn orientation() -> impl TypedValueParser<Value = Orientation> {
    flags::among([
        PossibleValue::new("given").help("Believe them"),
        PossibleValue::new("outward").help("Turn them to the convex side"),
    ])
}

impl PointFlags {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.poses).chain(&self.free_space)
    }

    pub(super) fn read(&self) -> Result<PointInput, Error> {
        let mut scans = ScanOptions::default();
        scans.columns = PointOptions {
            coords: self.coords.clone(),
            normals: self.normals.clone(),
            origins: self.origins.clone(),
            hit: self.hit_column.clone(),
            group: self.group_column.clone(),
            noise: self.noise_column.clone(),
            value: self.value.clone(),
            dialect: self.form.dialect(),
            ..Default::default()
        };
        if !self.intrinsics.is_empty() {
            scans.camera = Some(DepthCamera::new(&self.intrinsics, self.depth_scale)?);
        }
        scans.poses = self.poses.as_deref().map(Poses::read).transpose()?;
        PointInput::read_scans(&self.inputs, &scans)
    }

    /// The options that these flags set, for points of this dimension.
    pub(super) fn options(&self, dimension: usize) -> Result<SurfaceOptions, Error> {
        let read = |path| PointInput::read_places(path, dimension);
        let mut options = SurfaceOptions::default();
        options.probe_radius = self.probe_radius;
        options.viewpoint = Some(self.viewpoint.clone()).filter(|given| !given.is_empty());
        options.no_viewpoint = self.no_viewpoint;
        options.orient = self.orient;
        options.free_space = self.free_space.as_deref().map(read).transpose()?;
        options.level = self.level;
        Ok(options)
    }
}
