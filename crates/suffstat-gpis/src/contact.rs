//! A touch on a surface.

/// A point on a surface, with the outward normal there if it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<const D: usize> {
    /// Where the surface was touched.
    pub point: [f64; D],
    /// The outward normal, of any length; a zero vector counts as none.
    pub normal: Option<[f64; D]>,
    /// The standard deviation of the point along the normal, if it is not the surface's common one.
    pub noise_std: Option<f64>,
    /// Whether the normal is evidence or a guess.
    pub normal_source: NormalSource,
    /// Where the probe's straight move or the sensor's beam began. The way from there is free.
    pub origin: Option<[f64; D]>,
    /// A number that the readings of one stroke, press or frame share. If too few contacts have one, a fit
    /// finds the groups from the origins and the order of the contacts.
    pub group: Option<u32>,
}

/// Where a contact's normal came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NormalSource {
    /// It was measured, and the fit believes it to within the normals' noise.
    #[default]
    Measured,
    /// It is a guess. The fit starts from it and takes its side, but finds the tilt for itself.
    Estimated,
}

impl<const D: usize> Contact<D> {
    /// A contact with its outward normal.
    pub fn new(point: [f64; D], normal: [f64; D]) -> Self {
        Self { normal: Some(normal), ..Self::without_normal(point) }
    }

    /// A contact with a guess at its outward normal.
    pub fn with_estimated_normal(point: [f64; D], normal: [f64; D]) -> Self {
        Self { normal_source: NormalSource::Estimated, ..Self::new(point, normal) }
    }

    /// A contact whose normal is not known.
    pub fn without_normal(point: [f64; D]) -> Self {
        Self {
            point,
            normal: None,
            noise_std: None,
            normal_source: NormalSource::Measured,
            origin: None,
            group: None,
        }
    }

    /// Makes this contact the end of a ray from `origin`. If it has no normal, the fit finds one that
    /// faces the origin.
    #[must_use]
    pub fn with_origin(self, origin: [f64; D]) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Puts this contact in a [group](Self::group).
    #[must_use]
    pub fn with_group(self, group: u32) -> Self {
        Self { group: Some(group), ..self }
    }

    /// Gives this contact a noise of its own, in the units of its coordinates.
    #[must_use]
    pub fn with_noise_std(self, noise_std: f64) -> Self {
        Self { noise_std: Some(noise_std), ..self }
    }
}
