//! One place at which the field was observed.

use suffstat_geometry::{
    Bounds, OrientedPoint,
    vector::{sub, unit},
};

use crate::{
    Contact, Error, NormalSource,
    error::{self, check_point},
};

/// What a site says of the field's gradient. Each vector is of unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Normal<const D: usize> {
    Unknown,
    /// The gradient is this.
    Measured([f64; D]),
    /// The slope in this direction is 1; the tilt is not observed.
    Estimated([f64; D]),
}

impl<const D: usize> Normal<D> {
    pub(crate) const AXES: [[f64; D]; D] = {
        let (mut axes, mut axis) = ([[0.0; D]; D], 0);
        while axis < D {
            axes[axis][axis] = 1.0;
            axis += 1;
        }
        axes
    };

    pub(crate) fn direction(&self) -> Option<[f64; D]> {
        match *self {
            Self::Unknown => None,
            Self::Measured(direction) | Self::Estimated(direction) => Some(direction),
        }
    }

    /// The directions along which the slope is observed, one for each row.
    #[inline(always)]
    pub(crate) fn observed_directions(&self) -> &[[f64; D]] {
        match self {
            Self::Unknown => &[],
            Self::Measured(_) => &Self::AXES,
            Self::Estimated(direction) => std::slice::from_ref(direction),
        }
    }
}

/// The readings that a site was taken with.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Group {
    /// A stroke or a press. The surface goes on between these.
    Touch(u32),
    /// A scanner's rays from one place, or one line of them, which show all the surface between them.
    Frame(u32),
}

/// The field's value at a point, and perhaps slopes there: 1, 2 or 1 + D rows of the covariance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Site<const D: usize> {
    pub(crate) point: [f64; D],
    pub(crate) value: f64,
    pub(crate) normal: Normal<D>,
    /// The value's noise, if it is not the common one.
    pub(crate) noise_std: Option<f64>,
    /// How many observations it counts as; it divides each noise variance.
    pub(crate) weight: f64,
    /// It stands for knowledge of inside or outside, and is never offered for selection.
    pub(crate) is_anchor: bool,
    pub(crate) group: Option<Group>,
}

impl<const D: usize> Site<D> {
    pub(crate) fn measured(point: [f64; D], value: f64) -> Self {
        Self {
            point,
            value,
            normal: Normal::Unknown,
            noise_std: None,
            weight: 1.0,
            is_anchor: false,
            group: None,
        }
    }

    /// `index` names the contact in an error.
    pub(crate) fn of_contact(contact: &Contact<D>, index: usize) -> Result<Self, Error> {
        check_point("coordinate", contact.point, index)?;
        check_point("normal", contact.normal.unwrap_or([0.0; D]), index)?;
        if let Some(value) = contact.noise_std.filter(|&std| error::positive("noise", std).is_err())
        {
            return Err(Error::BadPoint { index, what: "noise", value });
        }
        check_point("origin", contact.origin.unwrap_or([0.0; D]), index)?;
        let against_ray = || unit(sub(contact.origin?, contact.point));
        let normal = match (contact.normal.and_then(unit), contact.normal_source) {
            (Some(normal), NormalSource::Measured) => Normal::Measured(normal),
            (guess, _) => guess.or_else(against_ray).map_or(Normal::Unknown, Normal::Estimated),
        };
        let group = contact.group.map(Group::Touch);
        Ok(Self {
            normal,
            noise_std: contact.noise_std,
            group,
            ..Self::measured(contact.point, 0.0)
        })
    }

    pub(crate) fn oriented(&self) -> OrientedPoint<D> {
        OrientedPoint { point: self.point, normal: self.normal.direction() }
    }

    pub(crate) fn has_estimated_normal(&self) -> bool {
        matches!(self.normal, Normal::Estimated(_))
    }

    pub(crate) fn row_count(&self) -> usize {
        1 + self.normal.observed_directions().len()
    }
}

pub(crate) fn row_count<const D: usize>(sites: &[Site<D>]) -> usize {
    sites.iter().map(Site::row_count).sum()
}

/// The sites that are not anchors, in order.
pub(crate) fn samples_of<const D: usize>(
    sites: &[Site<D>],
) -> impl Iterator<Item = &Site<D>> + Clone {
    sites.iter().filter(|site| !site.is_anchor)
}

/// Whether every sample lies on the surface, so that the field is a length.
pub(crate) fn are_contacts<const D: usize>(sites: &[Site<D>]) -> bool {
    samples_of(sites).all(|site| site.value == 0.0)
}

pub(crate) fn points_of<const D: usize>(sites: &[Site<D>]) -> Vec<[f64; D]> {
    sites.iter().map(|site| site.point).collect()
}

/// The diagonal of the box around the sites; 0 if there are none.
pub(crate) fn diagonal<const D: usize>(sites: &[Site<D>]) -> f64 {
    Bounds::around(sites.iter().map(|site| site.point)).map_or(0.0, |all| all.diagonal())
}
