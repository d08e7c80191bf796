//! Moving each input from its sensor's frame to the world's.

use std::path::Path;

use suffstat_io::{Pose, read_poses};

use super::points::PointInput;
use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    message::Setting,
    origin::Origin,
};

/// The cosine of the steepest tilt, about 2.5°, at which a 2-D scan is laid flat. It shrinks by as much.
const LEVEL_COSINE: f64 = 0.999;

/// One pose for each input, from sensor to world.
#[derive(Clone, Debug)]
pub struct Poses {
    origin: Origin,
    poses: Vec<Pose>,
}

impl Poses {
    /// Reads rows `tx ty tz qx qy qz qw`, with or without a time before them.
    ///
    /// # Errors
    /// The file is unreadable or has other columns, or a quaternion is not of unit length.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { origin: Origin::file(path), poses: read_poses(path)? })
    }

    /// Rows `tx ty tz qx qy qz qw`, of shape N × 7, or N × 8 with a time first.
    ///
    /// # Errors
    /// Another shape, a number that is not finite, or a quaternion that is not of unit length.
    pub fn of_array(poses: Array) -> Result<Self, Error> {
        let ([width @ 7..=8] | [_, width @ 7..=8]) = poses.shape[..] else {
            return Err(bad_data![format!("poses have the shape N×7, not {:?}", poses.shape)]);
        };
        let rows: Vec<_> =
            poses.values.chunks(width).filter_map(<[f64]>::last_chunk).copied().collect();
        let poses = Pose::of_rows(&rows).map_err(|cause| bad_data![cause.to_string()])?;
        Ok(Self { origin: Origin::default(), poses })
    }

    pub(super) fn check_count(&self, inputs: usize) -> Result<()> {
        if self.poses.len() == inputs {
            return Ok(());
        }
        self.origin.blame(Err(bad_data![
            format!("there are {} pose(s) for {inputs} input(s); ", self.poses.len()),
            Setting::Poses,
            " needs one row for each input, in their order"
        ]))
    }

    pub(super) fn apply(&self, inputs: &mut [PointInput]) -> Result<()> {
        self.check_count(inputs.len())?;
        for (row, (input, pose)) in inputs.iter_mut().zip(&self.poses).enumerate() {
            let dimension = input.dimension();
            if dimension == 2 && pose.rotate([0.0, 0.0, 1.0])[2].abs() < LEVEL_COSINE {
                return self.origin.blame(Err(bad_data![format!(
                    "data row {row} tilts 2-D points out of their plane; turn them about z only, \
                     with qx = qy = 0, or give them a z"
                )]));
            }
            if input.frames.iter().any(|frame| frame.pose.is_some()) {
                return Err(bad_data![format!("input {row} has been moved by a pose already")]);
            }
            for points in [&mut input.coordinates].into_iter().chain(&mut input.ray_origins) {
                map_vectors(points, dimension, |point| pose.transform(point));
            }
            if let Some(normals) = &mut input.normals {
                map_vectors(normals, dimension, |normal| pose.rotate(normal));
            }
            input.frames.iter_mut().for_each(|frame| frame.pose = Some(*pose));
        }
        Ok(())
    }
}

/// 2-D vectors lie in the plane z = 0.
pub(super) fn map_vectors(flat: &mut [f64], dimension: usize, map: impl Fn([f64; 3]) -> [f64; 3]) {
    for vector in flat.chunks_exact_mut(dimension) {
        let mut spatial = [0.0; 3];
        spatial[..dimension].copy_from_slice(vector);
        vector.copy_from_slice(&map(spatial)[..dimension]);
    }
}
