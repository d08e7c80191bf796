//! Meshes, and places to touch.

use suffstat_geometry::{Contour, Mesh, Trim};
use suffstat_info::Observer;

use super::{
    explore::{Access, Touch, best_touches},
    posterior::Surface,
};
use crate::Error;

/// How a surface is traced. A resolution alone, such as `None` or `Some(64)`, converts into this.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TraceOptions {
    resolution: Option<usize>,
    is_whole: bool,
    observer: Observer,
}

impl From<Option<usize>> for TraceOptions {
    fn from(resolution: Option<usize>) -> Self {
        Self { resolution, ..Self::default() }
    }
}

impl TraceOptions {
    /// The number of cells along the data's longest side. By default it follows the spacing of the
    /// points, and thin parts get finer cells.
    pub fn resolution(self, cells: usize) -> Self {
        Self { resolution: Some(cells), ..self }
    }

    /// Leaves nothing out. The result is a manifold, open only where it leaves the data's bounding box
    /// by 0.3 of its diagonal.
    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    /// Who watches the progress.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }
}

impl<const D: usize> Surface<D> {
    /// The finest resolution that may be asked for.
    pub const MAX_RESOLUTION: usize = if D == 2 { 100_000 } else { 2048 };
    /// The most touches that may be asked for at once.
    pub const MAX_SUGGESTIONS: usize = 256;

    /// [`suggest_for`](Self::suggest_for) a probe that can go anywhere.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS).
    pub fn suggest(&self, count: usize) -> Result<Vec<Touch<D>>, Error> {
        self.suggest_for(count, &Access::default())
    }

    /// The `count` points of the surface whose touch is expected to tell most, the best first.
    ///
    /// Each discounts those near it, by conditioning a local Gaussian model of the field's error on it,
    /// so they lie apart. A ray that missed, or went through the surface, discounts the places near its
    /// path. There are fewer if the probe can reach no more.
    ///
    /// An approach is a straight line that meets no believed solid, all the way from outside. Where most
    /// of the surface has no such line, as in a room, it starts halfway to the solid behind it.
    ///
    /// A fitted surface goes by its std, which is greater where the samples were hard to predict, so ridges
    /// and dents get more touches than plains. A live map goes by the distance from its contacts.
    ///
    /// State the [noise](crate::SurfaceBuilder::noise_std) if it is known: contacts that all lie apart
    /// say little about it, and its estimate can then be far too small.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS), an up direction of no length, a
    /// negative radius, or an empty box.
    #[inline(never)]
    pub fn suggest_for(&self, count: usize, access: &Access<D>) -> Result<Vec<Touch<D>>, Error> {
        if count > Self::MAX_SUGGESTIONS {
            return Err(Error::BadParameter {
                name: "the number of suggestions",
                range: "at most 256",
                value: count as f64,
            });
        }
        Ok(best_touches(self, count, &access.around(self)?))
    }

    /// Checks the options, and says what is to be left out.
    fn trim(&self, options: &TraceOptions) -> Result<Trim, Error> {
        if let Some(cells) =
            options.resolution.filter(|cells| !(2..=Self::MAX_RESOLUTION).contains(cells))
        {
            let (name, range) = ("the resolution", "from 2 to 2,048 (100,000 in 2-D)");
            return Err(Error::BadParameter { name, range, value: cells as f64 });
        }
        Ok(if options.is_whole { Trim::Never } else { self.traced.trim() })
    }
}

impl Surface<2> {
    /// The curve, as ordered contours with a std at each point.
    ///
    /// An outline that the contacts mostly enclose stays closed. Walls, and anything else seen from one
    /// side, end about a spacing beyond their contacts.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn contours(&self, options: impl Into<TraceOptions>) -> Result<Vec<Contour>, Error> {
        self.traced_contours(&options.into())
    }

    fn traced_contours(&self, options: &TraceOptions) -> Result<Vec<Contour>, Error> {
        let (trim, stds) = (self.trim(options)?, |points: &[_]| self.stds(points));
        Ok(self.traced.tracer().contours(options.resolution, trim, &stds, &options.observer)?)
    }
}

impl Surface<3> {
    /// The surface, as a welded mesh wound outward, with a std at each vertex.
    ///
    /// A closed object stays closed, and the holes among its contacts are bridged. A surface that does
    /// not close, or of which less than a fifth lies among the contacts, is a one-sided scan: its mesh
    /// ends about a spacing beyond them.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn mesh(&self, options: impl Into<TraceOptions>) -> Result<Mesh, Error> {
        self.traced_mesh(&options.into())
    }

    fn traced_mesh(&self, options: &TraceOptions) -> Result<Mesh, Error> {
        let stds = |vertices: &[_]| self.all_reported(vertices, &self.fit.vertex_stds(vertices));
        let trim = self.trim(options)?;
        Ok(self.traced.tracer().mesh(options.resolution, trim, &stds, &options.observer)?)
    }
}
