//! Filling the holes of a signal or an image.

mod bounds;
mod calendar;
mod channel;
mod image;
mod signal;

use suffstat_gpis::{StandardKernel, Transform};
use suffstat_info::Observer;
use suffstat_mrf::{self as mrf, Interpolation, Kind, MovedHoles, Samples};

use self::{calendar::Calendar, channel::Channel};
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
    /// Those among them that had no guide, as it has a hole there too.
    pub unguided: usize,
    /// Those at an hour of the day or on a day of the week that was seldom or never measured. Their std is wider.
    pub recurring: usize,
    /// The kernel that was chosen. Its coordinates are the time, or the column and the row, and then the guide's channels.
    pub kernel: StandardKernel,
    /// The scale of the values.
    pub transform: Transform,
    /// Whether each sample was predicted from its neighbours, and not from all.
    pub is_approximate: bool,
    /// The share of each filled value that came from Laplace's equation, which does not overshoot at edges. Along a signal
    /// that is a straight line.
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

/// Fills each channel's holes from a Gaussian process, which is chosen as a [`Regression`](crate::gpis::Regression) chooses.
///
/// The std comes from the errors in holes of the same shapes, moved onto measured samples. A signal's whole numbers
/// stay whole. Each channel has its own holes.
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
    options.check(samples)?;
    let (grid, count) = (samples.grid(), samples.grid().sample_count());
    let guide = options.guide.as_ref().map(Samples::perceptual).transpose()?;
    let kinds = match kinds_of(samples, &options.periods)? {
        // A filled pixel is rounded only by a file that needs that.
        _ if grid.is_lattice() && options.periods.iter().all(Option::is_none) => {
            vec![Kind::default(); samples.channel_count()]
        }
        kinds => kinds,
    };
    let unwrapped = Interpolation::new(samples).kinds(kinds.clone())?;
    let (mut values, mut std, mut channels) =
        (samples.values().to_vec(), vec![0.0; samples.values().len()], Vec::new());
    for (place, kind) in kinds.iter().enumerate() {
        let channel = Channel {
            grid,
            values: unwrapped.samples().channel(place),
            guide: guide.as_ref(),
            options,
        };
        let bounds =
            if kind.wrap.is_some() { f64::MIN..=f64::MAX } else { bounds::range(channel.values) };
        let dates = options.dates.as_ref().filter(|_| !grid.is_lattice());
        let (calendar, mut recurring) = (dates.map(|dates| Calendar::of(dates, channel.values)), 0);
        let summary = channel.fill(&mut |sample, mut guess| {
            if let Some(calendar) = &calendar {
                guess = calendar.amend(sample, guess);
                recurring += usize::from(calendar.shunned_share(sample).is_some());
            }
            let within = guess.value.clamp(*bounds.start(), *bounds.end());
            let value = kind.rounded(within);
            (values[place * count + sample], std[place * count + sample]) =
                (kind.wrapped(value), guess.std.hypot(value - within));
        })?;
        channels.push(summary.map(|summary| FilledChannel { recurring, ..summary }));
        if !grid.is_lattice() && kind.wrap.is_none() {
            bounds::keep_order(channel.values, &mut values[place * count..][..count], kind);
        }
    }
    Ok(Filled { samples: Samples::planar(grid.clone(), values)?, std, kinds, channels })
}

impl FillOptions {
    fn check(&self, samples: &Samples) -> Result<(), Error> {
        let (grid, expected) = (samples.grid(), samples.grid().sample_count());
        if grid.is_lattice() && self.periods.iter().any(Option::is_some) {
            return Err(Unsuited::PeriodOnImage.into());
        }
        if let Some(found) =
            self.dates.as_ref().map(|dates| dates.days.len()).filter(|&found| found != expected)
        {
            return Err(mrf::Error::WrongLength { what: "dates", expected, found }.into());
        }
        let shape = |one: &Samples| [one.grid().width(), one.grid().height()];
        match self.guide.as_ref().map(shape).filter(|&guide| guide != shape(samples)) {
            Some(guide) => Err(mrf::Error::GuideShape { guide, samples: shape(samples) }.into()),
            None => Ok(()),
        }
    }
}
