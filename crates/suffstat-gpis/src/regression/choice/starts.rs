//! Where the search for a built-in kernel's parameters starts, and how far it may go.

use super::{
    evidence::{Estimate, Evidence, Limits, PULL},
    spacing::{Axis, Spacing},
    spectrum::{MIN_CYCLES, Peak, peaks},
};
use crate::{
    Error, KernelFactor, KernelFormula, KernelKind, KernelTerm, StandardKernel,
    kernel::{Detail, Parameter},
    radial::THIN_PLATE_SCALE,
    regression::{coordinates::Embedding, data::Data, transform::Transform},
};

/// The thin plate's least length scale, in radii of the points.
const PLATE: f64 = 4.0 * THIN_PLATE_SCALE;
/// The peaks of the spectrum that are tried as a period.
pub(super) const TRIED_PEAKS: usize = 3;
/// The most harmonics of a season in a kernel that was asked for.
const HARMONICS: usize = 24;
/// So many gaps in time are as far as half of another coordinate's extent, before a kernel is fitted.
const NEAR_GAPS: f64 = 4.0;
/// A grain is at most e to this power times longer than it is wide.
const MAX_SKEW: f64 = 6.0;

/// The parameters of a built-in kernel that the user has fixed.
#[derive(Clone, Debug, Default)]
pub(in crate::regression) struct Fixed {
    /// One for each coordinate.
    pub(in crate::regression) length_scales: Option<Vec<f64>>,
    pub(in crate::regression) signal_std: Option<f64>,
    pub(in crate::regression) period: Option<f64>,
}

pub(super) struct Starts {
    pub(super) fixed: Fixed,
    pub(super) spacing: Spacing,
    pub(super) embedding: Embedding,
    pub(super) time: Time,
}

/// The scales of the values and of the coordinates.
#[derive(Clone, Copy)]
pub(super) struct Scales<'a> {
    pub(super) transform: Transform,
    pub(super) starts: &'a Starts,
}

impl Scales<'_> {
    pub(super) fn apply(self, data: &Data) -> Data {
        data.transformed(self.transform).compressed(&self.starts.embedding.compressions)
    }
}

/// The coordinate along which walks and seasons run: the first date, or else the first of all.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub(super) axis: usize,
    pub(super) first: f64,
    pub(super) range: f64,
    /// The usual gap between rows.
    pub(super) gap: f64,
}

impl Time {
    /// A walk that gains as much variance as it starts with in `scale`.
    pub(super) fn walk(self, scale: f64) -> KernelFactor {
        KernelFactor::along(self.axis, KernelKind::Walk, scale, Detail::Origin(self.first))
    }

    /// The harmonics of a period that rows this far apart can show.
    pub(super) fn harmonics(self, period: f64) -> usize {
        (period / self.gap).round() as usize / 2
    }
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
    pub(super) fn new(fixed: Fixed, embedding: Embedding, data: &Data) -> Self {
        let (spacing, axis) = (Spacing::of(data, &embedding), embedding.date().unwrap_or(0));
        let first = data.axis(axis).iter().copied().fold(f64::INFINITY, f64::min);
        let [range, gap] = spacing.axes[axis].map_or([1.0; 2], |own| [own.range, own.gap]);
        Self { fixed, spacing, embedding, time: Time { axis, first, range, gap } }
    }

    /// A factor of all coordinates.
    pub(super) fn factor(&self, kind: KernelKind, scales: Vec<f64>) -> KernelFactor {
        KernelFactor { spans: self.embedding.spans(), ..KernelFactor::new(kind, scales) }
    }

    /// A kernel to which all coordinates matter alike, for finding neighbours before any is fitted. Rows that are near in time
    /// are alike whatever else they hold, so a date matters more.
    pub(super) fn plain_kernel(&self) -> StandardKernel {
        let mut scales = self.stretched();
        if let Some(date) = self.embedding.date() {
            scales[date] = NEAR_GAPS * self.time.gap;
        }
        let factors = vec![self.factor(KernelKind::Matern32, scales)];
        StandardKernel {
            terms: vec![KernelTerm { signal_std: 1.0, factors }],
            centre: self.spacing.centre.clone(),
        }
    }

    /// A factor that changes slowly along every coordinate.
    pub(super) fn broad(&self) -> KernelFactor {
        self.factor(KernelKind::Matern32, self.stretched().iter().map(|size| 4.0 * size).collect())
    }

    /// Half of each coordinate's extent. Those of a globe share one.
    pub(super) fn stretched(&self) -> Vec<f64> {
        let mut sizes = self.spacing.sizes(|axis| 0.5 * axis.covered);
        if let Some([east, north]) = self.embedding.globe_axes() {
            sizes[east] = sizes[east].max(sizes[north]);
            sizes[north] = sizes[east];
        }
        sizes
    }

