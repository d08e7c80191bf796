//! Mixed pixels: those of a depth image that straddle an outline, and so read a depth between the near
//! thing and the far one, where nothing is.

use suffstat_numeric::parallel;

use crate::tuning::{GRAZING, NOISE_BAND, OUTLINE_WIDTH};

/// A depth image, row by row. Depths that are not positive are holes.
#[derive(Clone, Copy, Debug)]
pub(super) struct DepthImage<'a> {
    /// Along the camera's axis.
    pub(super) depths: &'a [f64],
    /// One for each depth, in its units.
    pub(super) noise_stds: &'a [f64],
    /// The pixels in a row.
    pub(super) width: usize,
    /// In pixels: across, and down.
    pub(super) focal_lengths: [f64; 2],
}

/// What lies to one side of a pixel.
struct Side {
    /// From the pixel to the surface there.
    jump: f64,
    noise_std: f64,
    /// From the pixel to the very next.
    first_step: f64,
}

impl DepthImage<'_> {
    /// The pixels that hang between two surfaces, clear of both. One that is nearer than both is a
    /// thin thing, and one in line with either lies on a slope.
    pub(super) fn mixed_pixels(&self) -> Vec<usize> {
        let is_mixed = |&pixel: &usize| {
            (0..2).any(|axis| {
                self.is_steep(pixel, axis)
                    && (1..=OUTLINE_WIDTH).any(|reach| self.hangs(pixel, axis, reach))
            })
        };
        let of_rows = |rows: std::ops::Range<usize>| {
            (rows.start * self.width..rows.end * self.width).filter(is_mixed).collect::<Vec<_>>()
        };
        parallel::by_ranges(self.depths.len() / self.width, 64, &of_rows).flatten().collect()
    }

    /// A quick test that nearly all pixels fail.
    fn is_steep(&self, pixel: usize, axis: usize) -> bool {
        let (own, next) = (self.depths[pixel], self.depths.get(pixel + [1, self.width][axis]));
        next.is_some_and(|next| {
            own > 0.0 && (next - own).abs() * GRAZING * self.focal_lengths[axis] > own
        })
    }

    fn hangs(&self, pixel: usize, axis: usize, reach: isize) -> bool {
        let Some(before) = self.side(pixel, axis, -reach) else { return false };
        let Some(after) = self.side(pixel, axis, reach) else { return false };
        // Mixed pixels would pass their own scatter for noise, so the quieter side tells it.
        let least = self.depths[pixel] / self.focal_lengths[axis] / GRAZING
            + NOISE_BAND * 2f64.sqrt() * before.noise_std.min(after.noise_std);
        before.jump * after.jump < 0.0 && before.first_step.min(after.first_step) > least
    }

    /// The surface that lies `steps` away, unless its slope could carry it to the pixel.
    fn side(&self, pixel: usize, axis: usize, steps: isize) -> Option<Side> {
        let [own, next, surface] =
            [0, steps.signum(), steps].map(|steps| self.neighbour(pixel, axis, steps));
        let (own, next, surface) = (self.depths[own?], next?, surface?);
        let beyond = self.neighbour(surface, axis, steps.signum()).unwrap_or(next);
        let (jump, slope) =
            (self.depths[surface] - own, self.depths[beyond] - self.depths[surface]);
        // A round thing falls away at its outline up to twice as fast as it did just before.
        (jump.abs() > 2.0 * (steps as f64 * slope).abs()).then(|| Side {
            jump,
            noise_std: self.noise_stds[surface],
            first_step: (self.depths[next] - own).abs(),
        })
    }

    fn neighbour(&self, pixel: usize, axis: usize, steps: isize) -> Option<usize> {
        let mut place = [pixel % self.width, pixel / self.width];
        place[axis] = place[axis].checked_add_signed(steps)?;
        let pixel = place[1] * self.width + place[0];
        (place[0] < self.width && *self.depths.get(pixel)? > 0.0).then_some(pixel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mixed(depths: &[f64]) -> Vec<usize> {
        let (noise_stds, focal_lengths) = (&vec![0.003; depths.len()], [200.0; 2]);
        let found = [depths.len(), 1]
            .map(|width| DepthImage { depths, noise_stds, width, focal_lengths }.mixed_pixels());
        assert_eq!(found[0], found[1], "a row and a column");
        found[0].clone()
    }

    #[test]
    fn pixels_between_two_surfaces_are_mixed() {
        assert_eq!(mixed(&[1.0, 1.0, 1.0, 1.4, 2.0, 2.0, 2.0]), [3]);
        assert_eq!(mixed(&[2.0, 2.0, 2.0, 1.7, 1.3, 1.0, 1.0, 1.0]), [3, 4]);
        assert_eq!(mixed(&[1.0, 1.0, 1.5, 3.0, 3.2, 3.4]), [2]);
    }

    #[test]
    fn rods_slopes_ledges_and_the_edges_of_holes_are_not() {
        let floor: Vec<_> = (4..30).map(|row| 40.0 / f64::from(row)).collect();
        let (rod, hole) = ([2.0, 2.0, 1.0, 2.0, 2.0], [1.0, 1.0, 1.5, 0.0, 2.0, f64::NAN]);
        for depths in [&floor[..], &rod, &hole, &[1.0, 1.0, 1.5, 1.5, 2.0, 2.0]] {
            assert_eq!(mixed(depths), [], "{depths:?}");
        }
    }
}
