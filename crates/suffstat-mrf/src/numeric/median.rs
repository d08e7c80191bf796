//! The middle of a list, in linear time.

/// The two middle values, which are the same one if the count is odd.
#[derive(Clone, Copy)]
pub(crate) struct Middle {
    lower: f64,
    pub(crate) upper: f64,
}

impl Middle {
    /// Reorders `values`. `None` if there are none.
    pub(crate) fn of(values: &mut [f64]) -> Option<Self> {
        let count = values.len();
        let (below, &mut upper, _) =
            (count > 0).then(|| values.select_nth_unstable_by(count / 2, f64::total_cmp))?;
        let lower =
            if count % 2 == 1 { upper } else { below.iter().copied().fold(f64::MIN, f64::max) };
        Some(Self { lower, upper })
    }
}

/// Reorders `values`. `None` if there are none.
pub(crate) fn median(values: &mut [f64]) -> Option<f64> {
    Middle::of(values).map(|Middle { lower, upper }| lower.midpoint(upper))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_the_middle_of_the_sorted_list() {
        assert_eq!(median(&mut []), None);
        for count in 1..40 {
            let mut values: Vec<f64> = (0..count).map(|i| (i * i % 17) as f64 - 8.0).collect();
            let mut sorted = values.clone();
            sorted.sort_by(f64::total_cmp);
            let expected = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0;
            assert_eq!(median(&mut values), Some(expected));
        }
    }
}
