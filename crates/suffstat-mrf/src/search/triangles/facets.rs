//! Whether an image is made of flat facets, as one that was drawn from a mesh is.

use crate::data::Samples;

const PROBES: usize = 2000;
/// A pixel is on a facet if its second differences are below this share of the bound.
const FLAT: f64 = 0.01;

/// Whether most of the pixels on a slope lie in one plane with their neighbours.
pub(super) fn is_faceted(image: &Samples, bounds: &[f64]) -> bool {
    let (width, count) = (image.grid().width(), image.grid().sample_count());
    let inner = (width..count - width).step_by(count / PROBES + 1);
    let inner = inner.filter(|pixel| (1..width - 1).contains(&(pixel % width)));
    let (mut sloped, mut flat) = (0, 0);
    for (band, bound) in image.channels().zip(bounds) {
        for pixel in inner.clone() {
            let pairs = [1, width, width + 1].map(|step| [band[pixel - step], band[pixel + step]]);
            if pairs.iter().any(|[before, after]| (after - before).abs() > FLAT * bound) {
                let is_flat = |[before, after]: &[f64; 2]| {
                    (before + after - 2.0 * band[pixel]).abs() <= FLAT * bound
                };
                (sloped, flat) = (sloped + 1, flat + usize::from(pairs.iter().all(is_flat)));
            }
        }
    }
    2 * flat > sloped
}
