//! How the points are spread along each coordinate, which starts and bounds the length scales.

use suffstat_numeric::quantile;

use crate::{
    kernel::{Metric, distance},
    regression::{
        coordinates::Embedding,
        data::{Data, average},
    },
};

/// So many of the widest gaps are taken to lie between runs of points.
const BREAKS: usize = 3;

pub(super) struct Spacing {
    pub(super) centre: Vec<f64>,
    /// The greatest distance of a point from the centre, or 1 if that is 0.
    pub(super) radius: f64,
    /// For each coordinate, unless it does not vary.
    pub(super) axes: Vec<Option<Axis>>,
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) range: f64,
    /// The range without the breaks between runs.
    pub(super) covered: f64,
    /// The median gap between distinct places.
    pub(super) gap: f64,
    /// The gap below which a tenth lie.
    pub(super) narrow_gap: f64,
}

impl Axis {
    /// Any two labels are 1 apart, and a scale of a tenth makes them strangers.
    const LABELS: Self = Self { range: 1.0, covered: 4.0, gap: 1.0, narrow_gap: 0.2 };

    pub(super) fn of(places: &[f64]) -> Option<Self> {
        let mut places = places.to_vec();
        places.sort_by(f64::total_cmp);
        let mut gaps: Vec<f64> =
            places.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 1e-90).collect();
        gaps.sort_by(f64::total_cmp);
        let widest = gaps[gaps.len().checked_sub(1)? - BREAKS.min(gaps.len() / 4)];
        Some(Self {
            range: gaps.iter().sum(),
            covered: gaps.iter().map(|gap| gap.min(widest)).sum(),
            gap: quantile(gaps.iter().copied(), 0.5),
            narrow_gap: quantile(gaps, 0.1),
        })
    }
}

impl Spacing {
    pub(super) fn of(data: &Data, embedding: &Embedding) -> Self {
        let centre: Vec<f64> = data.batch().axes().map(average).collect();
        let spans = embedding.spans();
        let points = data.points.chunks_exact(data.dimension);
        let distances = points.map(|point| distance(&point[..spans.len()], &centre));
        let radius = or_one(distances.fold(0.0, f64::max));
        let axes = spans.iter().map(|span| {
            let axis = Axis::of(data.axis(span.axis))?;
            Some(if span.metric == Metric::Label { Axis::LABELS } else { axis })
        });
        Self { centre, radius, axes: axes.collect() }
    }

    pub(super) fn varying(&self) -> usize {
        self.axes.iter().flatten().count()
    }

    /// A size for each coordinate. One that does not vary gets its own magnitude.
    pub(super) fn sizes(&self, size: fn(&Axis) -> f64) -> Vec<f64> {
        let of_axis = |(axis, centre): (&Option<Axis>, &f64)| {
            axis.as_ref().map_or(or_one(centre.abs()), size)
        };
        self.axes.iter().zip(&self.centre).map(of_axis).collect()
    }

    /// Shares of `sizes`, from all of it down to about the distance between neighbouring points.
    pub(super) fn ladder(&self, sizes: &[f64], count: usize) -> Vec<f64> {
        let between = (count as f64).powf(-1.0 / self.varying().max(1) as f64);
        let shares = self
            .axes
            .iter()
            .zip(sizes)
            .filter_map(|(axis, size)| Some(axis.as_ref()?.covered * between / size));
        let least = shares.fold(0.25, f64::min);
        let rungs = (-least.log(4.0)).ceil().min(10.0) as i32;
        (0..=rungs).map(|rung| least.powf(f64::from(rung) / f64::from(rungs))).collect()
    }
}

pub(super) fn or_one(size: f64) -> f64 {
    if size > 0.0 { size } else { 1.0 }
}
