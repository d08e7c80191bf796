//! Filling the holes of a signal or an image.

mod image;
mod signal;

use suffstat_gpis::{Prediction, Regression, StandardKernel, Transform};
use suffstat_info::Observer;
use suffstat_mrf::{self as mrf, Filling, Guess, Interpolation, Kind, MovedHoles, Samples};

use crate::{
    error::{Error, Unsuited},
    field::kinds_of,
};

/// The options of [`fill`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FillOptions {
    /// Samples of the same size that tell of these, such as the colour view of a depth map. Its channels become further
    /// coordinates.
    pub guide: Option<Samples>,
    /// A signal's times as dates, so that the day, the week, the month and the year may come round.
    pub dates: Option<Dates>,
    /// For each channel of a signal, the period in which its values come round, if they do. It may be empty.
    pub periods: Vec<Option<f64>>,
    /// Watches the work, and can stop it.
    pub observer: Observer,
}

/// The date of each sample of a signal.
#[derive(Clone, Debug)]
pub struct Dates {
    /// A midnight, in days since 1970.
    pub origin: i32,
    /// Each sample's time since then, in days.
    pub days: Vec<f64>,
}

/// A signal or an image without holes.
#[derive(Clone, Debug)]
pub struct Filled {
    samples: Samples,
    std: Vec<f64>,
    kinds: Vec<Kind>,
    channels: Vec<Option<FilledChannel>>,
}

/// How one channel was filled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilledChannel {
    /// The number of samples that were filled.
    pub count: usize,
    /// The kernel that was chosen. Its coordinates are the time, or the column and the row, and then the guide's channels.
    pub kernel: StandardKernel,
    /// The scale of the values.
    pub transform: Transform,
    /// Whether each sample was predicted from its neighbours, and not from all.
    pub is_approximate: bool,
    /// The share of each filled pixel that came from Laplace's equation, which does not overshoot at edges.
    pub laplace_share: f64,
    /// How it did where the holes were moved, which set the std. `None` if too little was measured.
    pub moved: Option<MovedHoles>,
}

impl Filled {
    /// The measured values as they were, and the filled ones.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// The std of each value's error, laid out like them. It is 0 where a value was measured.
    pub fn std(&self) -> &[f64] {
        &self.std
    }

    /// What sort of numbers each channel holds.
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// For each channel; `None` if it had no hole.
    pub fn channels(&self) -> &[Option<FilledChannel>] {
        &self.channels
    }
}

/// Fills each channel's holes from a Gaussian process, which is chosen as a [`Regression`] chooses.
///
/// The std comes from the errors in holes of the same shapes, moved onto measured samples. A signal's whole numbers
/// stay whole.
///
/// ```
/// use suffstat::{FillOptions, mrf::Samples};
///
/// let wave = |hour: usize| (hour as f64 * std::f64::consts::TAU / 24.0).sin() + 0.02 * (hour as f64).powi(2).sin();
/// let log = (0..400).map(|hour| if (200..218).contains(&hour) { f64::NAN } else { wave(hour) });
/// let filled = suffstat::fill(&Samples::signal(log.collect())?, &FillOptions::default())?;
/// assert!((filled.samples().values()[210] - wave(210)).abs() < 0.05 && filled.std()[210] < 0.05);
/// # Ok::<(), suffstat::Error>(())
/// ```
///
/// # Errors
/// A guide or dates of another size, periods that do not suit the values, or a stop by the observer.
pub fn fill(samples: &Samples, options: &FillOptions) -> Result<Filled, Error> {
    let (grid, count) = (samples.grid(), samples.grid().sample_count());
    if grid.is_lattice() && options.periods.iter().any(Option::is_some) {
        return Err(Unsuited::PeriodOnImage.into());
    }
    if let Some(found) =
        options.dates.as_ref().map(|dates| dates.days.len()).filter(|&found| found != count)
    {
        return Err(mrf::Error::WrongLength { what: "dates", expected: count, found }.into());
    }
    let guide = options
        .guide
        .as_ref()
        .map(|guide| whole_guide(samples, guide, &options.observer))
        .transpose()?;
    let kinds = kinds_of(samples, &options.periods)?
        .unwrap_or(vec![Kind::default(); samples.channel_count()]);
    let unwrapped = Interpolation::new(samples).kinds(kinds.clone())?;
    let (mut values, mut std, mut channels) =
        (samples.values().to_vec(), vec![0.0; samples.values().len()], Vec::new());
    for (place, &kind) in kinds.iter().enumerate() {
        let channel = Channel {
            grid,
            values: unwrapped.samples().channel(place),
            kind,
            guide: guide.as_ref(),
            options,
        };
        if !channel.values.iter().any(|value| value.is_nan()) {
            channels.push(None);
            continue;
        }
        let (filling, model) =
            if grid.is_lattice() { channel.fill_image()? } else { channel.fill_signal()? };
        let holes = filling
            .samples
            .iter()
            .zip(&filling.guesses)
            .filter(|(sample, _)| channel.values[**sample].is_nan());
        for (sample, guess) in holes.clone() {
            (values[place * count + sample], std[place * count + sample]) =
                (kind.wrapped(guess.value), guess.std);
        }
        channels.push(Some(FilledChannel {
            count: holes.count(),
            kernel: model.kernel().clone(),
            transform: model.transform(),
            is_approximate: model.neighbours().is_some(),
            laplace_share: filling.rival_share,
            moved: filling.moved,
        }));
    }
    Ok(Filled { samples: Samples::planar(grid.clone(), values)?, std, kinds, channels })
}

