//! Lone values beyond the end of a series' own tail.
//!
//! Student's law has no end, so a noise with a heavy tail would put up with any one value. The largest values of
//! a tail are spaced by a law of their own (Rényi, 1953), whatever its weight, and a gap among them breaks that.

/// The most outliers to a side, and the spacings below them that give the tail's weight (Hill, 1975).
const MOST: usize = 5;
const SPACINGS: usize = 30;
/// A gap must be so many times the usual spacing, which about one tail in 200 would show.
const GAP: f64 = 6.5;
/// The usual spacing is taken to lie between these. Rounded values tie, but no tail is lighter than a normal one.
/// And a value ten times beyond all others is a spike to anyone.
const USUAL: [f64; 2] = [0.2, 0.35];

#[derive(Clone, Copy)]
pub(super) struct Outlier {
    pub(super) sample: usize,
    /// Minus the log of the chance of one so far out.
    pub(super) nats: f64,
}

pub(super) fn find(values: &[f64]) -> Vec<Outlier> {
    let excursion = |place: usize| {
        // At an end, a slope would pass for one.
        let Some(near) = place.checked_sub(2).and_then(|first| values[first..].first_chunk::<5>())
        else {
            return 0.0;
        };
        let mut near = *near;
        near.sort_unstable_by(f64::total_cmp);
        values[place] - near[2]
    };
    if values.len() <= 2 * (MOST + SPACINGS) {
        return Vec::new();
    }
    let excursions: Vec<f64> = (0..values.len()).map(excursion).collect();
    let mut found = Vec::new();
    for sign in [1.0, -1.0] {
        let mut sizes: Vec<(f64, usize)> =
            excursions.iter().map(|own| sign * own).zip(0..).collect();
        let (top, ..) =
            sizes.select_nth_unstable_by(MOST + SPACINGS + 1, |a, b| b.0.total_cmp(&a.0));
        top.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let spacing = |rank: usize| rank as f64 * (top[rank - 1].0 / top[rank].0).ln();

        let weight = ((MOST + 1..=MOST + SPACINGS).map(spacing).sum::<f64>() / SPACINGS as f64)
            .max(USUAL[0]);
        let usual = weight.min(USUAL[1]);
        // Several outliers fill each other's gaps, so each is also held against the tail below them all.
        let is_beyond = |rank: usize| (top[rank - 1].0 / top[MOST].0).ln() > weight * (GAP + 1.0);
        let is_gap = |&rank: &usize| {
            spacing(rank) > usual * GAP * (rank as f64).sqrt().max(0.6 * rank as f64)
        };
        let Some(count) = (1..=MOST)
            .rev()
            .find(|rank| is_gap(rank) || is_beyond(*rank))
            .filter(|_| top[MOST + SPACINGS].0 > 0.0)
        else {
            continue;
        };
        let nats = |size: f64| (values.len() as f64).ln() + (size / top[count].0).ln() / usual;
        found.extend(
            top[..count].iter().map(|&(size, sample)| Outlier { sample, nats: nats(size) }),
        );
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_second_large_value_does_not_mask_the_first() {
        // Neither of the two gaps is wide enough alone.
        let sizes = (0..40).map(|step| 1.0 + 0.01 * f64::from(step)).chain([3.3, 9.0]);
        let values: Vec<f64> = sizes.flat_map(|size| [0.0, 0.0, -size, 0.0, 0.0]).collect();
        assert!(super::find(&values).iter().map(|outlier| values[outlier.sample]).eq([-9.0]));
    }
}
