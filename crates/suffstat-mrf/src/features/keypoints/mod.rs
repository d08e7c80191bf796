//! The places in an image that can be found again: where it tells most about position.

mod junction;
mod peaks;

use std::collections::HashSet;

use suffstat_info::Observer;
use suffstat_numeric::parallel;

pub use self::junction::KeypointKind;
use self::peaks::Level;
use super::planes::{Planes, square};
use crate::{data::Samples, error::Error};

/// A smaller image is not halved, in pixels.
const LEAST_SIDE: usize = 64;
/// Halving an image leaves a sharp corner's strength as it is, and strengthens a blurred one. The halved image is
/// used if its corners gain this much.
const BLURRED: f64 = 1.6;
/// A camera's noise is about twice as large in CIELAB's colour as in its lightness.
const CHROMA: f64 = 0.5;

/// A feature of an image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Keypoint {
    /// In pixels, from 0 at the centre of the first.
    pub row: f64,
    /// Likewise.
    pub column: f64,
    /// Which edges meet there.
    pub kind: KeypointKind,
    /// The log of the precision with which its patch gives its position, over what noise alone would feign.
    pub nats: f64,
}

/// An image's keypoints: the peaks of Förstner's precision of position (Förstner and Gülch, 1987).
///
/// An [sRGB](Samples::srgb) photograph is taken to CIELAB. Other channels are compared as they are. A lone
/// pixel far off all its neighbours is taken for a defect.
///
/// ```
/// use suffstat_mrf::{KeypointKind, Keypoints, Samples};
///
/// let is_inside = |i: usize| (10..30).contains(&(i % 40)) && (10..30).contains(&(i / 40));
/// let square = Samples::image(40, 40, 1, (0..1600).map(is_inside))?;
/// let keypoints = Keypoints::find(&square, None, &Default::default())?;
/// assert!(keypoints.found().iter().map(|one| one.kind).eq([KeypointKind::Corner; 4]));
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Keypoints {
    found: Vec<Keypoint>,
    scale: usize,
    defect_count: usize,
}

impl Keypoints {
    /// Finds those that stand out from the noise or, with `keep`, the strongest so many, however weak.
    ///
    /// # Errors
    /// No pixel has all its channels, or a stop by the observer.
    pub fn find(
        samples: &Samples,
        keep: Option<usize>,
        observer: &Observer,
    ) -> Result<Self, Error> {
        let seen = samples.whole_pixels()?.perceptual()?;
        let mut planes = Planes::of(&seen).despeckled();
        let defect_count = count_defects(&seen, &planes);
        planes = planes.without_pinholes();
        if samples.white.is_some() {
            planes.channels[1..].iter_mut().flatten().for_each(|value| *value *= CHROMA);
        }
        let (mut best, mut scale, mut own, mut handicap) = (Level::new(&planes), 1, 1, 1.0);
        let mut highest = best.power();
        while planes.width.min(planes.height) >= LEAST_SIDE {
            observer.report("finding keypoints", 1.0 - 0.25 / (own * own) as f64)?;
            (planes, own, handicap) = (planes.halved(), 2 * own, BLURRED * handicap);
            let level = Level::new(&planes);
            // Halving also averages noise away, which may uncover what it hid.
            let uncovers = best.clear().is_empty() && !level.clear().is_empty();
            if level.power() / handicap > highest || uncovers {
                (highest, best, scale) = (level.power() / handicap, level, own);
            }
        }
        let peaks = keep.map_or(best.clear(), |keep| {
            &best.peaks[..best.peaks.len().min(keep.saturating_mul(2))]
        });
        let mut found = parallel::map(peaks, |peak| {
            let (kind, place) = junction::examine(&best.smooth, peak.place);
            let [column, row] = place.map(|place| (place + 0.5) * scale as f64 - 0.5);
            Keypoint { row, column, kind, nats: (peak.strength / best.noise).ln_1p() }
        });
        // Two peaks may lead to one meeting of edges.
        let mut taken = HashSet::new();
        found.retain(|one| {
            let [row, column] =
                [one.row, one.column].map(|place| (place / scale as f64).round() as isize);
            square(1).all(|[right, down]| !taken.contains(&[row + down, column + right]))
                && taken.insert([row, column])
        });
        found.truncate(keep.unwrap_or(usize::MAX));
        Ok(Self { found, scale, defect_count })
    }

    /// The strongest first.
    pub fn found(&self) -> &[Keypoint] {
        &self.found
    }

    /// The side of the blocks of pixels in which they were found: 1, or for a blurred or very noisy image a power of two.
    pub fn scale(&self) -> usize {
        self.scale
    }

    /// The lone pixels that were passed over, and that stood out by over a fifth of the image's range.
    pub fn defect_count(&self) -> usize {
        self.defect_count
    }
}

fn count_defects(seen: &Samples, mended: &Planes) -> usize {
    let least =
        seen.ranges().iter().map(|range| 0.2 * (range.end() - range.start())).fold(0.0, f64::max);
    let channels: Vec<_> = seen.channels().zip(&mended.channels).collect();
    let is_defect =
        |&pixel: &usize| channels.iter().any(|(old, new)| (old[pixel] - new[pixel]).abs() > least);
    (0..mended.count()).filter(is_defect).count()
}
