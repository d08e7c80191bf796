//! Choosing the vertices of a triangulated image.

mod mesh_error;

use suffstat_info::Search;

use self::mesh_error::{MeshError, Penalty};
use super::required::Requiring;
use crate::{
    error::Error,
    model::interpolation::{
        Interpolation, Restoration, delaunay::Delaunay, triangle_mesh::CornerValues,
    },
};

/// Greedy insertion goes on to this many times the vertices that are wanted, for the solver to drop from.
const OVERSHOOT: f64 = 3.0;
/// Under a bound, it goes on to this share of it.
const INNER_BOUND: f64 = 0.5;

/// The model of someone who holds some pixels of an image, and joins them by flat Delaunay triangles.
///
/// The image's corners are always vertices. Where four vertices lie on one circle, the diagonal avoids
/// the one that comes last, row by row. So the pixels alone give the mesh.
///
/// ```
/// use suffstat_mrf::{Interpolation, Samples, Triangulation};
///
/// let slope = Samples::image(9, 7, 1, (0..63).map(|i| i % 9 + 2 * (i / 9)))?;
/// let triangulation = Triangulation::new(Interpolation::new(&slope))?;
/// assert!(triangulation.keep(&[0, 8, 54, 62])?.rmse() < 1e-12);
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Triangulation {
    interpolation: Interpolation,
    corner_values: CornerValues,
}

/// What a [`Triangulation`]'s search is for. It starts from greedy insertion that goes somewhat beyond that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Aim {
    /// About this many vertices. The cost is the mean squared error.
    Count(usize),
    /// About this mean squared error, which is the cost.
    MeanSquare(f64),
    /// No error beyond these bounds, one for each channel. A pixel beyond one costs over 1,000, and all
    /// the others together little, so a solver with λ = 1 finds few vertices.
    Bounds(Vec<f64>),
}

impl Triangulation {
    /// With the interpolation's samples, extremes, observer and choice to refit. Its guide is not used.
    ///
    /// # Errors
    /// An image that is not at least 2 × 2.
    pub fn new(interpolation: Interpolation) -> Result<Self, Error> {
        let grid = interpolation.samples().grid();
        match grid.width().min(grid.height()) {
            2.. => {
                Ok(Self { corner_values: CornerValues::of(interpolation.samples()), interpolation })
            }
            found => Err(Error::WrongLength {
                what: "or more rows and columns for triangles",
                expected: 2,
                found,
            }),
        }
    }

    /// A search with exact prices for measured values.
    ///
    /// # Errors
    /// Bounds that are negative or not one for each channel, or a stop by the observer.
    pub fn search(&self, aim: &Aim) -> Result<Box<dyn Search + Send>, Error> {
        let samples = self.interpolation.samples();
        let penalty = match aim {
            Aim::Bounds(bounds) => {
                self.interpolation.check_bounds(bounds)?;
                Penalty::Beyond(bounds.iter().map(|bound| bound.max(1e-100).recip()).collect())
            }
            _ => Penalty::Square(
                ((samples.observed_count() * samples.channel_count()) as f64).recip(),
            ),
        };
        let mut search = MeshError::new(samples, &self.corner_values, penalty);
        let corners = Delaunay::corner_samples(samples.grid().width(), samples.grid().height());
        let mut required: Vec<usize> = self
            .interpolation
            .required
            .iter()
            .copied()
            .filter(|pixel| !corners.contains(pixel))
            .collect();
        search.flip(&required)?;
        required.extend(corners.into_iter().filter(|&corner| samples.is_observed(corner)));
        search.grow(&self.interpolation.observer, |count, cost, worst| match aim {
            Aim::Count(wanted) => count as f64 / (OVERSHOOT * *wanted as f64),
            Aim::MeanSquare(wanted) => wanted / (OVERSHOOT * cost.max(0.0)),
            Aim::Bounds(_) => INNER_BOUND / worst,
        })?;
        Ok(Box::new(Requiring { search: Box::new(search), required }))
    }

    /// Keeps the listed pixels, and restores from them.
    ///
    /// # Errors
    /// Those of [`Interpolation::keep`].
    pub fn keep(&self, kept: &[usize]) -> Result<Restoration, Error> {
        self.interpolation.keep_as_triangles(kept, &self.corner_values)
    }

    /// [`keep`](Self::keep), and also any pixels that would be restored beyond their channel's bound.
    /// The values are not refitted.
    ///
    /// # Errors
    /// Those of [`keep`](Self::keep), or not one bound for each channel.
    pub fn keep_within(&self, kept: &[usize], bounds: &[f64]) -> Result<Restoration, Error> {
        let measured = self.interpolation.clone().refit_values(false);
        measured.check_bounds(bounds)?;
        measured.keep_until_within(kept.to_vec(), bounds, &|kept| {
            measured.keep_as_triangles(kept, &self.corner_values)
        })
    }
}
