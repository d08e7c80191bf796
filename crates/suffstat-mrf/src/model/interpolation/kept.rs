//! The kept samples on their own, and what they restore.

use std::borrow::Cow;

use suffstat_info::{ModelError, Observer};

use super::{
    Kind, Triangles,
    channel::KeptChannel,
    completion,
    knots::Knots,
    local::ErrorLayout,
    through,
    triangle_mesh::{CornerValues, TriangleMesh},
};
use crate::{
    data::{Couplings, Grid, GuideMark, Samples},
    error::Error,
    numeric::Report,
};

/// Some samples of a signal or image, with its grid and its holes but none of its dropped values.
///
/// [`Interpolation::keep`](crate::Interpolation::keep) makes one. It serialises as the versioned record
/// that the `suffstat` command writes to `KEPT.json`.
#[derive(Clone, Debug)]
pub struct KeptSamples {
    pub(crate) grid: Grid,
    /// Ascending, and never empty.
    pub(crate) indices: Vec<usize>,
    /// Channel after channel. Each has a value somewhere, and NaN where it has none.
    pub(crate) values: Vec<f64>,
    pub(crate) channels: Vec<KeptChannel>,
    /// Present if it is restored as triangles.
    pub(crate) corner_values: Option<CornerValues>,
    pub(crate) guide: Option<GuideMark>,
    /// The guide's couplings, once the guide has been given. They are not stored.
    pub(crate) guided: Option<Couplings>,
    pub(crate) fills_holes: bool,
    pub(crate) observer: Observer,
}

/// A place on a signal: a sample, or part of the way from it to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Between {
    /// The sample at or before the place.
    pub sample: usize,
    /// How far the place lies toward the next sample, from 0 to below 1.
    pub share: f64,
}

impl KeptSamples {
    /// The listed samples with their measured values, and no errors yet.
    pub(crate) fn measured(
        samples: &Samples,
        kinds: &[Kind],
        kept: &[usize],
    ) -> Result<Self, Error> {
        let count = samples.grid().sample_count();
        let mut indices = kept.to_vec();
        indices.sort_unstable();
        indices.dedup();
        match indices.iter().find(|&&sample| !samples.is_observed(sample)) {
            Some(&sample) if sample >= count => Err(ModelError::NoSuchSample { sample, count }),
            Some(&sample) => Err(ModelError::MissingSample { sample }),
            None if indices.is_empty() => Err(ModelError::NothingKept),
            None => Ok(()),
        }?;
        let is_lost = |channel: &[f64]| indices.iter().all(|&sample| channel[sample].is_nan());
        // A band of an image has stand-ins.
        let lost = samples.channels().position(is_lost).filter(|_| samples.grid().is_one_row());
        if let Some(channel) = lost {
            return Err(Error::ChannelNotKept { channel });
        }
        let values = samples.channels().flat_map(|channel| indices.iter().map(|&i| channel[i]));
        let values = values.collect();
        Ok(Self::new(samples.grid().clone(), indices, values, Self::channels_of(samples, kinds)))
    }

    pub(crate) fn channels_of(samples: &Samples, kinds: &[Kind]) -> Vec<KeptChannel> {
        samples.channels().zip(kinds).map(|(own, &kind)| KeptChannel::of(own, kind)).collect()
    }

    /// From each channel's own knots.
    pub(crate) fn of_knots(grid: Grid, knots: &[Knots], channels: Vec<KeptChannel>) -> Self {
        if knots.iter().all(|own| own.indices == knots[0].indices) {
            let values = knots.iter().map(|own| &own.values[..]).collect::<Vec<_>>().concat();
            return Self::new(grid, knots[0].indices.clone(), values, channels);
        }
        let mut indices: Vec<usize> = knots.iter().flat_map(|own| &own.indices).copied().collect();
        indices.sort();
        indices.dedup();
        let mut values = Vec::with_capacity(indices.len() * knots.len());
        for own in knots {
            let mut left = own.indices.iter().zip(&own.values).peekable();
            let value =
                |index| left.next_if(|knot| knot.0 == index).map_or(f64::NAN, |knot| *knot.1);
            values.extend(indices.iter().map(value));
        }
        Self::new(grid, indices, values, channels)
    }

