//! Smooth sheets that meet in creases.
//!
//! Each sheet is a process of its own, so a flat face averages its noise away and no edge is rounded.
//! The sheets are joined around each contact separately. Where no join explains what was touched
//! there, and far from all contacts, the smooth field stands.

mod blend;
mod extend;
mod face;
mod find;
mod join;
mod quadrics;
mod record;
mod scale;
mod segment;
mod subset;

use std::sync::Arc;

use self::{blend::Joins, face::Face};
use super::interface::{Calibrated, Form, Sheet, SmoothFit, Structure, Subset};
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

    fn extended(&self, all: &SmoothFit<'_, D>, _: &[usize]) -> Result<Calibrated<D>, Error> {
        Ok(Calibrated::already(Arc::new(self.given(all)?)))
    }

    fn keeping(&self, subset: &dyn Subset<D>) -> Result<Option<Calibrated<D>>, Error> {
        Ok(self.of_subset(subset)?.map(|kept| Calibrated::already(Arc::new(kept))))
    }
}
