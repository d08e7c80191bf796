//! Implicit surfaces in two and three dimensions.

mod anchors;
mod atlas;
mod basis;
mod builder;
mod calibration;
mod cast;
mod clearance;
mod coverage;
mod distance;
mod engine;
mod estimate;
mod finder;
mod free_space;
mod jet;
mod live;
mod local_search;
mod model;
mod patches;
mod prior;
mod process;
mod reading;
mod record;
mod resolution;
mod sample_starts;
mod scan;
mod search;
mod seeds;
mod sharpen;
mod sidedness;
mod site;
mod skin;
mod structure;
mod subsets;
mod suggest;
mod swept;
#[cfg(test)]
mod tests;
mod trace;
mod uncertainty;
mod unknown_normals;
mod z_order;

use std::sync::{Arc, OnceLock};

use suffstat_info::Observer;
use suffstat_numeric::parallel;

use self::{
    calibration::Calibration,
    coverage::Coverage,
    engine::Engine,
    free_space::FreeSpace,
    jet::Jet,
    prior::Prior,
    site::{Site, check_point},
    skin::Skin,
    structure::Structure,
};
use crate::{
    Contact, Error,
    radial::{Radial, THIN_PLATE_REACH},
    vector::{Bounds, squared_distance},
};

pub use self::{
    builder::SurfaceBuilder,
    cast::Hit,
    clearance::Capsule,
    distance::Distance,
    live::{Admission, ContactId, Insertion, LiveMap, LiveMapBuilder},
    prior::SurfaceParameters,
    reading::Reading,
    structure::Form,
    suggest::{Access, Touch},
};
pub(crate) use self::{live::MapRecord, record::Record};

/// The surface is followed this share of the data's diagonal beyond the data.
const MARGIN: f64 = 0.3;
/// Contacts within this many noise deviations of each other cover the surface as one.
const GRAIN: f64 = 2.0;

fn tracing_bounds<const D: usize>(data: Bounds<D>, size: f64) -> Bounds<D> {
    data.grown(MARGIN * size)
}

/// A curve (`D` = 2) or surface (`D` = 3): the zero level set of a Gaussian process.
///
/// A contact observes that the field is 0 and, with a normal, that its gradient is that normal.
/// A normal that was not measured is an unknown of the fit, and the path of a ray is outside.
/// Outside is positive. It serialises as the versioned record that `suffstat surface --save` writes.
///
/// Up to 4,096 observed numbers (1,024 contacts with normals in 3-D) it is one exact process. Beyond that
/// it is an approximation that takes linear time: local processes blended into a coarse global one.
///
/// As a [`Model`](suffstat_info::Model), its samples are its contacts and measured points, in the order
/// given. Only an exact surface can be conditioned on weights;
/// [`search`](Self::search) serves both kinds.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "record::Record", try_from = "record::Record")]
pub struct Surface<const D: usize> {
    engine: Engine<D>,
    /// Where the surface is traced.
    domain: Bounds<D>,
    free_space: Arc<FreeSpace<D>>,
    /// Absent for the plain process, whose own std is reported.
    calibration: Option<Arc<Calibration<D>>>,
    coverage: Arc<OnceLock<Coverage<D>>>,
    skin: Arc<OnceLock<Skin<D>>>,
    /// If there is one, it gives the field, and `engine` is the smooth fit that it beat.
    structure: Option<Arc<Structure<D>>>,
}

impl<const D: usize> std::fmt::Debug for Surface<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Surface")
            .field("parameters", &self.parameters())
            .field("is_exact", &self.is_exact())
            .finish_non_exhaustive()
    }
}

impl<const D: usize> Surface<D> {
    /// The most contacts and measured points that a surface takes.
    pub const MAX_POINTS: usize = 1 << 25;

    /// Fits contacts with every parameter estimated.
    ///
    /// # Errors
    /// Those of [`SurfaceBuilder::fit`].
    pub fn fit(contacts: &[Contact<D>]) -> Result<Self, Error> {
        Self::builder().contacts(contacts).fit()
    }

    /// For other observations, or to fix parameters.
    pub fn builder<'a>() -> SurfaceBuilder<'a, D> {
        SurfaceBuilder::default()
    }

    fn assemble(prior: Prior, sites: Vec<Site<D>>, domain: Bounds<D>) -> Result<Self, Error> {
        const { assert!(D == 2 || D == 3, "surfaces have two or three dimensions") };
        sites
            .iter()
            .enumerate()
            .try_for_each(|(index, site)| check_domain(&prior, &domain, site.point, index))?;
        Ok(Self::plain(Engine::new(prior, sites)?, domain))
    }

    fn plain(engine: Engine<D>, domain: Bounds<D>) -> Self {
        Self {
            engine,
            domain,
            free_space: Arc::default(),
            calibration: None,
            structure: None,
            coverage: Arc::default(),
            skin: Arc::default(),
        }
    }