    fn new(grid: Grid, indices: Vec<usize>, values: Vec<f64>, channels: Vec<KeptChannel>) -> Self {
        Self {
            grid,
            indices,
            values,
            channels,
            corner_values: None,
            guide: None,
            guided: None,
            fills_holes: false,
            observer: Observer::default(),
        }
    }

    pub(crate) fn knots(&self, channel: usize) -> Knots {
        let values = &self.values[channel * self.indices.len()..][..self.indices.len()];
        let pairs = self.indices.iter().zip(values).filter(|(_, value)| !value.is_nan());
        let (indices, values) = pairs.unzip();
        Knots { indices, values }
    }

    /// Where a channel is drawn through a value or a stand-in.
    pub(super) fn knot_indices(&self, channel: usize) -> Vec<usize> {
        if self.grid.is_one_row() { self.knots(channel).indices } else { self.indices.clone() }
    }

    /// The [`values`](Self::values), with an image's stand-ins in place of NaN.
    pub(crate) fn vertex_values(&self) -> Cow<'_, [f64]> {
        if self.channels.iter().all(|channel| channel.stand_ins.is_empty()) {
            return Cow::Borrowed(&self.values);
        }
        let mut stand_ins = self.channels.iter().flat_map(|channel| &channel.stand_ins);
        let value = |own: &f64| *if own.is_nan() { stand_ins.next().unwrap_or(own) } else { own };
        self.values.iter().map(value).collect()
    }

    /// Those that lie in holes of an image's band become its stand-ins.
    pub(crate) fn set_vertex_values(&mut self, mut values: Vec<f64>) {
        let channels = values.chunks_mut(self.indices.len()).zip(&mut self.channels);
        for (own, channel) in channels.filter(|_| !self.grid.is_one_row()) {
            let in_holes = own.iter_mut().zip(&self.indices).filter(|own| channel.is_hole(*own.1));
            channel.stand_ins = in_holes.map(|own| std::mem::replace(own.0, f64::NAN)).collect();
        }
        self.values = values;
    }

    /// Whether every value is kept, so that nothing is interpolated.
    pub fn keeps_all(&self) -> bool {
        let holes: usize = self.channels.iter().map(KeptChannel::hole_count).sum();
        let kept = self.values.iter().filter(|value| !value.is_nan()).count();
        kept + holes == self.grid.sample_count() * self.channels.len()
    }

    /// The grid of the whole signal or image.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Which samples were kept, in ascending order.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Their values, measured or refitted, channel after channel. A channel's lines join those that are
    /// not NaN. If it comes round they are unwrapped, and [`Kind::wrapped`] brings them back.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The triangles that are drawn, if they were chosen for a [`Triangulation`](crate::Triangulation). They cover
    /// the holes too; [`mesh`](Self::mesh) cuts those out.
    pub fn triangles(&self) -> Option<Triangles> {
        self.corner_values.as_ref().map(|corner_values| self.triangle_mesh(corner_values).triangles)
    }

    /// What sort of numbers each channel holds.
    pub fn kinds(&self) -> Vec<Kind> {
        self.channels.iter().map(|channel| channel.kind).collect()
    }

    /// The first sample from `start` on that is a hole in some channel.
    pub fn next_hole(&self, start: usize) -> Option<usize> {
        let next = |channel: &KeptChannel| {
            channel.holes.iter().find(|hole| hole.end > start).map(|hole| hole.start.max(start))
        };
        self.channels.iter().filter_map(next).min()
    }

    /// Makes [`restore`](Self::restore) and [`std`](Self::std) go on across the input's holes.
    /// This choice is not stored.
    #[must_use]
    pub fn fill_holes(self) -> Self {
        Self { fills_holes: true, ..self }
    }

    /// Who watches [`restore`](Self::restore) and [`std`](Self::std).
    #[must_use]
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Gives a loaded record the guide that its samples were chosen with.
    ///
    /// # Errors
    /// They were chosen with another guide, or with none.
    pub fn guide(self, guide: &Samples) -> Result<Self, Error> {
        let mark = self.guide.ok_or(Error::NeedlessGuide)?;
        Ok(Self { guided: Some(mark.couplings(&self.grid, guide)?), ..self })
    }

    /// Interpolates exactly through the kept values: linearly along a chain, and by Laplace's equation
    /// or as [`triangles`](Self::triangles) on a lattice. A guide weakens the couplings across its edges.
    /// Holes stay NaN, and each channel keeps its [`Kind`].
    ///
    /// # Errors
    /// A [`guide`](Self::guide) is needed, the system is numerically singular, or the observer stopped the call.
    pub fn restore(&self) -> Result<Samples, Error> {
        self.finished(self.unwrapped()?)
    }

    /// The restoration before it is rounded or wrapped; also in holes, if they are to be filled.
    fn drawn(&self) -> Result<Vec<f64>, Error> {
        let report = |done| self.observer.report("restoring", done);
        report(0.0)?;
        let blank = || vec![f64::NAN; self.grid.sample_count() * self.channels.len()];
        let values = if self.grid.is_one_row() {
            let (couplings, mut values) = (self.couplings()?, blank());
            for (channel, own) in values.chunks_mut(self.grid.sample_count()).enumerate() {
                let Knots { indices, values } = self.knots(channel);
                through::join_by_lines(&couplings.strengths, &indices, &values, own);
            }
            values
        } else if self.guide.is_none() && self.keeps_all() {
            let mut values = blank();
            let channels = values.chunks_mut(self.grid.sample_count());
            for (own, kept) in channels.zip(self.values.chunks(self.indices.len())) {
                self.indices.iter().zip(kept).for_each(|(&pixel, &value)| own[pixel] = value);
            }
            self.across_holes(values, &report)?
        } else if let Some(corner_values) = &self.corner_values {
            self.across_holes(self.triangle_mesh(corner_values).restored(), &report)?
        } else {
            through::values(&self.couplings()?, &self.indices, &self.vertex_values(), &report)?
        };
        report(1.0)?;
        Ok(values)
    }

    /// With Laplace's equation in an image's holes, if they are to be filled. Their std is that of this filling.
    fn across_holes(&self, mut values: Vec<f64>, report: Report<'_>) -> Result<Vec<f64>, Error> {
        if !self.fills_holes {
            return Ok(values);
        }
        self.punch_holes(&mut values);
        let image = Samples::planar(self.grid.clone(), values)?;
        Ok(completion::filled(&image, &self.couplings()?, report)?)
    }

    /// The restoration before it is rounded or wrapped, with its holes.
    pub(crate) fn unrounded(&self) -> Result<Vec<f64>, Error> {
        let mut values = self.drawn()?;
        self.punch_holes(&mut values);
        Ok(values)
    }

    /// The restoration before it is wrapped.
    pub(super) fn unwrapped(&self) -> Result<Vec<f64>, Error> {
        let mut values = self.with_holes(self.drawn()?);
        for (own, channel) in self.by_channel(&mut values) {
            own.iter_mut().for_each(|value| *value = channel.kind.rounded(*value));
        }
        Ok(values)
    }

    pub(super) fn finished(&self, mut unwrapped: Vec<f64>) -> Result<Samples, Error> {
        for (own, channel) in self.by_channel(&mut unwrapped) {
            own.iter_mut().for_each(|value| *value = channel.kind.wrapped(*value));
        }
        Samples::planar(self.grid.clone(), unwrapped)
    }

    /// A signal's restoration at places between its samples, channel after channel. A value is NaN where
    /// there is no place, and beside a hole unless [holes are filled](Self::fill_holes).
    ///
    /// # Errors
    /// A place past the last sample, or those of [`restore`](Self::restore).
    pub fn restore_at(&self, places: &[Option<Between>]) -> Result<Vec<f64>, Error> {
        self.sampled(&self.with_holes(self.drawn()?), places, |kind, [from, to], share| {
            let value = (from + share * (to - from)).max(from.min(to)).min(from.max(to));
            kind.wrapped(kind.rounded(value))
        })
    }

    /// The [`std`](Self::std) at such places: the greater of those on either side.
    ///
    /// # Errors
    /// Those of [`restore_at`](Self::restore_at).
    pub fn std_at(&self, places: &[Option<Between>]) -> Result<Vec<f64>, Error> {
        self.sampled(&self.std()?, places, |_, [from, to], _| from.max(to))
    }

    fn sampled(
        &self,
        values: &[f64],
        places: &[Option<Between>],
        mix: impl Fn(Kind, [f64; 2], f64) -> f64,
    ) -> Result<Vec<f64>, Error> {
        let count = self.grid.sample_count();
        let mut mixed = Vec::with_capacity(places.len() * self.channels.len());
        for (own, channel) in values.chunks(count).zip(&self.channels) {
            for place in places {
                let Some(Between { sample, share }) = *place else {
                    mixed.push(f64::NAN);
                    continue;
                };
                let next = sample.saturating_add(usize::from(share > 0.0));
                let to = *own.get(next).ok_or(ModelError::NoSuchSample { sample: next, count })?;
                let is_hole = own[sample].is_nan() || to.is_nan();
                mixed.push(if is_hole {
                    f64::NAN
                } else {
                    mix(channel.kind, [own[sample], to], share)
                });
            }
        }
        Ok(mixed)
    }

    /// An estimate of the error of each restored value, laid out like them and in their units.
    ///
    /// It is the error that was measured in the sample's gap, or small square, when the samples were kept.
    /// In a record without such errors it grows with the distance from the kept samples instead, as the standard
    /// deviation of a Gaussian field through them does. In filled holes it comes from [moving](crate::Filling) those holes
    /// onto the restoration, and interpolating across them there.
    ///
    /// # Errors
    /// Those of [`restore`](Self::restore).
    pub fn std(&self) -> Result<Vec<f64>, Error> {
        let couplings = self.couplings()?;
        let report = |done| self.observer.report("error bars", done);
        report(0.0)?;
        let count = self.grid.sample_count();
        let drawn =
            (self.fills_holes && self.next_hole(0).is_some()).then(|| self.drawn()).transpose()?;
        let mut stds = Vec::with_capacity(count * self.channels.len());
        // Channels that follow each other often have the same knots, and so the same variances.
        let (mut pinned, mut variances) = (Vec::new(), Vec::new());
        for (place, channel) in self.channels.iter().enumerate() {
            let indices = self.knot_indices(place);
            let layout = self.error_layout(channel, &indices);
            let mut own = match &channel.local {
                Some(local) => local.stds(layout),
                None => {
                    if pinned != indices {
                        variances = through::variances(&couplings, &indices, &report)?;
                        pinned.clone_from(&indices);
                    }
                    channel.stds_by_distance(&variances)
                }
            };
            if let Some(drawn) = drawn.as_ref().filter(|_| !channel.holes.is_empty()) {
                channel.set_stds_in_holes(
                    &couplings,
                    &drawn[place * count..][..count],
                    &mut own,
                    &report,
                )?;
            }
            stds.extend(own);
        }
        report(1.0)?;
        Ok(self.with_holes(stds))
    }

    pub(crate) fn triangle_mesh(&self, corner_values: &CornerValues) -> TriangleMesh {
        TriangleMesh::new(&self.grid, &self.indices, &self.vertex_values(), corner_values)
    }

    pub(super) fn error_layout<'a>(
        &'a self,
        channel: &'a KeptChannel,
        indices: &'a [usize],
    ) -> ErrorLayout<'a> {
        ErrorLayout { grid: &self.grid, indices, holes: &channel.holes, error: channel.error }
    }

    fn by_channel<'a>(
        &'a self,
        values: &'a mut [f64],
    ) -> impl Iterator<Item = (&'a mut [f64], &'a KeptChannel)> {
        values.chunks_exact_mut(self.grid.sample_count()).zip(&self.channels)
    }

    fn couplings(&self) -> Result<Couplings, Error> {
        match self.guide {
            Some(_) => self.guided.clone().ok_or(Error::MissingGuide),
            None => Ok(Couplings::uniform(&self.grid)),
        }
    }

    fn punch_holes(&self, values: &mut [f64]) {
        for (own, channel) in self.by_channel(values) {
            channel.holes.iter().for_each(|hole| own[hole.clone()].fill(f64::NAN));
        }
    }

    fn with_holes(&self, mut values: Vec<f64>) -> Vec<f64> {
        if !self.fills_holes {
            self.punch_holes(&mut values);
        }
        values
    }
}
