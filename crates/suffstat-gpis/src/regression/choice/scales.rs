//! Choosing between the values and their logarithms, and likewise for skewed coordinates.

use suffstat_numeric::parallel;

use super::{
    comparison::Comparison,
    evidence::Evidence,
    search::{NOISE_GAIN, SPOILED, Search},
    starts::Scales,
};
use crate::{
    Error,
    regression::{data::Data, transform::Transform},
};

/// Fewer rows leave the variance of the logarithms, and so the mean of the values, without bound.
const FEW_ROWS: usize = 8;
/// Values that span less than this ratio are as good as their logarithms.
const NARROW: f64 = 1.2;

impl<'a> Search<'a> {
    /// The best model on any scales.
    pub(super) fn best(&self, data: &Data) -> Result<Comparison<'a>, Error> {
        let offered = self.offered(data);
        let all = if offered.len() == 1 || self.starts.spacing.axes.len() == 1 {
            let whole = |_, scales| {
                self.noise(self.kernel(self.first(scales, self.evidence(data, scales))?)?)
            };
            parallel::tasks(offered, whole).into_iter().collect::<Result<_, _>>()?
        } else {
            self.of_table(data, &offered)?
        };
        let better = |mut best: Comparison<'a>, other: Comparison<'a>| {
            let has_won = other.score() > best.score();
            best.settle_with(other, has_won);
            best
        };
        all.into_iter().reduce(better).ok_or(Error::NoPoints)
    }

    /// From the plainest to the one with most logarithms.
    fn offered(&self, data: &Data) -> Vec<Scales<'a>> {
        let request = self.request;
        let [least, most] =
            [f64::min, f64::max].map(|pick| data.values.iter().copied().fold(f64::NAN, pick));
        let is_in_units = request.noise_std.is_some() || request.prior_mean.is_some();
        let may_log = request.transform.is_none() && request.is_open() && !is_in_units;
        let transforms =
            match may_log && data.count() >= FEW_ROWS && least > 0.0 && most > NARROW * least {
                true => vec![Transform::None, Transform::Log],
                false => vec![request.transform.unwrap_or_default()],
            };
        let on_each = |transform| {
            [self.starts]
                .into_iter()
                .chain(self.compressed)
                .map(move |starts| Scales { transform, starts })
        };
        transforms.into_iter().flat_map(on_each).collect()
    }

    fn evidence(&self, data: &Data, scales: Scales<'_>) -> Evidence<'a> {
        Evidence::new(self.given, scales.apply(data), self.blocks.clone())
    }

    /// A table's kernel is dear, so it is chosen on the scales that lead at first, and then tried on the others.
    fn of_table(&self, data: &Data, offered: &[Scales<'a>]) -> Result<Vec<Comparison<'a>>, Error> {
        let (first, last) = (
            |place: usize| self.first(offered[place], self.evidence(data, offered[place])),
            offered.len() - 1,
        );
        let (plain, logs) = parallel::join(|| first(0), || first(last));
        let (plain, logs) = (plain?, logs?);
        let (place, leader) =
            if logs.0.score() > plain.0.score() { (last, logs) } else { (0, plain) };
        let leader = self.kernel(leader)?;
        let others = (0..=last).filter(|&other| other != place).map(|other| offered[other]);
        let follow = |_, Scales { transform, starts }| {
            let evidence =
                leader.evidence.of(Scales { transform, starts }.apply(data), self.blocks.clone());
            let start = leader.best.scaled(evidence.spread / leader.evidence.spread);
            let mut other = Comparison::new(starts, evidence, transform, start.clone());
            other.best = other.climb_toward(start, leader.score())?;
            other.record();
            Ok(other)
        };
        let mut all =
            parallel::tasks(others, follow).into_iter().collect::<Result<Vec<_>, Error>>()?;
        all.insert(0, leader);

        let top = all.iter().map(Comparison::score).fold(f64::MIN, f64::max);
        let tops = [Transform::None, Transform::Log].map(|transform| {
            let scores = all.iter().filter(|one| one.transform == transform).map(Comparison::score);
            (transform, scores.fold(f64::MIN, f64::max))
        });
        let finish = |_, one: Comparison<'a>| {
            // One gross value can decide the lead, so a scale that it spoiled is judged without it.
            let is_spoiled = || {
                one.discounting(false)
                    .is_some_and(|heavy| heavy.evidence.spread < SPOILED * one.evidence.spread)
            };
            match tops.contains(&(one.transform, one.score()))
                && (one.score() > top - NOISE_GAIN || is_spoiled())
            {
                true => self.noise(one),
                false => Ok(one),
            }
        };
        parallel::tasks(all, finish).into_iter().collect()
    }
}
