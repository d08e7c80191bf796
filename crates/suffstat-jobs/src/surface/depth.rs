//! Depth images, from a file or an array, and as rays.

use std::path::Path;

use suffstat::gpis::DepthFrame;
use suffstat_io::{BitDepth, SampleFile, SampleOptions, Scaling, read_samples};

use super::{cameras::DepthCamera, points::PointInput};
use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    message::{Message, Setting, message},
    origin::Origin,
    report::count,
};

/// The most columns that a list of points has: coordinates, normal, origin, hit and noise.
pub(super) const WIDEST_POINT: usize = 11;

/// A depth image, with its camera.
#[derive(Clone, Debug)]
pub struct DepthInput {
    pub(super) origin: Origin,
    pub(super) frame: DepthFrame,
    pub(super) notes: Vec<Message>,
}

impl DepthInput {
    /// Reads a grey picture or an H × W array.
    ///
    /// # Errors
    /// The file is unreadable or has several channels, or those of [`of_array`](Self::of_array).
    pub fn read(path: &Path, camera: &DepthCamera) -> Result<Self, Error> {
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
        let mut input = origin.blame(Self::of_array(depths, camera))?;
        input.notes.extend(image.notes);
        if image.profile.scaling(0) != Scaling::NONE {
            input.notes.push(message![
                "the file's own scale and offset are not applied to depths, and only ",
                Setting::DepthScale,
                " is"
            ]);
        }
        if image.depth == BitDepth::Eight {
            input.notes.push(message![
                "the depth image has only 8 bits; check that it is not a picture made for viewing"
            ]);
        }
        Ok(Self { origin, ..input })
    }

    /// From H × W values. 0 and NaN are holes, and so is 65,535 if it is the greatest of whole numbers.
    ///
    /// # Errors
    /// Another shape, or a depth that is negative or infinite.
    pub fn of_array(depths: Array, camera: &DepthCamera) -> Result<Self, Error> {
        let Array { shape, mut values } = depths;
        let [height, width] = shape[..] else {
            return Err(bad_data![format!("a depth image has the shape H×W, not {shape:?}")]);
        };
        let (is_centred, mut notes) = (camera.is_centred(width, height), Vec::new());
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
        if !is_centred {
            notes.push(message![
                format!("the principal point is far from the middle of this {width}×{height} image; check that "),
                Setting::Intrinsics,
                " are for this size"
            ]);
        }
        let are_whole = values.iter().all(|&value| value.is_nan() || value == value as u64 as f64);
        let greatest = values.iter().copied().fold(0.0, f64::max);
        if are_whole && greatest == f64::from(u16::MAX) {
            let full =
                values.iter_mut().filter(|value| **value == greatest).map(|value| *value = 0.0);
            notes.push(message![format!(
                "took {} pixel(s) of 65,535 as holes, as 16-bit cameras mark them",
                count(full.count())
            )]);
        }
        if are_whole && greatest > 0.0 && camera.depth_scale.is_none() {
            notes.push(message![
                "took the whole-number pixels as depths; for other units, give the count in one unit as ",
                Setting::DepthScale
            ]);
        }
        values.iter_mut().for_each(|value| *value /= camera.depth_scale.unwrap_or(1.0));
        Ok(Self {
            origin: Origin::default(),
            frame: DepthFrame::new(values, width, camera.pinhole),
            notes,
        })
    }

    /// The height and the width.
    pub fn shape(&self) -> Vec<usize> {
        self.frame.size().into_iter().rev().collect()
    }

    /// A ray from the camera to each pixel. A mixed pixel, which hangs between the two sides of an outline, is left out.
    ///
    /// # Errors
    /// There is nothing but holes.
    pub fn points(self) -> Result<PointInput, Error> {
        let Self { origin, frame, notes } = self;
        let pixels: Vec<_> = frame.pixels().collect();
        if pixels.is_empty() {
            return origin
                .blame(Err(bad_data!["every pixel is a hole (0 or NaN), so there is no surface"]));
        }
        let ends = Array::new(
            vec![pixels.len(), 3],
            pixels.iter().flat_map(|&pixel| frame.point(pixel)).collect(),
        )?;
        let points = PointInput::of_array(ends)?.origins(Array::new(vec![3], vec![0.0; 3])?)?;
        let likely_noise_stds = Some(pixels.iter().map(|&pixel| frame.noise_std(pixel)).collect());
        Ok(PointInput {
            origin,
            notes,
            mixed_pixels: frame.mixed_count(),
            rows: pixels,
            likely_noise_stds,
            ..points
        })
    }
}
