//! Noise that varies with the place, the level or the season.

use serde::{Deserialize, Serialize};

use crate::{Error, error};

/// What the noise of a [`Regression`](crate::Regression) varies with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoiseSource {
    /// The mean.
    Level,
    /// This coordinate.
    Coordinate(usize),
    /// The label in this coordinate.
    Label(usize),
    /// The phase of a season.
    Season {
        /// The coordinate that holds the time.
        coordinate: usize,
        /// In that coordinate's units.
        period: f64,
    },
}

impl NoiseSource {
    pub(super) fn at(self, point: &[f64], level: f64) -> f64 {
        match self {
            Self::Level => level,
            Self::Coordinate(axis) | Self::Label(axis) => point[axis],
            Self::Season { coordinate, period } => point[coordinate].rem_euclid(period),
        }
    }
}

/// The logarithm of a factor on the noise variance: straight between knots, and level beyond them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Profile {
    pub(super) source: NoiseSource,
    /// In ascending order.
    pub(super) knots: Vec<f64>,
    pub(super) heights: Vec<f64>,
}

/// A place between two knots.
#[derive(Clone, Copy)]
pub(super) struct Between {
    pub(super) knots: [usize; 2],
    pub(super) shares: [f64; 2],
}

impl Between {
    pub(super) fn new(knots: &[f64], place: f64) -> Self {
        let above = knots.partition_point(|&knot| knot <= place).clamp(1, knots.len() - 1);
        let share =
            ((place - knots[above - 1]) / (knots[above] - knots[above - 1])).clamp(0.0, 1.0);
        Self { knots: [above - 1, above], shares: [1.0 - share, share] }
    }

    pub(super) fn height(self, heights: &[f64]) -> f64 {
        self.shares[0] * heights[self.knots[0]] + self.shares[1] * heights[self.knots[1]]
    }
}

impl Profile {
    /// A label that was never seen is as loud as the loudest.
    pub(super) fn height(&self, point: &[f64], level: f64) -> f64 {
        let place = self.source.at(point, level);
        match matches!(self.source, NoiseSource::Label(_)) && !self.knots.contains(&place) {
            true => self.heights.iter().copied().fold(f64::MIN, f64::max),
            false => Between::new(&self.knots, place).height(&self.heights),
        }
    }
}

/// The product of some profiles. With none, the noise is the same everywhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct NoiseLaw(pub(super) Vec<Profile>);

impl NoiseLaw {
    /// The factor on the noise variance, at a point whose mean is `level`.
    pub(super) fn loudness(&self, point: &[f64], level: f64) -> f64 {
        self.0.iter().map(|profile| profile.height(point, level)).sum::<f64>().exp()
    }

    pub(super) fn sources(&self) -> Vec<NoiseSource> {
        self.0.iter().map(|profile| profile.source).collect()
    }

    /// Refuses what is no law on points with `width` axes.
    pub(super) fn check(&self, width: usize) -> Result<(), Error> {
        for Profile { source, knots, heights } in &self.0 {
            error::length("heights of the noise", knots.len().max(2), heights.len())?;
            error::length("knots of the noise", heights.len(), knots.len())?;
            let axis = match *source {
                NoiseSource::Level => 0,
                NoiseSource::Coordinate(axis) | NoiseSource::Label(axis) => axis,
                NoiseSource::Season { coordinate, .. } => coordinate,
            };
            if axis >= width || !knots.is_sorted_by(|a, b| a < b) {
                let (name, range) = ("a profile of the noise", "sorted, along a coordinate");
                return Err(Error::BadParameter { name, range, value: axis as f64 });
            }
        }
        Ok(())
    }
}
