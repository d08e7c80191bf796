//! One Gibbs sweep. Samples of one colour of a checkerboard are independent given the other colour.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64;
use suffstat_numeric::parallel::for_each;

use crate::model::gaussian::Field;

/// Samples that share a random stream. It is fixed, so that threads cannot change a result.
const BLOCK: usize = 4096;

/// The law of each residual d = f − y given its neighbours, in standard units.
pub(super) struct Checkerboard<'a> {
    field: &'a Field,
    /// wᵢ/σᵢ².
    precisions: Vec<f64>,
    /// −L y, channel after channel.
    right_hand_side: Vec<f64>,
    /// 1/√Qᵢᵢ.
    conditional_stds: Vec<f64>,
    /// The samples of each colour.
    colours: [Vec<usize>; 2],
}

/// The state of one Markov chain.
pub(super) struct ChainState {
    /// d, channel after channel.
    pub(super) residuals: Vec<f64>,
    /// New values for one colour of one channel.
    fresh: Vec<f64>,
    /// One for each block.
    streams: Vec<Pcg64>,
}

impl<'a> Checkerboard<'a> {
    pub(super) fn new(field: &'a Field, weights: &[f64]) -> Self {
        let precisions: Vec<f64> = weights
            .iter()
            .zip(field.precisions.iter())
            .map(|(weight, full)| weight * full)
            .collect();
        let diagonal = field.couplings.diagonal(&precisions);
        let conditional_stds = diagonal.iter().map(|entry| entry.sqrt().recip()).collect();
        let width = field.data.grid.width();
        let colours = [0, 1].map(|colour| {
            (0..weights.len()).filter(|i| (i / width + i % width) % 2 == colour).collect()
        });
        let right_hand_side = field.couplings.negative_laplacian(&field.data.values);
        Self { field, precisions, right_hand_side, conditional_stds, colours }
    }

    /// The standard deviation of the field's level, were its shape known.
    pub(super) fn level_std(&self) -> f64 {
        self.precisions.iter().sum::<f64>().sqrt().recip()
    }

    /// A flat field, from below all the data at `position` 0 to above them at 1. The level is what
    /// sweeps move most slowly, so it is what starts must disagree on.
    pub(super) fn start(&self, position: f64, seeds: &mut Pcg64) -> ChainState {
        let margin = 3.0 * self.level_std();
        let residuals = self.field.data.channels().flat_map(|y| {
            let low = y.iter().copied().fold(f64::INFINITY, f64::min) - margin;
            let high = y.iter().copied().fold(f64::NEG_INFINITY, f64::max) + margin;
            y.iter().map(move |y| low + position * (high - low) - y)
        });
        let most = self.colours[0].len();
        ChainState {
            residuals: residuals.collect(),
            fresh: vec![0.0; most],
            streams: (0..most.div_ceil(BLOCK)).map(|_| Pcg64::from_rng(seeds)).collect(),
        }
    }

    /// Draws every sample once.
    pub(super) fn sweep(&self, state: &mut ChainState) {
        let (ChainState { residuals, fresh, streams }, count) = (state, self.precisions.len());
        for (d, right_hand_side) in
            residuals.chunks_exact_mut(count).zip(self.right_hand_side.chunks_exact(count))
        {
            for colour in &self.colours {
                let blocks = colour.chunks(BLOCK).zip(fresh.chunks_mut(BLOCK));
                for_each(blocks.zip(&mut *streams), |((samples, fresh), rng)| {
                    for (&i, value) in samples.iter().zip(fresh) {
                        let (std, linear) = (
                            self.conditional_stds[i],
                            right_hand_side[i] + self.neighbour_sum(i, d),
                        );
                        let normal: f64 = StandardNormal.sample(rng);
                        *value = std * (std * linear + normal);
                    }
                });
                colour.iter().zip(&*fresh).for_each(|(&i, &value)| d[i] = value);
            }
        }
    }

    /// Σⱼ gᵢⱼ dⱼ. The slot between the end of a row and the start of the next has strength 0.
    #[inline]
    fn neighbour_sum(&self, i: usize, d: &[f64]) -> f64 {
        let (along, down) = self.field.couplings.strengths.split_at(d.len());
        let before = |slots: &[f64], step| i.checked_sub(step).map_or(0.0, |j| slots[j] * d[j]);
        let after = |slots: &[f64], step: usize| d.get(i + step).map_or(0.0, |d| slots[i] * d);
        let width = self.field.data.grid.width();
        before(along, 1) + after(along, 1) + before(down, width) + after(down, width)
    }

    /// A state in the samples' own units, channel after channel.
    pub(super) fn values(&self, state: &ChainState) -> Vec<f64> {
        let data = &self.field.data;
        let value = |(at, (y, d)): (usize, (&f64, &f64))| {
            let scale = data.scales[at / data.sample_count()];
            scale.centre + scale.unit * (y + d)
        };
        data.values.iter().zip(&state.residuals).enumerate().map(value).collect()
    }

    /// Minus the log density of a state, up to a constant.
    pub(super) fn energy(&self, state: &ChainState) -> f64 {
        self.field.couplings.energy(&self.field.data, &self.precisions, &state.residuals)
    }
}
