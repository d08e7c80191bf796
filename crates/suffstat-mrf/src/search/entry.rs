//! The search that each model offers, by the shape of its grid.

use suffstat_info::{Model, ModelError, Search};
use suffstat_numeric::parallel::tasks;

use super::{
    chain::{ChainError, ChainLoss, Corridor, Joint, smallest},
    lattice::{LatticeError, LatticeLoss},
    required::Requiring,
};
use crate::{
    error::{self, Error},
    model::{
        gaussian::GaussianField,
        interpolation::{Interpolation, KeptSamples, Knots, Restoration, local::Detail, through},
    },
};

impl GaussianField {
    /// A search of the sufficiency loss, starting with every sample kept.
    ///
    /// # Errors
    /// The field is numerically singular.
    pub fn search(&self) -> Result<Box<dyn Search + Send>, ModelError> {
        if !self.samples().grid().is_one_row() {
            return Ok(Box::new(LatticeLoss::new(self)?));
        }
        let searches = self.groups().iter().map(|own| Ok(Box::new(ChainLoss::new(own)?) as _));
        Ok(Joint::of(searches.collect::<Result<_, ModelError>>()?, self.min_kept(), &[]))
    }
}

impl Interpolation {
    /// A search whose cost is the mean squared error over all valid values, in the samples' units
    /// squared. It starts with every sample kept.
    ///
    /// On a lattice with refitted values, with bands that differ in their holes, or solved in tiles, its cost and
    /// prices are approximate.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn search(&self) -> Result<Box<dyn Search + Send>, ModelError> {
        let searches =
            self.targets()?.into_iter().map(|target| match target.data.grid.is_one_row() {
                true => Box::new(ChainError::new(target)) as _,
                false => Box::new(LatticeError::new(target)) as _,
            });
        let search = Joint::of(searches.collect(), 1, &self.required);
        Ok(match self.required.is_empty() {
            true => search,
            false => Box::new(Requiring { search, required: self.required.clone() }),
        })
    }

    /// Keeps as few samples of a signal as can be found, such that no value is restored further from the
    /// input than its channel's bound. Each channel's first and last value is among them.
    ///
    /// # Errors
    /// An image, refitted values, or bounds that are negative, not finite or not one for each channel.
    pub fn within(&self, bounds: &[f64]) -> Result<Restoration, Error> {
        self.check_bounds(bounds)?;
        if self.refits_values || !self.samples().grid().is_one_row() {
            return Err(Error::CannotBound);
        }
        let slacks: Vec<f64> =
            self.kinds.iter().zip(bounds).map(|(kind, &own)| kind.slack(own)).collect();
        let (places, required) = (self.couplings().places(), self.required.iter().copied());
        let kept = Corridor::new(&places, self.samples().channels(), &slacks, required).fewest();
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

    /// A restoration within a bound for each channel, whose values are not measured but lie on evenly spaced
    /// levels, and so take few bits. Each channel has its own levels, and in a signal its own kept samples. An
    /// image keeps every pixel: its level, or where that takes fewer bits, a correction to its interpolation from others.
    ///
    /// No value leaves its channel's range. Unless the channel comes round, a signal's zeros stay zeros, and its mean
    /// error is within a tenth of the bound and, if the values have one sign, a hundredth of their mean; or else
    /// the total is within one bound. A channel whose bound is too fine for any levels keeps measured values.
    ///
    /// # Errors
    /// Bounds that [`within`](Self::within) refuses.
    pub fn on_levels(&self, bounds: &[f64]) -> Result<Restoration, Error> {
        self.check_bounds(bounds)?;
        if !self.samples().grid().is_one_row() {
            return self.every_pixel_within(bounds);
        }
        let (samples, couplings) = (self.samples(), self.couplings());
        let (places, mut channels) =
            (couplings.places(), KeptSamples::channels_of(samples, &self.kinds));
        let found = tasks(&mut channels, |place, channel| {
            self.observer.report("choosing levels", place as f64 / bounds.len() as f64)?;
            let (values, kind) = (samples.channel(place), channel.kind);
            let restore = |knots: &Knots| {
                let mut drawn = vec![0.0; values.len()];
                through::join_by_lines(
                    &couplings.strengths,
                    &knots.indices,
                    &knots.values,
                    &mut drawn,
                );
                drawn.iter_mut().for_each(|value| *value = kind.rounded(*value));
                drawn
            };
            let Some((knots, levels)) = smallest(&places, values, kind, bounds[place], restore)
            else {
                let indices: Vec<usize> =
                    (0..values.len()).filter(|&i| !values[i].is_nan()).collect();
                return Ok(Knots { values: indices.iter().map(|&i| values[i]).collect(), indices });
            };
            channel.levels = Some(levels);
            Ok(knots)
        });
        let knots = found.into_iter().collect::<Result<Vec<_>, ModelError>>()?;
        self.restoration(
            KeptSamples::of_knots(samples.grid().clone(), &knots, channels),
            Detail::Coarse,
        )
    }

    pub(super) fn check_bounds(&self, bounds: &[f64]) -> Result<(), Error> {
        error::bounds(bounds)?;
        error::length("bounds", self.samples().channel_count(), bounds.len())
    }

    /// The samples that are restored beyond their bounds.
    fn past(&self, restoration: &Restoration, bounds: &[f64]) -> Vec<usize> {
        let count = self.samples().grid().sample_count();
        let pairs =
            self.samples().values().iter().zip(restoration.unwrapped().values()).enumerate();
        let past = pairs
            .filter(|(place, (data, restored))| (*data - *restored).abs() > bounds[place / count]);
        past.map(|(place, _)| place % count).collect()
    }
}
