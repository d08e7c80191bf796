//! An image's posterior under couplings that come from that posterior, and the edges that are left in it.

use suffstat_info::Observer;
use suffstat_numeric::median;

use super::planes::Planes;
use crate::{
    data::{Couplings, Samples},
    error::Error,
    linalg,
    numeric::tabulate,
};

const ROUNDS: usize = 4;
/// The coupling of equal neighbours, over the precision of a pixel. Noise is averaged over about its root.
const STIFFNESS: f64 = 10.0;
/// The blur of the first guess, and of the posterior before its edges are traced, in pixels.
const FIRST_BLUR: f64 = 1.0;
const EDGE_BLUR: f64 = 1.0;
/// The contrast that halves a coupling: so many typical differences, and at least this share of the range.
const TYPICAL_DIFFERENCES: f64 = 2.5;
const LEAST_CONTRAST: f64 = 0.015;
/// The most pixels from which those are estimated.
const SAMPLED: usize = 1 << 18;

/// An image without its noise and fine texture, and its thin edges.
///
/// The paper takes its couplings from the raw differences, so noise counts as edges. These are taken from
/// the posterior mean, and the two are iterated. An [sRGB](Samples::srgb) photograph is taken to CIELAB,
/// and the results are in its units. Other channels are compared as they are. A lone pixel far off all its
/// neighbours is taken for a defect.
#[derive(Clone, Debug)]
pub struct Sketch {
    mean: Samples,
    contrast: f64,
}

fn contrast(start: &Planes) -> f64 {
    let pixels = || start.spread_pixels(SAMPLED);
    let squares = pixels().flat_map(|pixel| {
        [[1, 0], [0, 1]].map(|step| start.squared_difference(pixel, start.shifted(pixel, step)))
    });
    let typical = median(&mut squares.filter(|square| !square.is_nan()).collect::<Vec<_>>())
        .unwrap_or(0.0)
        .sqrt();
    let range = |values: &Vec<f64>| {
        let [low, high] = [f64::min, f64::max]
            .map(|pick| pixels().map(|pixel| values[pixel]).fold(f64::NAN, pick));
        high - low
    };
    (TYPICAL_DIFFERENCES * typical)
        .max(LEAST_CONTRAST * start.channels.iter().map(range).fold(0.0, f64::max))
        .max(1e-100)
}

impl Sketch {
    /// Finds the posterior.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn new(samples: &Samples, observer: &Observer) -> Result<Self, Error> {
        let samples = &samples.whole_pixels()?.perceptual()?;
        let (grid, data) = (samples.grid(), Planes::of(samples).despeckled());
        let mut field = data.blurred(FIRST_BLUR);
        let (contrast, precisions) = (contrast(&field), vec![1.0; grid.sample_count()]);
        for round in 0..ROUNDS {
            let couplings = Couplings::new(grid, |edge| {
                // Perona and Malik's diffusivity. A hole is coupled to nothing.
                (STIFFNESS
                    / (1.0 + field.squared_difference(edge.from, edge.to) / contrast.powi(2)))
                .max(0.0)
            });
            let report =
                |done: f64| observer.report("sketching", (round as f64 + done) / ROUNDS as f64);
            // Taking out one of the values keeps a large offset from costing digits.
            let levels: Vec<f64> = data
                .channels
                .iter()
                .map(|values| values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0))
                .collect();
            let excess = data.channels.iter().zip(&levels).flat_map(|(values, level)| {
                values.iter().map(move |value| if value.is_nan() { 0.0 } else { value - level })
            });
            let mut means: Vec<f64> = excess.collect();
            linalg::solve(&couplings, &precisions, &mut means, &report)?;
            for ((values, means), level) in
                field.channels.iter_mut().zip(means.chunks_exact(precisions.len())).zip(levels)
            {
                values
                    .iter_mut()
                    .zip(means)
                    .filter(|(value, _)| !value.is_nan())
                    .for_each(|(value, mean)| *value = level + mean);
            }
        }
        Ok(Self { mean: Samples::planar(grid.clone(), field.channels.concat())?, contrast })
    }

    /// The posterior mean. A field can take its [edges from](crate::FieldBuilder::edges_from) it.
    pub fn mean(&self) -> &Samples {
        &self.mean
    }

    /// The difference between neighbours that halves their coupling, in the samples' units.
    pub fn contrast(&self) -> f64 {
        self.contrast
    }

    /// For each pixel, the slope of the posterior if it is steepest there across its edge, and otherwise 0.
    pub fn edges(&self) -> Vec<f64> {
        let smooth = Planes::of(&self.mean).blurred(EDGE_BLUR);
        let slopes = tabulate(smooth.count(), |pixel| {
            let [xx, _, yy] = smooth.structure(pixel);
            (xx + yy).sqrt()
        });
        tabulate(smooth.count(), |pixel| {
            let ([xx, xy, yy], slope) = (smooth.structure(pixel), slopes[pixel]);
            let (sin, cos) = (0.5 * (2.0 * xy).atan2(xx - yy)).sin_cos();
            let [column, row] =
                [pixel % smooth.width, pixel / smooth.width].map(|place| place as f64);
            let beside = |way: f64| smooth.sample(&slopes, [column + way * cos, row + way * sin]);
            // Of two pixels that tie, only one is the edge.
            if slope > 0.05 * self.contrast && slope > beside(-1.0) && slope >= beside(1.0) {
                slope
            } else {
                0.0
            }
        })
    }
}
