//! Keeping some samples, and restoring from them alone.

use std::sync::{Arc, OnceLock};

use suffstat_info::{ModelError, Observer};

use super::{
    completion,
    fit::{ChannelFit, Tally},
    kept::KeptSamples,
    kind::Kind,
    local::{ChannelError, Detail, LocalErrors},
    target::Target,
};
use crate::{
    data::{Couplings, Guide, Samples, Standard, standard_guide},
    error::{self, Error},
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
    /// Unwrapped.
    samples: Samples,
    /// Those of an image whose bands differ in their holes, once they are needed.
    with_stand_ins: Arc<OnceLock<Samples>>,
    pub(crate) kinds: Vec<Kind>,
    /// Whether refitted values must stay within the range of their channel.
    keeps_ranges: bool,
    guide: Option<Guide>,
    pub(crate) refits_values: bool,
    balances_channels: bool,
    weighs_time: bool,
    /// The samples that must be kept, ascending.
    pub(crate) required: Vec<usize>,
    pub(crate) observer: Observer,
}

/// Some kept samples, and what they restore on their own.
#[derive(Clone, Debug)]
pub struct Restoration {
    kept: KeptSamples,
    restored: Samples,
    unwrapped: Samples,
    fits: Vec<ChannelFit>,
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
            with_stand_ins: Arc::default(),
            kinds: vec![Kind::default(); samples.channel_count()],
            keeps_ranges: false,
            guide: None,
            refits_values: false,
            balances_channels: false,
            weighs_time: false,
            required: Vec::new(),
            observer: Observer::default(),
        }
    }

    /// Says what sort of numbers each channel holds. Those that come round are unwrapped, and restored
    /// values are rounded to their kind and stay within their channel's range.
    ///
    /// # Errors
    /// Not one kind for each channel.
    pub fn kinds(mut self, kinds: Vec<Kind>) -> Result<Self, Error> {
        error::length("kinds", self.samples.channel_count(), kinds.len())?;
        if kinds.iter().any(|kind| kind.wrap.is_some()) {
            let (grid, mut values) = (self.samples.grid().clone(), self.samples.values().to_vec());
            for (channel, kind) in values.chunks_mut(grid.sample_count()).zip(&kinds) {
                kind.wrap.into_iter().for_each(|wrap| wrap.undo(channel));
            }
            self.samples = Samples::planar(grid, values)?;
        }
        Ok(Self { kinds, keeps_ranges: true, ..self })
    }

    /// The samples that are to be restored; unwrapped, if they come round.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// The samples, with a value in every band of each pixel that can be kept.
    pub(crate) fn completed(&self) -> Result<&Samples, ModelError> {
        if self.samples.grid().is_one_row() || !self.samples.is_ragged() {
            return Ok(&self.samples);
        }
        // Not `get_or_init`: the solver runs on rayon, which may steal a job that asks again.
        if self.with_stand_ins.get().is_none() {
            let report = |done| self.observer.report("completing bands", done);
            let uniform = Couplings::uniform(self.samples.grid());
            let _ = self.with_stand_ins.set(completion::with_stand_ins(
                &self.samples,
                &uniform,
                &report,
            )?);
        }
        Ok(self.with_stand_ins.wait())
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
    /// then stands for half the time to each neighbour that has a value. At even times without holes, all
    /// samples count alike.
    pub fn weigh_time(self, weighs_time: bool) -> Self {
        Self { weighs_time, ..self }
    }

    /// Makes the search keep the least and the greatest value of each channel.
    pub fn keep_extremes(self) -> Self {
        let ends = self.samples.channels().zip(self.samples.ranges()).flat_map(|(own, range)| {
            let least = own.iter().position(|value| value == range.start());
            [least, own.iter().rposition(|value| value == range.end())]
        });
        let ends = ends.flatten().collect();
        self.requiring(ends)
    }

    /// Makes the search keep the first and the last value of each channel of a signal.
    pub fn keep_ends(self) -> Self {
        let ends = self.samples.channels().flat_map(|own| {
            [own.iter().position(|x| !x.is_nan()), own.iter().rposition(|x| !x.is_nan())]
        });
        let ends = ends.flatten().collect();
        self.requiring(ends)
    }

    pub(crate) fn requiring(mut self, samples: Vec<usize>) -> Self {
        self.required.extend(samples);
        self.required.sort_unstable();
        self.required.dedup();
        self
    }

    /// The samples that the search must keep.
    pub fn required(&self) -> &[usize] {
        &self.required
    }

    /// Who watches the refitting and the restoring.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    fn masses(&self, data: &Standard) -> Vec<f64> {
        let count = data.sample_count();
        let is_even = data.grid.uneven_times().is_none() && data.samples.observed_count() == count;
        if !self.weighs_time || is_even || !data.grid.is_one_row() {
            return Vec::new();
        }
        let times = Couplings::uniform(&data.grid).places();
        let valid: Vec<usize> = (0..count).filter(|&sample| data.observed[sample]).collect();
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
        let mut kept = self.through(self.completed()?, kept)?;
        if self.refits_values && kept.indices.len() < self.samples.observed_count() {
            self.refit(&mut kept)?;
        }
        self.restoration(kept, Detail::Fine)
    }

    /// The listed samples, with the values that `heights` has at them.
    pub(crate) fn through(&self, heights: &Samples, kept: &[usize]) -> Result<KeptSamples, Error> {
        let mut kept = KeptSamples::measured(&self.samples, &self.kinds, kept)?;
        let values = heights.channels().flat_map(|own| kept.indices.iter().map(|&i| own[i]));
        kept.set_vertex_values(values.collect());
        Ok(kept)
    }

    /// Gives an image refitted values. The best ones overshoot, so it is the restoration that is kept in range.
    pub(crate) fn set_refitted(&self, kept: &mut KeptSamples, values: Vec<f64>) {
        kept.set_vertex_values(values);
        for (channel, range) in kept.channels.iter_mut().zip(self.samples.ranges()) {
            channel.kind.limits = self.keeps_ranges.then(|| range.into_inner().into());
        }
    }

    /// Restores, and records the errors.
    pub(crate) fn restoration(
        &self,
        mut kept: KeptSamples,
        detail: Detail,
    ) -> Result<Restoration, Error> {
        kept.guide = self.guide.as_ref().map(|guide| guide.mark);
        kept.guided = self.guide.as_ref().map(|guide| guide.couplings.clone());
        kept.observer = self.observer.clone();
        let unwrapped = Samples::planar(kept.grid.clone(), kept.unwrapped()?)?;
        // The result outlives the call that is being watched.
        kept.observer = Observer::default();
        let mut fits = Vec::new();
        for (place, (data, drawn)) in self.samples.channels().zip(unwrapped.channels()).enumerate()
        {
            let (wrap, indices) = (self.kinds[place].wrap, kept.knot_indices(place));
            let misses = drawn.iter().zip(data).map(|(drawn, data)| drawn - data);
            let errors: Vec<f64> =
                misses.map(|miss| wrap.map_or(miss, |own| own.shortest(miss))).collect();
            let fit = Tally::of(errors.iter().copied()).fit();
            let at_kept = Tally::of(indices.iter().map(|&sample| errors[sample])).fit().rmse;
            let error = ChannelError { overall: fit.rmse, at_kept };
            kept.channels[place].error =
                if detail == Detail::Coarse { error.rounded() } else { error };
            let layout = kept.error_layout(&kept.channels[place], &indices);
            kept.channels[place].local = Some(LocalErrors::measure(layout, detail, &errors));
            fits.push(fit);
        }
        let restored = match self.kinds.iter().any(|kind| kind.wrap.is_some()) {
            true => kept.finished(unwrapped.values().to_vec())?,
            false => unwrapped.clone(),
        };
        Ok(Restoration { kept, restored, unwrapped, fits })
    }

    pub(crate) fn couplings(&self) -> Couplings {
        let guided = self.guide.as_ref().map(|guide| guide.couplings.clone());
        guided.unwrap_or_else(|| Couplings::uniform(self.samples.grid()))
    }

    /// One for each of the samples' [`groups`](Samples::groups). Their costs add up to the mean squared error.
    pub(crate) fn targets(&self) -> Result<Vec<Target>, ModelError> {
        let samples = self.completed()?;
        let data = match self.balances_channels {
            true => Standard::new(samples),
            false => Standard::in_one_unit(samples),
        };
        let (unit, couplings) = (data.unit(), self.couplings());
        let groups = if samples.is_ragged() { data.groups() } else { vec![data] };
        let valid = groups.iter().map(|own| own.samples.observed_count() * own.channel_count());
        let error_scale = unit * unit / valid.sum::<usize>() as f64;
        let target = |data: Standard| Target {
            masses: self.masses(&data),
            data,
            couplings: couplings.clone(),
            refits_values: self.refits_values,
            error_scale,
        };
        Ok(groups.into_iter().map(target).collect())
    }

    fn refit(&self, kept: &mut KeptSamples) -> Result<(), Error> {
        let (ranges, targets) = (self.samples.ranges(), self.targets()?);
        if !kept.grid.is_one_row() {
            self.set_refitted(kept, self.refitted(&targets[0], &kept.indices)?);
            return Ok(());
        }
        for (target, group) in targets.iter().zip(self.samples.groups()) {
            let knots = kept.knots(group[0]).indices;
            let refitted = self.refitted(target, &knots)?;
            for (&channel, values) in group.iter().zip(refitted.chunks(knots.len())) {
                let (kind, (low, high)) =
                    (self.kinds[channel], ranges[channel].clone().into_inner());
                let own = &mut kept.values[channel * kept.indices.len()..][..kept.indices.len()];
                for (stored, &value) in own.iter_mut().filter(|own| !own.is_nan()).zip(values) {
                    *stored = kind.rounded(if self.keeps_ranges {
                        value.clamp(low, high)
                    } else {
                        value
                    });
                }
            }
        }
        Ok(())
    }

    /// The least-squares values at these samples, channel after channel.
    fn refitted(&self, target: &Target, knots: &[usize]) -> Result<Vec<f64>, Error> {
        if !target.masses.is_empty() {
            return Ok(super::weighted::refitted(target, knots));
        }
        let mut is_kept = vec![false; target.data.sample_count()];
        knots.iter().for_each(|&sample| is_kept[sample] = true);
        let report = |done| self.observer.report("refitting", done);
        let residuals = target.residuals(&is_kept, &[], REFIT_TOLERANCE, &report)?;
        let channels = target.data.samples.channels().zip(residuals.chunks_exact(is_kept.len()));
        let values = channels.zip(&target.data.scales).flat_map(|((data, residuals), scale)| {
            knots.iter().map(|&sample| data[sample] + scale.unit * residuals[sample])
        });
        Ok(values.collect())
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

    /// The same, with whole periods added where a channel comes round, so that it is one line.
    pub fn unwrapped(&self) -> &Samples {
        &self.unwrapped
    }

    /// How far each channel is from the input. One that comes round is measured the shortest way.
    pub fn fits(&self) -> &[ChannelFit] {
        &self.fits
    }

    /// The [`restored`](Self::restored) values, channel after channel.
    pub fn values(&self) -> &[f64] {
        self.restored.values()
    }

    /// The root-mean-square error of those values against the input, in its units.
    pub fn rmse(&self) -> f64 {
        ChannelFit::pooled(&self.fits).rmse
    }
}
