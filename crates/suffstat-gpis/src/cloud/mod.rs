//! From raw points to contacts with outward normals.

mod backbone;
mod cells;
mod estimate;
mod facet;
mod flips;
mod forest;
mod misfit;
mod note;
mod orient;
mod repeats;
mod sensor;
mod site;
mod strands;
mod strays;
mod support;
#[cfg(test)]
mod tests;
mod trace;

pub use note::CloudNote;

use suffstat_info::Observer;

use self::orient::Trust;
use self::sensor::Sensor;
use self::site::{Site, signed, without_normal};
use crate::contact::{Contact, NormalSource};
use crate::error::{self, Error};
use crate::vector::{add_scaled, dot, unit};

/// Neighbour searches index points with 32 bits.
const MAX_POINTS: usize = u32::MAX as usize;

/// Points measured on a surface in two or three dimensions, to be turned into [`Contact`]s.
///
/// Given normals are believed, unless their rays, their neighbours on one sheet or the positions
/// contradict them. Missing ones are estimated from neighbouring points. Stray points are dropped, and
/// a bare 2-D trace of 1,000 points or more, in the order of time, is binned and cleared of slips.
/// Every change is listed in [`CloudContacts::notes`].
///
/// ```
/// use suffstat_gpis::Cloud;
///
/// let circle: Vec<_> = (0..60).map(|i| 0.1 * f64::from(i)).map(|t| [t.cos(), t.sin()]).collect();
/// let found = Cloud::new(&circle).contacts()?;
/// assert!(found.contacts()[0].normal.unwrap()[0] > 0.99);
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Cloud<'a, const D: usize> {
    points: &'a [[f64; D]],
    normals: Option<&'a [[f64; D]]>,
    noise_stds: Option<&'a [f64]>,
    viewpoint: Option<[f64; D]>,
    probe_radius: f64,
    origins: Option<&'a [[f64; D]]>,
    orientation: Orientation,
}

/// What becomes of the signs of given normals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orientation {
    /// They are believed.
    #[default]
    Given,
    /// Each connected part is turned to its convex side, and one within a solid towards its cavity.
    Outward,
}

/// Where a cloud's normals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// The input, but for those that it lacks.
    Input,
    /// Planes through a few neighbours, which are only a start for the fit.
    Planes,
    /// Lines through hundreds of a trace's points, which are as good as measured.
    Trace,
}

/// The contacts found in a [`Cloud`], in the order of its points.
#[derive(Clone, Debug, PartialEq)]
pub struct CloudContacts<const D: usize> {
    contacts: Vec<Contact<D>>,
    indices: Vec<usize>,
    notes: Vec<CloudNote>,
}

impl<'a, const D: usize> Cloud<'a, D> {
    /// A cloud of these points, in any order and any one unit of length.
    pub fn new(points: &'a [[f64; D]]) -> Self {
        const { assert!(D == 2 || D == 3, "a cloud has two or three dimensions") };
        Self {
            points,
            normals: None,
            noise_stds: None,
            viewpoint: None,
            probe_radius: 0.0,
            origins: None,
            orientation: Orientation::Given,
        }
    }

