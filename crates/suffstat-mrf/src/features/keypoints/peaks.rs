//! How well each patch of an image fixes its own position, and where that is greatest.

use std::f64::consts::PI;

use suffstat_numeric::{STD_PER_MEDIAN, upper_median};

use super::super::planes::{Planes, square};
use crate::numeric::{by_chunks, tabulate};

/// The stds of the blur before slopes are taken, and of the patch, in pixels.
const BLUR: f64 = 1.0;
const PATCH: f64 = 1.5;
/// A straight edge that is drawn in pixels has up to this share of its strength along itself.
const JAGGEDNESS: f64 = 0.02;
/// A peak beats the pixels within this many, and has no hole or border within that many.
const APART: isize = 2;
const MARGIN: isize = 4;
/// The pixels from which the noise is estimated, and the peaks by which a level is judged.
const SAMPLED: usize = 1 << 16;
const JUDGED: usize = 20;
/// An image without noise is credited with this share of its strong peaks' strength.
const LEAST_NOISE: f64 = 1e-4;

pub(super) struct Peak {
    /// The column and the row.
    pub(super) place: [f64; 2],
    pub(super) strength: f64,
}

/// An image at one size.
pub(super) struct Level {
    pub(super) smooth: Planes,
    /// The strongest first.
    pub(super) peaks: Vec<Peak>,
    /// The mean strength of a patch of pure noise.
    pub(super) noise: f64,
}

impl Level {
    pub(super) fn new(planes: &Planes) -> Self {
        let smooth = planes.blurred(BLUR);
        let strengths = strengths(&smooth);
        let of_run = |run: std::ops::Range<usize>| -> Vec<Peak> {
            run.filter_map(|pixel| peak_at(&smooth, &strengths, pixel)).collect()
        };
        let mut peaks: Vec<Peak> = by_chunks(smooth.count(), &of_run).flatten().collect();
        peaks.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        // White noise of variance 1 has slopes of variance 1/8πσ⁴, and half that strength.
        let white = noise_variance(planes) / (16.0 * PI * BLUR.powi(4));
        let strong = peaks[..peaks.len().min(3)].last().map_or(0.0, |peak| peak.strength);
        Self { smooth, peaks, noise: white.max(LEAST_NOISE * strong) }
    }

    /// The peaks that noise would not make anywhere in the image.
    pub(super) fn clear(&self) -> &[Peak] {
        // Normal noise reaches about a third of this.
        let least = 0.7 * (self.smooth.count() as f64).ln() * self.noise;
        &self.peaks[..self.peaks.partition_point(|peak| peak.strength > least)]
    }

    /// The strength of its best peaks.
    pub(super) fn power(&self) -> f64 {
        self.peaks.iter().take(JUDGED).map(|peak| peak.strength).sum()
    }
}

/// The structure tensor's determinant over its trace: one over the summed variance of the two coordinates.
fn strengths(smooth: &Planes) -> Vec<f64> {
    let [xx, xy, yy] = smooth.structures().map(|products| smooth.blur(&products, PATCH));
    tabulate(smooth.count(), |i| {
        let trace = xx[i] + yy[i];
        if trace == 0.0 {
            0.0
        } else {
            xx[i] * (yy[i] / trace) - xy[i] * (xy[i] / trace) - JAGGEDNESS * trace
        }
    })
}

fn peak_at(smooth: &Planes, strengths: &[f64], pixel: usize) -> Option<Peak> {
    let strength = strengths[pixel];
    // Most pixels lose to the one before or after them, which is quick to see.
    if !(strength > 0.0
        && strength > strengths[pixel.checked_sub(1)?]
        && strength >= *strengths.get(pixel + 1)?)
    {
        return None;
    }
    let [column, row] = [pixel % smooth.width, pixel / smooth.width];
    let is_inside =
        |place: usize, side: usize| place >= MARGIN as usize && place + (MARGIN as usize) < side;
    if !(is_inside(column, smooth.width) && is_inside(row, smooth.height)) {
        return None;
    }
    let offset =
        |[right, down]: [isize; 2]| pixel.wrapping_add_signed(down * smooth.width as isize + right);
    let mut disc =
        square(APART).filter(|[right, down]| right * right + down * down < 2 * APART * APART);
    let is_peak = disc.all(|step| (strengths[offset(step)], pixel) <= (strength, offset(step)));
    if !is_peak || square(MARGIN).any(|step| smooth.channels[0][offset(step)].is_nan()) {
        return None;
    }
    let top = |[right, down]: [isize; 2]| {
        let [before, after] = [[-right, -down], [right, down]].map(|step| strengths[offset(step)]);
        0.5 * (before - after) / (before + after - 2.0 * strength)
    };
    Some(Peak { place: [column as f64 + top([1, 0]), row as f64 + top([0, 1])], strength })
}

/// Summed over the channels, from the second difference in both directions (Immerkær, 1996).
fn noise_variance(planes: &Planes) -> f64 {
    let of_channel = |values: &Vec<f64>| {
        let rough = |pixel: usize| -> f64 {
            let weight = |step: isize| if step == 0 { -2.0 } else { 1.0 };
            square(1)
                .map(|step| weight(step[0]) * weight(step[1]) * values[planes.shifted(pixel, step)])
                .sum()
        };
        let sizes = planes.spread_pixels(SAMPLED).map(|pixel| rough(pixel).abs());
        (STD_PER_MEDIAN * upper_median(sizes.filter(|size| !size.is_nan())) / 6.0).powi(2)
    };
    planes.channels.iter().map(of_channel).sum()
}
