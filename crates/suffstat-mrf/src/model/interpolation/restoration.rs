//! Keeping some samples, and restoring from them alone.

use suffstat_info::Observer;

use super::{
    kept::KeptSamples,
    local::{self, ChannelError, LocalErrors},
    target::Target,
    triangle_mesh::CornerValues,
    wrap::Wrap,
};
use crate::{
    data::{Couplings, Guide, Samples, Standard, standard_guide},
    error::Error,
    model::gaussian::{Differences, GaussianField},
};

/// The share of their squared error by which stored values may miss the least-squares ones.
const REFIT_TOLERANCE: f64 = 1e-12;

/// The model of someone who holds only the kept samples: the smoothest field through them.
///
/// That is linear interpolation along a chain, and Laplace's equation on a lattice. Its
/// [`search`](Self::search) lets a solver choose the samples that restore with the least squared error.
///
/// ```
/// use suffstat_mrf::{Interpolation, Samples};
///
/// let samples = Samples::signal(vec![0.0, 1.0, 2.05, 3.0, 2.0, 0.95, 0.0])?;
/// let restoration = Interpolation::new(&samples).within(&[0.1])?;
/// assert_eq!(restoration.kept().indices(), [0, 3, 6]);
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Interpolation {
    samples: Samples,
    guide: Option<Guide>,
    pub(crate) refits_values: bool,
    balances_channels: bool,
    weighs_time: bool,
    /// The samples that must be kept.
    pub(crate) required: Vec<usize>,
    pub(crate) observer: Observer,
}

/// Some kept samples, and what they restore on their own.
#[derive(Clone, Debug)]
pub struct Restoration {
    kept: KeptSamples,
    restored: Samples,
}

impl GaussianField {
    /// How the kept samples are restored on their own: with the field's guide, if it has one.
    pub fn interpolation(&self) -> Interpolation {
        Interpolation { guide: self.0.guide.clone(), ..Interpolation::new(self.samples()) }
    }
}

impl Interpolation {
    /// Plain interpolation through the measured values.
    pub fn new(samples: &Samples) -> Self {
        Self {
            samples: samples.clone(),
            guide: None,
            refits_values: false,
            balances_channels: false,
            weighs_time: false,
            required: Vec::new(),
            observer: Observer::default(),
        }
    }

    /// The samples that are to be restored.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// Weakens the couplings across the edges of other samples, such as the colour view of a depth map.
    /// Restoring a stored record then needs the same guide.
    ///
    /// # Errors
    /// A guide of another shape.
    pub fn guide(self, guide: &Samples) -> Result<Self, Error> {
        let edges = standard_guide(self.samples.grid(), guide)?;
        let sensitivity = Differences::new(&edges).coupling_parameters(None, None).edge_sensitivity;
        Ok(Self { guide: Some(Guide::new(self.samples.grid(), &edges, sensitivity)), ..self })
    }

    /// Whether to keep the values that restore with the least squared error, not the measured ones.
    pub fn refit_values(self, refits_values: bool) -> Self {
        Self { refits_values, ..self }
    }

    /// Whether the search scales each channel to be as rough as the first, as suits columns in
    /// different units. Otherwise it adds up their errors as they are.
    pub fn balance_channels(self, balances_channels: bool) -> Self {
        Self { balances_channels, ..self }
    }

    /// Whether the search counts a signal's error for each unit of time, and not for each sample. A sample
    /// then stands for half the time to each of its neighbours. At even times, all samples count alike.
    pub fn weigh_time(self, weighs_time: bool) -> Self {
        Self { weighs_time, ..self }
    }

    /// Makes the search keep the least and the greatest value of each channel.
    pub fn keep_extremes(mut self) -> Self {
        for channel in self.samples.channels() {
            let valid = || (0..channel.len()).filter(|&sample| self.samples.is_observed(sample));
            let by_value = |a: &usize, b: &usize| channel[*a].total_cmp(&channel[*b]);
            self.required
                .extend(valid().min_by(by_value).into_iter().chain(valid().max_by(by_value)));
        }
        self.required.sort_unstable();
        self.required.dedup();
        self
    }

