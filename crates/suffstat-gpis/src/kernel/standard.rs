//! Sums of products of the built-in kernels.

use std::{
    ops::{Add, Mul},
    slice::Iter,
};

use suffstat_numeric::dense::dot;

use super::{
    Batch, Kernel, KernelFormula, distance,
    factor::{Detail, KernelFactor},
    metric::Pairs,
    rows,
};
use crate::{Error, KernelKind, error, radial::THIN_PLATE_SCALE};

/// The entries of a composite kernel that are made at a time, on the stack.
const RUN: usize = 128;
/// Those of a season that is made by hand.
const HARMONICS: usize = 6;

/// A built-in kernel: a [`KernelKind`] times the square of a signal std, or a sum of products of those.
///
/// ```
/// use suffstat_gpis::{KernelKind::*, StandardKernel};
///
/// let trend = StandardKernel::new(Matern52, 3000.0, 10.0, &[0.0])?;
/// let season = StandardKernel::new(Periodic, 365.25, 2.0, &[0.0])?.with_shape(1.3)?;
/// let drift = StandardKernel::new(SquaredExponential, 5000.0, 1.0, &[0.0])?;
/// assert_eq!((trend + season * drift).formula().to_string(), "matern52+periodic*se");
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
///
/// Its log parameters are, term by term, each factor's scale or scales and any shape, and then the term's
/// signal std. So those of a kernel from [`new`](Self::new) are the length scale's and the signal std's.
#[derive(Clone, Debug, PartialEq)]
pub struct StandardKernel {
    /// There is at least one, and each has a factor.
    pub(crate) terms: Vec<KernelTerm>,
    pub(crate) centre: Vec<f64>,
}

/// One term of a [`StandardKernel`]: the square of a signal std times some factors.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelTerm {
    pub(crate) signal_std: f64,
    pub(crate) factors: Vec<KernelFactor>,
}

impl KernelTerm {
    /// In the values' units.
    pub fn signal_std(&self) -> f64 {
        self.signal_std
    }

    /// There is at least one.
    pub fn factors(&self) -> &[KernelFactor] {
        &self.factors
    }
}

