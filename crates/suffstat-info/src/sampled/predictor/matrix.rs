//! Draws as rows of numbers for a predictor.

use crate::{Error, sampled::draws::Draws};

/// Wider rows are summed in runs of neighbouring columns, down to this width.
const WIDEST: usize = 768;
/// The most columns that the curves of all coordinates may take.
const MOST_CURVES: usize = 400;
/// A coordinate with no more values has a column for each.
const CATEGORIES: usize = 12;

/// SplitMix64's scrambling of a number.
pub(super) fn mixed(key: u64) -> u64 {
    let key = key.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let key = (key ^ (key >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let key = (key ^ (key >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    key ^ (key >> 31)
}

/// Adds a multiple of one list to another.
#[inline]
pub(super) fn add_scaled<T: Copy + std::ops::Mul<Output = T> + std::ops::AddAssign>(
    sums: &mut [T],
    factor: T,
    terms: &[T],
) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += factor * term);
}

/// A row for each draw.
#[derive(Clone)]
pub(super) struct Matrix {
    pub(super) width: usize,
    pub(super) values: Vec<f64>,
}

/// The share of so many draws that lie below a rank, and the normal deviate with that share, by Tukey's λ law.
fn share_and_deviate(rank: usize, count: usize) -> [f64; 2] {
    let share = (rank + 1) as f64 / (2 * count) as f64;
    [share, 4.91 * (share.powf(0.14) - (1.0 - share).powf(0.14))]
}

impl Matrix {
    /// The most curves of one coordinate.
    pub(super) const CURVES: usize = 4;

    pub(super) fn zeros(rows: usize, width: usize) -> Self {
        Self { width, values: vec![0.0; rows * width] }
    }

    /// Each coordinate made standard normal.
    pub(super) fn normal_scores(draws: &Draws) -> Self {
        let deviates: Vec<f64> = (0..2 * draws.count() - 1)
            .map(|rank| share_and_deviate(rank, draws.count())[1])
            .collect();
        Self {
            width: draws.dimension,
            values: draws.ranks.iter().map(|&rank| deviates[rank]).collect(),
        }
        .centred()
    }

    /// So many curves of each coordinate, or a column for each of its few values; `None` if that is too wide.
    pub(super) fn expanded(draws: &Draws, curves: usize) -> Option<Self> {
        let mut few: Vec<Option<Vec<usize>>> = Vec::new();
        for axis in 0..draws.dimension {
            let mut ranks: Vec<usize> = draws.points().map(|point| point[axis]).collect();
            ranks.sort_unstable();
            ranks.dedup();
            few.push(Some(ranks).filter(|ranks| ranks.len() <= CATEGORIES));
        }
        let width = few.iter().map(|few| few.as_ref().map_or(curves, Vec::len)).sum();
        if width > MOST_CURVES {
            return None;
        }
        let mut values = Vec::with_capacity(width * draws.count());
        for (&rank, few) in draws.ranks.iter().zip(few.iter().cycle()) {
            let [share, z] = share_and_deviate(rank, draws.count());
            match few {
                Some(ranks) => values.extend(ranks.iter().map(|&own| 2.0 * f64::from(own == rank))),
                None => values.extend(&[z, 3.5 * share, 0.7 * z * z, 1.7 * z.abs()][..curves]),
            }
        }
        Some(Self { width, values }.centred())
    }

    /// 1 in the column of each draw's class, less that column's mean.
    pub(super) fn indicators(classes: &[usize], count: usize) -> Self {
        let row = |&class: &usize| (0..count).map(move |own| f64::from(own == class));
        Self { width: count, values: classes.iter().flat_map(row).collect() }.centred()
    }

    pub(super) fn with_squares(&self) -> Self {
        let values = self.values.iter().flat_map(|&value| [value, 0.7 * value * value]).collect();
        Self { width: 2 * self.width, values }.centred()
    }

    pub(super) fn narrowed(self) -> Self {
        let run = self.width.div_ceil(WIDEST);
        let sums = self
            .rows()
            .flat_map(|row| row.chunks(run))
            .map(|run| run.iter().sum::<f64>() / (run.len() as f64).sqrt());
        Self { width: self.width.div_ceil(run), values: sums.collect() }
    }

    fn centred(mut self) -> Self {
        let (mut means, share) = (vec![0.0; self.width], 1.0 / self.rows().len() as f64);
        self.rows().for_each(|row| add_scaled(&mut means, share, row));
        self.values.chunks_mut(self.width).for_each(|row| add_scaled(row, -1.0, &means));
        self
    }

    pub(super) fn first_columns(&self, width: usize) -> Self {
        Self { width, values: self.rows().flat_map(|row| &row[..width]).copied().collect() }
    }

    pub(super) fn mean_with(&self, other: &Self) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(own, other)| own.midpoint(*other));
        Self { width: self.width, values: values.collect() }
    }

    pub(super) fn squared_distance(&self, other: &Self) -> f64 {
        self.values.iter().zip(&other.values).map(|(own, other)| (own - other).powi(2)).sum()
    }

    pub(super) fn ranked(&self) -> Result<Draws, Error> {
        Draws::vectors(self.width, &self.values)
    }

    pub(super) fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.width..][..self.width]
    }
}
