//! The flags that read points and say what they are.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValue, TypedValueParser},
};
use suffstat_jobs::{CloudFrame, Error, Orientation, PointInput, PointOptions, SurfaceOptions};

use super::scan_flags::ScanFlags;
use crate::flags;

#[derive(Args)]
pub(super) struct PointFlags {
    #[command(flatten)]
    scans: ScanFlags,
    /// Whether to believe the signs of given normals
    #[arg(long, value_parser = orientation(), default_value = "given", help_heading = "Input")]
    orient: Orientation,
    /// The column whose label is shared by the readings of one stroke, press or frame, or `none` [default: group, or else found from the origins and the order of the rows]
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    group_column: Option<String>,
    /// How far each group's pose may be off, as standard deviations; 0 believes the poses [default: estimated where groups overlap]
    #[arg(long, value_name = "S[,RADIANS]", value_delimiter = ',', value_parser = flags::non_negative, allow_hyphen_values = true, help_heading = "Input")]
    pose_noise: Vec<f64>,
    /// The frame of the points in a .pcd file that states a VIEWPOINT [default: as the points show]
    #[arg(long, value_parser = pcd_frame(), help_heading = "Input")]
    pcd_frame: Option<CloudFrame>,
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
}

fn orientation() -> impl TypedValueParser<Value = Orientation> {
    flags::among([
        PossibleValue::new("given").help("Believe them"),
        PossibleValue::new("outward").help("Turn them to the convex side"),
    ])
}

fn pcd_frame() -> impl TypedValueParser<Value = CloudFrame> {
    flags::among([
        PossibleValue::new("sensor").help("Move them by it, as PCL's viewer does"),
        PossibleValue::new("world").help("Leave them; it only places the sensor"),
    ])
}

impl PointFlags {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.scans.paths().chain(&self.free_space)
    }

    pub(super) fn read(&self) -> Result<PointInput, Error> {
        self.scans.read(PointOptions {
            group: self.group_column.clone(),
            value: self.value.clone(),
            ..Default::default()
        })
    }

    /// The options that these flags set, for points of this dimension.
    pub(super) fn options(&self, dimension: usize) -> Result<SurfaceOptions, Error> {
        let read = |path| PointInput::read_places(path, dimension);
        let mut options = SurfaceOptions::default();
        options.probe_radius = self.probe_radius;
        options.viewpoint = Some(self.viewpoint.clone()).filter(|given| !given.is_empty());
        options.no_viewpoint = self.no_viewpoint;
        options.orient = self.orient;
        options.pcd_frame = self.pcd_frame;
        options.pose_noise.clone_from(&self.pose_noise);
        options.free_space = self.free_space.as_deref().map(read).transpose()?;
        options.level = self.level;
        Ok(options)
    }
}
