//! A kernel of time as a linear system: a few states that move at random, and a reading that sums them.
//!
//! The forms are those of Särkkä and Solin, "Applied Stochastic Differential Equations" (2019), chapter 12.
//! A season's states are its Fourier coefficients, so that they do not rotate.

use std::{f64::consts::TAU, ops::Range};

use crate::{
    KernelFactor, KernelKind, KernelTerm, StandardKernel,
    kernel::{Detail, Metric, harmonic_weights},
    regression::data::Data,
};

/// The most states. A row costs their square.
const MAX_STATES: usize = 512;

#[derive(Clone, Debug)]
pub(in crate::regression) struct System {
    /// The axis that is time.
    pub(super) axis: usize,
    pub(super) blocks: Vec<Block>,
    /// Each state's prior variance, in units of its motion's.
    pub(super) variances: Vec<f64>,
}

/// One term of the kernel.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Block {
    pub(super) states: Range<usize>,
    pub(super) basis: Basis,
    pub(super) motion: Motion,
}

/// How a block's states are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Basis {
    First,
    Line { centre: f64 },
    Waves { axis: usize, period: f64 },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Motion {
    Still,
    Walk {
        origin: f64,
        scale: f64,
    },
    /// Each step came at some time between two, all as likely. So the level is expected to ramp between them.
    Steps(Vec<[f64; 2]>),
    /// Each state alone, as under Matérn 1/2.
    Decay {
        rate: f64,
    },
    /// A value and its one or two derivatives, in units of the rate: Matérn 3/2 or 5/2.
    Smooth {
        rate: f64,
    },
}

type Small = [[f64; 3]; 3];

/// How a block's states move from one time to a later one.
#[derive(Clone, Copy)]
pub(super) enum Move {
    /// Each is multiplied by `keep`, and gains `gain` of its variance. Of that, `drift` is a walk's.
    Apart { keep: f64, gain: f64, drift: f64 },
    /// They are multiplied by `turn`, and gain the covariance `gain` times their variance.
    Together { turn: Small, gain: Small },
}

impl System {
    /// `None` unless every term is a function of the same axis, with such a form.
    pub(in crate::regression) fn of(kernel: &StandardKernel) -> Option<Self> {
        // A season may read a calendar's clock, but the states move along one axis.
        let moving = || kernel.factors().filter(|factor| factor.kind != KernelKind::Season);
        let spans = &moving().next().unwrap_or(kernel.first_factor()).spans;
        let [span] = spans[..] else { return None };
        if span.metric != Metric::Line || !moving().all(|factor| factor.spans == *spans) {
            return None;
        }
        let mut system = Self { axis: span.axis, blocks: Vec::new(), variances: Vec::new() };
        for term in &kernel.terms {
            system.push(term, *kernel.centre.get(span.axis)?)?;
        }
        (system.size() <= MAX_STATES).then_some(system)
    }

    /// With each step anywhere between the rows on either side of it. That changes nothing at the rows.
    pub(super) fn among(mut self, data: &Data) -> Self {
        for block in &mut self.blocks {
            let Motion::Steps(steps) = &mut block.motion else { continue };
            let mut times = data.axis(self.axis).to_vec();
            times.sort_by(f64::total_cmp);
            for step in steps {
                let after = times.partition_point(|&time| time < step[1]);
                if (1..times.len()).contains(&after) {
                    *step = [times[after - 1], times[after]];
                }
            }
        }
        self
    }

    fn push(&mut self, term: &KernelTerm, centre: f64) -> Option<()> {
        let (seasons, others): (Vec<_>, Vec<_>) =
            term.factors.iter().partition(|factor| factor.kind == KernelKind::Season);
        let (basis, motion, shares) = match (&seasons[..], &others[..]) {
            ([], [line]) if line.kind == KernelKind::Linear => {
                (Basis::Line { centre }, Motion::Still, vec![1.0, line.scales[0].powi(-2)])
            }
            ([], [only]) => {
                let order = match only.kind {
                    KernelKind::Matern32 => 2,
                    KernelKind::Matern52 => 3,
                    _ => 1,
                };
                let rate = ((2 * order - 1) as f64).sqrt() / only.scales[0];
                let motion = if order > 1 { Motion::Smooth { rate } } else { Motion::of(only)? };
                (Basis::First, motion, vec![1.0; order])
            }
            ([season], [] | [_]) => {
                let Detail::Harmonics(count) = season.detail else { return None };
                let weights = harmonic_weights(count, season.shape);
                (
                    Basis::Waves { axis: season.spans[0].axis, period: season.scales[0] },
                    others.first().map_or(Some(Motion::Still), |other| Motion::of(other))?,
                    weights.iter().flat_map(|&weight| [weight; 2]).collect(),
                )
            }
            _ => return None,
        };
        self.blocks.push(Block { states: self.size()..self.size() + shares.len(), basis, motion });
        self.variances.extend(shares.iter().map(|share| share * term.signal_std.powi(2)));
        Some(())
    }

