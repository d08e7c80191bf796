//! How far apart two points are along one coordinate.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::Batch;

/// One point against a batch, and the origin of the linear kernel.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    pub(super) point: &'a [f64],
    pub(super) others: Batch<'a>,
    pub(super) centre: &'a [f64],
}

impl<'a> Pairs<'a> {
    /// The point's place along an axis, and the others'.
    #[inline(always)]
    pub(super) fn along(self, axis: usize) -> (f64, &'a [f64]) {
        (self.point[axis], self.others.axis(axis))
    }
}

/// What one of a factor's scales measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) axis: usize,
    pub(crate) metric: Metric,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Metric {
    /// The difference.
    Line,
    /// 0 between equal codes, and 1 between any others.
    Label,
    /// The distance in the plane of its own axis and this other one.
    Plane(usize),
}

impl Span {
    pub(crate) fn line(axis: usize) -> Self {
        Self { axis, metric: Metric::Line }
    }

    pub(super) fn last_axis(self) -> usize {
        match self.metric {
            Metric::Plane(other) => other.max(self.axis),
            _ => self.axis,
        }
    }

    /// Adds `part` of each distance, in units of `scale`, to `row`.
    #[inline(always)]
    pub(super) fn add(
        self,
        pairs: Pairs<'_>,
        scale: f64,
        row: &mut [f64],
        part: impl Fn(f64) -> f64,
    ) {
        let (inverse, (x, others)) = (scale.recip(), pairs.along(self.axis));
        if self.metric == Metric::Label {
            let apart = part(inverse);
            for (sum, &other) in row.iter_mut().zip(others) {
                *sum += if other == x { 0.0 } else { apart };
            }
            return;
        }
        for (sum, other) in row.iter_mut().zip(others) {
            *sum += part((other - x) * inverse);
        }
        if let Metric::Plane(second) = self.metric {
            let (x, others) = pairs.along(second);
            for (sum, other) in row.iter_mut().zip(others) {
                *sum += part((other - x) * inverse);
            }
        }
    }

    /// Adds the product of each pair's offsets from the centre to `row`. A label is its own indicator.
    #[inline(always)]
    pub(super) fn add_products(self, pairs: Pairs<'_>, scale: f64, row: &mut [f64]) {
        let (inverse, (x, others)) = (scale.recip(), pairs.along(self.axis));
        let centre = pairs.centre.get(self.axis).copied().unwrap_or(0.0);
        for (sum, &other) in row.iter_mut().zip(others) {
            *sum += match self.metric {
                Metric::Label => f64::from(other == x) * inverse * inverse,
                _ => (x - centre) * inverse * ((other - centre) * inverse),
            };
        }
    }
}

/// sin(π t), for t the offset of `x` from the nearest whole number, with no branch or call.
#[inline(always)]
pub(super) fn sine_of_half_turns(x: f64) -> f64 {
    let angle = PI * (x - x.round_ties_even());
    let (square, mut series, mut order) = (angle * angle, 1.0f64, 21);
    while order > 1 {
        series = (square * (-1.0 / f64::from(order * (order - 1)))).mul_add(series, 1.0);
        order -= 2;
    }
    angle * series
}
