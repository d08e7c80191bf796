//! From raw points to contacts with outward normals.

use suffstat_geometry::{
    CloudNote, CloudPoint, Orientation, OrientedCloud, Shape, vector::add_scaled,
};
use suffstat_info::Observer;

use crate::{Contact, Error, NormalSource, error};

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
#[derive(Clone, Debug)]
#[must_use]
pub struct Cloud<'a, const D: usize> {
    points: &'a [[f64; D]],
    normals: Option<&'a [[f64; D]]>,
    noise_stds: Option<&'a [f64]>,
    probe_radius: f64,
    origins: Option<&'a [[f64; D]]>,
    groups: Option<&'a [u32]>,
    orientation: Orientation,
    observer: Observer,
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
            probe_radius: 0.0,
            origins: None,
            groups: None,
            orientation: Orientation::Given,
            observer: Observer::default(),
        }
    }

    /// Each point's outward normal, of any length. A zero vector is a missing normal.
    ///
    /// Without rays, mixed signs are looked for in a sample of about 4,000 points, so a share of them below
    /// about 1 in 1,000 may go unnoticed.
    pub fn normals(self, normals: &'a [[f64; D]]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Each point's noise: a standard deviation in the units of the coordinates.
    pub fn noise_stds(self, noise_stds: &'a [f64]) -> Self {
        Self { noise_stds: Some(noise_stds), ..self }
    }

    /// Where each point's ray began. Estimated normals face it, and so do given ones that it clearly
    /// contradicts. It overrules [`orient`](Self::orient). Without it, estimated normals face the convex side.
    pub fn origins(self, origins: &'a [[f64; D]]) -> Self {
        Self { origins: Some(origins), ..self }
    }

    /// Each point's [group](Contact::group).
    pub fn groups(self, groups: &'a [u32]) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Whether the signs of given normals are believed, as they are by default.
    pub fn orient(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Takes the points as the centres of a ball tip, and moves each inward by its radius.
    pub fn probe_radius(self, probe_radius: f64) -> Self {
        Self { probe_radius, ..self }
    }

    /// Who watches the progress.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Finds the contacts. Points too few or too nearly collinear to span a tangent plane give
    /// contacts without normals.
    ///
    /// # Errors
    ///
    /// If there are no points or 2³² or more, the lists differ in length, a number is not finite,
    /// a noise or the probe radius is negative, or the probe radius needs a normal that could
    /// not be estimated; if the points fill a volume and lie on no surface; or a stop by the observer.
    #[inline(never)]
    pub fn contacts(&self) -> Result<CloudContacts<D>, Error> {
        let _span = tracing::debug_span!("cloud", points = self.points.len()).entered();
        self.check()?;
        let mut cloud = OrientedCloud::new(
            self.points,
            self.normals,
            self.origins,
            self.orientation,
            &self.observer,
        )?;
        match cloud.shape() {
            Shape::Surface => {}
            Shape::Doubtful => cloud.notes.push(CloudNote::DoubtfulShape),
            Shape::Volume => return Err(Error::Shapeless),
        }
        let OrientedCloud { points, is_guess, notes } = cloud;
        // Collecting results would grow the list by doubling, and touch twice the memory.
        let mut contacts = Vec::with_capacity(points.len());
        for (one, is_guess) in points.iter().zip(is_guess) {
            contacts.push(self.contact(one, is_guess)?);
        }
        Ok(CloudContacts { contacts, indices: points.iter().map(|one| one.index).collect(), notes })
    }

    fn check(&self) -> Result<(), Error> {
        // Neighbour searches number the points in 32 bits.
        let (count, limit) = (self.points.len(), u32::MAX as usize);
        match count {
            0 => return Err(Error::NoPoints),
            _ if count > limit => return Err(Error::TooManyPoints { count, limit }),
            _ => error::all_finite("coordinate", self.points.as_flattened(), D)?,
        }
        if let Some(normals) = self.normals {
            error::length("normals", count, normals.len())?;
            error::all_finite("normal", normals.as_flattened(), D)?;
        }
        if let Some(origins) = self.origins {
            error::length("origins", count, origins.len())?;
            error::all_finite("origin", origins.as_flattened(), D)?;
        }
        error::length("groups", count, self.groups.map_or(count, <[_]>::len))?;
        if let Some(stds) = self.noise_stds {
            error::length("noises", count, stds.len())?;
            error::all_finite("noise", stds, 1)?;
            if let Some(index) = stds.iter().position(|&std| std < 0.0) {
                return Err(Error::BadPoint { index, what: "noise", value: stds[index] });
            }
        }
        if self.probe_radius != 0.0 {
            error::positive("the probe radius", self.probe_radius)?;
        }
        Ok(())
    }

    fn contact(&self, one: &CloudPoint<D>, is_guess: bool) -> Result<Contact<D>, Error> {
        let point = match one.normal {
            _ if self.probe_radius == 0.0 => one.point,
            Some(normal) => add_scaled(one.point, -self.probe_radius, normal),
            None => return Err(Error::ProbeWithoutNormal { index: one.index }),
        };
        Ok(Contact {
            point,
            normal: one.normal,
            noise_std: self.noise_stds.map(|stds| stds[one.index]),
            normal_source: if is_guess { NormalSource::Estimated } else { NormalSource::Measured },
            origin: self.origins.map(|origins| origins[one.index]),
            group: self.groups.map(|groups| groups[one.index]),
        })
    }
}

impl<const D: usize> CloudContacts<D> {
    /// The contacts, with normals of unit length.
    pub fn contacts(&self) -> &[Contact<D>] {
        &self.contacts
    }

    /// The same, without a copy.
    pub fn into_contacts(self) -> Vec<Contact<D>> {
        self.contacts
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
