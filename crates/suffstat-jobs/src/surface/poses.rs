//! Moving each input from its sensor's frame to the world's.

use std::path::PathBuf;

use suffstat::gpis::{
    Pose,
    geometry::vector::{norm, resized, sub},
};
use suffstat_io::{Cause, WrittenPose, read_poses};

use super::points::PointInput;
use crate::{
    array::{Array, Columns},
    error::{Error, Result, bad_data},
    message::Setting,
    origin::Origin,
};

/// The cosine of the steepest tilt, about 2.5°, at which a 2-D scan is laid flat.
const LEVEL_COSINE: f64 = 0.999;
/// A matrix's last row is written exactly, or to single precision.
const LAST_ROW_ERROR: f64 = 1e-5;

/// One pose for each input, from sensor to world.
#[derive(Clone, Debug)]
pub struct Poses {
    origin: Origin,
    poses: Vec<Pose<3>>,
}

/// The pose, or what is wrong with it.
pub(super) fn checked(written: WrittenPose) -> Result<Pose<3>, String> {
    let (pose, numbers, problem) = match written {
        WrittenPose::Quaternion { translation, quaternion } => {
            let problem = format!(
                "its quaternion has length {:.4}, not 1; check that the columns are tx ty tz qx qy qz qw, and normalise it",
                norm(quaternion)
            );
            (
                Pose::of_quaternion(translation, quaternion),
                [&translation[..], &quaternion].concat(),
                problem,
            )
        }
        WrittenPose::Matrix(rows @ [a, b, c, last]) => {
            let pose = Pose::new([a, b, c].map(resized), [a, b, c].map(|row| row[3]));
            match norm(sub(last, [0.0, 0.0, 0.0, 1.0])) <= LAST_ROW_ERROR {
                true => (pose, rows.concat(), "its matrix scales, shears or mirrors; give a rotation and a translation, row by row".into()),
                false => (None, rows.concat(), "its matrix does not end in a row of zeros and 1; if it was written column by column, transpose it".into()),
            }
        }
    };
    match numbers.iter().all(|number| number.is_finite()) {
        true => pose.ok_or(problem),
        false => Err(
            "a number is missing or not finite; fill it in, or leave out the pose and its input"
                .into(),
        ),
    }
}

/// A pose in the points' own dimension.  In the plane it must be a turn about z.
fn in_dimension<const D: usize>(pose: &Pose<3>) -> Option<Pose<D>> {
    let rotation = pose.rotation();
    let is_level = D == 3 || rotation[2][2] >= LEVEL_COSINE;
    Pose::new(std::array::from_fn(|row| resized(rotation[row])), resized(pose.translation()))
        .filter(|_| is_level)
}

/// The columns `tx ty tz qx qy qz qw`, which read back as poses.
pub(super) fn push_poses(columns: &mut Columns, poses: &[Pose<3>]) {
    columns.push_vectors("t", 3, &poses.iter().flat_map(Pose::translation).collect::<Vec<_>>());
    for (part, name) in ["qx", "qy", "qz", "qw"].into_iter().enumerate() {
        columns.push(name, poses.iter().map(|pose| pose.quaternion()[part]));
    }
}

/// Homogeneous matrices of this dimension, along a first axis.
pub(super) fn matrices(poses: &[Pose<3>], dimension: usize) -> Array {
    let kept = |index: usize| if index < dimension { index } else { 3 };
    let entries = |pose: &Pose<3>| {
        let rows = pose.matrix();
        (0..=dimension)
            .flat_map(|i| (0..=dimension).map(move |j| [i, j].map(kept)))
            .map(move |[i, j]| rows[i][j])
    };
    Array {
        shape: vec![poses.len(), dimension + 1, dimension + 1],
        values: poses.iter().flat_map(entries).collect(),
    }
}

impl Poses {
    /// Reads the poses of these files in turn, in any [layout](WrittenPose::all_in).
    ///
    /// # Errors
    /// A file is unreadable or has another layout, or holds what is no rigid motion.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let poses: Vec<_> =
            paths.iter().map(|path| read_poses(path, checked)).collect::<Result<_, _>>()?;
        let origin = match paths {
            [path] => Origin::file(path),
            _ => Origin::default(),
        };
        Ok(Self { origin, poses: poses.concat() })
    }

    /// From an array in any [layout](WrittenPose::all_in).
    ///
    /// # Errors
    /// Another shape, or what is no rigid motion.
    pub fn of_array(poses: Array) -> Result<Self, Error> {
        let refusal = |cause: Cause| bad_data![cause.to_string()];
        let found = format!("an array of shape {:?}", poses.shape);
        let written = WrittenPose::all_in(&poses.shape, &poses.values)
            .ok_or(refusal(Cause::WhichPose { found }))?;
        let pose = |(number, pose)| {
            checked(pose).map_err(|problem| refusal(Cause::NotAPose { number, problem }))
        };
        Ok(Self {
            origin: Origin::default(),
            poses: written.into_iter().enumerate().map(pose).collect::<Result<_>>()?,
        })
    }

    /// The only pose, for an option that takes one.
    pub(super) fn single<const D: usize>(&self, setting: Setting) -> Result<Pose<D>> {
        self.origin.blame(match &self.poses[..] {
            [pose] => in_dimension(pose)
                .ok_or_else(|| bad_data![setting, " tilts 2-D points out of their plane"]),
            all => Err(bad_data![setting, format!(" takes one pose, not {}", all.len())]),
        })
    }

    pub(super) fn check_count(&self, inputs: usize) -> Result<()> {
        if self.poses.len() == inputs {
            return Ok(());
        }
        self.origin.blame(Err(bad_data![
            format!("there are {} pose(s) for {inputs} input(s); ", self.poses.len()),
            Setting::Poses,
            " needs one for each input, in their order"
        ]))
    }

    pub(super) fn apply(&self, inputs: &mut [PointInput]) -> Result<()> {
        self.check_count(inputs.len())?;
        for (number, (input, pose)) in inputs.iter_mut().zip(&self.poses).enumerate() {
            if input.frames.iter().any(|frame| frame.pose.is_some()) {
                return Err(bad_data![format!("input {number} has been moved by a pose already")]);
            }
            for frame in 0..input.frames.len() {
                self.origin.blame(
                    input
                        .move_frame(frame, pose)
                        .map_err(|error| error.at(format!("pose {number}"))),
                )?;
            }
        }
        Ok(())
    }
}

impl PointInput {
    /// Gives one of the inputs that were joined its pose.
    pub(super) fn move_frame(&mut self, frame: usize, pose: &Pose<3>) -> Result<()> {
        let dimension = self.dimension();
        if dimension == 2 && pose.rotation()[2][2].abs() < LEVEL_COSINE {
            return Err(bad_data![
                "it tilts 2-D points out of their plane; turn them about z only, with qx = qy = 0, or give them a z"
            ]);
        }
        let points = self.points_of(frame);
        let numbers = points.start * dimension..points.end * dimension;
        for points in [&mut self.coordinates].into_iter().chain(&mut self.ray_origins) {
            map_vectors(&mut points[numbers.clone()], dimension, |point| pose.apply(point));
        }
        if let Some(normals) = &mut self.normals {
            map_vectors(&mut normals[numbers], dimension, |normal| pose.rotate(normal));
        }
        self.frames[frame].pose = Some(*pose);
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
