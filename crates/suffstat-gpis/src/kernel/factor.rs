//! One built-in kernel of unit variance, with a scale for each coordinate that it depends on.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::metric::Span;
use crate::{Error, KernelKind, error};

/// One factor of a [`KernelTerm`](super::KernelTerm).
#[derive(Clone, Debug, PartialEq)]
pub struct KernelFactor {
    pub(crate) kind: KernelKind,
    pub(crate) scales: Vec<f64>,
    /// What each scale measures.
    pub(crate) spans: Vec<Span>,
    pub(crate) shape: Option<f64>,
    pub(crate) detail: Detail,
    /// The scales keep their proportions, and so are one parameter.
    pub(crate) is_tied: bool,
    /// The scales are known, as a calendar's periods are, or the signal std can stand in for them.
    pub(crate) is_held: bool,
}

/// What only some factors have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Detail {
    #[default]
    None,
    /// With u and v the scaled offsets along these two spans, their part of the squared distance is
    /// (u² + v²) cosh `skew` − 2uv sinh `skew`.
    Skew { spans: [usize; 2], skew: f64 },
    /// Where a walk starts.
    Origin(f64),
    /// How many a season has.
    Harmonics(usize),
    /// Where steps lie, in ascending order.
    Breaks(Vec<f64>),
}

/// The direction in which values are alike the farthest, in the plane of two coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grain {
    /// The two coordinates.
    pub coordinates: [usize; 2],
    /// From the first coordinate toward the second, in radians from 0 to π.
    pub angle: f64,
    /// The length scale in that direction.
    pub along: f64,
    /// The length scale at right angles to it.
    pub across: f64,
}

impl KernelFactor {
    /// The most harmonics of a season: enough for each hour of a week.
    pub(crate) const MAX_HARMONICS: usize = 84;

    /// With a scale for each of the first axes.
    pub(crate) fn new(kind: KernelKind, scales: Vec<f64>) -> Self {
        Self {
            kind,
            spans: (0..scales.len()).map(Span::line).collect(),
            scales,
            shape: (kind.has_period() || kind == KernelKind::RationalQuadratic).then_some(1.0),
            detail: Detail::None,
            is_tied: true,
            is_held: false,
        }
    }

    /// A factor along one axis.
    pub(crate) fn along(axis: usize, kind: KernelKind, scale: f64, detail: Detail) -> Self {
        Self { spans: vec![Span::line(axis)], detail, ..Self::new(kind, vec![scale]) }
    }

    pub(crate) fn held(self) -> Self {
        Self { is_held: true, ..self }
    }

    /// The family.
    pub fn kind(&self) -> KernelKind {
        self.kind
    }

    /// The length scale along each coordinate, or the period of a periodic kernel. A factor of time
    /// alone has one.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    /// The axis that each of the [`scales`](Self::scales) measures. Those past the regression's
    /// coordinates are calendar clocks, which count days.
    pub fn axes(&self) -> impl Iterator<Item = usize> {
        self.spans.iter().map(|span| span.axis)
    }

    /// The geometric mean of the [`scales`](Self::scales), in the coordinates' units.
    pub fn length_scale(&self) -> f64 {
        let ratios: f64 = self.scales.iter().map(|scale| (scale / self.scales[0]).ln()).sum();
        self.scales[0] * (ratios / self.scales.len() as f64).exp()
    }

    /// The unitless parameter of a periodic or rational-quadratic kernel, or of a season whose harmonics fade.
    pub fn shape(&self) -> Option<f64> {
        self.shape
    }

    /// The first time after each of its [steps](KernelKind::Steps).
    pub fn breaks(&self) -> &[f64] {
        if let Detail::Breaks(breaks) = &self.detail { breaks } else { &[] }
    }

    /// Its grain, if that does not run along a coordinate.
    pub fn grain(&self) -> Option<Grain> {
        let Detail::Skew { spans, skew } = self.detail else { return None };
        // The inverse of the squared distance's matrix, whose eigenvalues are squared length scales.
        let [a, b] = spans.map(|span| self.scales[span]);
        let (xx, yy, xy) = (a * a * skew.cosh(), b * b * skew.cosh(), a * b * skew.sinh());
        let along = (xx.midpoint(yy) + xy.hypot(0.5 * (xx - yy))).sqrt();
        Some(Grain {
            coordinates: spans.map(|span| self.spans[span].axis),
            angle: (0.5 * (2.0 * xy).atan2(xx - yy)).rem_euclid(PI),
            along,
            across: a * b / along,
        })
    }

    pub(crate) fn has_one_scale(&self) -> bool {
        self.scales.iter().all(|&scale| scale == self.scales[0])
    }

    /// Refuses what is no kernel on points with `width` axes.
    pub(super) fn check(&self, width: usize) -> Result<(), Error> {
        error::length("length scales", self.spans.len().max(1), self.scales.len())?;
        for &scale in &self.scales {
            error::positive("the length scale", scale)?;
        }
        self.shape.map(|shape| error::positive("the shape", shape)).transpose()?;
        let is_whole = match (self.kind, &self.detail) {
            (KernelKind::Walk, Detail::Origin(origin)) => origin.is_finite(),
            (KernelKind::Season, Detail::Harmonics(count)) => {
                (1..=Self::MAX_HARMONICS).contains(count)
            }
            (KernelKind::Steps, Detail::Breaks(breaks)) => breaks.is_sorted(),
            (kind, Detail::Skew { spans: [first, second], .. }) => {
                !kind.is_timed() && first < second && *second < self.spans.len()
            }
            (kind, detail) => !kind.is_timed() && *detail == Detail::None,
        };
        let is_within = self.spans.iter().all(|span| span.last_axis() < width);
        match is_whole && is_within && !self.spans.is_empty() {
            true => Ok(()),
            false => Err(Error::BadFormula {
                reason: format!("the {} factor does not suit these points", self.kind),
            }),
        }
    }
}