/// A log-normal's std comes from its far tail, so that of the logarithm stands in.
fn typical_error(Prediction { mean, std, noise, .. }: Prediction, transform: Transform) -> f64 {
    match transform {
        Transform::Log => mean * (std.hypot(noise) / mean).powi(2).ln_1p().sqrt(),
        _ => std.hypot(noise),
    }
}

/// The guide as the eye sees it, with any holes of its own filled.
fn whole_guide(samples: &Samples, guide: &Samples, observer: &Observer) -> Result<Samples, Error> {
    let [own, shape] = [samples, guide].map(|one| [one.grid().width(), one.grid().height()]);
    if own != shape {
        return Err(mrf::Error::GuideShape { guide: shape, samples: own }.into());
    }
    let guide = guide.perceptual()?;
    match guide.values().iter().any(|value| value.is_nan()) {
        true => {
            Ok(fill(&guide, &FillOptions { observer: observer.clone(), ..FillOptions::default() })?
                .samples)
        }
        false => Ok(guide),
    }
}

/// One channel that has holes.
struct Channel<'a> {
    grid: &'a mrf::Grid,
    values: &'a [f64],
    kind: Kind,
    guide: Option<&'a Samples>,
    options: &'a FillOptions,
}

/// A channel's filling, and the model that it was chosen with.
type Outcome = Result<(Filling, Regression), Error>;

impl Channel<'_> {
    /// The samples that are guessed at a time.
    const STEP: usize = 1 << 19;

    fn dimension(&self) -> usize {
        1 + usize::from(self.grid.is_lattice()) + self.guide.map_or(0, Samples::channel_count)
    }

    fn points(&self, samples: &[usize]) -> Vec<f64> {
        let times = self.options.dates.as_ref().map(|dates| &dates.days[..]).or(self.grid.times());
        let (mut points, width) =
            (Vec::with_capacity(samples.len() * self.dimension()), self.grid.width());
        for &sample in samples {
            match self.grid.is_lattice() {
                true => points.extend([(sample % width) as f64, (sample / width) as f64]),
                false => points.push(times.map_or(sample as f64, |times| times[sample])),
            }
            if let Some(guide) = self.guide {
                points.extend(guide.values()[sample..].iter().step_by(self.grid.sample_count()));
            }
        }
        points
    }

    fn values_at(&self, samples: &[usize]) -> Vec<f64> {
        samples.iter().map(|&sample| self.values[sample]).collect()
    }

    /// What new readings would be.
    fn guesses(&self, model: &Regression, asked: &[usize]) -> Result<Vec<Guess>, Error> {
        let mut guesses = Vec::with_capacity(asked.len());
        for step in asked.chunks(Self::STEP.max(model.values().len() / 4)) {
            self.options.observer.report("filling", guesses.len() as f64 / asked.len() as f64)?;
            let predictions = model.predict(&self.points(step), 0.5)?.into_iter();
            guesses.extend(predictions.map(|one| Guess {
                value: self.kind.rounded(one.mean),
                std: typical_error(one, model.transform()),
            }));
        }
        Ok(guesses)
    }
}
