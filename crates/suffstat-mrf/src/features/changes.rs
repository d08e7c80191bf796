//! The steps, kinks and spikes of a signal.

use suffstat_info::Observer;
use suffstat_numeric::median;

use super::{
    partition::{Series, Sums},
    spikes,
};
use crate::{
    data::Samples,
    error::{self, Error},
};

/// The most rounds of estimating the noise from the residuals, and the change in it that ends them.
const ROUNDS: usize = 8;
const SETTLED: f64 = 0.03;
/// Residuals whose neighbours correlate by less than this are white.
const WHITE: f64 = 0.1;

/// How a signal changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Its value jumps.
    Step,
    /// Only its slope does.
    Kink,
    /// One sample stands alone.
    Spike,
}

/// A feature of a signal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The first sample after the change, or the spike itself.
    pub sample: usize,
    /// How it changes.
    pub kind: ChangeKind,
    /// The log likelihood that it adds, before its price.
    pub nats: f64,
}

/// A signal as levels and lines, cut where that pays.
///
/// Noise is measured by the residuals' long-run variance, so a slow wander is not taken for changes.
/// Channels that have the same holes share the cuts.
///
/// ```
/// use suffstat_mrf::{ChangeKind, Samples, Segments};
///
/// let values = (0..64).map(|i| f64::from(i >= 32) + 0.1 * f64::from(i * i).sin()).collect();
/// let segments = Segments::find(&Samples::signal(values)?, &Default::default())?;
/// assert!(matches!(segments.changes(), [only] if only.sample == 32 && only.kind == ChangeKind::Step));
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Segments {
    changes: Vec<Change>,
    fitted: Vec<f64>,
}

/// A partition under one estimate of the noise.
struct Fit {
    series: Series,
    /// Each channel's long-run std.
    stds: Vec<f64>,
    cuts: Vec<usize>,
}

/// One channel's residuals.
struct Autoregression {
    variance: f64,
    correlation: f64,
}

impl Autoregression {
    fn of(residuals: &[f64]) -> Self {
        let squares = residuals.iter().map(|x| x * x).sum::<f64>().max(1e-300);
        let correlation = residuals.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / squares;
        Self { variance: squares / residuals.len() as f64, correlation }
    }

    fn long_run_std(&self) -> f64 {
        let correlation = self.correlation.clamp(0.0, 0.999);
        (self.variance * (1.0 + correlation) / (1.0 - correlation)).sqrt()
    }
}

impl Fit {
    /// Iterates from `stds`, which stay between a millionth of `spreads` and all of them.
    fn settle(
        raw: &Series,
        spreads: &[f64],
        mut stds: Vec<f64>,
        observer: &Observer,
    ) -> Result<Self, Error> {
        for round in 1.. {
            observer.report("partitioning", 1.0 - 0.5f64.powi(round as i32 - 1))?;
            stds.iter_mut()
                .zip(spreads)
                .for_each(|(std, spread)| *std = std.clamp(1e-6 * spread, *spread));
            let scaled = raw
                .channels
                .iter()
                .zip(&stds)
                .map(|(values, std)| values.iter().map(|value| value / std).collect());
            let series = Series { times: raw.times.clone(), channels: scaled.collect() };
            let fit = Self { cuts: series.partition(), series, stds };
            stds = fit
                .noises()
                .iter()
                .zip(&fit.stds)
                .map(|(noise, std)| std * noise.long_run_std())
                .collect();
            let mut pairs = stds.iter().zip(&fit.stds).zip(spreads);
            if round == ROUNDS
                || pairs.all(|((new, old), spread)| {
                    (new.clamp(1e-6 * spread, *spread) / old - 1.0).abs() < SETTLED
                })
            {
                return Ok(fit);
            }
        }
        unreachable!("the last round returns")
    }

    /// Each channel's sums over a run, and whether it is a line.
    fn segment(&self, start: usize, end: usize) -> (Vec<Sums>, bool) {
        let sums = self.series.sums(start..end);
        let is_line = Series::costs(&sums, self.series.prices()).is_line();
        (sums, is_line)
    }

    /// For each channel, in units of its noise.
    fn fitted(&self) -> Vec<Vec<f64>> {
        let mut channels = vec![Vec::new(); self.stds.len()];
        for run in self.cuts.windows(2) {
            let (sums, is_line) = self.segment(run[0], run[1]);
            for (fitted, sums) in channels.iter_mut().zip(sums) {
                fitted.extend(
                    self.series.times[run[0]..run[1]].iter().map(|&time| sums.at(time, is_line)),
                );
            }
        }
        channels
    }

    fn noises(&self) -> Vec<Autoregression> {
        let noise = |(fitted, values): (Vec<f64>, &Vec<f64>)| {
            Autoregression::of(
                &values
                    .iter()
                    .zip(fitted)
                    .map(|(value, fitted)| value - fitted)
                    .collect::<Vec<_>>(),
            )
        };
        self.fitted().into_iter().zip(&self.series.channels).map(noise).collect()
    }

