//! Surfaces that one smooth field cannot hold: thin walls, and sheets that meet in creases.
//!
//! As the paper cuts its prior at edges, these cut the surface's prior into smooth sheets. They are
//! tried after the smooth fit, which stands unless one of them explains the contacts better.

mod creases;
mod parts;
mod wall;

use serde::{Deserialize, Serialize};
use suffstat_info::Observer;

pub(super) use self::parts::stacked;
use self::{creases::Creased, parts::Part, wall::Wall};
use super::{
    Surface,
    estimate::{Given, comparable_log_evidence},
    jet::Jet,
    site::{Normal, Site},
};
use crate::{Error, radial::Radial};

/// Fewer contacts cannot show a structure, and more are left to the patches.
const CONTACTS: std::ops::RangeInclusive<usize> = 12..=2048;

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

/// What a structure is found from.
struct Evidence<'a, const D: usize> {
    /// The smooth fit, with its free space and calibration.
    smooth: &'a Surface<D>,
    /// Its samples, each with a measured normal.
    contacts: &'a [Site<D>],
    /// The log evidence of those contacts alone under the smooth fit's prior.
    smooth_log_evidence: f64,
    given: &'a Given,
    observer: &'a Observer,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a surface has one, behind a pointer")]
pub(super) enum Structure<const D: usize> {
    Wall(Wall<D>),
    Creased(Creased<D>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredStructure {
    Wall(wall::Stored),
    Creased(creases::Stored),
}

impl<const D: usize> Structure<D> {
    /// The structure that explains the contacts better than `smooth` does, if there is one.
    pub(super) fn find(
        smooth: &Surface<D>,
        given: &Given,
        observer: &Observer,
    ) -> Result<Option<Self>, Error> {
        let contacts: &Vec<_> = &smooth.samples().copied().take(CONTACTS.end() + 1).collect();
        let is_touched =
            |site: &Site<D>| site.value == 0.0 && matches!(site.normal, Normal::Measured(_));
        // A point on a known side is a hard fact, which only the smooth fit observes.
        if !CONTACTS.contains(&contacts.len())
            || !contacts.iter().all(is_touched)
            || !smooth.free_space.sided.is_empty()
            || smooth.engine.prior().radial == Radial::ThinPlate
        {
            return Ok(None);
        }
        let _span = tracing::info_span!("structure").entered();
        let smooth_log_evidence =
            match smooth.is_exact() && smooth.engine.sites().len() == contacts.len() {
                true => smooth.engine.log_evidence(),
                false => comparable_log_evidence(*smooth.engine.prior(), contacts)?,
            };
        let evidence = Evidence { smooth, contacts, smooth_log_evidence, given, observer };
        match Wall::find(&evidence)? {
            Some(wall) => Ok(Some(Self::Wall(wall))),
            None => Ok(Creased::find(&evidence)?.map(Self::Creased)),
        }
    }

    pub(super) fn form(&self) -> Form {
        match self {
            Self::Wall(wall) => Form::Wall { thickness: wall.thickness() },
            Self::Creased(creased) => Form::Creased { sheets: creased.sheet_count() },
        }
    }

    pub(super) fn wall(&self) -> Option<&Wall<D>> {
        match self {
            Self::Wall(wall) => Some(wall),
            Self::Creased(_) => None,
        }
    }

    /// The field. `surface.engine` is the smooth one.
    pub(super) fn jet(&self, surface: &Surface<D>, point: [f64; D]) -> Jet<D> {
        match self {
            Self::Wall(wall) => wall.jet(point),
            Self::Creased(creased) => creased.jet(surface, point),
        }
    }

    /// Calibrated stds. `surface.smooth_stds` gives the smooth field's.
    pub(super) fn stds(&self, surface: &Surface<D>, points: &[[f64; D]]) -> Vec<f64> {
        match self {
            Self::Wall(wall) => wall.stds(points),
            Self::Creased(creased) => creased.stds(surface, points),
        }
    }

    /// Independent processes, of which no two observe the same sample.
    fn parts(&self) -> Vec<Part<'_, D>> {
        match self {
            Self::Wall(wall) => wall.parts(),
            Self::Creased(creased) => creased.parts(),
        }
    }

    /// The same sheets and joins, given only some samples. `numbers` holds each sample's number among
    /// the kept ones. `None` if too little is left of the structure.
    pub(super) fn keeping(&self, numbers: &[Option<usize>]) -> Result<Option<Self>, Error> {
        Ok(match self {
            Self::Wall(wall) => wall.keeping(numbers)?.map(Self::Wall),
            Self::Creased(creased) => creased.keeping(numbers)?.map(Self::Creased),
        })
    }

    pub(super) fn stored(&self) -> StoredStructure {
        match self {
            Self::Wall(wall) => StoredStructure::Wall(wall.stored()),
            Self::Creased(creased) => StoredStructure::Creased(creased.stored()),
        }
    }

    pub(super) fn open(stored: StoredStructure, smooth: &Surface<D>) -> Result<Self, Error> {
        let contacts: Vec<_> = smooth.samples().copied().collect();
        match stored {
            StoredStructure::Wall(wall) => Wall::open(wall, smooth, &contacts).map(Self::Wall),
            StoredStructure::Creased(creased) => {
                Creased::open(creased, smooth, &contacts).map(Self::Creased)
            }
        }
    }
}
