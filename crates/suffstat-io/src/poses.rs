//! Where a sensor stood and how it was turned, in the layouts in which that is written.

use std::path::Path;

use crate::{
    Cause, Dialect, Error, Table, read_array,
    source::{extension, read_text},
    vector_names::Vector,
};

/// The numbers of a rigid motion from a sensor's frame to the world's. Nothing has checked that they are one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WrittenPose {
    /// A translation and a quaternion.
    Quaternion {
        /// x, y and z.
        translation: [f64; 3],
        /// x, y, z and w.
        quaternion: [f64; 4],
    },
    /// The rows of a homogeneous matrix.
    Matrix([[f64; 4]; 4]),
}

const LAST_ROW: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

impl WrittenPose {
    /// The poses in an array, or `None` if it has no such shape.
    ///
    /// A row has `tx ty tz qx qy qz qw`, or the 12 or 16 numbers of a matrix row by row; a time may come first. Matrices
    /// of 4×4 or 3×4, or 3×3 or 2×3 in the plane, may also lie along a first axis, or one below another. Three numbers alone
    /// are x, y and an angle in radians.
    pub fn all_in(shape: &[usize], values: &[f64]) -> Option<Vec<Self>> {
        let ends_each =
            |size: usize, row: &[f64]| values.chunks(size).all(|matrix| matrix.ends_with(row));
        let size = match *shape {
            [3] => {
                let (sin, cos) = values[2].sin_cos();
                return Some(vec![Self::of(&[cos, -sin, values[0], sin, cos, values[1]])?]);
            }
            [_, rows @ 3..=4, 4] => 4 * rows,
            [_, rows @ 2..=3, 3] => 3 * rows,
            [rows, 4] if rows % 4 == 0 && (rows % 3 != 0 || ends_each(16, &LAST_ROW)) => 16,
            [rows, 4] if rows % 3 == 0 => 12,
            [rows, 3] if rows % 3 == 0 && ends_each(9, &LAST_ROW[1..]) => 9,
            [width] | [_, width] if matches!(width, 7 | 8 | 12 | 13 | 16 | 17) => width,
            _ => return None,
        };
        values.chunks(size).map(Self::of).collect()
    }

    fn of(numbers: &[f64]) -> Option<Self> {
        Some(match *numbers {
            [x, y, z, qx, qy, qz, qw] => {
                Self::Quaternion { translation: [x, y, z], quaternion: [qx, qy, qz, qw] }
            }
            [a, b, x, c, d, y] => Self::of(&[a, b, x, c, d, y, 0.0, 0.0, 1.0])?,
            [a, b, x, c, d, y, e, f, w] => {
                Self::Matrix([[a, b, 0.0, x], [c, d, 0.0, y], [0.0, 0.0, 1.0, 0.0], [e, f, 0.0, w]])
            }
            [_, ref rest @ ..] if matches!(rest.len(), 7 | 12 | 16) => Self::of(rest)?,
            _ => match *numbers.as_chunks().0 {
                [a, b, c] => Self::Matrix([a, b, c, LAST_ROW]),
                [a, b, c, d] => Self::Matrix([a, b, c, d]),
                _ => return None,
            },
        })
    }
}

/// Reads a table or an `npy` array of poses in any [layout](WrittenPose::all_in), and has each checked.
///
/// Columns of text are passed over. A header that names a translation and a quaternion may put them in any order.
///
/// # Errors
/// If the file is unreadable or has another layout, or `check` says what is wrong with a pose.
pub fn read_poses<T>(
    path: impl AsRef<Path>,
    check: impl Fn(WrittenPose) -> Result<T, String>,
) -> Result<Vec<T>, Error> {
    let path = path.as_ref();
    let checked = |poses: Vec<WrittenPose>, error: &dyn Fn(usize, Cause) -> Error| {
        let one = |(number, pose)| {
            check(pose).map_err(|problem| error(number, Cause::NotAPose { number, problem }))
        };
        poses.into_iter().enumerate().map(one).collect()
    };
    if extension(path) == "npy" {
        let (shape, values) = read_array(path)?;
        let poses = WrittenPose::all_in(&shape, &values);
        let found = format!("an array of shape {shape:?}");
        return checked(poses.ok_or(Cause::WhichPose { found }.in_file(path))?, &|_, cause| {
            cause.in_file(path)
        });
    }
    let table = match extension(path) == "log" {
        true => {
            // In Redwood's logs, a line of three numbers comes before each matrix.
            let text = read_text(path, None).map_err(|cause| cause.in_file(path))?;
            let lines = text
                .lines()
                .map(|line| if line.split_whitespace().count() == 3 { "" } else { line });
            Table::parse(path, lines.collect::<Vec<_>>().join("\n"), &Dialect::default())?
        }
        false => Table::read(path)?,
    };
    let columns = by_name(table.names()).or_else(|| by_position(&table)).unwrap_or_default();
    let rows = table.row_count();
    let poses = WrittenPose::all_in(&[rows, columns.len()], &numbers(&table, &columns)?)
        .ok_or_else(|| {
            let found =
                format!("{rows} row(s) of the columns {:?}", table.listed(0..table.names().len()));
            table.error(Cause::WhichPose { found })
        })?;
    let rows_each = rows / poses.len().max(1);
    checked(poses, &|number, cause| table.error_at(number * rows_each, cause))
}

/// The shape and the values of an `npy` array, or of a table's columns of numbers.
///
/// # Errors
/// If the file is unreadable or damaged.
pub fn read_numbers(path: impl AsRef<Path>) -> Result<(Vec<usize>, Vec<f64>), Error> {
    if extension(path.as_ref()) == "npy" {
        return read_array(path);
    }
    let table = Table::read(path)?;
    let columns = table.numeric_columns();
    Ok((vec![table.row_count(), columns.len()], numbers(&table, &columns)?))
}

/// Row by row.
fn numbers(table: &Table, columns: &[usize]) -> Result<Vec<f64>, Error> {
    let columns =
        crate::unnamed_columns::numbers(table, columns).map_err(|error| match error.cause {
            Cause::Infinite { place } => {
                let remedy = "where a pose was lost, leave out that and its input";
                Error {
                    cause: Cause::Unsupported { what: format!("the infinity at {place}"), remedy },
                    ..error
                }
            }
            _ => error,
        })?;
    Ok((0..table.row_count())
        .flat_map(|row| columns.iter().map(move |column| column[row]))
        .collect())
}

fn by_name(names: &[String]) -> Option<Vec<usize>> {
    let (quaternions, others): (Vec<_>, Vec<_>) =
        Vector::all(names, 0..names.len()).partition(|vector| vector.scalar_part(names).is_some());
    let ([quaternion], [translation]) = (&quaternions[..], &others[..]) else { return None };
    let scalar = vec![quaternion.scalar_part(names)?];
    Some([translation.select(0..3)?, quaternion.select(0..3)?, scalar].concat())
}

fn by_position(table: &Table) -> Option<Vec<usize>> {
    let columns = table.numeric_columns();
    // A header that puts w elsewhere describes another order.
    let is_scalar = |&column: &usize| table.names()[column].ends_with(['w', 'W']);
    (!columns.iter().rev().skip(1).take(6).any(is_scalar)).then_some(columns)
}
