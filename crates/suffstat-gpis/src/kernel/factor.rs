//! One built-in kernel of unit variance, with a scale for each coordinate.

use std::f64::consts::PI;

use suffstat_numeric::with_simd;

use super::Batch;
use crate::{
    KernelKind,
    radial::{decay, vectorised},
};

/// Every decaying kernel is 0 long before this square, and polynomials of it stay finite.
const FAR: f64 = 1e100;

/// One factor of a [`KernelTerm`](super::KernelTerm).
#[derive(Clone, Debug, PartialEq)]
pub struct KernelFactor {
    pub(crate) kind: KernelKind,
    pub(crate) scales: Vec<f64>,
    pub(crate) shape: Option<f64>,
    /// The scales keep their proportions, and so are one parameter.
    pub(crate) is_tied: bool,
}

/// The offsets from one point to a batch, and the origin of the linear kernel.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    pub(super) point: &'a [f64],
    pub(super) others: Batch<'a>,
    pub(super) centre: &'a [f64],
}

impl KernelFactor {
    pub(crate) fn new(kind: KernelKind, scales: Vec<f64>) -> Self {
        let has_shape = matches!(kind, KernelKind::Periodic | KernelKind::RationalQuadratic);
        Self { kind, scales, shape: has_shape.then_some(1.0), is_tied: true }
    }

    /// The family.
    pub fn kind(&self) -> KernelKind {
        self.kind
    }

    /// The length scale along each coordinate, or the period of a periodic kernel.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    /// The geometric mean of the [`scales`](Self::scales), in the coordinates' units.
    pub fn length_scale(&self) -> f64 {
        let ratios: f64 = self.scales.iter().map(|scale| (scale / self.scales[0]).ln()).sum();
        self.scales[0] * (ratios / self.scales.len() as f64).exp()
    }

    /// The unitless parameter of a periodic or rational-quadratic kernel.
    pub fn shape(&self) -> Option<f64> {
        self.shape
    }

    pub(crate) fn has_one_scale(&self) -> bool {
        self.scales.iter().all(|&scale| scale == self.scales[0])
    }

    /// Adds `part(x, other, centre, 1 / scale)` of the chosen axes to `row`.
    #[inline(always)]
    fn add_axes(
        &self,
        pairs: Pairs<'_>,
        chosen: Option<usize>,
        row: &mut [f64],
        part: impl Fn([f64; 4]) -> f64,
    ) {
        for (axis, ((others, &x), scale)) in
            pairs.others.axes().zip(pairs.point).zip(self.scales.iter().cycle()).enumerate()
        {
            if chosen.is_none_or(|chosen| chosen == axis) {
                let (centre, inverse) =
                    (pairs.centre.get(axis).copied().unwrap_or(0.0), scale.recip());
                for (sum, &other) in row.iter_mut().zip(others) {
                    *sum += part([x, other, centre, inverse]);
                }
            }
        }
    }

    /// What the kernel is a function of: the chosen axes' share of it.
    fn argument(&self, pairs: Pairs<'_>, chosen: Option<usize>, row: &mut [f64]) {
        row.fill(0.0);
        with_simd(
            #[inline(always)]
            || match self.kind {
                KernelKind::Linear => self.add_axes(
                    pairs,
                    chosen,
                    row,
                    #[inline(always)]
                    |[x, other, centre, inverse]| {
                        (x - centre) * inverse * ((other - centre) * inverse)
                    },
                ),
                KernelKind::Periodic => self.add_axes(
                    pairs,
                    chosen,
                    row,
                    #[inline(always)]
                    |[x, other, _, inverse]| sine_of_half_turns((other - x) * inverse).powi(2),
                ),
                _ => self.add_axes(
                    pairs,
                    chosen,
                    row,
                    #[inline(always)]
                    |[x, other, _, inverse]| ((other - x) * inverse).powi(2).min(FAR),
                ),
            },
        );
    }

