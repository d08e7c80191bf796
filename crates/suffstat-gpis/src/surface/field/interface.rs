//! What every kind of field gives a surface.

use std::sync::Arc;

use suffstat_geometry::{ImplicitField, Jet};
use suffstat_info::Observer;
use suffstat_numeric::parallel;

use super::trend::Trend;
use crate::Error;
use crate::surface::{
    process::{Extent, Given, Prior, Process, Site, diagonal, estimate},
    record::{StoredStructure, SurfaceRecord},
    uncertainty::{Calibration, FreeSpace, HeldOut, Sided},
};

/// What a surface is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Form {
    /// One smooth sheet.
    Smooth,
    /// A thin wall, such as a cup's: one sheet, touched from both sides.
    #[non_exhaustive]
    Wall {
        /// In the units of the coordinates.
        thickness: f64,
    },
    /// Smooth sheets that meet in creases.
    #[non_exhaustive]
    Creased {
        /// How many.
        sheets: usize,
    },
}

/// A posterior over implicit fields. Its mean is the [`ImplicitField`].
pub(crate) trait SurfaceField<const D: usize>: ImplicitField<D> + Send {
    fn prior(&self) -> &Prior;

    /// What was observed: the samples in their order, and any anchors.
    fn sites(&self) -> &[Site<D>];

    /// The log density of the sites under the prior.
    fn log_evidence(&self) -> f64;

    /// The field's own stds. A field of sheets gives their calibrated ones.
    fn stds(&self, points: &[[f64; D]]) -> Vec<f64>;

    /// Those at the vertices of a mesh, which may be a few parts in a thousand too wide.
    fn vertex_stds(&self, vertices: &[[f64; D]]) -> Vec<f64> {
        self.stds(vertices)
    }

    /// Writes its part of a record.
    fn store(&self, record: &mut SurfaceRecord);

    /// Samples as predicted without themselves, by which its stds are calibrated.
    fn held_out(&self) -> Vec<HeldOut<D>> {
        Vec::new()
    }

    /// Samples as predicted without their whole group or region.
    fn held_out_together(&self) -> Vec<HeldOut<D>> {
        Vec::new()
    }

    /// Both of those, which may share their work.
    fn held_out_both_ways(&self) -> [Vec<HeldOut<D>>; 2] {
        [self.held_out(), self.held_out_together()]
    }

    /// Whether many stds cost far less together than one at a time.
    fn batches_stds(&self) -> bool {
        true
    }

    /// The jet and the std at one point. If stds are not batched, it allocates nothing.
    fn read(&self, point: [f64; D]) -> (Jet<D>, f64) {
        (self.jet(point), self.stds(&[point])[0])
    }

    /// The one exact process that it is, if it is one.
    fn process(&self) -> Option<&Process<D>> {
        None
    }

    /// If it observes merged contacts, the trend that its sites are residuals from.
    fn merged_about(&self) -> Option<Trend<D>> {
        None
    }

    /// What it is made of, if that is more than one smooth sheet.
    fn structure(&self) -> Option<&dyn Structure<D>> {
        None
    }
}

/// A field of several sheets. As the paper cuts its prior at edges, these cut the surface's.
pub(crate) trait Structure<const D: usize>: ImplicitField<D> + Send {
    fn form(&self) -> Form;

    /// From its sheets' stds, and the doubt about where they end.
    fn calibrated_stds(&self, points: &[[f64; D]]) -> Vec<f64>;

    fn record(&self) -> StoredStructure;

    /// The smooth fit that it beat.
    fn smooth(&self) -> &Calibrated<D>;

    /// Independent processes, of which no two observe the same sample.
    fn sheets(&self) -> Vec<&Sheet<D>>;

    /// The same sheets and joins, given `all` the contacts. It was found among those at these `places`.
    fn extended(&self, all: &SmoothFit<'_, D>, places: &[usize]) -> Result<Calibrated<D>, Error>;

    /// The same sheets and joins, given only some samples. `None` if too little is left of the structure.
    fn keeping(&self, subset: &dyn Subset<D>) -> Result<Option<Calibrated<D>>, Error>;
}

/// Some of a surface's samples, and its free space, to which each part of a structure is fitted again.
pub(crate) trait Subset<const D: usize> {
    /// Places that rays passed.
    fn free_points(&self) -> &[[f64; D]];

    /// A sheet of its members that are kept, held to the `sides` on which it leaves those places free. With no member, it is its prior.
    fn sheet(&self, whole: &Sheet<D>, sides: Vec<Sided<D>>) -> Result<Sheet<D>, Error>;

