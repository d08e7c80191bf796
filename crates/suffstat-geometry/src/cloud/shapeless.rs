//! Telling points that fill a volume from points on a surface.

use suffstat_numeric::{parallel, quantile};

use super::point::CloudPoint;
use crate::tuning::{LARGE_SAMPLE, MAX_FOOTPRINT, NEIGHBOURS, PROBES, SAMPLE_OF_VOLUME, VOLUME};
use crate::{Neighbours, Plane, sample};

/// Whether no tenth of the points lies flat among its neighbours, however many of those are taken. Noise
/// fills a small neighbourhood and a shape a large one, but a surface is flat at some size between.
pub fn are_shapeless<const D: usize>(points: &[CloudPoint<D>]) -> bool {
    if points.len() < SAMPLE_OF_VOLUME {
        return false;
    }
    let few: Vec<_> = sample(points, LARGE_SAMPLE).iter().map(|one| one.point).collect();
    let (tree, probes) = (Neighbours::new(&few), sample(&few, PROBES));
    let sizes = std::iter::successors(Some(2 * NEIGHBOURS), |size| Some(2 * size));
    sizes.take_while(|&size| size <= (2 * MAX_FOOTPRINT).min(few.len() / 4)).all(|size| {
        let roughness = parallel::map(&probes, |&point| {
            let near = tree.k_nearest(point, size);
            Plane::through(near.iter().map(|near| few[near.index]))
                .map_or(0.0, |plane| plane.roughness())
        });
        quantile(roughness, 0.1) > VOLUME
    })
}
