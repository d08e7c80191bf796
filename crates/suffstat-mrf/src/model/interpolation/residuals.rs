//! The levels of an image's kept pixels, each less what the nearest earlier ones predict. The rule is part of the
//! stored format.

const NEAREST: usize = 3;

/// The last kept pixel of each column so far: its row and its level.
struct Front(Vec<Option<(usize, i64)>>);

impl Front {
    /// The mean of the nearest levels, weighted by their inverse squared distances. Of equally near ones, that in
    /// the nearer column comes first, and then that to the left.
    fn predict(&self, column: usize, row: usize) -> i64 {
        let mut nearest: Vec<(usize, i64)> = Vec::with_capacity(NEAREST + 1);
        for offset in 0..self.0.len() {
            if nearest.get(NEAREST - 1).is_some_and(|farthest| farthest.0 <= offset * offset) {
                break;
            }
            let columns =
                [column.checked_sub(offset), Some(column + offset).filter(|_| offset > 0)];
            for (above, level) in columns.into_iter().filter_map(|own| *self.0.get(own?)?) {
                let square = offset * offset + (row - above).pow(2);
                nearest.insert(nearest.partition_point(|own| own.0 <= square), (square, level));
                nearest.truncate(NEAREST);
            }
        }
        let add = |(sum, total): (i128, i128), &(square, level): &(usize, i64)| {
            let weight = (1 << 40) / square as i128 + 1;
            (sum + weight * i128::from(level), total + weight)
        };
        let (sum, total) = nearest.iter().fold((0, 0), add);
        (sum + total / 2).div_euclid(total.max(1)) as i64
    }
}

/// For each of the ascending `pixels`, `step` takes its prediction and its entry, and gives its level and its result.
fn walk(
    width: usize,
    pixels: &[usize],
    entries: &[i64],
    step: fn(i64, i64) -> [i64; 2],
) -> Vec<i64> {
    let mut front = Front(vec![None; width]);
    let next = |(pixel, &entry): (&usize, &i64)| {
        let (column, row) = (pixel % width, pixel / width);
        let [level, result] = step(front.predict(column, row), entry);
        front.0[column] = Some((row, level));
        result
    };
    pixels.iter().zip(entries).map(next).collect()
}

pub(super) fn of_levels(width: usize, pixels: &[usize], levels: &[i64]) -> Vec<i64> {
    walk(width, pixels, levels, |predicted, level| [level, level.wrapping_sub(predicted)])
}

pub(super) fn to_levels(width: usize, pixels: &[usize], residuals: &[i64]) -> Vec<i64> {
    walk(width, pixels, residuals, |predicted, residual| [predicted.wrapping_add(residual); 2])
}
