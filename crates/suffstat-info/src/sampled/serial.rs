//! Draws that follow one another in time.
//!
//! Two series that change slowly are each near their own recent values, so neighbours in time pass for dependence
//! (Theiler, 1986). Draws that lie far enough apart do not.

use std::collections::HashSet;

use super::draws::Draws;

/// A series has forgotten a value once its variogram reaches this share of its height. A third of the correlation
/// is then left, which in two series feigns under 0.01 nats.
const FORGOTTEN: f64 = 0.6;
/// The height is sought among lags of up to one in so many draws. Anything slower is a trend.
const LONGEST_LAG: usize = 20;
/// A column by which the table was sorted turns back at fewer than one in so many moves.
const ONE_WAY: usize = 20;
/// One series is shifted against the other by each of so many equal parts of their length.
const PARTS: usize = 4;

/// The root mean square of some figures, among series that were shifted against each other by so many draws of `count`.
///
/// Series that drift seem related however they are paired. So this is what drift alone could feign, and no std is
/// less. It is 0 for draws that are independent, whose `stride` is 1.
pub(super) fn feigned<const N: usize, E>(
    count: usize,
    stride: usize,
    figures: impl Fn(usize) -> Result<[f64; N], E>,
) -> Result<[f64; N], E> {
    let mut squares = [0.0; N];
    for part in (1..PARTS).filter(|_| stride > 1) {
        let shifted = figures(part * count / PARTS)?;
        squares
            .iter_mut()
            .zip(shifted)
            .for_each(|(sum, figure)| *sum += figure * figure / (PARTS - 1) as f64);
    }
    Ok(squares.map(f64::sqrt))
}

impl Draws {
    /// How far apart draws must lie for an estimate to take them as independent: 1, unless these and one of the
    /// `others` both change slowly, as the columns of a log do. A table that was merely sorted also gets 1.
    ///
    /// [`mutual_information`](crate::mutual_information) and [`sufficiency`](crate::sufficiency) use one draw in so many.
    pub fn stride(&self, others: &[&Self]) -> usize {
        match self.memory() {
            1 => 1,
            own => others.iter().map(|other| other.memory()).fold(1, usize::max).min(own),
        }
    }

    /// One draw in `stride`, from the first.
    pub(super) fn every(&self, stride: usize) -> Self {
        if stride == 1 {
            return self.clone();
        }
        self.only(&Vec::from_iter((0..self.count()).map(|draw| draw % stride == 0)))
    }

    /// From draw `first` on, and then round from the start.
    pub(super) fn shifted(&self, first: usize) -> Self {
        let mut shifted = self.clone();
        shifted.ranks.rotate_left(first * self.dimension);
        shifted.values.rotate_left(first * self.dimension);
        shifted
    }

    /// That of the coordinate which remembers longest.
    fn memory(&self) -> usize {
        let of_axis = |axis: usize| {
            let ranks: Vec<usize> = self.points().map(|point| point[axis]).collect();
            if is_like_the_last(&ranks) && !is_grouped(&ranks) { memory(&ranks) } else { 1 }
        };
        (0..self.dimension).map(of_axis).fold(1, usize::max)
    }
}

fn is_like_the_last(ranks: &[usize]) -> bool {
    let centred = || ranks.iter().map(|&rank| rank as f64 - (ranks.len() - 1) as f64);
    let products: f64 =
        centred().zip(centred().skip(1)).map(|(before, after)| before * after).sum();
    let chance = 5.0 / (ranks.len() as f64).sqrt();
    products > chance.clamp(0.5, 0.9) * centred().map(|value| value * value).sum::<f64>()
}

/// Whether the table was sorted by this column, or its labels were collected in blocks.
fn is_grouped(ranks: &[usize]) -> bool {
    let runs: Vec<usize> = ranks.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
    let is_in_blocks =
        2 * runs.len() <= ranks.len() && HashSet::<_>::from_iter(&runs).len() == runs.len();
    // A second key starts again in each block of the first.
    let rises = runs.windows(2).filter(|pair| pair[0] < pair[1]).count();
    is_in_blocks || ONE_WAY * rises.min(runs.len() - 1 - rises) < runs.len()
}

/// The variogram is of second differences, which pass over the trend that sorting by another column leaves.
fn memory(ranks: &[usize]) -> usize {
    let variogram = |lag: usize| {
        let bend = |run: &[usize]| (run[0] + run[2 * lag]) as f64 - 2.0 * run[lag] as f64;
        let squares: f64 = ranks.windows(2 * lag + 1).map(|run| bend(run).powi(2)).sum();
        (lag, squares / (ranks.len() - 2 * lag) as f64)
    };
    let lags = std::iter::successors(Some(1), |lag| Some(lag + 1 + lag / 4));
    let heights: Vec<_> =
        lags.take_while(|lag| lag * LONGEST_LAG <= ranks.len()).map(variogram).collect();
    let greatest = heights.iter().map(|&(_, height)| height).fold(0.0, f64::max);
    heights
        .into_iter()
        .find(|&(_, height)| height >= FORGOTTEN * greatest)
        .map_or(1, |(lag, _)| lag)
}
