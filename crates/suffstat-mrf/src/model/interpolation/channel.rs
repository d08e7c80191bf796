//! What is kept of one channel, beside its values.

use std::ops::Range;

use super::{
    kind::Kind,
    levels::Levels,
    local::{ChannelError, LocalErrors},
    rows::Rows,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct KeptChannel {
    /// Ascending runs of missing samples.
    pub(crate) holes: Vec<Range<usize>>,
    pub(crate) kind: Kind,
    /// In an image, what it is drawn through at each kept pixel that is a hole in this channel alone.
    pub(crate) stand_ins: Vec<f64>,
    /// The levels that its kept values lie on, if they do.
    pub(crate) levels: Option<Levels>,
    /// The numbers that give its values, if it is a band with one for every pixel.
    pub(crate) rows: Option<Rows>,
    pub(crate) error: ChannelError,
    /// A stored record may lack them.
    pub(crate) local: Option<LocalErrors>,
}

/// The runs of samples for which this holds.
pub(super) fn runs_of(truths: impl Iterator<Item = bool>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (sample, _) in truths.enumerate().filter(|own| own.1) {
        match runs.last_mut() {
            Some(run) if run.end == sample => run.end += 1,
            _ => runs.push(sample..sample + 1),
        }
    }
    runs
}

impl KeptChannel {
    /// With the holes of these values, and no errors yet.
    pub(super) fn of(values: &[f64], kind: Kind) -> Self {
        Self { holes: runs_of(values.iter().map(|value| value.is_nan())), kind, ..Self::default() }
    }

    pub(super) fn hole_count(&self) -> usize {
        self.holes.iter().map(Range::len).sum()
    }

    pub(super) fn is_hole(&self, sample: usize) -> bool {
        let next = self.holes.partition_point(|hole| hole.end <= sample);
        self.holes.get(next).is_some_and(|hole| hole.contains(&sample))
    }

    /// Stds that grow with these variances, scaled so that their root mean square is the true error.
    pub(super) fn stds_by_distance(&self, variances: &[f64]) -> Vec<f64> {
        let in_holes = || self.holes.iter().flat_map(|hole| &variances[hole.clone()]);
        let mean = (variances.iter().sum::<f64>() - in_holes().sum::<f64>())
            / (variances.len() - in_holes().count()).max(1) as f64;
        let ChannelError { overall, at_kept } = self.error;
        let floor = at_kept.min(overall).powi(2);
        let scale = if mean > 0.0 { (overall.powi(2) - floor) / mean } else { 0.0 };
        variances.iter().map(|variance| (floor + scale * variance).sqrt()).collect()
    }

    /// Each ascending sample's rank among those that are no holes.
    pub(super) fn ranks(&self, samples: &[usize]) -> impl Iterator<Item = usize> {
        let (mut holes, mut passed) = (self.holes.iter().peekable(), 0);
        samples.iter().map(move |&sample| {
            while let Some(hole) = holes.next_if(|hole| hole.start < sample) {
                passed += hole.len();
            }
            sample - passed
        })
    }

    /// The inverse of [`ranks`](Self::ranks).
    pub(super) fn samples(&self, ranks: &[usize]) -> Vec<usize> {
        let (mut holes, mut passed) = (self.holes.iter().peekable(), 0);
        let sample = |&rank: &usize| {
            while let Some(hole) = holes.next_if(|hole| hole.start <= rank.saturating_add(passed)) {
                passed += hole.len();
            }
            rank.saturating_add(passed)
        };
        ranks.iter().map(sample).collect()
    }
}
