//! The kept samples on their own, and what they restore.

use std::ops::Range;

use suffstat_info::{ModelError, Observer};

use super::{
    Triangles, Wrap,
    local::{ChannelError, ErrorLayout, LocalErrors},
    through,
    triangle_mesh::{CornerValues, TriangleMesh},
};
use crate::{
    data::{Couplings, Grid, GuideMark, Samples},
    error::Error,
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
    /// Channel after channel.
    pub(crate) values: Vec<f64>,
    /// Ascending runs of missing samples.
    pub(crate) holes: Vec<Range<usize>>,
    /// One for each channel.
    pub(crate) errors: Vec<ChannelError>,
    /// A stored record may lack them.
    pub(crate) local: Option<LocalErrors>,
    pub(crate) wrap: Option<Wrap>,
    /// Present if it is restored as triangles.
    pub(crate) corner_values: Option<CornerValues>,
    pub(crate) guide: Option<GuideMark>,
    /// The guide's couplings, once the guide has been given. They are not stored.
    pub(crate) guided: Option<Couplings>,
    pub(crate) fills_holes: bool,
    pub(crate) observer: Observer,
}

impl KeptSamples {
    /// The listed samples with their measured values, and no errors yet.
    pub(crate) fn measured(samples: &Samples, kept: &[usize]) -> Result<Self, ModelError> {
        let count = samples.grid().sample_count();
        let mut indices = kept.to_vec();
        indices.sort_unstable();
        indices.dedup();
        match indices.iter().find(|&&sample| !samples.is_observed(sample)) {
            Some(&sample) if sample >= count => {
                return Err(ModelError::NoSuchSample { sample, count });
            }
            Some(&sample) => return Err(ModelError::MissingSample { sample }),
            None if indices.is_empty() => return Err(ModelError::NothingKept),
            None => {}
        }
        let values = samples
            .channels()
            .flat_map(|channel| indices.iter().map(|&sample| channel[sample]))
            .collect();
        let mut holes: Vec<Range<usize>> = Vec::new();
        let missing = (0..count).filter(|&sample| !samples.is_observed(sample));
        for sample in missing.take(count - samples.observed_count()) {
            match holes.last_mut() {
                Some(hole) if hole.end == sample => hole.end += 1,
                _ => holes.push(sample..sample + 1),
            }
        }
        Ok(Self {
            grid: samples.grid().clone(),
            indices,
            values,
            holes,
            errors: Vec::new(),
            local: None,
            wrap: None,
            corner_values: None,
            guide: None,
            guided: None,
            fills_holes: false,
            observer: Observer::default(),
        })
    }

    /// The grid of the whole signal or image.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Which samples were kept, in ascending order.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Their values, measured or refitted, channel after channel.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The mesh, if they were chosen for a [`Triangulation`](crate::Triangulation).
    pub fn triangles(&self) -> Option<Triangles> {
        self.corner_values.as_ref().map(|corner_values| self.mesh(corner_values).triangles)
    }

    /// The range within which the values come round, if they do.
    pub fn wrap(&self) -> Option<Wrap> {
        self.wrap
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
    /// or as [`triangles`](Self::triangles) on a lattice. A guide weakens the couplings across its edges. Holes stay NaN.
    ///
    /// # Errors
    /// A [`guide`](Self::guide) is needed, the system is numerically singular, or the observer stopped the call.
    pub fn restore(&self) -> Result<Samples, Error> {
        let couplings = self.couplings()?;
        let report = |done| self.observer.report("restoring", done);
        report(0.0)?;
        let mut values = match &self.corner_values {
            Some(corner_values) => self.mesh(corner_values).restored(),
            None => through::values(&couplings, &self.indices, &self.values, &report)?,
        };
        if let Some(wrap) = self.wrap {
            values.iter_mut().for_each(|value| *value = wrap.apply(*value));
        }
        report(1.0)?;
        Samples::planar(self.grid.clone(), self.with_holes(values))
    }

    /// An estimate of the error of each restored value, laid out like them and in their units.
    ///
    /// It is the error that was measured in the sample's gap, or small square, when the samples were kept.
    /// In filled holes, and in a record without such errors, it grows with the distance from the kept
    /// samples instead, as the standard deviation of a Gaussian field through them does.
    ///
    /// # Errors
    /// Those of [`restore`](Self::restore).
    pub fn std(&self) -> Result<Vec<f64>, Error> {
        let Some(local) = &self.local else { return self.std_by_distance() };
        self.couplings()?;
        self.observer.report("error bars", 0.0)?;
        let mut stds = local.stds(self.error_layout());
        if self.fills_holes && !self.holes.is_empty() {
            let (by_distance, count) = (self.std_by_distance()?, self.grid.sample_count());
            for first in (0..stds.len()).step_by(count) {
                let in_holes = self.holes.iter().cloned().flatten().map(|sample| first + sample);
                in_holes.for_each(|place| stds[place] = stds[place].max(by_distance[place]));
            }
        }
        Ok(self.with_holes(stds))
    }

    /// Scaled so that its root mean square is the restoration's true error.
    fn std_by_distance(&self) -> Result<Vec<f64>, Error> {
        let (couplings, report) =
            (self.couplings()?, |done| self.observer.report("error bars", done));
        report(0.0)?;
        let variances = through::variances(&couplings, &self.indices, &report)?;
        report(1.0)?;
        let in_holes = || self.holes.iter().flat_map(|hole| &variances[hole.clone()]);
        let mean = (variances.iter().sum::<f64>() - in_holes().sum::<f64>())
            / (variances.len() - in_holes().count()).max(1) as f64;
        let of_channel = |error: &ChannelError| {
            let floor = error.at_kept.min(error.overall).powi(2);
            let scale = if mean > 0.0 { (error.overall.powi(2) - floor) / mean } else { 0.0 };
            variances.iter().map(move |variance| (floor + scale * variance).sqrt())
        };
        Ok(self.with_holes(self.errors.iter().flat_map(of_channel).collect()))
    }

    pub(super) fn mesh(&self, corner_values: &CornerValues) -> TriangleMesh {
        TriangleMesh::new(&self.grid, &self.indices, &self.values, corner_values)
    }

    pub(super) fn error_layout(&self) -> ErrorLayout<'_> {
        let Self { grid, indices, holes, errors, .. } = self;
        ErrorLayout { grid, indices, holes, errors }
    }

    fn couplings(&self) -> Result<Couplings, Error> {
        match self.guide {
            Some(_) => self.guided.clone().ok_or(Error::MissingGuide),
            None => Ok(Couplings::uniform(&self.grid)),
        }
    }

    fn with_holes(&self, mut values: Vec<f64>) -> Vec<f64> {
        if !self.fills_holes {
            for channel in values.chunks_exact_mut(self.grid.sample_count()) {
                self.holes.iter().for_each(|hole| channel[hole.clone()].fill(f64::NAN));
            }
        }
        values
    }
}
