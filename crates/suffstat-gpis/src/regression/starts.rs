//! Where the search for a built-in kernel's parameters starts, and how far it may go.

use super::{
    evidence::{Estimate, Evidence, Limits},
    spacing::{Axis, Spacing},
    spectrum::{MIN_CYCLES, Peak, peaks},
};
use crate::{
    Error, KernelFactor, KernelFormula, KernelKind, KernelTerm, StandardKernel, kernel::Parameter,
    radial::THIN_PLATE_SCALE,
};

/// The thin plate's least length scale, in radii of the points.
const PLATE: f64 = 4.0 * THIN_PLATE_SCALE;
/// The peaks of the spectrum that are tried as a period.
const TRIED_PEAKS: usize = 3;

/// The parameters of a built-in kernel that the user has fixed.
#[derive(Clone, Debug, Default)]
pub(super) struct Fixed {
    /// One for each coordinate.
    pub(super) length_scales: Option<Vec<f64>>,
    pub(super) signal_std: Option<f64>,
    pub(super) period: Option<f64>,
}

pub(super) struct Starts {
    pub(super) fixed: Fixed,
    pub(super) spacing: Spacing,
}

/// One start among those of a formula.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    /// A size for each coordinate, and the share of it that is the last term's length scale.
    pub(super) sizes: &'a [f64],
    pub(super) share: f64,
    /// The std of the first term, and the share of it that is each later one's.
    pub(super) spread: f64,
    pub(super) level: f64,
    /// For each coordinate.
    pub(super) periods: &'a [f64],
}

impl Starts {
    fn fixed_scales(&self, kind: KernelKind) -> Option<Vec<f64>> {
        match kind {
            KernelKind::Periodic => Some(vec![self.fixed.period?; self.spacing.axes.len()]),
            _ => self.fixed.length_scales.clone(),
        }
    }

    /// The same size along every coordinate.
    pub(super) fn round(&self) -> Vec<f64> {
        vec![self.spacing.radius; self.spacing.axes.len()]
    }

    /// Terms without a season go from long to short. A season drifts slowly.
    pub(super) fn kernel(&self, formula: &KernelFormula, start: Start<'_>) -> StandardKernel {
        let is_seasonal = |kinds: &[KernelKind]| kinds.contains(&KernelKind::Periodic);
        let (plain, mut rank) = (formula.0.iter().filter(|kinds| !is_seasonal(kinds)).count(), 0);
        let term = |(index, kinds): (usize, &Vec<KernelKind>)| {
            rank += usize::from(!is_seasonal(kinds));
            let share = match (is_seasonal(kinds), plain) {
                (true, _) => 2.0,
                (_, 1) => start.share,
                _ => start.share.powf((rank - 1) as f64 / (plain - 1) as f64),
            };
            let factor = |&kind: &KernelKind| {
                let times = |share: f64| start.sizes.iter().map(|size| share * size).collect();
                KernelFactor::new(
                    kind,
                    match (self.fixed_scales(kind), kind) {
                        (Some(given), _) => given,
                        (_, KernelKind::Periodic) => start.periods.to_vec(),
                        (_, KernelKind::ThinPlate) => times(PLATE),
                        (_, KernelKind::Linear) => times(1.0),
                        _ => times(share),
                    },
                )
            };
            let level = if index == 0 {
                1.0
            } else if is_seasonal(kinds) {
                start.level.sqrt()
            } else {
                start.level
            };
            let signal_std = self.fixed.signal_std.unwrap_or(level * start.spread);
            KernelTerm { signal_std, factors: kinds.iter().map(factor).collect() }
        };
        StandardKernel {
            terms: formula.0.iter().enumerate().map(term).collect(),
            centre: self.spacing.centre.clone(),
        }
    }

    pub(super) fn limits(&self, kernel: &StandardKernel, spread: f64) -> Vec<Limits> {
        let limits = |parameter| match parameter {
            Parameter::Scale(factor, axis) => self.scale_limits(factor, axis),
            Parameter::Shape(_) => Limits::of(0.02, 50.0),
            Parameter::SignalStd(_) => match self.fixed.signal_std {
                Some(given) => Limits::of(given, given),
                None => Limits::of(1e-3 * spread, 1e3 * spread),
            },
        };
        kernel.parameters().into_iter().map(limits).collect()
    }

