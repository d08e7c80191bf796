//! The measurements that a process is conditioned on.

use faer::Mat;

use super::{compression::Compression, transform::Transform};
use crate::{Batch, Error, Kernel};

#[derive(Clone, Debug)]
pub(super) struct Data {
    /// The number of axes that the kernel sees.
    pub(super) dimension: usize,
    /// Point by point.
    pub(super) points: Vec<f64>,
    by_axis: Vec<f64>,
    pub(super) values: Vec<f64>,
    /// Each point's own noise std; zeros where the noise is common.
    pub(super) own_noise: Vec<f64>,
    /// Each point's noise variance is multiplied by this, for its weight and for where it lies.
    pub(super) loudness: Vec<f64>,
    /// It is multiplied by this too, which discounts a wild value.
    pub(super) inflation: Vec<f64>,
}

impl Data {
    pub(super) fn new(dimension: usize, points: Vec<f64>, values: Vec<f64>) -> Self {
        let (by_axis, count) = (by_axis(dimension, &points), values.len());
        let (own_noise, loudness, inflation) =
            (vec![0.0; count], vec![1.0; count], vec![1.0; count]);
        Self { dimension, points, by_axis, values, own_noise, loudness, inflation }
    }

    pub(super) fn subset(&self, rows: &[usize]) -> Self {
        let pick = |list: &[f64]| gather(list, 1, rows);
        Self {
            own_noise: pick(&self.own_noise),
            loudness: pick(&self.loudness),
            inflation: pick(&self.inflation),
            ..Self::new(
                self.dimension,
                gather(&self.points, self.dimension, rows),
                pick(&self.values),
            )
        }
    }

    pub(super) fn transformed(&self, transform: Transform) -> Self {
        Self {
            values: self.values.iter().map(|&value| transform.apply(value)).collect(),
            ..self.clone()
        }
    }

    pub(super) fn compressed(mut self, compressions: &[Compression]) -> Self {
        for compression in compressions {
            self.points.chunks_exact_mut(self.dimension).for_each(|point| compression.apply(point));
        }
        Self { by_axis: by_axis(self.dimension, &self.points), ..self }
    }

    /// Whether no two rows share a place on the first axis, and most gaps are about the same.
    pub(super) fn is_in_even_steps(&self) -> bool {
        let (places, order) = (self.axis(0), self.order_along(0));
        let gaps = order.windows(2).map(|pair| places[pair[1]] - places[pair[0]]);
        let [least, narrow, wide] =
            [0.0, 0.25, 0.75].map(|share| suffstat_numeric::quantile(gaps.clone(), share));
        least > 0.0 && wide < 1.2 * narrow
    }

    /// The number of values besides those that equal the commonest.
    pub(super) fn untied_count(&self) -> usize {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        self.count() - sorted.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0)
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn point(&self, row: usize) -> &[f64] {
        &self.points[row * self.dimension..][..self.dimension]
    }

    pub(super) fn batch(&self) -> Batch<'_> {
        Batch::of(self.dimension, &self.by_axis)
    }

    pub(super) fn axis(&self, axis: usize) -> &[f64] {
        self.batch().axis(axis)
    }

    /// The rows, in ascending order along an axis.
    pub(super) fn order_along(&self, axis: usize) -> Vec<usize> {
        let (places, mut order) = (self.axis(axis), (0..self.count()).collect::<Vec<_>>());
        order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
        order
    }

    /// The rows at each distinct point, in the order of their first ones.
    pub(super) fn places(&self) -> Vec<Vec<usize>> {
        let mut order: Vec<usize> = (0..self.count()).collect();
        order.sort_by(|&a, &b| self.point(a).partial_cmp(self.point(b)).unwrap_or(a.cmp(&b)));
        let runs = order.chunk_by(|&a, &b| self.point(a) == self.point(b));
        let mut places: Vec<Vec<usize>> = runs.map(Vec::from).collect();
        places.sort_unstable_by_key(|rows| rows[0]);
        places
    }

    /// A row's noise variance, over that of a typical one.
    pub(super) fn noise_share(&self, row: usize) -> f64 {
        self.loudness[row] * self.inflation[row]
    }

    pub(super) fn noise_variance(&self, row: usize, common_variance: f64) -> f64 {
        (common_variance + self.own_noise[row].powi(2)) * self.noise_share(row)
    }

    /// The mean of `term` of each value, in which discounted values count for less.
    fn mean_of(&self, term: impl Fn(f64) -> f64) -> f64 {
        let terms = self.values.iter().zip(&self.inflation);
        terms.map(|(&value, inflation)| term(value) / inflation).sum::<f64>()
            / self.inflation.iter().map(|inflation| inflation.recip()).sum::<f64>()
    }

    /// The values' mean, exact where they are all equal.
    pub(super) fn centre(&self) -> f64 {
        let rough = self.mean_of(|value| value);
        rough + self.mean_of(|value| value - rough)
    }

    /// The root mean square of the values about a level, or else their mean, unless they do not vary.
    pub(super) fn spread(&self, level: Option<f64>) -> Option<f64> {
        let first = level.unwrap_or(self.values[0]);
        let level = level.unwrap_or_else(|| self.centre());
        let varies = self.values.iter().any(|&value| value != first);
        Some(self.mean_of(|value| (value - level).powi(2)).sqrt())
            .filter(|&spread| varies && spread > 0.0)
    }

    /// The same about the mean of each label along `axis`, which takes one row's worth.
    pub(super) fn spread_within(&self, axis: usize) -> Option<f64> {
        let (order, labels) = (self.order_along(axis), self.axis(axis));
        let (mut squares, mut freedom) = (0.0, 0.0);
        for rows in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
            squares += rows.len() as f64 * self.subset(rows).spread(None).unwrap_or(0.0).powi(2);
            freedom += rows.len() as f64 - 1.0;
        }
        (squares > 0.0).then(|| (squares / freedom).sqrt())
    }

    /// K*, with a column for each point.
    pub(super) fn cross_covariance(&self, kernel: &impl Kernel, points: &[f64]) -> Mat<f64> {
        let mut cross = Mat::zeros(self.count(), points.len() / self.dimension);
        for (index, point) in points.chunks_exact(self.dimension).enumerate() {
            kernel.row(point, self.batch(), cross.col_as_slice_mut(index));
        }
        cross
    }
}

/// Some rows of a list that has `width` numbers for each.
pub(super) fn gather(list: &[f64], width: usize, rows: &[usize]) -> Vec<f64> {
    if width == 1 {
        return rows.iter().map(|&row| list[row]).collect();
    }
    let mut gathered = Vec::with_capacity(rows.len() * width);
    rows.iter().for_each(|&row| gathered.extend_from_slice(&list[row * width..][..width]));
    gathered
}

pub(super) fn by_axis(dimension: usize, points: &[f64]) -> Vec<f64> {
    let mut axes = Vec::with_capacity(points.len());
    for axis in 0..dimension {
        axes.extend(points.chunks_exact(dimension).map(|point| point[axis]));
    }
    axes
}

/// The mean, exact where the numbers are all equal.
pub(super) fn average(numbers: &[f64]) -> f64 {
    numbers[0] + numbers.iter().map(|x| x - numbers[0]).sum::<f64>() / numbers.len() as f64
}

pub(super) fn check_domain(
    kernel: &impl Kernel,
    dimension: usize,
    points: &[f64],
) -> Result<(), Error> {
    match points.chunks_exact(dimension).position(|point| !kernel.contains(point)) {
        Some(index) => Err(Error::OutsideDomain { index }),
        None => Ok(()),
    }
}