    pub(in crate::regression) fn size(&self) -> usize {
        self.variances.len()
    }

    /// The weight of each state in a reading at `point`.
    pub(super) fn read(&self, point: &[f64], weights: &mut [f64]) {
        for block in &self.blocks {
            let weights = &mut weights[block.states.clone()];
            match block.basis {
                Basis::First => weights[0] = 1.0,
                Basis::Line { centre } => {
                    weights.copy_from_slice(&[1.0, point[self.axis] - centre])
                }
                Basis::Waves { axis, period } => {
                    let (sin, cos) = (TAU * (point[axis] % period) / period).sin_cos();
                    let mut wave = [1.0, 0.0];
                    for pair in weights.as_chunks_mut::<2>().0 {
                        wave = [wave[0] * cos - wave[1] * sin, wave[0] * sin + wave[1] * cos];
                        *pair = wave;
                    }
                }
            }
        }
    }

    /// The variance that the walks gain on their way back from their origins to `time`. No row lies there, so
    /// the states rest, and this is added to what they give.
    pub(super) fn backward_variance(&self, time: f64) -> f64 {
        let of_block = |block: &Block| match block.motion {
            Motion::Walk { origin, scale } => {
                let total: f64 = self.variances[block.states.clone()].iter().step_by(2).sum();
                total * (origin - time).max(0.0) / scale
            }
            _ => 0.0,
        };
        self.blocks.iter().map(of_block).sum()
    }

    /// The state of a level that wanders.
    pub(super) fn level(&self) -> Option<usize> {
        let is_level = |block: &&Block| {
            block.basis == Basis::First && matches!(block.motion, Motion::Walk { .. })
        };
        self.blocks.iter().find(is_level).map(|block| block.states.start)
    }
}

impl Motion {
    fn of(factor: &KernelFactor) -> Option<Self> {
        match (&factor.detail, factor.scales[0]) {
            (&Detail::Origin(origin), scale) => Some(Self::Walk { origin, scale }),
            (Detail::Breaks(breaks), _) => {
                Some(Self::Steps(breaks.iter().map(|&at| [at; 2]).collect()))
            }
            (_, scale) => {
                (factor.kind == KernelKind::Matern12).then(|| Self::Decay { rate: scale.recip() })
            }
        }
    }
}

impl Block {
    /// All states are 0 at the time −∞, so the first move gives them their prior.
    pub(super) fn moved(&self, from: f64, to: f64) -> Move {
        let first = f64::from(from == f64::NEG_INFINITY);
        match self.motion {
            Motion::Still => Move::Apart { keep: 1.0, gain: first, drift: 0.0 },
            Motion::Walk { origin, scale } => {
                let drift = (to.max(origin) - from.max(origin)) / scale;
                Move::Apart { keep: 1.0, gain: first + drift, drift }
            }
            Motion::Steps(ref steps) => {
                let [before, after] = [from, to].map(|time| {
                    let past = steps.partition_point(|&[_, latest]| latest <= time);
                    let open = steps[past..].iter().take_while(|&&[earliest, _]| earliest < time);
                    past as f64
                        + open
                            .map(|[earliest, latest]| (time - earliest) / (latest - earliest))
                            .sum::<f64>()
                });
                Move::Apart { keep: 1.0, gain: after - before, drift: 0.0 }
            }
            Motion::Decay { rate } => {
                let lost = -(-rate * (to - from)).exp_m1();
                Move::Apart { keep: 1.0 - lost, gain: lost * (2.0 - lost), drift: 0.0 }
            }
            Motion::Smooth { rate } => {
                smooth_move(self.states.len(), (rate * (to - from)).min(700.0))
            }
        }
    }
}

fn smooth_move(order: usize, span: f64) -> Move {
    const THIRD: f64 = 1.0 / 3.0;
    let (u, h) = (span, 0.5 * span * span);
    let (turn, steady): (Small, Small) = match order {
        2 => (
            [[1.0 + u, u, 0.0], [-u, 1.0 - u, 0.0], [0.0; 3]],
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]],
        ),
        _ => (
            [
                [1.0 + u + h, u + 2.0 * h, h],
                [-h, 1.0 + u - 2.0 * h, u - h],
                [h - u, 2.0 * h - 3.0 * u, 1.0 - 2.0 * u + h],
            ],
            [[1.0, 0.0, -THIRD], [0.0, THIRD, 0.0], [-THIRD, 0.0, 1.0]],
        ),
    };
    let fall = (-span).exp();
    let turn = turn.map(|row| row.map(|entry| fall * entry));
    let inner = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let carried = turn.map(|row| steady.map(|column| inner(row, column)));
    let gain = std::array::from_fn(|i| {
        std::array::from_fn(|j| steady[i][j] - inner(carried[i.max(j)], turn[i.min(j)]))
    });
    Move::Together { turn, gain }
}
