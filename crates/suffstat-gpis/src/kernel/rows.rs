//! A factor's covariances of one point with a batch, and their derivatives.

use std::f64::consts::PI;

use suffstat_numeric::with_simd;

use super::{
    factor::{Detail, KernelFactor},
    metric::{Pairs, sine_of_half_turns},
    timed,
};
use crate::{
    KernelKind,
    radial::{decay, vectorised},
};

/// Every decaying kernel is 0 long before this square, and polynomials of it stay finite.
const FAR: f64 = 1e100;

/// Fills `row` with `variance` times the kernel.
pub(super) fn row(factor: &KernelFactor, pairs: Pairs<'_>, variance: f64, row: &mut [f64]) {
    if factor.kind.is_timed() {
        timed::row(factor, pairs, row);
        return row.iter_mut().for_each(|entry| *entry *= variance);
    }
    argument(factor, pairs, None, row);
    let shape = factor.shape.unwrap_or(1.0);
    match (factor.kind.radial(), factor.kind) {
        (Some(radial), _) => vectorised!(radial, |radial| {
            for entry in row.iter_mut() {
                *entry = variance * radial.terms(*entry).value;
            }
        }),
        (_, KernelKind::Matern12) => with_simd(
            #[inline(always)]
            || row.iter_mut().for_each(|entry| *entry = variance * decay(entry.sqrt())),
        ),
        (_, KernelKind::Periodic) => with_simd(
            #[inline(always)]
            || {
                let rate = 2.0 / (shape * shape);
                for entry in row.iter_mut() {
                    *entry = variance * decay(rate * *entry);
                }
            },
        ),
        (_, KernelKind::RationalQuadratic) => row
            .iter_mut()
            .for_each(|entry| *entry = variance * decay(shape * (0.5 * *entry / shape).ln_1p())),
        _ => row.iter_mut().for_each(|entry| *entry = variance * (1.0 + *entry)),
    }
}

/// What the kernel is a function of, or one span's share of that.
fn argument(factor: &KernelFactor, pairs: Pairs<'_>, chosen: Option<usize>, row: &mut [f64]) {
    row.fill(0.0);
    with_simd(
        #[inline(always)]
        || {
            for index in chosen.map_or(0..factor.spans.len(), |index| index..index + 1) {
                let (span, scale) = (factor.spans[index], factor.scales[index]);
                match factor.kind {
                    KernelKind::Linear => span.add_products(pairs, scale, row),
                    KernelKind::Periodic => span.add(
                        pairs,
                        scale,
                        row,
                        #[inline(always)]
                        |turns| sine_of_half_turns(turns).powi(2),
                    ),
                    _ => span.add(pairs, scale, row, |offset| (offset * offset).min(FAR)),
                }
            }
        },
    );
    if let Detail::Skew { spans, skew } = factor.detail {
        let [by_u, by_v] = spans.map(|span| f64::from(chosen.is_none_or(|chosen| chosen == span)));
        let (stretch, shear) = (skew.cosh() - 1.0, skew.sinh());
        add_form(
            factor,
            pairs,
            spans,
            [by_u * stretch, by_v * stretch, -(by_u + by_v) * shear],
            row,
        );
        if chosen.is_none() {
            row.iter_mut().for_each(|square| {
                *square = if square.is_nan() { FAR } else { square.clamp(0.0, FAR) }
            });
        }
    }
}

/// Adds a u² + b v² + c uv to `row`, for the scaled offsets u and v along two spans.
fn add_form(
    factor: &KernelFactor,
    pairs: Pairs<'_>,
    spans: [usize; 2],
    [a, b, c]: [f64; 3],
    row: &mut [f64],
) {
    let [(x, xs), (y, ys)] = spans.map(|span| pairs.along(factor.spans[span].axis));
    let [per_x, per_y] = spans.map(|span| factor.scales[span].recip());
    for ((sum, other_x), other_y) in row.iter_mut().zip(xs).zip(ys) {
        let (u, v) = ((other_x - x) * per_x, (other_y - y) * per_y);
        *sum += a * u * u + b * v * v + c * u * v;
    }
}

