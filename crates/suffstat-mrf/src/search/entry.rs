//! The search that each model offers, by the shape of its grid.

use suffstat_info::{ModelError, Search};

use super::{
    chain::{ChainError, ChainLoss, GRIDDINGS, fewest_within, on_grid},
    lattice::{LatticeError, LatticeLoss},
    required::Requiring,
};
use crate::{
    error::{self, Error},
    model::{
        gaussian::GaussianField,
        interpolation::{Interpolation, Restoration, local},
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
        let search: Box<dyn Search + Send> = match self.samples().grid().is_one_row() {
            true => Box::new(ChainError::new(self.target())),
            false => Box::new(LatticeError::new(self.target())),
        };
        if self.required.is_empty() {
            search
        } else {
            Box::new(Requiring { search, required: self.required.clone() })
        }
    }

    /// Keeps as few samples of a signal as can be found, such that no value is restored further from the
    /// input than its channel's bound.
    ///
    /// # Errors
    /// An image, refitted values, or bounds that are negative, not finite or not one for each channel.
    pub fn within(&self, bounds: &[f64]) -> Result<Restoration, Error> {
        self.check_bounds(bounds)?;
        if self.refits_values || !self.samples().grid().is_one_row() {
            return Err(Error::CannotBound);
        }
        let kept = [fewest_within(&self.target(), bounds), self.required.clone()].concat();
        self.keep_until_within(kept, bounds, &|kept| self.keep(kept))
    }

    /// A sample on the very bound may be past it once rounded. It is then kept too.
    pub(super) fn keep_until_within(
        &self,
        mut kept: Vec<usize>,
        bounds: &[f64],
        keep: &dyn Fn(&[usize]) -> Result<Restoration, Error>,
    ) -> Result<Restoration, Error> {
        loop {
            let (restoration, before) = (keep(&kept)?, kept.len());
            kept.extend(self.past(&restoration, bounds));
            if kept.len() == before {
                return Ok(restoration);
            }
        }
    }

    /// Restorations of a signal within a bound for each channel, whose values are not measured but lie on
    /// a grid, and so take few bits. Store each, and keep the smallest.
    ///
    /// Each has been checked against the bounds, so there is none if a bound is 0 or lost in rounding.
    ///
    /// # Errors
    /// An image, or bounds that [`within`](Self::within) refuses.
    pub fn on_grids(&self, bounds: &[f64]) -> Result<Vec<Restoration>, Error> {
        self.check_bounds(bounds)?;
        if !self.samples().grid().is_one_row() {
            return Err(Error::CannotBound);
        }
        let resolves = |(channel, bound): (&[f64], &f64)| {
            *bound > 1e-200 && !channel.iter().any(|value| value.abs() > 1e11 * bound)
        };
        let (target, mut found) = (self.target(), Vec::new());
        for gridding in
            GRIDDINGS.into_iter().filter(|_| self.samples().channels().zip(bounds).all(resolves))
        {
            let (indices, values) = on_grid(&target, bounds, gridding);
            let mut kept = self.measured(&indices)?;
            kept.values = values;
            let restoration = self.restoration(kept, local::COARSE)?;
            found.extend(self.past(&restoration, bounds).is_empty().then_some(restoration));
        }
        Ok(found)
    }

    pub(super) fn check_bounds(&self, bounds: &[f64]) -> Result<(), Error> {
        error::bounds(bounds)?;
        error::length("bounds", self.samples().channel_count(), bounds.len())
    }

    /// The samples that are restored beyond their bounds.
    fn past(&self, restoration: &Restoration, bounds: &[f64]) -> Vec<usize> {
        let count = self.samples().grid().sample_count();
        let pairs = self.samples().values().iter().zip(restoration.values()).enumerate();
        let past = pairs
            .filter(|(place, (data, restored))| (*data - *restored).abs() > bounds[place / count]);
        past.map(|(place, _)| place % count).collect()
    }
}
