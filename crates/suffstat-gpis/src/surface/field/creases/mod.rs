//! Smooth sheets that meet in creases.
//!
//! Each sheet is a process of its own, so a flat face averages its noise away and no edge is rounded.
//! The sheets are joined around each contact separately. Where no join explains what was touched
//! there, and far from all contacts, the smooth field stands.

mod blend;
mod face;
mod find;
mod join;
mod quadrics;
mod record;
mod scale;
mod segment;

use std::sync::Arc;

use self::{blend::Joins, face::Face};
use super::interface::{Calibrated, Form, Sheet, Structure};
use crate::{Error, surface::record::StoredStructure};

pub(crate) struct Creased<const D: usize> {
    smooth: Calibrated<D>,
    faces: Vec<Face<D>>,
    joins: Arc<Joins<D>>,
    /// The share of the contacts that no joined sheet explained, and so the chance that a place between
    /// them is as the smooth field has it.
    unexplained: f64,
}

impl<const D: usize> Structure<D> for Creased<D> {
    fn calibrated_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.mixture_stds(points)
    }

    fn record(&self) -> StoredStructure {
        StoredStructure::Creased(self.stored())
    }

    fn form(&self) -> Form {
        Form::Creased { sheets: self.faces.len() }
    }

    fn smooth(&self) -> &Calibrated<D> {
        &self.smooth
    }

    fn sheets(&self) -> Vec<&Sheet<D>> {
        self.faces.iter().map(|face| &face.sheet).collect()
    }

    /// A face that keeps no contact is its prior: a plane, with the doubt of that.
    fn keeping(
        &self,
        smooth: &Calibrated<D>,
        numbers: &[Option<usize>],
    ) -> Result<Option<Calibrated<D>>, Error> {
        let face =
            |old: &Face<D>| Ok(Face { trend: old.trend, sheet: old.sheet.keeping(numbers)? });
        let faces: Vec<_> = self.faces.iter().map(face).collect::<Result<_, Error>>()?;
        let is_left = faces.iter().any(|face| !face.sheet.members.is_empty());
        let kept = Self { smooth: smooth.clone(), faces, joins: self.joins.clone(), ..*self };
        Ok(is_left.then(|| Calibrated::already(Arc::new(kept))))
    }
}