    /// The smooth fit, drawn to any of these anchors that it would miss.
    fn smooth(&self, guides: Vec<Site<D>>) -> Result<Calibrated<D>, Error>;
}

/// Its parameters, samples and evidence are those of the smooth fit.
impl<const D: usize, S: Structure<D>> SurfaceField<D> for S {
    fn prior(&self) -> &Prior {
        self.smooth().field.prior()
    }

    fn sites(&self) -> &[Site<D>] {
        self.smooth().field.sites()
    }

    fn log_evidence(&self) -> f64 {
        self.smooth().field.log_evidence()
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.calibrated_stds(points)
    }

    fn store(&self, record: &mut SurfaceRecord) {
        self.smooth().field.store(record);
        record.structure = Some(self.record());
    }

    fn structure(&self) -> Option<&dyn Structure<D>> {
        Some(self)
    }
}

/// A field, with what corrects its stds. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Calibrated<const D: usize> {
    pub(crate) field: Arc<dyn SurfaceField<D>>,
    pub(crate) calibration: Arc<Calibration<D>>,
}

impl<const D: usize> Calibrated<D> {
    /// By the field's own samples, each held out alone.
    pub(crate) fn new(field: Arc<dyn SurfaceField<D>>) -> Self {
        let calibration = Calibration::of(&field.held_out(), field.prior(), field.sites());
        Self { calibration: Arc::new(calibration), field }
    }

    /// By samples that were held out `alone`, by default the field's own, and by its groups or regions.
    pub(crate) fn throughout(
        alone: Option<Vec<HeldOut<D>>>,
        field: Arc<dyn SurfaceField<D>>,
    ) -> Self {
        let _span = tracing::info_span!("hold out").entered();
        let [alone, together] = match alone {
            Some(alone) => [alone, field.held_out_together()],
            None => field.held_out_both_ways(),
        };
        let near = Calibration::of(&alone, field.prior(), field.sites());
        Self { calibration: Arc::new(near.beyond(&alone, &together)), field }
    }

    /// Of a field that calibrates each of its parts.
    pub(crate) fn already(field: Arc<dyn SurfaceField<D>>) -> Self {
        Self { field, calibration: Arc::default() }
    }

    pub(crate) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.corrected(points, &self.field.stds(points))
    }

    pub(crate) fn vertex_stds(&self, vertices: &[[f64; D]]) -> Vec<f64> {
        self.corrected(vertices, &self.field.vertex_stds(vertices))
    }

    fn corrected(&self, points: &[[f64; D]], own: &[f64]) -> Vec<f64> {
        parallel::tabulate(points.len(), |index| self.calibration.apply(points[index], own[index]))
    }

    /// Itself, or the smooth fit that its structure beat.
    pub(crate) fn smooth(&self) -> &Self {
        self.field.structure().map_or(self, |structure| structure.smooth())
    }

    pub(crate) fn form(&self) -> Form {
        self.field.structure().map_or(Form::Smooth, |structure| structure.form())
    }
}

/// A smooth field of some of a surface's samples.
#[derive(Clone)]
pub(crate) struct Sheet<const D: usize> {
    pub(crate) fit: Calibrated<D>,
    /// The sample that each of its sites stands for, in ascending order. Any anchors follow those.
    pub(crate) members: Vec<usize>,
}

/// What a structure is found from.
pub(crate) struct SmoothFit<'a, const D: usize> {
    pub(crate) smooth: &'a Calibrated<D>,
    /// Its samples, each with a normal that was measured, or is taken as if it were.
    pub(crate) contacts: &'a [Site<D>],
    pub(crate) free_space: &'a FreeSpace<D>,
    pub(crate) given: &'a Given,
    pub(crate) observer: &'a Observer,
}

impl<const D: usize> SmoothFit<'_, D> {
    pub(crate) fn has_measured_normals(&self) -> bool {
        !self.smooth.field.sites().iter().any(Site::has_estimated_normal)
    }

    /// The parameters for some of its contacts, or for what they observe of a sheet.
    pub(crate) fn estimated(&self, sites: &[Site<D>]) -> Result<Prior, Error> {
        let size = Some(diagonal(sites))
            .filter(|&size| size > 0.0)
            .unwrap_or_else(|| diagonal(self.contacts));
        estimate(sites, self.given, Extent { data: size, domain: size }, self.observer)
    }
}
