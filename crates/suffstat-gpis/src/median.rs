//! Medians of numbers, and of points.

/// The upper median, or zero if there are no values.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The value with this share, less than 1, of the others below it, or zero if there are none.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by((share * count as f64) as usize, f64::total_cmp).1,
    }
}

/// Moves the lower half of some points, along the axis on which they spread widest, before the upper
/// half, and returns that axis. The lower half has `points.len() / 2` members.
pub(crate) fn median_split<T>(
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
    fn a_split_halves_the_widest_axis() {
        let mut points: Vec<_> = (0..31).map(|i| [i % 3, i * 7 % 31].map(f64::from)).collect();
        assert_eq!(median_split(&mut points, 2, |point, axis| point[axis]), 1);
        assert!(points.iter().enumerate().all(|(place, point)| (place < 15) == (point[1] < 15.0)));
        assert_eq!(median(points.iter().map(|point| point[1])), 15.0);
    }
}
