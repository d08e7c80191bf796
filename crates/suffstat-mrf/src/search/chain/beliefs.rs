//! The Kalman filter over the kept samples of a chain, in one direction.

/// At each kept sample, what it and the kept samples on one side say about the field there.
pub(super) struct Beliefs {
    pub(super) variances: Vec<f64>,
    /// Channel after channel.
    pub(super) means: Vec<f64>,
}

/// The Kalman prediction at a position: the nearest kept sample on one side, and the precision that it gives there.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub(super) sample: usize,
    pub(super) precision: f64,
}

impl Prediction {
    pub(super) const NONE: Self = Self { sample: 0, precision: 0.0 };
}

impl Beliefs {
    #[inline]
    pub(super) fn prediction(
        &self,
        sample: Option<usize>,
        span: impl FnOnce(usize) -> f64,
    ) -> Prediction {
        sample.map_or(Prediction::NONE, |sample| Prediction {
            sample,
            precision: (self.variances[sample] + span(sample)).recip(),
        })
    }

    /// The Kalman update at `sample`, from the nearest kept one on this side, if any.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        sample: usize,
        from: Option<usize>,
        span: impl FnOnce(usize) -> f64,
        precision: f64,
        values: &[f64],
    ) {
        // The next sample waits for one division here, where precisions would take two.
        let (share, variance) = from.map_or((0.0, precision.recip()), |from| {
            let predicted = self.variances[from] + span(from);
            let share = (1.0 + precision * predicted).recip();
            (share, predicted * share)
        });
        self.variances[sample] = variance;
        for start in channel_starts(values.len(), self.variances.len()) {
            let y = values[start + sample];
            self.means[start + sample] = y + share * (self.means[start + from.unwrap_or(0)] - y);
        }
    }
}

/// `step_by` would divide, which takes longer than all else that a sample needs.
#[inline(always)]
pub(super) fn channel_starts(length: usize, count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |start| Some(start + count).filter(|&next| next < length))
}
