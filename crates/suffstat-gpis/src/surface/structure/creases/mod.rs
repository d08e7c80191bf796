//! Smooth sheets that meet in creases.
//!
//! Each sheet is a process of its own, so a flat face averages its noise away and no edge is rounded.
//! The sheets are joined around each contact separately. Where no join explains what was touched
//! there, and far from all contacts, the smooth field stands.

mod blend;
mod find;
mod join;
mod quadrics;
mod record;
mod scale;
mod segment;
mod sheet;

use std::sync::Arc;

pub(super) use self::record::Stored;
use self::{blend::Joins, sheet::Sheet};
use super::parts::Part;
use crate::Error;

#[derive(Clone)]
pub(in crate::surface) struct Creased<const D: usize> {
    sheets: Vec<Sheet<D>>,
    joins: Arc<Joins<D>>,
    /// The share of the contacts that no joined sheet explained, and so the chance that a place between
    /// them is as the smooth field has it.
    unexplained: f64,
}

impl<const D: usize> Creased<D> {
    pub(super) fn sheet_count(&self) -> usize {
        self.sheets.len()
    }

    pub(super) fn parts(&self) -> Vec<Part<'_, D>> {
        self.sheets.iter().map(Sheet::part).collect()
    }

    /// A sheet that keeps no contact is its prior: a plane, with the doubt of that.
    pub(super) fn keeping(&self, numbers: &[Option<usize>]) -> Result<Option<Self>, Error> {
        let sheets = self.sheets.iter().map(|sheet| sheet.keeping(numbers));
        let kept =
            Self { sheets: sheets.collect::<Result<_, _>>()?, joins: self.joins.clone(), ..*self };
        Ok(kept.sheets.iter().any(|sheet| !sheet.members.is_empty()).then_some(kept))
    }
}
