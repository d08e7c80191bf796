//! What every solver reduces the data to, and what it says of a point.

use std::{
    f64::consts::TAU,
    ops::{Add, AddAssign},
};

use crate::{Kernel, regression::data::Data};

/// What a solver is given.
pub(in crate::regression) struct Prior<'a, K> {
    pub(in crate::regression) data: &'a Data,
    pub(in crate::regression) kernel: &'a K,
    pub(in crate::regression) noise_variance: f64,
    /// What the values are measured from.
    pub(in crate::regression) origin: f64,
}

/// The prior mean, as far as it is known before the data.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::regression) struct GivenMean {
    pub(in crate::regression) mean: Option<f64>,
    pub(in crate::regression) std: Option<f64>,
}

/// A mean and its variance.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::regression) struct Moments {
    pub(in crate::regression) mean: f64,
    pub(in crate::regression) variance: f64,
}

/// With A = K + R, and y the values less an `origin` near them. Independent blocks add up.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::regression) struct Sums {
    pub(super) origin: f64,
    /// yᵀA⁻¹y.
    pub(super) values: f64,
    /// 1ᵀA⁻¹y.
    pub(super) mixed: f64,
    /// 1ᵀA⁻¹1.
    pub(super) ones: f64,
    /// ln |A|.
    pub(super) log_det: f64,
    pub(super) count: usize,
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            origin: self.origin,
            values: self.values + other.values,
            mixed: self.mixed + other.mixed,
            ones: self.ones + other.ones,
            log_det: self.log_det + other.log_det,
            count: self.count + other.count,
        }
    }
}

/// The prior mean that the data leave, and their evidence.
#[derive(Clone, Copy, Debug)]
pub(in crate::regression) struct Level {
    pub(in crate::regression) mean: f64,
    /// The standard error of that.
    pub(in crate::regression) std: f64,
    /// The mean less the sums' origin.
    pub(super) shift: f64,
    /// The share of its variance that is owed to these data, as a variance.
    pub(super) estimated_variance: f64,
    /// At that mean.
    pub(in crate::regression) log_evidence: f64,
    /// The same, with a mean that was not given integrated out under a flat prior.
    pub(in crate::regression) restricted_evidence: f64,
}

impl Sums {
    /// Of no rows.
    pub(in crate::regression) fn none(origin: f64) -> Self {
        Self { origin, ..Self::default() }
    }

    pub(in crate::regression) fn level(self, given: GivenMean) -> Level {
        let mean = given.mean.unwrap_or(self.origin + self.mixed / self.ones);
        let shift = mean - self.origin;
        let misfit = self.values - shift * (2.0 * self.mixed - shift * self.ones);
        let log_evidence = -0.5 * (misfit + self.log_det + self.count as f64 * TAU.ln());
        let (std, integral) = match given.mean {
            Some(_) => (0.0, 0.0),
            None => (self.ones.sqrt().recip(), 0.5 * (TAU / self.ones).ln()),
        };
        let std = given.std.unwrap_or(std);
        Level {
            mean,
            std,
            shift,
            estimated_variance: (std * std).min(self.ones.recip()),
            log_evidence,
            restricted_evidence: log_evidence + integral,
        }
    }
}

/// One row's entries of A⁻¹y and A⁻¹1, and of the diagonal of A⁻¹.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::regression) struct Inverse {
    pub(super) values: f64,
    pub(super) ones: f64,
    pub(super) diagonal: f64,
}

/// What all the other rows predict of one.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::regression) struct Cavity {
    /// The value less the prediction.
    pub(in crate::regression) residual: f64,
    /// Of the residual, the row's own noise included.
    pub(in crate::regression) variance: f64,
}

impl Cavity {
    /// The residual, in stds.
    pub(in crate::regression) fn deviation(self) -> f64 {
        self.residual / self.variance.sqrt()
    }
}

impl AddAssign for Inverse {
    fn add_assign(&mut self, other: Self) {
        self.values += other.values;
        self.ones += other.ones;
        self.diagonal += other.diagonal;
    }
}

impl Inverse {
    pub(in crate::regression) fn cavity(self, level: &Level) -> Cavity {
        // Without the only row, nothing is known.
        let precision = self.diagonal - level.estimated_variance * self.ones * self.ones;
        let variance = precision.max(f64::EPSILON * self.diagonal).recip();
        Cavity { residual: (self.values - level.shift * self.ones) * variance, variance }
    }

    /// The slope of the restricted evidence by the row's noise variance.
    pub(super) fn noise_slope(self, level: &Level) -> f64 {
        let weight = self.values - level.shift * self.ones;
        0.5 * (weight * weight + level.estimated_variance * self.ones * self.ones - self.diagonal)
    }
}

/// The slopes of the restricted evidence.
pub(in crate::regression) struct Slopes {
    /// By each of the kernel's log parameters.
    pub(in crate::regression) kernel: Vec<f64>,
    /// By the common noise variance.
    pub(in crate::regression) noise: f64,
}

impl Slopes {
    /// ½ tr(E ∂A) over one column of a symmetric E, whose `excess` is given from the diagonal down.
    pub(super) fn of_column(
        data: &Data,
        kernel: &impl Kernel,
        parameters: usize,
        column: usize,
        excess: &mut [f64],
    ) -> Self {
        // What lies below the diagonal stands for its mirror image too.
        excess[0] *= 0.5;
        let (mut slopes, others) =
            (vec![0.0; parameters], data.batch().slice(column..data.count()));
        kernel.row_gradient(data.point(column), others, excess, &mut slopes);
        Self { kernel: slopes, noise: excess[0] * data.noise_share(column) }
    }

    pub(in crate::regression) fn total(parameters: usize, parts: &[Self]) -> Self {
        let by =
            |parameter| parts.iter().map(|part| part.kernel.get(parameter).unwrap_or(&0.0)).sum();
        Self {
            kernel: (0..parameters).map(by).collect(),
            noise: parts.iter().map(|part| part.noise).sum(),
        }
    }
}
