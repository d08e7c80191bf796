//! A level for each label, where the labels lie much farther apart than the values of one of them.
//!
//! A curve that had to carry those levels would be as tall as they are, and would drift that far where it has no rows.

use super::{
    comparison::{Comparison, Found},
    starts::Start,
};
use crate::{Error, KernelKind, KernelTerm, regression::coordinates::Coordinate};

/// Levels are offered if they leave less than this share of the spread.
const LEFT: f64 = 0.3;
/// Along the other coordinates, the levels' line has a scale of so many extents.
const FLAT: f64 = 1e9;
/// The noises to start from, as shares of the spread that is left.
const NOISE_STARTS: [f64; 2] = [0.5, 0.05];

impl Comparison<'_> {
    /// A new start with such levels. Its spread is the one that they leave.
    pub(super) fn levelled(&self) -> Result<Option<Self>, Error> {
        let (starts, data) = (self.starts, &self.evidence.data);
        let kinds = starts.embedding.coordinates.iter().enumerate();
        let labels = kinds.filter(|(_, kind)| **kind == Coordinate::Label);
        let whole = data.spread(None).unwrap_or(0.0);
        let Some((axis, spread)) = labels
            .filter_map(|(axis, _)| Some((axis, data.spread_within(axis)?)))
            .filter(|&(_, spread)| spread < LEFT * whole)
            .min_by(|a, b| a.1.total_cmp(&b.1))
        else {
            return Ok(None);
        };
        let sizes = starts.stretched();
        let mut scales: Vec<f64> = sizes.iter().map(|size| FLAT * size).collect();
        scales[axis] = spread / whole;
        let line = starts.factor(KernelKind::Linear, scales).held();
        let levels = KernelTerm { signal_std: spread, factors: vec![line] };
        let ladder = starts.spacing.ladder(&sizes, data.count());
        let tried = ladder.into_iter().flat_map(|share| {
            let start = Start { sizes: &sizes, share, spread, level: 1.0, periods: &sizes };
            let mut kernel = starts.kernel(&KernelKind::default().into(), start);
            kernel.terms.push(levels.clone());
            NOISE_STARTS.map(|share| Found {
                kernel: kernel.clone(),
                noise_std: share * spread,
                log_evidence: 0.0,
            })
        });
        let Some(best) = self.likeliest(tried)? else { return Ok(None) };
        let mut other = Self { evidence: self.evidence.within(axis), best, ..self.branch() };
        other.refit()?;
        other.record();
        Ok(Some(other))
    }
}
