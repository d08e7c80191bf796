//! The cameras of depth images, in the layouts in which they are written.

use std::path::Path;

use suffstat::gpis::Pinhole;
use suffstat_io::{read_json, read_numbers};

use crate::{
    array::Array,
    checks::{Range, in_range},
    error::{Error, Result, usage},
    files::extension,
    message::Setting,
    origin::Origin,
};

/// A pinhole camera, and the units of its depths.
#[derive(Clone, Copy, Debug)]
pub struct DepthCamera {
    pub(super) pinhole: Pinhole,
    pub(super) depth_scale: Option<f64>,
}

#[derive(serde::Deserialize)]
struct Open3dCamera {
    /// Column by column.
    intrinsic_matrix: [f64; 9],
}

impl DepthCamera {
    /// The cameras in an array. Each is `fx, fy, cx, cy` in pixels, or a 3×3 matrix, which may be padded with zeros to
    /// 3×4 or 4×4. Several lie along a first axis, or one below another. A pixel's depth along z is its value over `depth_scale`.
    ///
    /// # Errors
    /// Another shape, a number that is not finite, a skew, a focal length of 0, or a scale that is not above 0.
    pub fn all_in(intrinsics: &Array, depth_scale: Option<f64>) -> Result<Vec<Self>, Error> {
        in_range(&[(Setting::DepthScale, depth_scale, Range::Positive)])?;
        let values = &intrinsics.values;
        let size = match intrinsics.shape[..] {
            [rows @ 3..=4, 4] if values[1] == 0.0 => 4 * rows,
            [_, rows @ 3..=4, columns @ 3..=4] => rows * columns,
            [_, 3] => 9,
            [size] | [_, size] => size.max(1),
            _ => 1,
        };
        let cameras = values
            .chunks(size)
            .map(|numbers| Some(Self { pinhole: pinhole(numbers)?, depth_scale }));
        cameras.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()).ok_or_else(|| {
            usage![
                Setting::Intrinsics,
                " takes four finite numbers in pixels, FX,FY,CX,CY, with FX above 0 and FY not 0, or the matrix with the rows \
                 FX,0,CX and 0,FY,CY and 0,0,1"
            ]
        })
    }

    /// [`all_in`](Self::all_in) a table, an `.npy` file, or Open3D's `.json`.
    ///
    /// # Errors
    /// The file is unreadable, or those of [`all_in`](Self::all_in).
    pub fn read(path: &Path, depth_scale: Option<f64>) -> Result<Vec<Self>, Error> {
        let (shape, values) = match extension(path) == "json" {
            true => {
                let Open3dCamera { intrinsic_matrix } = read_json(path)?;
                (
                    vec![3, 3],
                    [0, 3, 6, 1, 4, 7, 2, 5, 8].map(|entry| intrinsic_matrix[entry]).into(),
                )
            }
            false => read_numbers(path)?,
        };
        Origin::file(path).blame(Self::all_in(&Array::new(shape, values)?, depth_scale))
    }

    /// The camera of one of so many depth images, from one for all or one for each.
    ///
    /// # Errors
    /// Any other number of cameras.
    pub fn of_image(cameras: &[Self], image: usize, count: usize) -> Result<Self, Error> {
        match cameras {
            [one] => Ok(*one),
            all if all.len() == count && image < count => Ok(all[image]),
            all => Err(usage![
                Setting::Intrinsics,
                format!(
                    " has {} cameras for {count} depth image(s); give one for all, or one for each",
                    all.len()
                )
            ]),
        }
    }

    /// Whether the principal point lies in the middle half of the image, as an uncropped one's does.
    pub(super) fn is_centred(&self, width: usize, height: usize) -> bool {
        let mut sides = self.pinhole.principal_point.into_iter().zip([width, height]);
        sides.all(|(centre, side)| (0.25..=0.75).contains(&((centre + 0.5) / side as f64)))
    }
}

fn pinhole(numbers: &[f64]) -> Option<Pinhole> {
    match *numbers {
        [fx, fy, cx, cy]
        | [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
        | [fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0]
        | [fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]
            if fx > 0.0 && fy != 0.0 && numbers.iter().all(|x| x.is_finite()) =>
        {
            Some(Pinhole { focal_lengths: [fx, fy], principal_point: [cx, cy] })
        }
        _ => None,
    }
}