    /// Fills `row` with `variance` times the kernel.
    pub(super) fn row(&self, pairs: Pairs<'_>, variance: f64, row: &mut [f64]) {
        self.argument(pairs, None, row);
        let shape = self.shape.unwrap_or(1.0);
        match (self.kind.radial(), self.kind) {
            (Some(radial), _) => vectorised!(radial, |radial| {
                for entry in row.iter_mut() {
                    *entry = variance * radial.terms(*entry).value;
                }
            }),
            (_, KernelKind::Periodic) => with_simd(
                #[inline(always)]
                || {
                    let rate = 2.0 / (shape * shape);
                    for entry in row.iter_mut() {
                        *entry = variance * decay(rate * *entry);
                    }
                },
            ),
            (_, KernelKind::RationalQuadratic) => {
                row.iter_mut().for_each(|entry| {
                    *entry = variance * decay(shape * (0.5 * *entry / shape).ln_1p())
                });
            }
            _ => row.iter_mut().for_each(|entry| *entry = variance * (1.0 + *entry)),
        }
    }

    /// Visits the derivative of `rest` times the kernel by each log scale, and then by the log shape.
    /// `values` is the kernel's row.
    pub(super) fn derivatives(
        &self,
        pairs: Pairs<'_>,
        values: &[f64],
        rest: &[f64],
        visit: &mut dyn FnMut(&[f64]),
    ) {
        let (mut arguments, shape) = (vec![0.0; rest.len()], self.shape.unwrap_or(1.0));
        self.argument(pairs, None, &mut arguments);
        let each = |entry: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
            arguments
                .iter()
                .zip(values)
                .zip(rest)
                .map(|((&argument, &value), rest)| rest * entry(argument, value))
                .collect()
        };
        // The derivative by a log scale is this times that axis's part.
        let gains = match (self.kind.radial(), self.kind) {
            (Some(radial), _) => {
                let mut gains = rest.to_vec();
                vectorised!(radial, |radial| {
                    for (gain, &square) in gains.iter_mut().zip(&arguments) {
                        *gain *= radial.terms(square).slope;
                    }
                });
                gains
            }
            (_, KernelKind::Periodic) => each(&|_, value| 2.0 * PI * value / (shape * shape)),
            (_, KernelKind::RationalQuadratic) => {
                each(&|square, value| value / (1.0 + 0.5 * square / shape))
            }
            _ => each(&|_, _| -2.0),
        };
        let mut part = vec![0.0; rest.len()];
        for axis in 0..if self.is_tied { 1 } else { self.scales.len() } {
            let chosen = (!self.is_tied).then_some(axis);
            if self.kind == KernelKind::Periodic {
                part.fill(0.0);
                with_simd(
                    #[inline(always)]
                    || {
                        self.add_axes(
                            pairs,
                            chosen,
                            &mut part,
                            #[inline(always)]
                            |[x, other, _, inverse]| {
                                let periods = (other - x) * inverse;
                                let phase = periods - periods.round_ties_even();
                                2.0 * periods
                                    * sine_of_half_turns(phase)
                                    * sine_of_half_turns(0.5 - phase.abs())
                            },
                        )
                    },
                );
            } else {
                self.argument(pairs, chosen, &mut part);
            }
            part.iter_mut().zip(&gains).for_each(|(part, gain)| *part *= gain);
            visit(&part);
        }
        match self.kind {
            KernelKind::Periodic => {
                visit(&each(&|sines, value| 4.0 * value * sines / (shape * shape)))
            }
            KernelKind::RationalQuadratic => visit(&each(&|square, value| {
                let ratio = 0.5 * square / shape;
                value * shape * (ratio / (1.0 + ratio) - ratio.ln_1p())
            })),
            _ => {}
        }
    }
}

/// sin(π t), for t the offset of `x` from the nearest whole number, with no branch or call.
#[inline(always)]
fn sine_of_half_turns(x: f64) -> f64 {
    let angle = PI * (x - x.round_ties_even());
    let (square, mut series, mut order) = (angle * angle, 1.0f64, 21);
    while order > 1 {
        series = (square * (-1.0 / f64::from(order * (order - 1)))).mul_add(series, 1.0);
        order -= 2;
    }
    angle * series
}
