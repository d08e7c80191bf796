//! One channel as a regression sees it.

use suffstat_gpis::{Prediction, Regression, Transform};
use suffstat_mrf::{self as mrf, Filling, Guess, Question, Samples};

use super::{FillOptions, FilledChannel};
use crate::error::Error;

#[derive(Clone, Copy)]
pub(super) struct Channel<'a> {
    pub(super) grid: &'a mrf::Grid,
    pub(super) values: &'a [f64],
    pub(super) guide: Option<&'a Samples>,
    pub(super) options: &'a FillOptions,
}

/// A channel's filling, and the model that it was chosen with.
pub(super) type Outcome = Result<(Filling, Regression), Error>;

impl Channel<'_> {
    /// The samples that are guessed at a time.
    const STEP: usize = 1 << 19;

    /// Hands `set` each hole's guess. `None` if there is no hole.
    pub(super) fn fill(
        &self,
        set: &mut dyn FnMut(usize, Guess),
    ) -> Result<Option<FilledChannel>, Error> {
        let (all, is_hole) = (0..self.values.len(), |sample: usize| self.values[sample].is_nan());
        // A guess at the guide would be trusted like a measurement, so where it has holes the channel does without it.
        let can_guide = all.clone().any(|sample| !is_hole(sample) && self.has_guide(sample));
        let is_guided = |sample: usize| can_guide && self.has_guide(sample);
        let (guided, unguided): (Vec<usize>, Vec<usize>) =
            all.clone().filter(|&sample| is_hole(sample)).partition(|&sample| is_guided(sample));
        let (count, without_guide) =
            (guided.len() + unguided.len(), self.guide.map_or(0, |_| unguided.len()));
        let mut summary = None;
        for (holes, guide) in [(unguided, None), (guided, self.guide)]
            .into_iter()
            .filter(|(holes, _)| !holes.is_empty())
        {
            let usable =
                |sample: usize| if is_guided(sample) { self.values[sample] } else { f64::NAN };
            let with_guide: Option<Vec<f64>> = guide.map(|_| all.clone().map(usable).collect());
            let channel =
                Channel { values: with_guide.as_deref().unwrap_or(self.values), guide, ..*self };
            let (filling, model) = if self.grid.is_lattice() {
                channel.fill_image()?
            } else {
                channel.fill_signal()?
            };
            let mut holes = holes.into_iter().peekable();
            for (sample, guess) in filling.samples.into_iter().zip(filling.guesses) {
                holes.next_if_eq(&sample).into_iter().for_each(|sample| set(sample, guess));
            }
            summary = Some(FilledChannel {
                count,
                unguided: without_guide,
                recurring: 0,
                kernel: model.kernel().clone(),
                transform: model.transform(),
                is_approximate: model.neighbours().is_some(),
                laplace_share: filling.rival_share,
                moved: filling.moved,
            });
        }
        Ok(summary)
    }

    fn guide_at(&self, sample: usize) -> impl Iterator<Item = f64> {
        let values = self.guide.map_or(&[][..], |guide| &guide.values()[sample..]);
        values.iter().step_by(self.grid.sample_count()).copied()
    }

    fn has_guide(&self, sample: usize) -> bool {
        self.guide.is_some() && !self.guide_at(sample).any(f64::is_nan)
    }

    /// Fills `values`, which are its own or have more holes, with a share of the smoothest field mixed in.
    pub(super) fn blended(
        &self,
        values: &[f64],
        guess: impl FnMut(Question<'_>) -> Result<Vec<Guess>, Error>,
    ) -> Result<Filling, Error> {
        Filling::blended(
            self.grid,
            values,
            guess,
            Some(&|question| Ok::<_, Error>(question.smoothest(&self.options.observer)?)),
        )
    }

    pub(super) fn dimension(&self) -> usize {
        1 + usize::from(self.grid.is_lattice()) + self.guide.map_or(0, Samples::channel_count)
    }

    pub(super) fn points(&self, samples: &[usize]) -> Vec<f64> {
        let times = self.options.dates.as_ref().map(|dates| &dates.days[..]).or(self.grid.times());
        let (mut points, width) =
            (Vec::with_capacity(samples.len() * self.dimension()), self.grid.width());
        for &sample in samples {
            match self.grid.is_lattice() {
                true => points.extend([(sample % width) as f64, (sample / width) as f64]),
                false => points.push(times.map_or(sample as f64, |times| times[sample])),
            }
            // The answer in a hole of the guide is not used.
            points.extend(
                self.guide_at(sample).map(|value| if value.is_nan() { 0.0 } else { value }),
            );
        }
        points
    }

    pub(super) fn values_at(&self, samples: &[usize]) -> Vec<f64> {
        samples.iter().map(|&sample| self.values[sample]).collect()
    }

    /// What new readings would be.
    pub(super) fn guesses(&self, model: &Regression, asked: &[usize]) -> Result<Vec<Guess>, Error> {
        let mut guesses = Vec::with_capacity(asked.len());
        for step in asked.chunks(Self::STEP.max(model.values().len() / 4)) {
            self.options.observer.report("filling", guesses.len() as f64 / asked.len() as f64)?;
            let predictions = model.predict(&self.points(step), 0.5)?.into_iter();
            guesses.extend(
                predictions.map(|one| Guess {
                    value: one.mean,
                    std: typical_error(one, model.transform()),
                }),
            );
        }
        Ok(guesses)
    }
}

/// A log-normal's std comes from its far tail, so that of the logarithm stands in.
fn typical_error(Prediction { mean, std, noise, .. }: Prediction, transform: Transform) -> f64 {
    match transform {
        Transform::Log => mean * (std.hypot(noise) / mean).powi(2).ln_1p().sqrt(),
        _ => std.hypot(noise),
    }
}
