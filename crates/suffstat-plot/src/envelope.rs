//! A long series cut down to what each column of pixels can show.

/// The finite values of consecutive samples that fall in one column.
#[derive(Debug, PartialEq)]
pub(crate) struct Column {
    /// Of the first sample.
    pub x: f64,
    pub last_x: f64,
    pub first: f64,
    pub low: f64,
    pub high: f64,
    pub last: f64,
}

impl Column {
    /// The fewest `[x, value]` points whose line covers the column's values.
    pub(crate) fn outline(&self) -> impl Iterator<Item = [f64; 2]> {
        let between_ends = self.first.min(self.last)..=self.first.max(self.last);
        let peaks = [self.low, self.high].into_iter().filter(move |v| !between_ends.contains(v));
        let peaks = peaks.map(|value| [self.x.midpoint(self.last_x), value]);
        [[self.x, self.first]].into_iter().chain(peaks).chain([[self.last_x, self.last]])
    }
}

/// The unbroken stretches of a series whose samples lie at `xs`, in pixels.
///
/// A value that is not finite breaks the series, unless the gap is narrower than a column.
pub(crate) fn stretches(xs: &[f64], values: impl IntoIterator<Item = f64>) -> Vec<Vec<Column>> {
    let mut stretches = Vec::new();
    let mut stretch: Vec<Column> = Vec::new();
    let (mut in_gap, mut previous_x) = (false, f64::NAN);
    for (&x, value) in xs.iter().zip(values) {
        if !(x.is_finite() && value.is_finite()) {
            in_gap = true;
            continue;
        }
        if in_gap && (x - previous_x).abs() > 1.0 {
            stretches.push(std::mem::take(&mut stretch));
        }
        (in_gap, previous_x) = (false, x);
        match stretch.last_mut() {
            Some(column) if column.x.floor() == x.floor() => {
                column.low = column.low.min(value);
                column.high = column.high.max(value);
                (column.last_x, column.last) = (x, value);
            }
            _ => stretch.push(Column {
                x,
                last_x: x,
                first: value,
                low: value,
                high: value,
                last: value,
            }),
        }
    }
    stretches.extend((!stretch.is_empty()).then_some(stretch));
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_keeps_its_extremes_and_only_a_visible_gap_breaks() {
        let xs = [0.0, 0.2, 0.4, 0.6, 0.8, 3.0, 5.0];
        let found = stretches(&xs, [1.0, 9.0, f64::NAN, -4.0, 2.0, f64::NAN, 7.0]);
        let dense = Column { x: 0.0, last_x: 0.8, first: 1.0, low: -4.0, high: 9.0, last: 2.0 };
        let lone = Column { x: 5.0, last_x: 5.0, first: 7.0, low: 7.0, high: 7.0, last: 7.0 };
        assert_eq!(found, [[dense], [lone]]);
    }
}
