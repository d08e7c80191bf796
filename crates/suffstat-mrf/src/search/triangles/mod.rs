//! Choosing the vertices of a triangulated image.

mod drawing;
mod facets;
mod mesh_error;
mod outline;
mod seams;

use suffstat_info::Search;

use self::{
    drawing::{Penalty, Vertices},
    mesh_error::MeshError,
};
use super::required::Requiring;
use crate::{
    error::Error,
    model::interpolation::{
        Interpolation, Kind, Levels, Resolution, Restoration, delaunay::Delaunay, local::Detail,
        rounding, triangle_mesh::CornerValues,
    },
};

/// Greedy insertion goes on to this many times the vertices that are wanted, for the solver to drop from.
const OVERSHOOT: f64 = 3.0;
/// Under a bound, it goes on to this share of it.
const INNER_BOUND: f64 = 0.5;
/// The levels of vertices lie this share as far apart as those of a raster. Wider ones would take more vertices.
const LEVEL_SHARE: f64 = 0.3;
/// About the least that a vertex takes for its place and for each band's level, and the share of greedy insertion's
/// vertices that a solver leaves.
const PLACE_BITS: f64 = 7.0;
const LEVEL_BITS: f64 = 4.0;
const LEFT_BY_SOLVER: f64 = 0.7;
/// A surface without facets that takes more than so many bits for each value needs too many vertices to be worth a trial.
const ROUGH_BITS: f64 = 0.3;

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
    vertices: Vertices,
    /// Each band's, if its vertices lie on some.
    levels: Vec<Option<Levels>>,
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
    /// An image that is not at least 2 × 2, or a stop by the observer.
    pub fn new(interpolation: Interpolation) -> Result<Self, Error> {
        let grid = interpolation.samples().grid();
        match grid.width().min(grid.height()) {
            2.. => {
                let heights = interpolation.completed()?.clone();
                let vertices = Vertices { corner_values: CornerValues::of(&heights), heights };
                Ok(Self { interpolation, vertices, levels: Vec::new() })
            }
            found => Err(Error::WrongLength {
                what: "or more rows and columns for triangles",
                expected: 2,
                found,
            }),
        }
    }

    /// Puts the vertices on evenly spaced levels that suit these bounds, so that they take few bits.
    ///
    /// # Errors
    /// Bounds that are negative or not one for each channel.
    pub fn on_levels(self, bounds: &[f64]) -> Result<Self, Error> {
        self.interpolation.check_bounds(bounds)?;
        let (mut values, mut levels) = (Vec::new(), Vec::new());
        let bands = self.vertices.heights.channels().zip(&self.interpolation.kinds);
        for ((band, &kind), &bound) in bands.zip(bounds) {
            let ladder = rounding::within(band, kind, bound, LEVEL_SHARE).map(|own| own.0);
            values.extend(band.iter().map(|&value| ladder.map_or(value, |own| own.rounded(value))));
            levels.push(ladder);
        }
        let heights = self.vertices.heights.with_values(values);
        let vertices = Vertices { corner_values: CornerValues::of(&heights), heights };
        Ok(Self { vertices, levels, ..self })
    }

    /// Keeps pixels on each of the image's sides that depend on that side's values alone, and lets no others be kept
    /// there. So the meshes of two tiles that share a row or a column meet exactly. The search must be for these bounds.
    ///
    /// # Errors
    /// Bounds that are negative or not one for each channel.
    pub fn seamless(mut self, bounds: &[f64]) -> Result<Self, Error> {
        self.interpolation.check_bounds(bounds)?;
        let seams = seams::vertices(self.interpolation.samples(), bounds);
        self.vertices.corner_values.seamless = true;
        Ok(Self { interpolation: self.interpolation.requiring(seams), ..self })
    }

    /// The mesh of the corners and the required pixels, and those pixels in ascending order.
    fn start(&self, aim: &Aim) -> Result<(MeshError, Vec<usize>), Error> {
        let Self { interpolation, vertices, .. } = self;
        let samples = interpolation.samples();
        let penalty = match aim {
            Aim::Bounds(bounds) => {
                interpolation.check_bounds(bounds)?;
                let bands = samples.channels().zip(&interpolation.kinds).zip(bounds);
                let slacks = bands.map(|((band, &kind), &bound)| slack(band, kind, bound));
                Penalty::Beyond(slacks.map(|slack| slack.max(1e-100).recip()).collect())
            }
            _ => Penalty::Square(
                (samples.values().iter().filter(|x| !x.is_nan()).count() as f64).recip(),
            ),
        };
        let search = MeshError::new(samples, vertices, &interpolation.required, penalty);
        let corners = Delaunay::corner_samples(samples.grid().width(), samples.grid().height());
        let corners = corners.into_iter().filter(|&corner| samples.is_observed(corner));
        Ok((search, interpolation.clone().requiring(corners.collect()).required))
    }

    /// The triangulation [on levels](Self::on_levels), if a trial of greedy insertion shows that it could stay within
    /// these bounds in fewer than so many bits.
    ///
    /// # Errors
    /// Those of [`search`](Self::search).
    pub fn if_smaller(
        interpolation: Interpolation,
        bounds: &[f64],
        bits: f64,
    ) -> Result<Option<Self>, Error> {
        let samples = interpolation.samples();
        let has_room = samples.grid().width().min(samples.grid().height()) > 1;
        let is_faceted = has_room && facets::is_faceted(samples, bounds);
        let values = samples.observed_count() * samples.channel_count();
        if !is_faceted && (!has_room || bits > ROUGH_BITS * values as f64) {
            return Ok(None);
        }
        let triangulation = Self::new(interpolation)?.on_levels(bounds)?;
        let most = bits / (PLACE_BITS + LEVEL_BITS * bounds.len() as f64) / LEFT_BY_SOLVER;
        let (mut search, _) = triangulation.start(&Aim::Bounds(bounds.to_vec()))?;
        // On a curved surface the error falls no faster than one over the count.
        let needed = |count: f64, worst: f64| {
            if is_faceted || 8.0 * count < most { count } else { count * worst }
        };
        search.grow(&triangulation.interpolation.observer, |count, _, worst| {
            worst.recip().max(needed(count as f64, worst) / most)
        })?;
        Ok((search.worst_error() <= 1.0).then_some(triangulation))
    }

    /// A search with exact prices for measured values.
    ///
    /// # Errors
    /// Bounds that are negative or not one for each channel, or a stop by the observer.
    pub fn search(&self, aim: &Aim) -> Result<Box<dyn Search + Send>, Error> {
        let (mut search, required) = self.start(aim)?;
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
        self.restoration(kept, self.interpolation.refits_values)
    }

    /// [`keep`](Self::keep), and also any pixels that would be restored beyond their channel's bound.
    /// The values are not refitted.
    ///
    /// # Errors
    /// Those of [`keep`](Self::keep), or not one bound for each channel.
    pub fn keep_within(&self, kept: &[usize], bounds: &[f64]) -> Result<Restoration, Error> {
        self.interpolation.check_bounds(bounds)?;
        let keep = |kept: &[usize]| self.restoration(kept, false);
        self.interpolation.keep_until_within(kept.to_vec(), bounds, &keep)
    }

    fn restoration(&self, kept: &[usize], refits: bool) -> Result<Restoration, Error> {
        let Self { interpolation, vertices: Vertices { heights, corner_values }, levels } = self;
        let mut kept = interpolation.through(heights, kept)?;
        if refits && !kept.keeps_all() {
            let mesh = kept.triangle_mesh(corner_values);
            let refitted = mesh.refitted(interpolation.completed()?, kept.indices.len());
            interpolation.set_refitted(&mut kept, refitted);
        } else {
            kept.channels.iter_mut().zip(levels).for_each(|(own, &ladder)| own.levels = ladder);
        }
        kept.corner_values = Some(corner_values.clone());
        interpolation
            .restoration(kept, if levels.is_empty() { Detail::Fine } else { Detail::Coarse })
    }
}

/// How far a triangle may pass from these values, to be within `bound` of them both before and after rounding.
fn slack(values: &[f64], kind: Kind, bound: f64) -> f64 {
    kind.slack(kind.before_precision(bound, values)) * (1.0 - Resolution::MARGIN)
}