    /// Each point's outward normal, of any length. A zero vector is a missing normal.
    ///
    /// Without rays, mixed signs are looked for in a sample of 4,000 points, so a share of them below
    /// about 1 in 1,000 may go unnoticed.
    pub fn normals(self, normals: &'a [[f64; D]]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Each point's noise: a standard deviation in the units of the coordinates.
    pub fn noise_stds(self, noise_stds: &'a [f64]) -> Self {
        Self { noise_stds: Some(noise_stds), ..self }
    }

    /// Where the sensor was. Estimated normals face it; without it they face the convex side.
    pub fn viewpoint(self, viewpoint: [f64; D]) -> Self {
        Self { viewpoint: Some(viewpoint), ..self }
    }

    /// Where each point's ray began. Estimated normals face it, and so do given ones that it clearly
    /// contradicts. It overrules the [`viewpoint`](Self::viewpoint) and [`orient`](Self::orient).
    pub fn origins(self, origins: &'a [[f64; D]]) -> Self {
        Self { origins: Some(origins), ..self }
    }

    /// Whether the signs of given normals are believed, as they are by default.
    pub fn orient(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Takes the points as the centres of a ball tip, and moves each inward by its radius.
    pub fn probe_radius(self, probe_radius: f64) -> Self {
        Self { probe_radius, ..self }
    }

    /// Finds the contacts. Points too few or too nearly collinear to span a tangent plane give
    /// contacts without normals.
    ///
    /// # Errors
    ///
    /// If there are no points or 2³² or more, the lists differ in length, a number is not finite,
    /// a noise or the probe radius is negative, or the probe radius needs a normal that could
    /// not be estimated.
    pub fn contacts(&self) -> Result<CloudContacts<D>, Error> {
        self.contacts_with(&Observer::default())
    }

    /// [`contacts`](Self::contacts), watched by an observer.
    ///
    /// # Errors
    ///
    /// Those of [`contacts`](Self::contacts), or a stop by the observer.
    #[inline(never)]
    pub fn contacts_with(&self, observer: &Observer) -> Result<CloudContacts<D>, Error> {
        let _span = tracing::debug_span!("cloud", points = self.points.len()).entered();
        self.check()?;
        let mut notes = Vec::new();
        let site = |(index, &point): (usize, &[f64; D])| Site {
            index,
            point,
            normal: self.normals.and_then(|normals| unit(normals[index])),
        };
        let mut sites: Vec<_> = self.points.iter().enumerate().map(site).collect();
        let count = repeats::merge(&mut sites);
        notes.extend((count > 0).then_some(CloudNote::RepeatsMerged { count }));

        observer.report("normals", 0.0)?;
        let has_normals = without_normal(&sites) < sites.len();
        notes.extend(self.normals.filter(|_| !has_normals).map(|_| CloudNote::NormalsAllZero));
        let source = self.prepare(&mut sites, &mut notes, observer)?;
        let is_estimate = |site: &Site<D>| source != Source::Input || !self.has_normal(site);
        let count = sites.iter().filter(|site| site.normal.is_some() && is_estimate(site)).count();
        notes.extend((count > 0).then_some(CloudNote::NormalsEstimated { count }));
        let count = without_normal(&sites);
        notes.extend((count > 0).then_some(CloudNote::NormalsUnknown { count }));

        let mut contacts = Vec::with_capacity(sites.len());
        for site in &sites {
            let is_guess = site.normal.is_some() && is_estimate(site) && source != Source::Trace;
            let source = if is_guess { NormalSource::Estimated } else { NormalSource::Measured };
            contacts.push(self.contact(site, source)?);
        }
        Ok(CloudContacts {
            contacts,
            indices: sites.iter().map(|site| site.index).collect(),
            notes,
        })
    }

    fn check(&self) -> Result<(), Error> {
        let count = self.points.len();
        match count {
            0 => return Err(Error::NoPoints),
            1..=MAX_POINTS => error::all_finite("coordinate", self.points.as_flattened(), D)?,
            _ => return Err(Error::TooManyPoints { count, limit: MAX_POINTS }),
        }
        if let Some(normals) = self.normals {
            error::length("normals", count, normals.len())?;
            error::all_finite("normal", normals.as_flattened(), D)?;
        }
        if let Some(origins) = self.origins {
            error::length("origins", count, origins.len())?;
            error::all_finite("origin", origins.as_flattened(), D)?;
        }
        if let Some(stds) = self.noise_stds {
            error::length("noises", count, stds.len())?;
            error::all_finite("noise", stds, 1)?;
            if let Some(index) = stds.iter().position(|&std| std < 0.0) {
                return Err(Error::BadPoint { index, what: "noise", value: stds[index] });
            }
        }
        for &coordinate in self.viewpoint.iter().flatten() {
            error::finite("the viewpoint", coordinate)?;
        }
        if self.probe_radius != 0.0 {
            error::positive("the probe radius", self.probe_radius)?;
        }
        Ok(())
    }

    fn sensor(&self) -> Sensor<'a, D> {
        let viewpoint = || self.viewpoint.map_or(Sensor::Unknown, Sensor::Viewpoint);
        self.origins.map_or_else(viewpoint, Sensor::Origins)
    }

    fn has_normal(&self, site: &Site<D>) -> bool {
        self.normals.is_some_and(|normals| normals[site.index] != [0.0; D])
    }

    /// Drops the strays, and gives the other sites outward normals.
    fn prepare(
        &self,
        sites: &mut Vec<Site<D>>,
        notes: &mut Vec<CloudNote>,
        observer: &Observer,
    ) -> Result<Source, Error> {
        let (sensor, points) = (self.sensor(), sites.len());
        let is_bare = !sensor.has_rays() && without_normal(sites) == points;
        if let Some(trace) = is_bare.then(|| trace::bin(sites)).flatten() {
            let count = points - trace.points;
            notes.extend((count > 0).then_some(CloudNote::StraysDropped { count }));
            notes.push(CloudNote::TraceBinned { points: trace.points, cells: trace.cells });
            let count = trace.cells - trace.sites.len();
            notes.extend((count > 0).then_some(CloudNote::SlipsDropped { count }));
            *sites = trace.sites;
            orient::like(sites, &[], Trust::Majority);
            for site in sites {
                if let Some((normal, sight)) = site.normal.zip(sensor.sight(site)) {
                    site.normal = Some(signed(normal, dot(normal, sight)));
                }
            }
            return Ok(Source::Trace);
        }

        strays::drop_lone(sites, sensor);
        let given = sites.len() - without_normal(sites);
        let source = if given > 0 && !misfit::contradict_points(sites, sensor) {
            notes.extend(self.mend_signs(sites));
            if given < sites.len() {
                estimate::missing(sites, sensor);
            }
            Source::Input
        } else {
            notes.extend((given > 0).then_some(CloudNote::NormalsRejected { count: given }));
            estimate::all(sites, sensor, observer)?;
            Source::Planes
        };
        let count = points - sites.len();
        notes.extend((count > 0).then_some(CloudNote::StraysDropped { count }));
        Ok(source)
    }

    fn mend_signs(&self, sites: &mut [Site<D>]) -> Option<CloudNote> {
        if self.origins.is_some() {
            let count = flips::face_rays(sites, self.sensor());
            return (count > 0).then_some(CloudNote::NormalsFlippedByRays { count });
        }
        let count = flips::mend(sites, self.orientation);
        (count > 0).then_some(CloudNote::NormalsFlipped { count })
    }

    fn contact(&self, site: &Site<D>, normal_source: NormalSource) -> Result<Contact<D>, Error> {
        let point = match site.normal {
            _ if self.probe_radius == 0.0 => site.point,
            Some(normal) => add_scaled(site.point, -self.probe_radius, normal),
            None => return Err(Error::ProbeWithoutNormal { index: site.index }),
        };
        Ok(Contact {
            point,
            normal: site.normal,
            noise_std: self.noise_stds.map(|stds| stds[site.index]),
            normal_source,
            origin: self.origins.map(|origins| origins[site.index]),
        })
    }
}

impl<const D: usize> CloudContacts<D> {
    /// The contacts, with normals of unit length.
    pub fn contacts(&self) -> &[Contact<D>] {
        &self.contacts
    }

    /// For each contact, the index of the input point that it stands for. They ascend.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// What was changed on the way, for telling the user.
    pub fn notes(&self) -> &[CloudNote] {
        &self.notes
    }
}
