//! Medians of numbers and of points, in linear time.

/// The middle value, or halfway between the two middle ones. Reorders `values`.
pub fn median(values: &mut [f64]) -> Option<f64> {
    let is_odd = values.len() % 2 == 1;
    let (below, upper) = select(values, 0.5)?;
    Some(if is_odd {
        upper
    } else {
        below.iter().copied().fold(f64::MIN, f64::max).midpoint(upper)
    })
}

/// The middle value, or the greater of the two middle ones, or zero if there are no values.
pub fn upper_median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The value with this share of all the values below it, or zero if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    select(&mut values.into_iter().collect::<Vec<_>>(), share).map_or(0.0, |(_, value)| value)
}

/// A normal law's standard deviation over its median size.
pub const STD_PER_MEDIAN: f64 = 1.4826;

/// The covariance of pairs whose means are 0, from medians, as Gnanadesikan and Kettenring find it.
pub fn pair_covariance(pairs: impl Iterator<Item = [f64; 2]> + Clone) -> f64 {
    let variance = |sign: f64| {
        (STD_PER_MEDIAN * upper_median(pairs.clone().map(|[a, b]| (a + sign * b).abs()))).powi(2)
    };
    0.25 * (variance(1.0) - variance(-1.0))
}

/// The lowest `share` of the values, in no order, and the next value.
fn select(values: &mut [f64], share: f64) -> Option<(&[f64], f64)> {
    let rank = ((share * values.len() as f64) as usize).min(values.len().checked_sub(1)?);
    let (below, &mut value, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    Some((below, value))
}

/// Moves the lower half of some points, along the axis on which they spread widest, before the upper
/// half, and returns that axis. The lower half has `points.len() / 2` members.
pub fn median_split<T>(
    points: &mut [T],
    dimension: usize,
    coordinate: impl Fn(&T, usize) -> f64,
) -> usize {
    let width = |axis| {
        let along = points.iter().map(|point| coordinate(point, axis));
        let [low, high] =
            along.fold([f64::MAX, f64::MIN], |[low, high], x| [low.min(x), high.max(x)]);
        high - low
    };
    let widths = (0..dimension).map(|axis| (axis, width(axis)));
    let axis = widths.reduce(|a, b| if b.1 > a.1 { b } else { a }).map_or(0, |widest| widest.0);
    if !points.is_empty() {
        points.select_nth_unstable_by(points.len() / 2, |a, b| {
            coordinate(a, axis).total_cmp(&coordinate(b, axis))
        });
    }
    axis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_the_middle_of_the_sorted_list() {
        assert_eq!(median(&mut []), None);
        assert_eq!(upper_median([]), 0.0);
        for count in 1..40 {
            let mut values: Vec<f64> = (0..count).map(|i| (i * i % 17) as f64 - 8.0).collect();
            let mut sorted = values.clone();
            sorted.sort_by(f64::total_cmp);
            let expected = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0;
            assert_eq!(upper_median(values.clone()), sorted[count / 2]);
            assert_eq!(quantile(values.clone(), 1.0), sorted[count - 1]);
            assert_eq!(median(&mut values), Some(expected));
        }
    }

    #[test]
    fn a_split_halves_the_widest_axis() {
        let mut points: Vec<_> = (0..31).map(|i| [i % 3, i * 7 % 31].map(f64::from)).collect();
        assert_eq!(median_split(&mut points, 2, |point, axis| point[axis]), 1);
        assert!(points.iter().enumerate().all(|(place, point)| (place < 15) == (point[1] < 15.0)));
    }
}