/// What a log parameter is the logarithm of.
#[derive(Clone, Copy)]
pub(crate) enum Parameter<'a> {
    /// The scale along an axis. If the scales are tied, the first stands for all.
    Scale(&'a KernelFactor, usize),
    Shape(&'a KernelFactor, f64),
    /// Any real number, which is not a logarithm.
    Skew(f64),
    SignalStd(&'a KernelTerm),
}

impl StandardKernel {
    /// The length scale is in the coordinates' units and the signal std in the values'.
    ///
    /// The linear kernel measures positions from `centre`, and the thin plate's domain is the ball of
    /// a third of the length scale around it. A walk starts there. It and a season, which
    /// has six harmonics, run along the first coordinate. The other kernels take only their dimension from it.
    ///
    /// # Errors
    /// If a scale is not positive, or a number is not finite.
    pub fn new(
        kind: KernelKind,
        length_scale: f64,
        signal_std: f64,
        centre: &[f64],
    ) -> Result<Self, Error> {
        let factors = vec![match kind {
            KernelKind::Walk => KernelFactor::along(
                0,
                kind,
                length_scale,
                Detail::Origin(centre.first().copied().unwrap_or(0.0)),
            ),
            KernelKind::Season => {
                KernelFactor::along(0, kind, length_scale, Detail::Harmonics(HARMONICS))
            }
            _ => KernelFactor::new(kind, vec![length_scale; centre.len().max(1)]),
        }];
        Self { terms: vec![KernelTerm { signal_std, factors }], centre: centre.to_vec() }.checked()
    }

    /// Gives the first factor a scale for each coordinate, each a parameter of its own.
    ///
    /// # Errors
    /// If they are not one positive number for each coordinate.
    pub fn with_length_scales(mut self, scales: &[f64]) -> Result<Self, Error> {
        let first = &mut self.terms[0].factors[0];
        (first.scales, first.is_tied) = (scales.to_vec(), false);
        self.checked()
    }

    /// Sets the [shape](KernelFactor::shape) of each factor that has one. It starts as 1.
    ///
    /// # Errors
    /// If it is not positive.
    pub fn with_shape(mut self, shape: f64) -> Result<Self, Error> {
        self.factors_mut().filter_map(|factor| factor.shape.as_mut()).for_each(|own| *own = shape);
        self.checked()
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        if self.terms.is_empty() || self.terms.iter().any(|term| term.factors.is_empty()) {
            return Err(Error::BadFormula { reason: "a kernel is missing".into() });
        }
        for factor in self.factors() {
            factor.check(self.centre.len().max(1))?;
        }
        self.terms
            .iter()
            .try_for_each(|term| error::positive("the signal std", term.signal_std).map(drop))?;
        self.centre.iter().try_for_each(|&x| error::finite("the centre", x).map(drop))?;
        Ok(self)
    }

    /// Its factor, unless it is a sum or a product of several.
    pub fn single(&self) -> Option<&KernelFactor> {
        self.factors().nth(1).is_none().then(|| self.first_factor())
    }

    /// The families of all factors.
    pub fn formula(&self) -> KernelFormula {
        let kinds = |term: &KernelTerm| term.factors.iter().map(KernelFactor::kind).collect();
        KernelFormula(self.terms.iter().map(kinds).collect())
    }

    /// The terms of the sum.
    pub fn terms(&self) -> &[KernelTerm] {
        &self.terms
    }

    /// The prior standard deviation at the centre, in the values' units.
    pub fn signal_std(&self) -> f64 {
        self.terms.iter().fold(0.0, |total, term| term.signal_std.hypot(total))
    }

    /// The linear kernel's origin, and the middle of the thin plate's domain.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// The same kernel, with every signal std multiplied by `factor`.
    pub(crate) fn scaled(mut self, factor: f64) -> Self {
        self.terms.iter_mut().for_each(|term| term.signal_std *= factor);
        self
    }

    /// The same kernel, without the steps that come after `time`.
    pub(crate) fn known_at(&self, time: f64) -> Self {
        let mut known = self.clone();
        for factor in known.factors_mut() {
            if let Detail::Breaks(breaks) = &mut factor.detail {
                breaks.retain(|&at| at <= time);
            }
        }
        known
    }

    pub(crate) fn first_factor(&self) -> &KernelFactor {
        &self.terms[0].factors[0]
    }

    pub(crate) fn factors(&self) -> impl Iterator<Item = &KernelFactor> {
        self.terms.iter().flat_map(|term| &term.factors)
    }

    pub(crate) fn factors_mut(&mut self) -> impl Iterator<Item = &mut KernelFactor> {
        self.terms.iter_mut().flat_map(|term| &mut term.factors)
    }

    pub(crate) fn parameters(&self) -> Vec<Parameter<'_>> {
        let mut parameters = Vec::new();
        for term in &self.terms {
            for factor in &term.factors {
                let count = if factor.is_tied { 1 } else { factor.scales.len() };
                parameters.extend((0..count).map(|axis| Parameter::Scale(factor, axis)));
                parameters.extend(factor.shape.map(|shape| Parameter::Shape(factor, shape)));
                if let Detail::Skew { skew, .. } = factor.detail {
                    parameters.push(Parameter::Skew(skew));
                }
            }
            parameters.push(Parameter::SignalStd(term));
        }
        parameters
    }

    /// Visits the row's derivative by each log parameter in turn.
    fn derivatives(&self, point: &[f64], others: Batch<'_>, visit: &mut dyn FnMut(&[f64])) {
        let pairs = Pairs { point, others, centre: &self.centre };
        for term in &self.terms {
            let mut rows = vec![vec![0.0; others.count()]; term.factors.len()];
            term.factors
                .iter()
                .zip(&mut rows)
                .for_each(|(factor, row)| rows::row(factor, pairs, 1.0, row));
            let product_without = |skipped: Option<usize>, scale: f64| {
                let mut product = vec![scale * term.signal_std.powi(2); others.count()];
                for (_, row) in rows.iter().enumerate().filter(|&(index, _)| Some(index) != skipped)
                {
                    product.iter_mut().zip(row).for_each(|(product, entry)| *product *= entry);
                }
                product
            };
            for (index, factor) in term.factors.iter().enumerate() {
                rows::derivatives(
                    factor,
                    pairs,
                    &rows[index],
                    &product_without(Some(index), 1.0),
                    visit,
                );
            }
            visit(&product_without(None, 2.0));
        }
    }
}

impl Kernel for StandardKernel {
    fn row(&self, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
        let pairs = Pairs { point, others, centre: &self.centre };
        if let [KernelTerm { signal_std, factors }] = &self.terms[..]
            && let [only] = &factors[..]
        {
            return rows::row(only, pairs, signal_std.powi(2), row);
        }
        let (mut product, mut next) = ([0.0; RUN], [0.0; RUN]);
        for (first, sums) in (0..others.count()).step_by(RUN).zip(row.chunks_mut(RUN)) {
            let pairs =
                Pairs { others: others.slice(first..others.count().min(first + RUN)), ..pairs };
            let (product, next) = (&mut product[..sums.len()], &mut next[..sums.len()]);
            sums.fill(0.0);
            for term in &self.terms {
                rows::row(&term.factors[0], pairs, term.signal_std.powi(2), product);
                for factor in &term.factors[1..] {
                    rows::row(factor, pairs, 1.0, next);
                    product.iter_mut().zip(&*next).for_each(|(product, next)| *product *= next);
                }
                sums.iter_mut().zip(&*product).for_each(|(sum, product)| *sum += product);
            }
        }
    }

    fn contains(&self, point: &[f64]) -> bool {
        let holds = |factor: &KernelFactor| {
            let shortest = factor.scales.iter().copied().fold(f64::INFINITY, f64::min);
            factor.kind != KernelKind::ThinPlate
                || distance(point, &self.centre) <= shortest / (2.0 * THIN_PLATE_SCALE)
        };
        point.len() == self.centre.len() && self.factors().all(holds)
    }

    fn built_in(&self) -> Option<&Self> {
        Some(self)
    }

    fn log_parameters(&self) -> Vec<f64> {
        let value = |parameter| match parameter {
            Parameter::Scale(factor, axis) => factor.scales[axis].ln(),
            Parameter::Shape(_, shape) => shape.ln(),
            Parameter::Skew(skew) => skew,
            Parameter::SignalStd(term) => term.signal_std.ln(),
        };
        self.parameters().into_iter().map(value).collect()
    }

    fn set_log_parameters(&mut self, values: &[f64]) {
        let values = &mut values.iter();
        // A value that is set to its own logarithm keeps every digit.
        let next = |values: &mut Iter<'_, f64>, old: f64| {
            values.next().filter(|&&value| value != old.ln()).map_or(old, |value| value.exp())
        };
        for term in &mut self.terms {
            for KernelFactor { scales, shape, is_tied, detail, .. } in &mut term.factors {
                if *is_tied {
                    let (old, new) = (scales[0], next(values, scales[0]));
                    scales.iter_mut().for_each(|scale| *scale = new * (*scale / old));
                } else {
                    scales.iter_mut().for_each(|scale| *scale = next(values, *scale));
                }
                *shape = shape.map(|old| next(values, old));
                if let Detail::Skew { skew, .. } = detail {
                    *skew = values.next().copied().unwrap_or(*skew);
                }
            }
            term.signal_std = next(values, term.signal_std);
        }
    }

    fn row_derivative(&self, parameter: usize, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
        let mut numbers = 0..;
        row.fill(0.0);
        self.derivatives(point, others, &mut |derivative| {
            if numbers.next() == Some(parameter) {
                row.iter_mut().zip(derivative).for_each(|(entry, slope)| *entry = *slope);
            }
        });
    }

    fn row_gradient(
        &self,
        point: &[f64],
        others: Batch<'_>,
        weights: &[f64],
        gradient: &mut [f64],
    ) {
        let mut slopes = gradient.iter_mut();
        self.derivatives(point, others, &mut |derivative| {
            if let Some(slope) = slopes.next() {
                *slope = dot(derivative, weights);
            }
        });
    }
}

/// The sum has the centre of the left side.
impl Add for StandardKernel {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        self
    }
}

/// The product is multiplied out, and has the centre of the left side.
impl Mul for StandardKernel {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = |one: &KernelTerm, other: &KernelTerm| KernelTerm {
            signal_std: one.signal_std * other.signal_std,
            factors: [&one.factors[..], &other.factors].concat(),
        };
        let terms =
            self.terms.iter().flat_map(|one| other.terms.iter().map(|other| product(one, other)));
        Self { terms: terms.collect(), centre: self.centre.clone() }
    }
}
