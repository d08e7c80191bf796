//! The kernels that are offered for any points: their scales, a grain, their smoothness and a trend.

use super::{
    comparison::{Comparison, Found, PENALTY, WITHIN_REACH},
    evidence::Evidence,
    starts::Starts,
};
use crate::{
    Error, KernelFactor, KernelFormula,
    KernelKind::{self, Linear, Matern12, Matern32, Matern52, SquaredExponential, ThinPlate},
    KernelTerm,
    kernel::{Detail, Metric},
    regression::transform::Transform,
};

/// A ratio of two extents that suggests different units.
const OTHER_UNITS: f64 = 4.0;
/// Fewer points cannot tell two curves from one.
const FEW_POINTS: usize = 24;
/// The noises from which each kernel starts too, as shares of the values' spread. A rough kernel can take the
/// noise for signal, and from a noise near 0 no climb finds it again.
const NOISY_STARTS: [f64; 2] = [0.03, 0.2];

impl<'a> Comparison<'a> {
    /// Fits one formula: with one length scale, and with one in proportion to each coordinate's extent. The
    /// second is returned too.
    pub(super) fn of_formula(
        starts: &'a Starts,
        evidence: Evidence<'a>,
        transform: Transform,
        formula: &KernelFormula,
    ) -> Result<(Self, Option<Found>), Error> {
        let periods = match formula.has_period() {
            true => starts.periods(&evidence, formula, &starts.spectra(&evidence))?,
            false => Vec::new(),
        };
        let can_stretch = starts.spacing.varying() > 1
            && starts.fixed.length_scales.is_none()
            && !formula.contains(ThinPlate);
        let fit = |sizes: &[f64], bar| starts.maximise(&evidence, formula, sizes, &periods, bar);
        let stretched = can_stretch.then(|| fit(&starts.stretched(), f64::MIN)).transpose()?;
        // One scale is not pursued for long if the coordinates seem to be in different units.
        let [least, most] =
            [f64::min, f64::max].map(|pick| starts.stretched().into_iter().fold(f64::NAN, pick));
        let bar = stretched
            .as_ref()
            .filter(|_| most > OTHER_UNITS * least)
            .map_or(f64::MIN, |one| one.log_evidence - PENALTY - WITHIN_REACH);
        let best = fit(&starts.round(), bar)?;
        let mut comparison = Self::new(starts, evidence, transform, best);
        comparison.record();
        if let Some(stretched) = &stretched {
            comparison.consider(stretched.clone());
        }
        Ok((comparison, stretched))
    }

    /// Frees the scale of each coordinate, and if the kernel `is_open` tries a departure that fades with time, and a grain in a plane.
    pub(super) fn try_own_scales(&mut self, mut start: Found, is_open: bool) -> Result<(), Error> {
        let moving = start.kernel.factors_mut().filter(|factor| !factor.is_held);
        moving.for_each(|factor| factor.is_tied = factor.kind.is_timed());
        let mut free = self.starts.refine(&self.evidence, &start, f64::MIN)?;
        self.consider(free.clone());
        // Without this, the time's one length scale would have to serve the days and the years alike.
        if is_open
            && self.starts.embedding.date().is_some()
            && self.challenge([self.fading_beside(&start), self.fading_beside(&free)].concat())?
        {
            free = self.best.clone();
        }
        if let Some(spans) = self.plane().filter(|_| is_open) {
            let turned = [-1.0, 0.0, 1.0].map(|skew| {
                free.kernel.terms[0].factors[0].detail = Detail::Skew { spans, skew };
                free.clone()
            });
            self.challenge(turned)?;
        }
        Ok(())
    }

    /// The globe's two coordinates, or else the only two that are numbers.
    fn plane(&self) -> Option<[usize; 2]> {
        let Starts { embedding, spacing, .. } = self.starts;
        let spans = embedding.spans().into_iter().filter(|span| span.metric != Metric::Label);
        let axes: Vec<usize> =
            spans.map(|span| span.axis).filter(|&axis| spacing.axes[axis].is_some()).collect();
        let [a, b] = embedding.globe_axes().or(axes.try_into().ok())?;
        Some([a.min(b), a.max(b)])
    }