    fn scale_limits(&self, factor: &KernelFactor, axis: usize) -> Limits {
        let (now, radius) = (factor.scales[axis], self.spacing.radius);
        // The coordinates that this parameter scales, each in units of its present scale.
        let axes = self.spacing.axes.iter().zip(&factor.scales).enumerate();
        let moved: Vec<_> = axes
            .filter(|&(index, _)| factor.is_tied || index == axis)
            .filter_map(|(_, (own, &scale))| Some(((*own)?, scale)))
            .collect();
        if moved.is_empty() || self.fixed_scales(factor.kind).is_some() {
            return Limits::of(now, now);
        }
        let finest =
            moved.iter().map(|(own, scale)| own.narrow_gap / scale).fold(f64::INFINITY, f64::min);
        let widest = moved.iter().map(|(own, scale)| own.range / scale).fold(0.0, f64::max);
        match factor.kind {
            KernelKind::ThinPlate => Limits::of(PLATE * radius, 1e3 * radius),
            KernelKind::Linear => Limits::of(1e-4 * widest * now, 1e3 * widest * now),
            KernelKind::Periodic => {
                // A period is sharp: it may slip by one cycle over the whole range.
                let slip = widest.max(1.0).recip();
                Limits { step: 0.05 * slip, ..Limits::of(now / (1.0 + slip), now * (1.0 + slip)) }
            }
            // Below half the spacing, the field could not be told from noise.
            _ => Limits::of(0.5 * finest * now, 500.0 * widest * now),
        }
    }

    pub(super) fn refine(
        &self,
        evidence: &Evidence<'_>,
        start: &Estimate<StandardKernel>,
    ) -> Result<Estimate<StandardKernel>, Error> {
        evidence.refine(start, &self.limits(&start.kernel, evidence.spread))
    }

    /// The best parameters of a formula whose length scales are in proportion to `sizes`.
    pub(super) fn maximise(
        &self,
        evidence: &Evidence<'_>,
        formula: &KernelFormula,
        sizes: &[f64],
        periods: &[f64],
    ) -> Result<Estimate<StandardKernel>, Error> {
        let (ladder, spread) = (self.spacing.ladder(sizes, evidence.data.count()), evidence.spread);
        let starts = |level: f64| {
            let kernel =
                |&share: &f64| self.kernel(formula, Start { sizes, share, spread, level, periods });
            let mut kernels: Vec<_> = ladder.iter().map(kernel).collect();
            kernels.dedup();
            kernels
        };
        evidence.maximise(&starts, &|kernel| self.limits(kernel, spread))
    }

    /// The peaks of the spectrum along each coordinate.
    pub(super) fn spectra(&self, evidence: &Evidence<'_>) -> Vec<Vec<Peak>> {
        let along = |(places, axis): (&[f64], &Option<Axis>)| {
            axis.map_or(Vec::new(), |axis| peaks(&evidence.data, places, &axis))
        };
        evidence.data.batch().axes().zip(&self.spacing.axes).map(along).collect()
    }

    /// The period along each coordinate that suits a formula best. A peak may be a season's harmonic.
    pub(super) fn periods(
        &self,
        evidence: &Evidence<'_>,
        formula: &KernelFormula,
        spectra: &[Vec<Peak>],
    ) -> Result<Vec<f64>, Error> {
        let (sizes, spread) = (self.spacing.sizes(|axis| axis.range), evidence.spread);
        let mut periods: Vec<f64> = spectra
            .iter()
            .zip(&sizes)
            .map(|(peaks, &size)| peaks.first().map_or(size, |peak| peak.period))
            .collect();
        for (axis, peaks) in spectra.iter().enumerate().filter(|_| self.fixed.period.is_none()) {
            let multiples = [2.0, 3.0]
                .map(|times| times * periods[axis])
                .into_iter()
                .filter(|period| MIN_CYCLES * period <= sizes[axis]);
            let mut best = (f64::NEG_INFINITY, periods[axis]);
            for period in peaks.iter().take(TRIED_PEAKS).map(|peak| peak.period).chain(multiples) {
                periods[axis] = period;
                let start =
                    Start { sizes: &sizes, share: 0.25, spread, level: 0.2, periods: &periods };
                let found = evidence.at(self.kernel(formula, start), 0.2 * spread)?.log_evidence;
                best = if found > best.0 { (found, period) } else { best };
            }
            periods[axis] = best.1;
        }
        Ok(periods)
    }
}
