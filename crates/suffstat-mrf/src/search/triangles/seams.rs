//! The vertices along an image's sides, chosen so that a neighbouring tile chooses the same.

use super::slack;
use crate::{data::Samples, model::interpolation::Kind, search::chain::Corridor};

/// For each side, the fewest pixels whose lines stay within the bounds, and those beside its holes.
pub(super) fn vertices(image: &Samples, bounds: &[f64]) -> Vec<usize> {
    let (width, height) = (image.grid().width(), image.grid().height());
    let rows = [0, height - 1].map(|row| Vec::from_iter(row * width..(row + 1) * width));
    let columns =
        [0, width - 1].map(|column| (0..height).map(|row| row * width + column).collect());
    rows.into_iter().chain(columns).flat_map(|side| along(image, bounds, &side)).collect()
}

fn along(image: &Samples, bounds: &[f64], side: &[usize]) -> Vec<usize> {
    let of_band = |band: &[f64]| side.iter().map(|&pixel| band[pixel]).collect::<Vec<f64>>();
    let bands: Vec<Vec<f64>> = image.channels().map(of_band).collect();
    // The kind of the whole band would depend on more than this side.
    let slack = |(band, &bound): (&Vec<f64>, _)| slack(band, Kind::of_pixels(band, None), bound);
    let slacks: Vec<f64> = bands.iter().zip(bounds).map(slack).collect();
    let ends_a_run = |&place: &usize| {
        let is_hole = |band: &[f64], at: usize| band.get(at).is_none_or(|value| value.is_nan());
        let is_end =
            |band: &Vec<f64>| is_hole(band, place.wrapping_sub(1)) || is_hole(band, place + 1);
        bands.iter().any(|band| !is_hole(band, place) && is_end(band))
    };
    let places: Vec<f64> = (0..side.len()).map(|place| place as f64).collect();
    let (channels, required) =
        (bands.iter().map(Vec::as_slice), (0..side.len()).filter(ends_a_run));
    let fewest = Corridor::new(&places, channels, &slacks, required).fewest();
    fewest.into_iter().map(|place| side[place]).collect()
}
