//! About the bits that a kept image takes once it is packed, to choose between two ways of keeping it.

use super::{kept::KeptSamples, residuals};

/// What a coder pays to learn that a kind of number occurs in a context.
const LEARNING_BITS: f64 = 3.0;

/// About the bits that numbers take under an adaptive code: each one's sign and length given its context, and its
/// other bits as they are.
pub(crate) fn entropy_bits(contexts: usize, numbers: impl Iterator<Item = (usize, i64)>) -> f64 {
    // By the length, from −64 to 64.
    let (mut counts, mut plain) = (vec![[0u32; 129]; contexts], 0);
    for (context, number) in numbers {
        let length = 64 - number.unsigned_abs().leading_zeros();
        counts[context][(64 + number.signum() * i64::from(length)) as usize] += 1;
        plain += u64::from(length.saturating_sub(1));
    }
    let of_context = |counts: &[u32; 129]| {
        let all = f64::from(counts.iter().sum::<u32>());
        let seen = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
        seen.map(|count| LEARNING_BITS + count * (all / count).log2()).sum::<f64>()
    };
    counts.iter().map(of_context).sum::<f64>() + plain as f64
}

/// Each pixel's step from its left neighbour, given the signs of five steps around it.
fn raster_bits(width: usize, levels: &[Option<i64>]) -> f64 {
    let coded = |place: usize| {
        let at = |back: usize| levels[place.checked_sub(back)?];
        let (own, left) = (levels[place]?, at(1)?);
        let sign = |back| at(back).map_or(1, |other| (other.cmp(&left) as i8 + 1) as usize);
        let backs = [2, width + 1, width, width.saturating_sub(1), 2 * width];
        Some((
            backs.into_iter().fold(0, |signs, back| 3 * signs + sign(back)),
            own.wrapping_sub(left),
        ))
    };
    entropy_bits(3usize.pow(5), (0..levels.len()).filter_map(coded))
}

impl KeptSamples {
    /// About the bits that an image's kept pixels and their values take in a compact file.
    pub fn estimated_bits(&self) -> f64 {
        let (width, pixels) = (self.grid.width(), &self.indices);
        let plain = |numbers: Vec<i64>| entropy_bits(1, numbers.into_iter().map(|own| (0, own)));
        let vertex_values = self.vertex_values();
        let of_channel = |(place, values): (usize, &[f64])| match self.channels[place].levels {
            None => 32.0 * values.len() as f64,
            Some(_) if let Some(levels) = self.raster_levels(place) => raster_bits(width, &levels),
            Some(ladder) => {
                let levels: Vec<i64> = values.iter().map(|&own| ladder.nearest(own)).collect();
                plain(residuals::of_levels(width, pixels, &levels))
            }
        };
        let steps = pixels.windows(2).map(|pair| (pair[1] - pair[0]) as i64);
        let places = if self.keeps_all() { 0.0 } else { plain(steps.collect()) };
        places + vertex_values.chunks(pixels.len()).enumerate().map(of_channel).sum::<f64>()
    }
}
