//! A depth image, with its camera.

use super::{mixed_pixels::DepthImage, noise::depth_noise_stds};

/// A pinhole camera at the origin that looks along z, with x to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinhole {
    /// In pixels, across and down. A negative one mirrors its axis, and neither is 0.
    pub focal_lengths: [f64; 2],
    /// The column and the row that lie on its axis.
    pub principal_point: [f64; 2],
}

impl Pinhole {
    /// The point that is seen at a column and a row, at this depth along z.
    #[inline]
    pub fn back_project(&self, [column, row]: [f64; 2], depth: f64) -> [f64; 3] {
        let ([fx, fy], [cx, cy]) = (self.focal_lengths, self.principal_point);
        [depth * (column - cx) / fx, depth * (row - cy) / fy, depth]
    }

    /// The column and the row at which a point is seen, if it lies ahead.
    fn project(&self, point: [f64; 3]) -> Option<[f64; 2]> {
        let place = |axis: usize| {
            self.principal_point[axis] + self.focal_lengths[axis] * point[axis] / point[2]
        };
        (point[2] > 0.0).then(|| [0, 1].map(place))
    }
}

/// The depths that a camera measured at one moment, each with its noise.
#[derive(Clone, Debug)]
pub struct DepthFrame {
    pub(super) camera: Pinhole,
    pub(super) width: usize,
    /// Row by row, with 0 for a hole or a mixed pixel.
    pub(super) depths: Vec<f64>,
    pub(super) noise_stds: Vec<f64>,
    mixed_count: usize,
}

impl DepthFrame {
    /// From depths along z, row by row. One that is not positive and finite is a hole, and so is the rest of a last
    /// row that is cut short.
    ///
    /// Each pixel's noise is estimated from the scatter and the steps of those at about its depth. A *mixed* pixel, which
    /// hangs between the two sides of an outline, is left out.
    pub fn new(mut depths: Vec<f64>, width: usize, camera: Pinhole) -> Self {
        let width = width.max(1);
        depths.resize(depths.len().next_multiple_of(width), 0.0);
        depths
            .iter_mut()
            .for_each(|depth| *depth = if depth.is_normal() { depth.max(0.0) } else { 0.0 });
        let (noise_stds, focal_lengths) =
            (depth_noise_stds(&depths, width), camera.focal_lengths.map(f64::abs));
        let mixed = DepthImage { depths: &depths, noise_stds: &noise_stds, width, focal_lengths }
            .mixed_pixels();
        mixed.iter().for_each(|&pixel| depths[pixel] = 0.0);
        Self { camera, width, depths, noise_stds, mixed_count: mixed.len() }
    }

    /// The width and the height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.depths.len() / self.width]
    }

    /// The number of mixed pixels.
    pub fn mixed_count(&self) -> usize {
        self.mixed_count
    }

    /// The pixels that have a depth, numbered row by row.
    pub fn pixels(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.depths.len()).filter(|&pixel| self.depths[pixel] > 0.0)
    }

    /// What one of those saw, in the camera's frame.
    pub fn point(&self, pixel: usize) -> [f64; 3] {
        let place = [pixel % self.width, pixel / self.width];
        self.camera.back_project(place.map(|x| x as f64), self.depths[pixel])
    }

    /// The std of its depth.
    pub fn noise_std(&self, pixel: usize) -> f64 {
        self.noise_stds[pixel]
    }

    /// The pixel at which a point of the camera's frame is seen and those around it, unless that one has no depth.
    pub fn pixels_toward(&self, point: [f64; 3]) -> Option<impl Iterator<Item = usize> + Clone> {
        let ([width, height], place) = (self.size(), self.camera.project(point)?.map(f64::round));
        let [column, row] = place.map(|x| x as usize);
        let is_inside = place[0] >= 0.0 && place[1] >= 0.0 && column < width && row < height;
        let around = move |at: usize, end: usize| at.saturating_sub(1)..(at + 2).min(end);
        (is_inside && self.depths[row * width + column] > 0.0).then(|| {
            let all = around(row, height)
                .flat_map(move |row| around(column, width).map(move |x| row * width + x));
            all.filter(|&pixel| self.depths[pixel] > 0.0)
        })
    }
}
