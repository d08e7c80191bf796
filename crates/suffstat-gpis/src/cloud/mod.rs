//! From raw points to contacts with outward normals.

mod backbone;
mod cells;
mod estimate;
mod flips;
mod note;
mod orient;
mod repeats;
mod site;
#[cfg(test)]
mod tests;
mod trace;

pub use note::CloudNote;

use suffstat_info::Observer;

use self::site::{Site, without_normal};
use crate::contact::Contact;
use crate::error::{self, Error};
use crate::vector::{add_scaled, unit};

/// Neighbour searches index points with 32 bits.
const MAX_POINTS: usize = u32::MAX as usize;

/// Points measured on a surface in two or three dimensions, to be turned into [`Contact`]s.
///
/// Sound normals are only scaled to unit length. Missing ones are estimated from neighbouring
/// points, and flipped ones are turned back. When no normal is given, stray points are dropped,
/// and a 2-D trace of 1,000 points or more is binned and cleared of slips. Every change is
/// listed in [`CloudContacts::notes`].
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
    /// They are turned to the convex side.
    Outward,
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
    /// Flipped normals are looked for in a sample of 4,000 points, so a share of them below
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

    /// Where each point's ray began.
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
        let missing = without_normal(&sites);
        let estimated = if missing < sites.len() {
            let count = if self.orientation == Orientation::Outward {
                flips::mend(&mut sites, self.viewpoint)
            } else {
                0
            };
            notes.extend((count > 0).then_some(CloudNote::NormalsFlipped { count }));
            if missing > 0 {
                estimate::fill_gaps(&mut sites);
            }
            missing - without_normal(&sites)
        } else {
            notes.extend(self.normals.map(|_| CloudNote::NormalsAllZero));
            sites = self.estimate_all(sites, &mut notes, observer)?;
            sites.len() - without_normal(&sites)
        };
        notes.extend((estimated > 0).then_some(CloudNote::NormalsEstimated { count: estimated }));
        let count = without_normal(&sites);
        notes.extend((count > 0).then_some(CloudNote::NormalsUnknown { count }));

        let mut contacts = Vec::with_capacity(sites.len());
        for site in &sites {
            contacts.push(self.contact(site)?);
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

    fn estimate_all(
        &self,
        sites: Vec<Site<D>>,
        notes: &mut Vec<CloudNote>,
        observer: &Observer,
    ) -> Result<Vec<Site<D>>, Error> {
        let points = sites.len();
        if let Some(mut trace) = self.origins.is_none().then(|| trace::bin(&sites)).flatten() {
            let count = points - trace.points;
            notes.extend((count > 0).then_some(CloudNote::StraysDropped { count }));
            notes.push(CloudNote::TraceBinned { points: trace.points, cells: trace.cells });
            let count = trace.cells - trace.sites.len();
            notes.extend((count > 0).then_some(CloudNote::SlipsDropped { count }));
            orient::outward(&mut trace.sites, self.viewpoint);
            return Ok(trace.sites);
        }
        let sites = estimate::without_strays(sites, self.viewpoint, observer)?;
        let count = points - sites.len();
        notes.extend((count > 0).then_some(CloudNote::StraysDropped { count }));
        Ok(sites)
    }

    fn contact(&self, site: &Site<D>) -> Result<Contact<D>, Error> {
        let point = match site.normal {
            _ if self.probe_radius == 0.0 => site.point,
            Some(normal) => add_scaled(site.point, -self.probe_radius, normal),
            None => return Err(Error::ProbeWithoutNormal { index: site.index }),
        };
        let noise_std = self.noise_stds.map(|stds| stds[site.index]);
        let origin = self.origins.map(|origins| origins[site.index]);
        if self.normals.is_some_and(|normals| unit(normals[site.index]).is_some()) {
            return Ok(Contact {
                normal: site.normal,
                noise_std,
                origin,
                ..Contact::without_normal(point)
            });
        }
        let facing = |normal| {
            origin.map_or(normal, |at| {
                orient::signed(normal, crate::vector::dot(normal, crate::vector::sub(at, point)))
            })
        };
        Ok(Contact {
            point,
            normal: site.normal.map(facing),
            noise_std,
            origin,
            normal_source: crate::NormalSource::Estimated,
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