    /// The change at the middle of three cuts.
    fn change(&self, [start, cut, end]: [usize; 3]) -> Change {
        let [(before, was_line), (after, is_line), joined] =
            [(start, cut), (cut, end), (start, end)].map(|(start, end)| self.segment(start, end));
        let misfit = |sums: &[Sums], is_line: bool| {
            Series::costs(sums, [0.0; 2]).misfits[usize::from(is_line)]
        };
        let nats = 0.5
            * (misfit(&joined.0, joined.1) - misfit(&before, was_line) - misfit(&after, is_line));
        let (last, first) = (self.series.times[cut - 1], self.series.times[cut]);
        let jumps = |(before, after): (&Sums, &Sums)| {
            let [early, late] =
                [last, first].map(|time| after.at(time, is_line) - before.at(time, was_line));
            // The end of a line is known to twice the std of a mean.
            let is_clear =
                early.abs().min(late.abs()) > 3.0 * (4.0 / before.count + 4.0 / after.count).sqrt();
            // What it would cost to move the cut to where the two lines cross.
            let to_join = late * late * (late / (late - early)).abs().max(1.0) / 3.0;
            early * late > 0.0 && is_clear && to_join > self.series.prices()[0]
        };
        let is_step = !(was_line || is_line) || before.iter().zip(&after).any(jumps);
        Change {
            sample: cut,
            kind: if is_step { ChangeKind::Step } else { ChangeKind::Kink },
            nats: nats.max(0.0),
        }
    }
}

impl Segments {
    /// Finds the features of a signal that are worth their price.
    ///
    /// # Errors
    /// An image, or a stop by the observer.
    pub fn find(samples: &Samples, observer: &Observer) -> Result<Self, Error> {
        error::length("rows of a signal", 1, samples.grid().height())?;
        let (mut changes, mut fitted) = (Vec::new(), Vec::new());
        for group in samples.groups() {
            let own = Self::of_group(&samples.only(group), observer)?;
            changes.extend(own.changes);
            fitted.push(own.fitted);
        }
        // A change that several groups show is one feature, worth what all of them gain.
        changes.sort_by_key(|change| (change.sample, change.kind as u8));
        changes.dedup_by(|other, first| {
            let is_same = (other.sample, other.kind) == (first.sample, first.kind);
            first.nats += if is_same { other.nats } else { 0.0 };
            is_same
        });
        changes.sort_by(|a, b| b.nats.total_cmp(&a.nats));
        Ok(Self { changes, fitted: samples.ungrouped(fitted) })
    }

    /// For channels that have the same holes. The changes are in no order.
    fn of_group(samples: &Samples, observer: &Observer) -> Result<Self, Error> {
        let (grid, count) = (samples.grid(), samples.grid().sample_count());
        let at = |samples: &[usize], values: &[f64]| -> Vec<f64> {
            samples.iter().map(|&sample| values[sample]).collect()
        };
        let valid: Vec<usize> = (0..count).filter(|&sample| samples.is_observed(sample)).collect();
        let (mut gains, price) = (vec![0.0; valid.len()], 1.5 * (valid.len() as f64).ln() + 5.0);
        for channel in samples.channels() {
            gains
                .iter_mut()
                .zip(spikes::gains(&at(&valid, channel), price))
                .for_each(|(sum, gain)| *sum += gain);
        }
        let (spiked, calm): (Vec<_>, Vec<_>) =
            valid.into_iter().zip(gains).partition(|&(_, nats)| nats > 0.0);
        let calm: Vec<usize> = calm.into_iter().map(|(sample, _)| sample).collect();
        let times = calm
            .iter()
            .map(|&sample| grid.times().map_or(sample as f64, |times| times[sample]))
            .collect();
        let fit = best_fit(
            &Series {
                times,
                channels: samples.channels().map(|channel| at(&calm, channel)).collect(),
            },
            observer,
        )?;

        let cuts = fit.cuts.windows(3).map(|cuts| Change {
            sample: calm[cuts[1]],
            ..fit.change([cuts[0], cuts[1], cuts[2]])
        });
        let changes: Vec<_> = spiked
            .into_iter()
            .map(|(sample, nats)| Change { sample, kind: ChangeKind::Spike, nats })
            .chain(cuts)
            .collect();
        let mut fitted = vec![f64::NAN; samples.values().len()];
        for ((channel, values), std) in
            fitted.chunks_exact_mut(count).zip(fit.fitted()).zip(&fit.stds)
        {
            calm.iter().zip(values).for_each(|(&sample, value)| channel[sample] = std * value);
        }
        Ok(Self { changes, fitted })
    }

    /// The strongest first.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The levels and lines, laid out like the samples; NaN at holes and spikes.
    pub fn fitted(&self) -> &[f64] {
        &self.fitted
    }
}

/// The noise is estimated downward from the signal's own spread. That overlooks many short segments, so
/// a fit from the size of the steps replaces it if it leaves white residuals where the first did not.
fn best_fit(raw: &Series, observer: &Observer) -> Result<Fit, Error> {
    let spread = |values: &Vec<f64>| {
        let mean = values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
        let std = (values.iter().map(|value| (value - values[0] - mean).powi(2)).sum::<f64>()
            / values.len() as f64)
            .sqrt();
        if std > 0.0 { std } else { 1.0 }
    };
    let spreads: Vec<f64> = raw.channels.iter().map(spread).collect();
    let from_above = Fit::settle(raw, &spreads, spreads.clone(), observer)?;
    let is_white = |fit: &Fit| fit.noises().iter().all(|noise| noise.correlation < WHITE);
    let by_steps = |values: &Vec<f64>| {
        1.05 * median(
            &mut values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect::<Vec<_>>(),
        )
        .unwrap_or(0.0)
    };
    if is_white(&from_above) {
        return Ok(from_above);
    }
    let from_below =
        Fit::settle(raw, &spreads, raw.channels.iter().map(by_steps).collect(), observer)?;
    let is_better = is_white(&from_below)
        && 8 * from_below.cuts.len() < raw.times.len()
        && from_below.stds.iter().zip(&from_above.stds).all(|(low, high)| 3.0 * low < *high);
    Ok(if is_better { from_below } else { from_above })
}