    /// Who watches the refitting and the restoring.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    fn masses(&self) -> Vec<f64> {
        let Some(times) = self.samples.grid().uneven_times().filter(|_| self.weighs_time) else {
            return Vec::new();
        };
        let valid: Vec<usize> =
            (0..times.len()).filter(|&sample| self.samples.is_observed(sample)).collect();
        let mut masses = vec![f64::from(valid.len() == 1); times.len()];
        for pair in valid.windows(2) {
            let share = (times[pair[1]] - times[pair[0]])
                / (times[valid[valid.len() - 1]] - times[valid[0]]);
            pair.iter().for_each(|&sample| masses[sample] += 0.5 * share * valid.len() as f64);
        }
        masses
    }

    /// Keeps the listed samples, given in any order, and restores from them.
    ///
    /// # Errors
    /// An empty list, a sample that is out of range or missing, or a stop by the observer.
    pub fn keep(&self, kept: &[usize]) -> Result<Restoration, Error> {
        let mut kept = self.measured(kept)?;
        if self.refits_values && kept.indices.len() < self.samples.observed_count() {
            self.refit(&mut kept)?;
        }
        self.restoration(kept, local::FINE)
    }

    /// [`keep`](Self::keep), restoring as triangles.
    pub(crate) fn keep_as_triangles(
        &self,
        kept: &[usize],
        corner_values: &CornerValues,
    ) -> Result<Restoration, Error> {
        let mut kept = KeptSamples::measured(&self.samples, kept)?;
        if self.refits_values {
            kept.values = kept.mesh(corner_values).refitted(&self.samples, kept.indices.len());
        }
        kept.corner_values = Some(corner_values.clone());
        self.restoration(kept, local::FINE)
    }

    pub(crate) fn measured(&self, kept: &[usize]) -> Result<KeptSamples, Error> {
        let mut kept = KeptSamples::measured(&self.samples, kept)?;
        kept.guide = self.guide.as_ref().map(|guide| guide.mark);
        kept.guided = self.guide.as_ref().map(|guide| guide.couplings.clone());
        Ok(kept)
    }

    /// Restores, and records the errors, in cells of at least `cell` samples.
    pub(crate) fn restoration(
        &self,
        mut kept: KeptSamples,
        cell: usize,
    ) -> Result<Restoration, Error> {
        kept.observer = self.observer.clone();
        let restored = kept.restore()?;
        // The result outlives the call that is being watched.
        kept.observer = Observer::default();
        let error = |(data, restored): (&[f64], &[f64])| {
            let square = |sample: usize| (restored[sample] - data[sample]).powi(2);
            let overall: f64 = (0..data.len()).map(square).filter(|each| !each.is_nan()).sum();
            let at_kept: f64 = kept.indices.iter().copied().map(square).sum();
            ChannelError {
                overall: (overall / self.samples.observed_count() as f64).sqrt(),
                at_kept: (at_kept / kept.indices.len() as f64).sqrt(),
            }
        };
        kept.errors = self.samples.channels().zip(restored.channels()).map(error).collect();
        kept.local =
            Some(LocalErrors::measure(kept.error_layout(), cell, &self.samples, &restored));
        Ok(Restoration { kept, restored })
    }

    pub(crate) fn target(&self) -> Target {
        let data = match self.balances_channels {
            true => Standard::new(&self.samples),
            false => Standard::in_one_unit(&self.samples),
        };
        let guided = self.guide.as_ref().map(|guide| guide.couplings.clone());
        let couplings = guided.unwrap_or_else(|| Couplings::uniform(&data.grid));
        Target { data, couplings, refits_values: self.refits_values, masses: self.masses() }
    }

    fn refit(&self, kept: &mut KeptSamples) -> Result<(), Error> {
        let target = self.target();
        if !target.masses.is_empty() {
            kept.values = super::weighted::refitted(&target, &kept.indices);
            return Ok(());
        }
        let mut is_kept = vec![false; target.data.sample_count()];
        kept.indices.iter().for_each(|&sample| is_kept[sample] = true);
        let report = |done| self.observer.report("refitting", done);
        let residuals = target.residuals(&is_kept, &[], REFIT_TOLERANCE, &report)?;
        let channels = residuals.chunks_exact(is_kept.len()).zip(&target.data.scales);
        let shifts = channels.flat_map(|(residuals, scale)| {
            kept.indices.iter().map(|&sample| scale.unit * residuals[sample])
        });
        kept.values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift);
        Ok(())
    }
}

impl Restoration {
    /// The kept samples, which can be stored and restored on their own.
    pub fn kept(&self) -> &KeptSamples {
        &self.kept
    }

    /// What [`KeptSamples::restore`] gives.
    pub fn restored(&self) -> &Samples {
        &self.restored
    }

    /// Brings the restored values of a signal from [`Wrap::undo`] back into their range. The kept
    /// [`values`](KeptSamples::values) stay unwrapped.
    ///
    /// # Errors
    /// Those of [`KeptSamples::restore`].
    pub fn wrapped(self, wrap: Wrap) -> Result<Self, Error> {
        let kept = KeptSamples { wrap: Some(wrap), ..self.kept };
        Ok(Self { restored: kept.restore()?, kept })
    }

    /// The [`restored`](Self::restored) values, channel after channel.
    pub fn values(&self) -> &[f64] {
        self.restored.values()
    }

    /// The root-mean-square error of those values against the input, in its units.
    pub fn rmse(&self) -> f64 {
        let sum: f64 = self.kept.errors.iter().map(|error| error.overall.powi(2)).sum();
        (sum / self.kept.errors.len() as f64).sqrt()
    }
}