/// Visits the derivative of `rest` times the kernel by each log scale, and then by any log shape and
/// skew. `values` is the kernel's row.
pub(super) fn derivatives(
    factor: &KernelFactor,
    pairs: Pairs<'_>,
    values: &[f64],
    rest: &[f64],
    visit: &mut dyn FnMut(&[f64]),
) {
    if factor.kind.is_timed() {
        return timed::derivatives(factor, pairs, values, rest, visit);
    }
    let (mut arguments, shape) = (vec![0.0; rest.len()], factor.shape.unwrap_or(1.0));
    argument(factor, pairs, None, &mut arguments);
    let each = |entry: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
        let entries = arguments.iter().zip(values).zip(rest);
        entries.map(|((&argument, &value), rest)| rest * entry(argument, value)).collect()
    };
    // The derivative by a log scale is this times that span's part.
    let gains = match (factor.kind.radial(), factor.kind) {
        (Some(radial), _) => {
            let mut gains = rest.to_vec();
            vectorised!(radial, |radial| {
                for (gain, &square) in gains.iter_mut().zip(&arguments) {
                    *gain *= radial.terms(square).slope;
                }
            });
            gains
        }
        (_, KernelKind::Matern12) => each(&|square, value| value / (square.sqrt() + 1e-100)),
        (_, KernelKind::Periodic) => each(&|_, value| 2.0 * PI * value / (shape * shape)),
        (_, KernelKind::RationalQuadratic) => {
            each(&|square, value| value / (1.0 + 0.5 * square / shape))
        }
        _ => rest.iter().map(|rest| -2.0 * rest).collect(),
    };
    let visit_gained = |part: &mut [f64], visit: &mut dyn FnMut(&[f64])| {
        part.iter_mut().zip(&gains).for_each(|(part, gain)| *part *= gain);
        visit(part);
    };
    let mut part = vec![0.0; rest.len()];
    for index in 0..if factor.is_tied { 1 } else { factor.scales.len() } {
        let chosen = (!factor.is_tied).then_some(index);
        match factor.kind {
            KernelKind::Periodic => phase_slopes(factor, pairs, chosen, &mut part),
            _ if factor.is_tied => part.copy_from_slice(&arguments),
            _ => argument(factor, pairs, chosen, &mut part),
        }
        visit_gained(&mut part, visit);
    }
    match factor.kind {
        KernelKind::Periodic => visit(&each(&|sines, value| 4.0 * value * sines / (shape * shape))),
        KernelKind::RationalQuadratic => visit(&each(&|square, value| {
            let ratio = 0.5 * square / shape;
            value * shape * (ratio / (1.0 + ratio) - ratio.ln_1p())
        })),
        _ => {}
    }
    if let Detail::Skew { spans, skew } = factor.detail {
        part.fill(0.0);
        let stretch = -0.5 * skew.sinh();
        add_form(factor, pairs, spans, [stretch, stretch, skew.cosh()], &mut part);
        visit_gained(&mut part, visit);
    }
}

/// r sin 2πr, summed over the chosen spans of a periodic kernel.
fn phase_slopes(factor: &KernelFactor, pairs: Pairs<'_>, chosen: Option<usize>, row: &mut [f64]) {
    row.fill(0.0);
    with_simd(
        #[inline(always)]
        || {
            for index in chosen.map_or(0..factor.spans.len(), |index| index..index + 1) {
                factor.spans[index].add(
                    pairs,
                    factor.scales[index],
                    row,
                    #[inline(always)]
                    |periods| {
                        let phase = periods - periods.round_ties_even();
                        2.0 * periods
                            * sine_of_half_turns(phase)
                            * sine_of_half_turns(0.5 - phase.abs())
                    },
                );
            }
        },
    );
}
