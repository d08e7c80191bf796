//! The factors that are functions of time alone: a random walk, a season, and steps.

use suffstat_numeric::with_simd;

use super::{
    factor::{Detail, KernelFactor},
    metric::{Pairs, sine_of_half_turns},
};

/// The share of a season's variance in each harmonic, from the first.
pub(crate) fn harmonic_weights(count: usize, shape: Option<f64>) -> Vec<f64> {
    let weights: Vec<f64> =
        (1..=count).map(|order| (order as f64).powf(-shape.unwrap_or(0.0))).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Fills `row` with the factor's kernel.
pub(super) fn row(factor: &KernelFactor, pairs: Pairs<'_>, row: &mut [f64]) {
    let ((time, others), scale) = (pairs.along(factor.spans[0].axis), factor.scales[0]);
    let entries = row.iter_mut().zip(others);
    match &factor.detail {
        // The walk runs both ways from its origin, and the two ways are independent.
        Detail::Origin(origin) => entries.for_each(|(entry, other)| {
            let [a, b] = [time - origin, other - origin];
            *entry = 1.0 + (a.min(b).max(0.0) - a.max(b).min(0.0)) / scale;
        }),
        Detail::Breaks(breaks) => entries.for_each(|(entry, other)| {
            *entry = breaks.partition_point(|&at| at <= time.min(*other)) as f64;
        }),
        Detail::Harmonics(count) => {
            let weights = harmonic_weights(*count, factor.shape);
            with_simd(
                #[inline(always)]
                || {
                    for (entry, other) in entries {
                        *entry = 2.0 - 4.0 * sine_of_half_turns((other - time) / scale).powi(2);
                    }
                },
            );
            cosine_series(&weights, row);
        }
        Detail::None | Detail::Skew { .. } => {}
    }
}

/// Replaces each 2 cos θ by Σ wⱼ cos jθ, by Clenshaw's recurrence.
fn cosine_series(weights: &[f64], row: &mut [f64]) {
    const LANES: usize = 32;
    with_simd(
        #[inline(always)]
        || {
            for run in row.chunks_mut(LANES) {
                let [mut twice, mut last, mut before] = [[0.0; LANES]; 3];
                twice[..run.len()].copy_from_slice(run);
                for weight in weights.iter().rev() {
                    for lane in 0..LANES {
                        let next = weight + twice[lane] * last[lane] - before[lane];
                        (last[lane], before[lane]) = (next, last[lane]);
                    }
                }
                for (lane, entry) in run.iter_mut().enumerate() {
                    *entry = 0.5 * twice[lane] * last[lane] - before[lane];
                }
            }
        },
    );
}

/// As for any other factor, by forward differences. That by a held scale is left as 0.
pub(super) fn derivatives(
    factor: &KernelFactor,
    pairs: Pairs<'_>,
    values: &[f64],
    rest: &[f64],
    visit: &mut dyn FnMut(&[f64]),
) {
    const STEP: f64 = 1e-8;
    let slopes = |moved: KernelFactor| {
        let mut slopes = vec![0.0; rest.len()];
        row(&moved, pairs, &mut slopes);
        for ((slope, value), rest) in slopes.iter_mut().zip(values).zip(rest) {
            *slope = rest * (*slope - value) / STEP;
        }
        slopes
    };
    let longer = KernelFactor { scales: vec![factor.scales[0] * (1.0 + STEP)], ..factor.clone() };
    visit(&if factor.is_held { vec![0.0; rest.len()] } else { slopes(longer) });
    if let Some(shape) = factor.shape {
        visit(&slopes(KernelFactor { shape: Some(shape * (1.0 + STEP)), ..factor.clone() }));
    }
}
