//! Depth images as rays from a pinhole camera.

use std::path::Path;

use suffstat::gpis::geometry::{DepthImage, depth_noise_stds};
use suffstat_io::{BitDepth, SampleFile, SampleOptions, read_samples};

use super::points::PointInput;
use crate::{
    array::Array,
    checks::{Range, in_range},
    error::{Error, bad_data, usage},
    message::{Setting, message},
    origin::Origin,
};

/// The most columns that a list of points has: coordinates, normal, origin, hit and noise.
pub(super) const WIDEST_POINT: usize = 11;

/// A pinhole camera at the origin that looks along z, with x to the right and y down.
#[derive(Clone, Copy, Debug)]
pub struct DepthCamera {
    /// In pixels, across and down, as is the principal point.
    focal_lengths: [f64; 2],
    principal_point: [f64; 2],
    depth_scale: Option<f64>,
}

impl DepthCamera {
    /// From `fx, fy, cx, cy` in pixels. A pixel's depth along z is its value over `depth_scale`.
    ///
    /// # Errors
    /// There are not four finite numbers, or a focal length or the scale is not above 0.
    pub fn new(intrinsics: &[f64], depth_scale: Option<f64>) -> Result<Self, Error> {
        in_range(&[(Setting::DepthScale, depth_scale, Range::Positive)])?;
        match *intrinsics {
            [fx, fy, cx, cy] if fx.min(fy) > 0.0 && intrinsics.iter().all(|x| x.is_finite()) => {
                Ok(Self { focal_lengths: [fx, fy], principal_point: [cx, cy], depth_scale })
            }
            _ => Err(usage![
                Setting::Intrinsics,
                " takes four finite numbers in pixels, FX,FY,CX,CY, with FX and FY above 0"
            ]),
        }
    }

    fn back_project(&self, column: usize, row: usize, value: f64) -> [f64; 3] {
        let ([fx, fy], [cx, cy]) = (self.focal_lengths, self.principal_point);
        let depth = value / self.depth_scale.unwrap_or(1.0);
        [depth * (column as f64 - cx) / fx, depth * (row as f64 - cy) / fy, depth]
    }

    /// Whether the principal point lies in the middle half of the image, as an uncropped one's does.
    fn is_centred(&self, width: usize, height: usize) -> bool {
        let mut sides = self.principal_point.into_iter().zip([width, height]);
        sides.all(|(centre, side)| (0.25..=0.75).contains(&((centre + 0.5) / side as f64)))
    }
}

impl PointInput {
    /// Reads a grey picture or an H × W array as a [depth image](Self::of_depth).
    ///
    /// # Errors
    /// The file is unreadable or has several channels, or those of [`of_depth`](Self::of_depth).
    pub fn read_depth(path: &Path, camera: &DepthCamera) -> Result<Self, Error> {
        let origin = Origin::file(path);
        let image = match read_samples(path, &SampleOptions::default())? {
            SampleFile::Image(image) if image.channel_count == 1 => image,
            _ => {
                return origin.blame(Err(bad_data![
                    "a depth image has rows and columns of one channel; give the sensor's own \
                     16-bit or floating-point file, not a colour picture"
                ]));
            }
        };
        let depths = Array::new(vec![image.height, image.width], image.values)?;
        let mut points = origin.blame(Self::of_depth(depths, camera))?;
        if image.depth == BitDepth::Eight {
            points.notes.push(message![
                "the depth image has only 8 bits; check that it is not a picture made for viewing"
            ]);
        }
        Ok(Self { origin, ..points })
    }

    /// A ray from the camera to each pixel of an H × W depth image. 0 and NaN are holes. A mixed pixel, which
    /// hangs between the two sides of an outline, is left out.
    ///
    /// # Errors
    /// Another shape, a depth that is negative or infinite, or nothing but holes.
    pub fn of_depth(depths: Array, camera: &DepthCamera) -> Result<Self, Error> {
        let Array { shape, values } = depths;
        let [height, width] = shape[..] else {
            return Err(bad_data![format!("a depth image has the shape H×W, not {shape:?}")]);
        };
        let is_centred = camera.is_centred(width, height);
        if width <= WIDEST_POINT && !is_centred {
            return Err(bad_data![
                format!(
                    "an array of {height}×{width} looks like a list of points, not a depth image; leave out "
                ),
                Setting::Intrinsics
            ]);
        }
        if let Some(pixel) = values.iter().position(|&value| value < 0.0 || value.is_infinite()) {
            let (row, column, value) = (pixel / width, pixel % width, values[pixel]);
            return Err(bad_data![format!(
                "the pixel at row {row}, column {column} has a depth of {value}; write 0 or NaN \
                 for a hole"
            )]);
        }
        let mut pixels: Vec<_> = (0..values.len()).filter(|&pixel| values[pixel] > 0.0).collect();
        if pixels.is_empty() {
            return Err(bad_data!["every pixel is a hole (0 or NaN), so there is no surface"]);
        }
        let (count, mut noise_stds) = (pixels.len(), vec![0.0; values.len()]);
        for (&pixel, std) in pixels.iter().zip(depth_noise_stds(&values, width, &pixels)) {
            noise_stds[pixel] = std;
        }
        let focal_lengths = camera.focal_lengths;
        let image = DepthImage { depths: &values, noise_stds: &noise_stds, width, focal_lengths };
        let is_mixed = image.mixed_pixels();
        pixels.retain(|&pixel| !is_mixed[pixel]);
        let point =
            |&pixel: &usize| camera.back_project(pixel % width, pixel / width, values[pixel]);
        let ends = Array::new(vec![pixels.len(), 3], pixels.iter().flat_map(point).collect())?;
        let mut points = Self::of_array(ends)?.origins(Array::new(vec![3], vec![0.0; 3])?)?;
        if !is_centred {
            points.notes.push(message![
                format!("the principal point is far from the middle of this {width}×{height} image; check that "),
                Setting::Intrinsics,
                " are for this size"
            ]);
        }
        if camera.depth_scale.is_none() && pixels.iter().all(|&pixel| values[pixel].fract() == 0.0)
        {
            points.notes.push(message![
                "took the whole-number pixels as depths; for other units, give the count in one unit as ",
                Setting::DepthScale
            ]);
        }
        let stds = pixels.iter().map(|&pixel| noise_stds[pixel]);
        let likely_noise_stds =
            Some(stds.map(|std| std / camera.depth_scale.unwrap_or(1.0)).collect());
        Ok(Self { mixed_pixels: count - pixels.len(), rows: pixels, likely_noise_stds, ..points })
    }
}
