//! Telling points that fill a volume from points on a surface.

use suffstat_numeric::{parallel, quantile, upper_median};

use super::oriented::OrientedCloud;
use crate::tuning::{
    FEWEST, LARGE_SAMPLE, MAX_FOOTPRINT, NEIGHBOURS, PROBES, SAME_FACE, SAMPLE_OF_VOLUME, VOLUME,
};
use crate::vector::dot;
use crate::{Neighbours, Plane, sample};

/// How clearly points show a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Some of them lie flat, or their given normals agree, or they are too few to tell.
    Surface,
    /// Hardly any lie flat. They may be too few for an intricate object.
    Doubtful,
    /// They spread in every direction, at every scale.
    Volume,
}

impl<const D: usize> OrientedCloud<D> {
    /// By how flat the flattest tenth of the points lie among their neighbours. Noise fills a small neighbourhood
    /// and a shape a large one, but a surface is flat at some size between.
    pub fn shape(&self) -> Shape {
        let places = sample(&(0..self.points.len()).collect::<Vec<_>>(), LARGE_SAMPLE);
        if places.len() < FEWEST {
            return Shape::Surface;
        }
        let few: Vec<_> = places.iter().map(|&place| self.points[place].point).collect();
        let (tree, probes) =
            (Neighbours::new(&few), sample(&(0..few.len()).collect::<Vec<_>>(), PROBES));
        let given =
            |own: usize| self.points[places[own]].normal.filter(|_| !self.is_guess[places[own]]);
        let agreement = |own: usize| {
            Some(dot(given(own)?, given(tree.k_nearest(few[own], 2).last()?.index)?).abs())
        };
        if upper_median(probes.iter().map(|&own| agreement(own).unwrap_or(0.0))) > SAME_FACE {
            return Shape::Surface;
        }
        let (mut size, mut least) = (2 * NEIGHBOURS, f64::INFINITY);
        while size <= (2 * MAX_FOOTPRINT).min(few.len() / 4) && least > VOLUME[0] {
            let roughness = parallel::map(&probes, |&own| {
                let near = tree.k_nearest(few[own], size);
                Plane::through(near.iter().map(|near| few[near.index]))
                    .map_or(0.0, |plane| plane.roughness())
            });
            (size, least) = (2 * size, least.min(quantile(roughness, 0.1)));
        }
        if least <= VOLUME[0] {
            Shape::Surface
        } else if least <= VOLUME[1] || few.len() < SAMPLE_OF_VOLUME {
            Shape::Doubtful
        } else {
            Shape::Volume
        }
    }
}
