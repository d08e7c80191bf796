//! The search that each model offers, by the shape of its grid.

use suffstat_info::{ModelError, Search};

use super::{
    chain::{ChainError, ChainLoss, fewest_within},
    lattice::{LatticeError, LatticeLoss},
};
use crate::{
    error::{self, Error},
    model::{
        gaussian::GaussianField,
        interpolation::{Interpolation, Restoration},
    },
};

impl GaussianField {
    /// A search of the sufficiency loss, starting with every sample kept.
    ///
    /// # Errors
    /// The field is numerically singular.
    pub fn search(&self) -> Result<Box<dyn Search + Send>, ModelError> {
        Ok(match self.samples().grid().is_one_row() {
            true => Box::new(ChainLoss::new(self)?),
            false => Box::new(LatticeLoss::new(self)?),
        })
    }
}

impl Interpolation {
    /// A search whose cost is the mean squared error over all valid values, in the samples' units
    /// squared. It starts with every sample kept.
    ///
    /// On a lattice with refitted values, or one solved in tiles, its cost and prices are approximate.
    pub fn search(&self) -> Box<dyn Search + Send> {
        match self.samples().grid().is_one_row() {
            true => Box::new(ChainError::new(self.target())),
            false => Box::new(LatticeError::new(self.target())),
        }
    }

    /// Keeps as few samples of a signal as can be found, such that no value is restored more than
    /// `max_error` from the input, in any channel.
    ///
    /// # Errors
    /// An image, refitted values, or a bound that is negative or not finite.
    pub fn within(&self, max_error: f64) -> Result<Restoration, Error> {
        error::non_negative("the greatest error", max_error)?;
        if self.refits_values || !self.samples().grid().is_one_row() {
            return Err(Error::CannotBound);
        }
        let mut kept = fewest_within(&self.target(), max_error);
        // A sample on the very bound may be past it once rounded. It is then kept too.
        loop {
            let restoration = self.keep(&kept)?;
            let (count, before) = (self.samples().grid().sample_count(), kept.len());
            let pairs = self.samples().values().iter().zip(restoration.values()).enumerate();
            let past = pairs.filter(|(_, (data, restored))| (*data - *restored).abs() > max_error);
            kept.extend(past.map(|(place, _)| place % count));
            if kept.len() == before {
                return Ok(restoration);
            }
        }
    }
}
