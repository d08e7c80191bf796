//! A field together with its index.

use super::project::project;
use crate::{Foot, ImplicitField, Surfels};

/// The supported part of a field's zero level set, ready to be searched from many threads.
/// No query allocates, unless the field does.
#[derive(Clone, Copy)]
pub struct ZeroSet<'a, const D: usize> {
    /// It gives the answers.
    pub field: &'a dyn ImplicitField<D>,
    /// They say where to look.
    pub surfels: &'a dyn Surfels<D>,
}

impl<const D: usize> ZeroSet<'_, D> {
    pub(super) fn project(&self, point: [f64; D], stride: f64) -> Option<Foot<D>> {
        project(self.field, point, stride, self.surfels.tolerance())
            .filter(|foot| self.surfels.is_supported(foot))
    }
}