    /// Tries smoother kernels in place of Matérn 3/2, and a rougher one.
    pub(super) fn try_smoothness(&mut self) -> Result<(), Error> {
        let is_line = self.starts.spacing.axes.len() == 1;
        let is_smoother = self.try_kind(Matern52, 0.7)?;
        // On a line the others have their exact evidence, with which that of blocks cannot be compared.
        let is_comparable = !is_line || self.evidence.blocks.is_none();
        if is_comparable && (is_smoother || is_line) {
            self.try_kind(SquaredExponential, 0.6)?;
        }
        // On a line, a walk is the rough one.
        if !is_smoother && !is_line {
            self.try_kind(Matern12, 4.0)?;
        }
        Ok(())
    }

    fn try_kind(&mut self, kind: KernelKind, lengthening: f64) -> Result<bool, Error> {
        if self.evidence.is_small(&self.best.kernel) && self.starts.spacing.axes.len() == 1 {
            let found = self.starts.maximise(
                &self.evidence,
                &kind.into(),
                &self.starts.round(),
                &[],
                f64::MIN,
            )?;
            return Ok(self.consider(found));
        }
        let mut start = self.best.clone();
        let factor = &mut start.kernel.terms[0].factors[0];
        factor.kind = kind;
        factor.scales.iter_mut().for_each(|scale| *scale *= lengthening);
        let noisy = NOISY_STARTS.map(|share| share * self.evidence.spread);
        let noises =
            noisy.into_iter().filter(|&noise| noise > start.noise_std).chain([start.noise_std]);
        self.challenge(noises.map(|noise_std| Found { noise_std, ..start.clone() }))
    }

    /// Tries a straight line or plane beneath the curve, and a second curve.
    pub(super) fn try_trends(&mut self) -> Result<(), Error> {
        if self.starts.spacing.varying() == 0 {
            return Ok(());
        }
        let line = self.line();
        // A curve that carried the trend itself is long and tall.
        let shrunk = [1.0, 0.3, 0.1].map(|share| {
            let mut start = self.best.clone();
            let curve = &mut start.kernel.terms[0];
            curve.signal_std *= share;
            curve.factors[0].scales.iter_mut().for_each(|scale| *scale *= f64::sqrt(share));
            start.plus(line.clone())
        });
        self.challenge(shrunk)?;
        if self.starts.spacing.axes.len() > 1 && self.evidence.blocks.is_some() {
            self.try_two_scales()?;
        }
        if self.starts.spacing.axes.len() == 1 && self.evidence.data.count() >= FEW_POINTS {
            let formula = KernelFormula(vec![vec![Matern52], vec![Matern32]]);
            self.consider(self.starts.maximise(
                &self.evidence,
                &formula,
                &self.starts.round(),
                &[],
                f64::MIN,
            )?);
        }
        Ok(())
    }

    /// Many rows show detail, and one curve that follows it knows nothing of the gaps between them. So this tries two: the
    /// longer one rough, and the shorter at least as smooth as Matérn 3/2.
    fn try_two_scales(&mut self) -> Result<(), Error> {
        let (spread, curve) = (self.evidence.spread, &self.best.kernel.terms[0]);
        let resized = |kind, stretch: f64, signal_std| {
            let mut factor = KernelFactor { kind, ..curve.factors[0].clone() };
            factor.scales.iter_mut().for_each(|scale| *scale *= stretch);
            KernelTerm { signal_std, factors: vec![factor] }
        };
        let start = |first: KernelTerm, mut second: KernelTerm| {
            second.factors[0].is_tied = true;
            let mut start = self.best.plus(second);
            start.kernel.terms[0] = first;
            start
        };
        let (kind, std) = (curve.factors[0].kind, curve.signal_std);
        let starts: Vec<Found> = match kind {
            Matern12 => [0.3, 0.1, 0.03, 0.01]
                .map(|share| {
                    start(
                        resized(kind, 2.0, std),
                        resized(Matern32, share, f64::sqrt(0.5 * share) * std),
                    )
                })
                .into(),
            _ => [[0.5, 10.0], [0.3, 50.0], [0.7, 200.0], [0.3, 3.0]]
                .map(|[own, stretch]| {
                    start(resized(kind, own, own * std), resized(Matern12, stretch, spread))
                })
                .into(),
        };
        self.challenge(starts).map(drop)
    }

    pub(super) fn line(&self) -> KernelTerm {
        let factor = self.starts.factor(Linear, self.starts.stretched()).held();
        KernelTerm { signal_std: self.evidence.spread, factors: vec![factor] }
    }
}
