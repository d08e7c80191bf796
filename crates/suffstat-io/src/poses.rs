//! Where a sensor stood, and how it was turned.

use std::path::Path;

use crate::{Cause, Error, Table, source::extension, vector_names::Vector};

/// How far a quaternion's length may be from 1: enough for components rounded to two decimals.
const LENGTH_TOLERANCE: f64 = 0.01;

/// A rigid motion from a sensor's frame to the world's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    translation: [f64; 3],
    /// x, y, z and w, of unit length.
    quaternion: [f64; 4],
}

impl Pose {
    /// One pose from each row `tx ty tz qx qy qz qw`.
    ///
    /// # Errors
    /// If a number is not finite, or a quaternion's length is not within 1% of 1.
    pub fn of_rows(rows: &[[f64; 7]]) -> Result<Vec<Self>, Cause> {
        let pose = |(row, numbers): (usize, &[f64; 7])| {
            let [tx, ty, tz, quaternion @ ..] = *numbers;
            let length = quaternion.into_iter().fold(0.0, f64::hypot);
            let problem = if !numbers.iter().all(|number| number.is_finite()) {
                "a number is missing or not finite; fill it in".into()
            } else if (length - 1.0).abs() > LENGTH_TOLERANCE {
                format!(
                    "its quaternion has length {length:.4}, not 1; check that the columns are \
                     tx ty tz qx qy qz qw, and normalise it"
                )
            } else {
                let quaternion = quaternion.map(|component| component / length);
                return Ok(Self { translation: [tx, ty, tz], quaternion });
            };
            Err(Cause::NotAPose { row, problem })
        };
        rows.iter().enumerate().map(pose).collect()
    }

    /// A direction of the sensor's frame, in the world's.
    pub fn rotate(&self, vector: [f64; 3]) -> [f64; 3] {
        let [x, y, z, w] = self.quaternion;
        let cross = |[a, b, c]: [f64; 3]| [y * c - z * b, z * a - x * c, x * b - y * a];
        let (once, twice) = (cross(vector), cross(cross(vector)));
        [0, 1, 2].map(|axis| vector[axis] + 2.0 * (w * once[axis] + twice[axis]))
    }

    /// A point of the sensor's frame, in the world's.
    pub fn transform(&self, point: [f64; 3]) -> [f64; 3] {
        let turned = self.rotate(point);
        [0, 1, 2].map(|axis| turned[axis] + self.translation[axis])
    }
}

/// Reads a table or an `npy` array with one row `tx ty tz qx qy qz qw` for each pose.
///
/// An eighth column before those is a time, as in the TUM format, and columns of text are passed
/// over. A header that names the components may put them in any order.
///
/// # Errors
/// If the file is unreadable, has other columns, or a row is not a [pose](Pose::of_rows).
pub fn read_poses(path: impl AsRef<Path>) -> Result<Vec<Pose>, Error> {
    let path = path.as_ref();
    match extension(path).as_str() {
        "npy" => gather(&Table::read_npy(path)?),
        _ => gather(&Table::read(path)?),
    }
}

fn gather(table: &Table) -> Result<Vec<Pose>, Error> {
    let columns = by_name(table.names()).or_else(|| by_position(table)).ok_or_else(|| {
        table.error(Cause::WhichPose { available: table.listed(0..table.names().len()) })
    })?;
    let columns: Vec<_> =
        columns.into_iter().map(|column| table.numbers(column)).collect::<Result<_, _>>()?;
    let rows: Vec<_> =
        (0..columns[0].len()).map(|row| std::array::from_fn(|part| columns[part][row])).collect();
    Pose::of_rows(&rows).map_err(|cause| match cause {
        Cause::NotAPose { row, .. } => table.error_at(row, cause),
        _ => table.error(cause),
    })
}

fn by_name(names: &[String]) -> Option<Vec<usize>> {
    let (quaternions, others): (Vec<_>, Vec<_>) =
        Vector::all(names, 0..names.len()).partition(|vector| vector.scalar_part(names).is_some());
    let ([quaternion], [translation]) = (&quaternions[..], &others[..]) else { return None };
    let scalar = vec![quaternion.scalar_part(names)?];
    Some([translation.select(0..3)?, quaternion.select(0..3)?, scalar].concat())
}

fn by_position(table: &Table) -> Option<Vec<usize>> {
    let numeric = table.numeric_columns();
    let columns = numeric.last_chunk::<7>().filter(|_| numeric.len() <= 8)?;
    // A header that puts w elsewhere describes another order.
    let is_scalar = |&column: &usize| table.names()[column].ends_with(['w', 'W']);
    (!columns[..6].iter().any(is_scalar)).then(|| columns.to_vec())
}
