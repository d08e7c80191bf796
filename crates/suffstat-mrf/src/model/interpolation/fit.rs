//! How far a channel's restoration lies from its input.

/// How far one channel's restoration lies from its input, in its units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelFit {
    /// The number of its values, without holes.
    pub valid: usize,
    /// The root mean square of their errors.
    pub rmse: f64,
    /// The greatest of them.
    pub max_error: f64,
}

impl ChannelFit {
    /// Of several channels taken together.
    pub fn pooled(fits: &[Self]) -> Self {
        let add = |all: Tally, fit: &Self| Tally {
            count: all.count + fit.valid,
            squares: all.squares + fit.rmse * fit.rmse * fit.valid as f64,
            greatest: all.greatest.max(fit.max_error),
        };
        if let [only] = fits { *only } else { fits.iter().fold(Tally::default(), add).fit() }
    }
}

/// Errors, as they are counted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    count: usize,
    squares: f64,
    greatest: f64,
}

impl Tally {
    /// NaN is a hole.
    #[inline]
    pub(crate) fn add(&mut self, error: f64) {
        if !error.is_nan() {
            self.count += 1;
            self.squares += error * error;
            self.greatest = self.greatest.max(error.abs());
        }
    }

    pub(crate) fn of(errors: impl Iterator<Item = f64>) -> Self {
        let mut tally = Self::default();
        errors.for_each(|error| tally.add(error));
        tally
    }

    pub(crate) fn fit(self) -> ChannelFit {
        let rmse = (self.squares / self.count.max(1) as f64).sqrt();
        ChannelFit { valid: self.count, rmse, max_error: self.greatest }
    }
}
