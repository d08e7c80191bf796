//! The prior's factor on one edge, applied as a banded convolution.

use suffstat_numeric::with_simd;

/// The most that one step costs, in nats. It bounds every message from below, so none underflows.
pub(super) const MAX_STEP_ENERGY: f64 = 100.0;

/// The outputs that stay in vector registers while the inputs stream past.
const BLOCK: usize = 32;

/// T(d) = exp(−min(stiffness × d², [`MAX_STEP_ENERGY`])) between states d apart: a constant floor, plus
/// a band around the diagonal.
pub(super) struct Transition {
    /// T − floor, with d = 0 in the middle, and zeros enough for any block to overhang.
    taps: Vec<f64>,
    /// The greatest d in the band.
    reach: usize,
    state_count: usize,
    floor: f64,
}

impl Transition {
    pub(super) fn new(state_count: usize) -> Self {
        let taps = vec![0.0; 2 * (state_count + BLOCK) + 1];
        Self { taps, reach: 0, state_count, floor: (-MAX_STEP_ENERGY).exp() }
    }

    pub(super) fn reach(stiffness: f64, state_count: usize) -> usize {
        ((MAX_STEP_ENERGY / stiffness).sqrt() as usize).min(state_count - 1)
    }

    /// Becomes the transition of an edge whose step of one state costs `stiffness` nats.
    pub(super) fn set(&mut self, stiffness: f64) {
        let middle = self.taps.len() / 2;
        self.taps[middle - self.reach..=middle + self.reach].fill(0.0);
        self.reach = Self::reach(stiffness, self.state_count);
        // Successive ratios of a Gaussian form a geometric series, so one exponential serves all taps.
        let (mut tap, mut ratio) = (1.0, (-stiffness).exp());
        let decay = ratio * ratio;
        for distance in 0..=self.reach {
            self.taps[middle - distance] = tap - self.floor;
            self.taps[middle + distance] = tap - self.floor;
            tap *= ratio;
            ratio *= decay;
        }
    }

    /// T between this state and each state.
    pub(super) fn row(&self, state: usize) -> impl Iterator<Item = f64> {
        self.taps[self.taps.len() / 2 - state..][..self.state_count]
            .iter()
            .map(|tap| tap + self.floor)
    }

    /// Sets `output` to T × `input`.
    pub(super) fn apply(&self, input: &[f64], output: &mut [f64]) {
        let first = input.iter().position(|&value| value != 0.0).unwrap_or(0);
        let end = input.iter().rposition(|&value| value != 0.0).map_or(0, |last| last + 1);
        let (middle, background) = (self.taps.len() / 2, self.floor * sum(input));
        with_simd(
            #[inline(always)]
            || {
                for (block, output) in output.chunks_mut(BLOCK).enumerate() {
                    let start = block * BLOCK;
                    let mut sums = [background; BLOCK];
                    let from = first.max(start.saturating_sub(self.reach));
                    let to = end.min(start + BLOCK + self.reach).max(from);
                    let windows = self.taps[..middle + start - from + BLOCK].windows(BLOCK).rev();
                    for (value, taps) in input[from..to].iter().zip(windows) {
                        for lane in 0..BLOCK {
                            sums[lane] += value * taps[lane];
                        }
                    }
                    let finished = sums;
                    output.copy_from_slice(&finished[..output.len()]);
                }
            },
        );
    }
}

/// A sum in eight lanes, which vectorises and has the same order on every processor.
pub(super) fn sum(values: &[f64]) -> f64 {
    let chunks = values.chunks_exact(8);
    let (rest, mut lanes) = (chunks.remainder().iter().sum::<f64>(), [0.0; 8]);
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, value)| *lane += value);
    }
    lanes.iter().sum::<f64>() + rest
}
