//! The kept samples on their own, and what they restore.

use suffstat_info::ModelError;

use crate::{Error, Grid, Samples, couplings::Couplings, precision::Factor};

/// Some samples of a signal or image, with its grid and its holes but none of its dropped values.
///
/// It serialises as the versioned record that the `suffstat` command writes to `KEPT.json`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(into = "crate::record::Record", try_from = "crate::record::Record")]
pub struct KeptSamples {
    pub(crate) grid: Grid,
    /// Ascending, and never empty.
    pub(crate) indices: Vec<usize>,
    /// Channel after channel.
    pub(crate) values: Vec<f64>,
    /// Ascending runs of missing samples.
    pub(crate) holes: Vec<std::ops::Range<usize>>,
}

impl KeptSamples {
    /// Keeps the listed samples, given in any order.
    ///
    /// # Errors
    /// An empty list, or a sample that is out of range or missing.
    pub fn new(samples: &Samples, kept: &[usize]) -> Result<Self, Error> {
        let count = samples.grid().sample_count();
        let mut indices = kept.to_vec();
        indices.sort_unstable();
        indices.dedup();
        match indices.iter().find(|&&sample| !samples.is_observed(sample)) {
            Some(&sample) if sample >= count => {
                return Err(ModelError::NoSuchSample { sample, count }.into());
            }
            Some(&sample) => return Err(ModelError::MissingSample { sample }.into()),
            None if indices.is_empty() => return Err(ModelError::NothingKept.into()),
            None => {}
        }
        let values = samples
            .channels()
            .flat_map(|channel| indices.iter().map(|&sample| channel[sample]))
            .collect();
        let mut holes: Vec<std::ops::Range<usize>> = Vec::new();
        for sample in (0..count).filter(|&sample| !samples.is_observed(sample)) {
            match holes.last_mut() {
                Some(hole) if hole.end == sample => hole.end += 1,
                _ => holes.push(sample..sample + 1),
            }
        }
        Ok(Self { grid: samples.grid().clone(), indices, values, holes })
    }

    /// The grid of the whole signal or image.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Which samples were kept, in ascending order.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Their values, channel after channel.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Forgets the holes, so that [`restore`](Self::restore) fills them in.
    #[must_use]
    pub fn without_holes(self) -> Self {
        Self { holes: Vec::new(), ..self }
    }

    /// Interpolates exactly through the kept values: linearly along a chain, and by Laplace's equation
    /// on a lattice. Holes stay NaN.
    ///
    /// # Errors
    /// The system is numerically singular.
    pub fn restore(&self) -> Result<Samples, Error> {
        let mut values = self.interpolate()?;
        for channel in values.chunks_exact_mut(self.grid.sample_count()) {
            self.holes.iter().for_each(|hole| channel[hole.clone()].fill(f64::NAN));
        }
        Samples::new(self.grid.clone(), values)
    }

    fn interpolate(&self) -> Result<Vec<f64>, ModelError> {
        let _span = tracing::info_span!("restore").entered();
        let (count, channels) =
            (self.grid.sample_count(), || self.values.chunks_exact(self.indices.len()));
        let mut is_kept = vec![false; count];
        self.indices.iter().for_each(|&sample| is_kept[sample] = true);
        let mut known = vec![0.0; count * channels().len()];
        for (known, kept) in known.chunks_exact_mut(count).zip(channels()) {
            self.indices
                .iter()
                .zip(kept)
                .for_each(|(&sample, value)| known[sample] = value - kept[0]);
        }

        // A spring to a kept sample becomes an observation of its other end.
        let springs = Couplings::uniform(&self.grid);
        let mut values = springs.pull(&known);
        let mut anchors: Vec<f64> = is_kept.iter().map(|&kept| f64::from(kept)).collect();
        let couplings = Couplings::new(&self.grid, |edge| {
            let strength = springs.strengths[edge.slot];
            if !is_kept[edge.from] && !is_kept[edge.to] {
                return strength;
            }
            anchors[edge.from] += strength;
            anchors[edge.to] += strength;
            0.0
        });
        Factor::new(&couplings, &anchors)?.solve(&mut values);
        for (values, kept) in values.chunks_exact_mut(count).zip(channels()) {
            values.iter_mut().for_each(|value| *value += kept[0]);
            self.indices.iter().zip(kept).for_each(|(&sample, &value)| values[sample] = value);
        }
        Ok(values)
    }
}
