//! An image cut down to about the size at which it is shown.

use image::{Rgb, RgbImage};

use crate::colour_scale::ColourScale;

/// A partition of an image into cells of nearly equal size, each at least one pixel.
#[derive(Clone, Copy)]
pub(crate) struct Cells {
    width: usize,
    height: usize,
    columns: usize,
    rows: usize,
    /// A cell shows its values if they are at least this share of it.
    least_share: f64,
}

impl Cells {
    /// Cells for an image of `width` by `height` pixels, with at most `most` along each side.
    pub(crate) fn new(width: usize, height: usize, most: [usize; 2]) -> Self {
        let count = |pixels: usize, most| pixels.div_ceil(pixels.div_ceil(most));
        Self {
            width,
            height,
            columns: count(width, most[0]),
            rows: count(height, most[1]),
            least_share: 0.5,
        }
    }

    /// Where this share of the image has values, a cell is a hole only if it has far fewer. Sparse samples then show.
    pub(crate) fn with_values_in(self, share: f64) -> Self {
        Self { least_share: 0.5 * share, ..self }
    }

    pub(crate) fn are_pixels(self) -> bool {
        (self.columns, self.rows) == (self.width, self.height)
    }

    /// The mean of each cell's finite values, or NaN if most of the cell is a hole.
    pub(crate) fn means(self, value_of_pixel: impl Fn(usize) -> f64) -> Vec<f64> {
        let part = |index, parts, whole| index * whole / parts..(index + 1) * whole / parts;
        let mean = |cell: usize| {
            let rows = part(cell / self.columns, self.rows, self.height);
            let columns = part(cell % self.columns, self.columns, self.width);
            let area = rows.len() * columns.len();
            let (sum, count) = rows
                .flat_map(|row| columns.clone().map(move |column| row * self.width + column))
                .map(&value_of_pixel)
                .filter(|value| value.is_finite())
                .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
            if count as f64 >= self.least_share * area as f64 {
                sum / count as f64
            } else {
                f64::NAN
            }
        };
        (0..self.columns * self.rows).map(mean).collect()
    }

    /// Colours the cells' values.
    pub(crate) fn paint(self, values: &[f64], scale: ColourScale) -> RgbImage {
        self.image(|cell| scale.colour(values[cell]))
    }

    /// Mixes the cells' red, green and blue values, each as bright as on the grey scale `grey`.
    pub(crate) fn mix(self, planes: &[Vec<f64>; 3], grey: ColourScale) -> RgbImage {
        self.image(|cell| {
            let values = planes.each_ref().map(|plane| plane[cell]);
            if values.iter().any(|value| value.is_nan()) {
                grey.colour(f64::NAN)
            } else {
                Rgb(values.map(|value| grey.colour(value)[0]))
            }
        })
    }

    fn image(self, colour_of_cell: impl Fn(usize) -> Rgb<u8>) -> RgbImage {
        RgbImage::from_fn(self.columns as u32, self.rows as u32, |column, row| {
            colour_of_cell(row as usize * self.columns + column as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_averages_around_holes_unless_they_prevail() {
        let hole = f64::NAN;
        let values = [1.0, 2.0, hole, hole, 6.0, hole, hole, 5.0];
        let means = Cells::new(4, 2, [2, 1]).means(|pixel| values[pixel]);
        assert!(matches!(means[..], [3.0, second] if second.is_nan()), "{means:?}");
    }
}