    /// What the contacts vouch for. It is built outside the lock, as a waiting thread takes other tasks.
    fn coverage(&self) -> &Coverage<D> {
        if let Some(coverage) = self.coverage.get() {
            return coverage;
        }
        // The noise of measured values is no length.
        let grain = if self.is_of_contacts() {
            GRAIN * self.parameters().noise_std
        } else {
            1e-6 * self.domain.diagonal()
        };
        let coverage = Coverage::new(&self.samples().collect::<Vec<_>>(), grain);
        self.coverage.get_or_init(|| coverage)
    }

    /// Whether every sample lies on the surface, so that the field is a length.
    fn is_of_contacts(&self) -> bool {
        self.samples().all(|site| site.value == 0.0)
    }

    /// Takes in the free space, and chooses the cells in which rays are recorded.
    fn set_free_space(
        &mut self,
        mut free_space: FreeSpace<D>,
        observer: &Observer,
    ) -> Result<(), Error> {
        if free_space.has_rays() {
            free_space.resolve(&self.domain, self.coverage().typical_reach());
        }
        self.free_space = Arc::new(free_space);
        self.respect_free_space(observer)
    }

    /// The parameters, given or estimated.
    pub fn parameters(&self) -> SurfaceParameters {
        self.engine.prior().parameters
    }

    /// Whether it is smooth, a thin wall, or creased. The evidence chooses, unless the builder was told
    /// to keep it [smooth](SurfaceBuilder::smooth). [`parameters`](Self::parameters) and
    /// [`log_evidence`](Self::log_evidence) are always those of the smooth fit, to which adding or
    /// removing a sample returns.
    pub fn form(&self) -> Form {
        self.structure.as_ref().map_or(Form::Smooth, |structure| structure.form())
    }

    /// Whether this is one exact process, and not a blend of patches.
    pub fn is_exact(&self) -> bool {
        matches!(self.engine, Engine::Exact(_))
    }

    /// The log density of the observations under these parameters, in nats. For a patched surface it is
    /// a sum over patches, of their summaries where points are dense.
    #[inline(never)]
    pub fn log_evidence(&self) -> f64 {
        self.engine.log_evidence()
    }

    /// The field at a point.
    ///
    /// # Errors
    /// A point that is not finite, or outside the thin-plate kernel's domain.
    #[inline(never)]
    pub fn query(&self, point: [f64; D]) -> Result<Reading<D>, Error> {
        self.check(point, 0)?;
        Ok(self.reading(point))
    }

    fn reading(&self, point: [f64; D]) -> Reading<D> {
        let (jet, std) = match self.engine.atlas() {
            Some(atlas) => atlas.read(point),
            None => (self.jet(point), self.std(point)),
        };
        Reading { mean: jet.value, std, gradient: jet.gradient }
    }

    /// The field at many points; much faster than one at a time.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    #[inline(never)]
    pub fn query_all(&self, points: &[[f64; D]]) -> Result<Vec<Reading<D>>, Error> {
        points.iter().enumerate().try_for_each(|(index, &point)| self.check(point, index))?;
        if self.engine.atlas().is_some() {
            return Ok(parallel::map(points, |&point| self.reading(point)));
        }
        let stds = self.stds(points);
        Ok(parallel::tabulate(points.len(), |index| {
            let jet = self.jet(points[index]);
            Reading { mean: jet.value, std: stds[index], gradient: jet.gradient }
        }))
    }

    /// The field's mean alone, which costs far less than its std.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    #[inline(never)]
    pub fn mean(&self, point: [f64; D]) -> Result<f64, Error> {
        self.check(point, 0).map(|()| self.value(point))
    }

    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.structure
            .as_ref()
            .map_or_else(|| self.engine.jet(point), |structure| structure.jet(self, point))
    }

    fn value(&self, point: [f64; D]) -> f64 {
        if self.structure.is_some() { self.jet(point).value } else { self.engine.mean(point) }
    }

    fn check(&self, point: [f64; D], index: usize) -> Result<(), Error> {
        check_domain(self.engine.prior(), &self.domain, point, index)
    }

    fn samples(&self) -> impl Iterator<Item = &Site<D>> {
        self.engine.sites().iter().filter(|site| !site.is_anchor)
    }

    /// The site of each sample.
    fn sample_sites(&self) -> Vec<usize> {
        (0..self.engine.sites().len())
            .filter(|&site| !self.engine.sites()[site].is_anchor)
            .collect()
    }

    fn weighted_sites(&self, weights: &[f64]) -> Vec<Site<D>> {
        let mut weights = weights.iter();
        let weighted = self.engine.sites().iter().map(|site| match site.is_anchor {
            true => *site,
            false => Site { weight: site.weight * weights.next().unwrap_or(&0.0), ..*site },
        });
        weighted.filter(|site| site.weight > 0.0).collect()
    }
}

fn check_domain<const D: usize>(
    prior: &Prior,
    domain: &Bounds<D>,
    point: [f64; D],
    index: usize,
) -> Result<(), Error> {
    check_point("coordinate", point, index)?;
    // The allowance is for rounding at the corners of a domain that just fits.
    let radius = (0.5 + 1e-9) * prior.parameters.length_scale / THIN_PLATE_REACH;
    match prior.radial == Radial::ThinPlate
        && squared_distance(point, domain.centre()) > radius * radius
    {
        true => Err(Error::OutsideDomain { index }),
        false => Ok(()),
    }
}