    fn fixed_scales(&self, kind: KernelKind) -> Option<Vec<f64>> {
        match kind {
            KernelKind::Periodic | KernelKind::Season => {
                Some(vec![self.fixed.period?; self.spacing.axes.len()])
            }
            _ => self.fixed.length_scales.clone(),
        }
    }

    /// The same size along every coordinate.
    pub(super) fn round(&self) -> Vec<f64> {
        vec![self.spacing.radius; self.spacing.axes.len()]
    }

    /// Terms without a season go from long to short. A season drifts slowly.
    pub(super) fn kernel(&self, formula: &KernelFormula, start: Start<'_>) -> StandardKernel {
        let is_seasonal = |kinds: &[KernelKind]| kinds.iter().any(|kind| kind.has_period());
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
                let scales = match (self.fixed_scales(kind), kind) {
                    (Some(given), _) => given,
                    (_, KernelKind::Periodic | KernelKind::Season) => start.periods.to_vec(),
                    (_, KernelKind::ThinPlate) => times(PLATE),
                    (_, KernelKind::Linear) => times(1.0),
                    _ => times(share),
                };
                let (time, scale) = (self.time, scales[self.time.axis]);
                match kind {
                    KernelKind::Walk => time.walk(scale),
                    KernelKind::Season => {
                        let harmonics =
                            Detail::Harmonics(time.harmonics(scale).clamp(1, HARMONICS));
                        KernelFactor::along(time.axis, kind, scale, harmonics)
                    }
                    _ => self.factor(kind, scales),
                }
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
            Parameter::Shape(KernelFactor { kind: KernelKind::Season, .. }, _) => {
                Limits::of(0.05, 8.0)
            }
            Parameter::Shape(..) => Limits::of(0.02, 50.0),
            Parameter::Skew(_) => Limits::of((-MAX_SKEW).exp(), MAX_SKEW.exp()),
            Parameter::SignalStd(term) => match self.fixed.signal_std {
                Some(given) => Limits::of(given, given),
                None if term.factors[0].kind == KernelKind::Walk => {
                    Limits { pull: PULL, ..Limits::of(1e-7 * spread, 1e3 * spread) }
                }
                None => Limits::of(1e-4 * spread, 1e3 * spread),
            },
        };
        kernel.parameters().into_iter().map(limits).collect()
    }

    fn scale_limits(&self, factor: &KernelFactor, axis: usize) -> Limits {
        let (now, radius) = (factor.scales[axis], self.spacing.radius);
        // The coordinates that this parameter scales, each in units of its present scale.
        let axes =
            factor.axes().map(|axis| self.spacing.axes.get(axis)).zip(&factor.scales).enumerate();
        let moved: Vec<_> = axes
            .filter(|&(index, _)| factor.is_tied || index == axis)
            .filter_map(|(_, (own, &scale))| Some(((*own?)?, scale)))
            .collect();
        if factor.is_held || moved.is_empty() || self.fixed_scales(factor.kind).is_some() {
            return Limits::of(now, now);
        }
        let finest =
            moved.iter().map(|(own, scale)| own.narrow_gap / scale).fold(f64::INFINITY, f64::min);
        let widest = moved.iter().map(|(own, scale)| own.range / scale).fold(0.0, f64::max);
        match factor.kind {
            KernelKind::ThinPlate => Limits::of(PLATE * radius, 1e3 * radius),
            KernelKind::Linear => Limits::of(1e-4 * widest * now, 1e3 * widest * now),
            KernelKind::Walk => Limits::of(finest * now, 1e5 * widest * now),
            KernelKind::Periodic | KernelKind::Season => {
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
        bar: f64,
    ) -> Result<Estimate<StandardKernel>, Error> {
        evidence.refine(start, &self.limits(&start.kernel, evidence.spread), bar)
    }

    /// The best parameters of a formula whose length scales are in proportion to `sizes`, unless it stays below `bar`.
    pub(super) fn maximise(
        &self,
        evidence: &Evidence<'_>,
        formula: &KernelFormula,
        sizes: &[f64],
        periods: &[f64],
        bar: f64,
    ) -> Result<Estimate<StandardKernel>, Error> {
        let (ladder, spread) = (self.spacing.ladder(sizes, evidence.data.count()), evidence.spread);
        let starts = |level: f64| {
            let kernel =
                |&share: &f64| self.kernel(formula, Start { sizes, share, spread, level, periods });
            let mut kernels: Vec<_> = ladder.iter().map(kernel).collect();
            kernels.dedup();
            kernels
        };
        evidence.maximise(&starts, &|kernel| self.limits(kernel, spread), bar)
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
