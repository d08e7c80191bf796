//! About the bits that a kept image takes once it is packed, to choose between two ways of keeping it.

use super::{kept::KeptSamples, residuals, rows::Coding};

/// What a coder pays to learn that a kind of number occurs in a context.
const LEARNING_BITS: f64 = 3.0;
/// About what a value takes as it was measured.
pub(super) const MEASURED_BITS: f64 = 32.0;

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

impl Coding {
    /// For a number at each pixel, or none in a hole.
    pub(super) fn estimated_bits(self, width: usize, numbers: &[Option<i64>]) -> f64 {
        let at = |place: usize, back: usize| numbers[place.checked_sub(back)?];
        let places =
            (0..numbers.len() / width).flat_map(|row| (0..width).map(move |column| [row, column]));
        // A level's step from the median predictor, given the signs of five steps around it.
        let of_level = |place: usize| {
            let (own, left) = (numbers[place]?, at(place, 1)?);
            let [above, corner] = [width, width + 1].map(|back| at(place, back).unwrap_or(left));
            let base = left
                .wrapping_add(above)
                .wrapping_sub(corner)
                .clamp(left.min(above), left.max(above));
            let sign =
                |back| at(place, back).map_or(1, |other| (other.cmp(&base) as i8 + 1) as usize);
            let backs = [1, 2, width + 1, width, width.saturating_sub(1).max(1)];
            Some((
                backs.into_iter().fold(0, |signs, back| 3 * signs + sign(back)),
                own.wrapping_sub(base),
            ))
        };
        // A correction, given its lattice and how many of its nearest neighbours there have one.
        let of_correction = |[row, column]: [usize; 2]| {
            let (place, level) =
                (row * width + column, (row | column | 8).trailing_zeros() as usize);
            let backs = [1, 2, width, 2 * width].into_iter();
            let moved =
                backs.filter(|back| at(place, back << level).is_some_and(|own| own != 0)).count();
            Some((10 * level + 5 * ((row & column) >> level & 1) + moved, numbers[place]?))
        };
        match self {
            Coding::Levels(_) => {
                entropy_bits(3usize.pow(5), (0..numbers.len()).filter_map(of_level))
            }
            Coding::Corrections(_) => entropy_bits(40, places.filter_map(of_correction)),
        }
    }
}

impl KeptSamples {
    /// About the bits that an image's kept pixels and their values take in a compact file.
    pub fn estimated_bits(&self) -> f64 {
        let (width, pixels) = (self.grid.width(), &self.indices);
        let plain = |numbers: Vec<i64>| entropy_bits(1, numbers.into_iter().map(|own| (0, own)));
        let vertex_values = self.vertex_values();
        let of_channel = |(place, values): (usize, &[f64])| match self.channels[place].levels {
            None => (self.channels[place].rows.as_ref())
                .map_or(MEASURED_BITS * values.len() as f64, |rows| {
                    rows.coding.estimated_bits(width, &rows.numbers)
                }),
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
