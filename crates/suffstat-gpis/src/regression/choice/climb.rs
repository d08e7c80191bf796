//! When to stop climbing the evidence.

/// A climb below its bar is given up after this many evaluations, and one more for every two parameters.
const PATIENCE: usize = 8;
/// The evaluations over which a climb's pace is taken.
const STRIDE: usize = 3;
/// A dear climb is given up when so many strides would not reach its bar.
const STRIDES_LEFT: f64 = 3.0;

pub(super) struct Climb {
    /// The log evidence that it must reach to matter.
    bar: f64,
    patience: usize,
    /// If it is dear, it ends when a stride gains less than this.
    slow_gain: Option<f64>,
    /// After each evaluation.
    highest: Vec<f64>,
}

impl Climb {
    pub(super) fn new(bar: f64, parameters: usize, slow_gain: Option<f64>) -> Self {
        Self { bar, patience: PATIENCE + parameters / 2, slow_gain, highest: Vec::new() }
    }

    pub(super) fn record(&mut self, height: f64) {
        self.highest.push(self.highest.last().map_or(height, |last| last.max(height)));
    }

    pub(super) fn is_over(&self) -> bool {
        let Some(stride) = self.highest.last_chunk::<{ STRIDE + 1 }>() else { return false };
        let (gain, lack) = (stride[STRIDE] - stride[0], self.bar - stride[STRIDE]);
        lack > 0.0 && self.highest.len() >= self.patience
            || self.slow_gain.is_some_and(|slow| gain < slow.max(lack / STRIDES_LEFT))
    }
}
