//! What a signal does when nothing happens.

/// How far the noise of single samples strays beyond a normal law's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tail {
    /// One over the degrees of freedom of Student's law; 0 for a normal law.
    pub(super) weight: f64,
    /// Whether a large value is remembered like any other, or is gone by the next sample.
    pub(super) persists: bool,
}

impl Tail {
    pub(super) const NORMAL: Self = Self { weight: 0.0, persists: true };

    /// The tails that a search tries from this one.
    pub(super) fn neighbours(self) -> impl Iterator<Item = Self> {
        const WEIGHTS: [f64; 6] = [0.0, 0.1, 0.2, 0.33, 0.55, 1.0];
        let place = WEIGHTS.partition_point(|&weight| weight < self.weight);
        let near = WEIGHTS[place.saturating_sub(1)..WEIGHTS.len().min(place + 3)]
            .iter()
            .filter(|&&weight| weight > 0.0);
        near.flat_map(|&weight| [true, false].map(|persists| Self { weight, persists }))
            .chain([Self::NORMAL])
    }
}

/// One of the parts that a [`Noise`] sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    White,
    Fading,
    Walk,
    Bend,
}

impl Part {
    pub(super) const ALL: [Self; 4] = [Self::White, Self::Fading, Self::Walk, Self::Bend];

    /// The shares of a noise's variance at which this part is tried, down to what so long a time can show.
    pub(super) fn trial_shares(self, span: f64) -> Vec<f64> {
        let (first, factor, least) = match self {
            Self::White | Self::Fading => (1.0, 0.1, 0.05),
            Self::Walk => (0.3, 1e-2, 10.0 / span.powi(2)),
            Self::Bend => (0.1, 1e-3, 1e3 / span.powi(4)),
        };
        std::iter::successors(Some(first), |share| {
            Some(share * factor).filter(|&next| next > least)
        })
        .take(8)
        .collect()
    }
}

/// The sum of four independent parts: a structural model (Harvey, 1989). Each variance is of one step of time.
/// They hold at the start; a filter then learns a factor on them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Noise {
    /// Of a part without memory.
    pub(super) white: f64,
    /// Of a part whose memory fades: a first-order autoregression.
    pub(super) fading: f64,
    /// The time in which that memory falls to 1/e.
    pub(super) memory: f64,
    /// Of a random walk of the level.
    pub(super) walk: f64,
    /// Of a random walk of the slope, which makes a smooth curve.
    pub(super) bend: f64,
    pub(super) tail: Tail,
    /// The share of what is known of the noise's size that each sample makes obsolete.
    pub(super) volatility: f64,
}

/// What a step of time does to the state, for noise of size 1.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub(super) step: f64,
    /// The share of the fading part that is left.
    pub(super) decay: f64,
    /// What is added to the covariance.
    pub(super) level: f64,
    pub(super) level_slope: f64,
    pub(super) slope: f64,
    pub(super) fading: f64,
}

impl Noise {
    /// One part alone, for a typical move of about 1.
    pub(super) fn only(part: Part) -> Self {
        let none = Self {
            white: 0.0,
            fading: 0.0,
            memory: 3.0,
            walk: 0.0,
            bend: 0.0,
            tail: Tail::NORMAL,
            volatility: 0.0,
        };
        none.with(part, if matches!(part, Part::Fading | Part::Walk) { 2.0 } else { 1.0 })
    }

    pub(super) fn variance(&self, part: Part) -> f64 {
        [self.white, self.fading, self.walk, self.bend][part as usize]
    }

    pub(super) fn with(mut self, part: Part, variance: f64) -> Self {
        *[&mut self.white, &mut self.fading, &mut self.walk, &mut self.bend][part as usize] =
            variance;
        self
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        Part::ALL
            .into_iter()
            .fold(self, |noise, part| noise.with(part, factor * noise.variance(part)))
    }

    /// Without the parts that never come back.
    pub(super) fn stationary_parts(self) -> Self {
        Self { walk: 0.0, bend: 0.0, ..self }
    }

    /// Those beyond one variance.
    pub(super) fn parameter_count(&self) -> usize {
        let Self { white, fading, walk, bend, tail, volatility, .. } = *self;
        let all = [white, fading, fading, walk, bend, tail.weight, volatility];
        all.iter().filter(|&&parameter| parameter > 0.0).count().saturating_sub(1)
    }

    /// How many of these it has: a curving trend, a tail that persists, and a size that shifts.
    pub(super) fn habit_count(&self) -> usize {
        let jolts = if self.tail.persists { self.tail.weight } else { 0.0 };
        [self.bend, jolts, self.volatility].iter().filter(|&&habit| habit > 0.0).count()
    }

    pub(super) fn is_white(&self) -> bool {
        self.fresh() == self.white
    }

    /// The variance that one step brings.
    #[inline]
    pub(super) fn fresh(&self) -> f64 {
        self.white + self.fading + self.walk + self.bend
    }

    /// The variance of the fading part when nothing is known of it.
    pub(super) fn stationary(&self) -> f64 {
        self.fading / -(-2.0 / self.memory).exp_m1()
    }

    /// The variance of a second difference.
    pub(super) fn roughness(&self) -> f64 {
        // With a rational stand-in for the decay, which is near enough.
        let decay = self.memory / (self.memory + 1.0);
        6.0 * self.white
            + 2.0 * (3.0 - decay) / (1.0 + decay) * self.fading
            + 2.0 * self.walk
            + 2.0 / 3.0 * self.bend
    }

    pub(super) fn motion(&self, step: f64) -> Motion {
        let decay = if self.fading > 0.0 { (-step / self.memory).exp() } else { 0.0 };
        Motion {
            step,
            decay,
            level: step * (self.walk + self.bend * step * step / 3.0),
            level_slope: self.bend * step * step / 2.0,
            slope: self.bend * step,
            fading: self.stationary() * (1.0 - decay * decay),
        }
    }
}
