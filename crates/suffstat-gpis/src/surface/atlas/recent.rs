//! The latest rays, kept whole so that a touch is not suggested again. Cells hold the older ones.

use std::{collections::VecDeque, sync::Arc};

use super::Sighting;
use crate::Ray;

pub(super) const MAX_RECENT: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(in crate::surface) struct Trial<const D: usize> {
    pub(in crate::surface) ray: Ray<D>,
    /// Absent for a miss.
    pub(in crate::surface) contact_noise: Option<f64>,
}

impl<const D: usize> Trial<D> {
    pub(super) fn of(sighting: &Sighting<D>, noise_std: f64) -> Option<Self> {
        let contact_noise = sighting.contact.map(|site| site.noise_std.unwrap_or(noise_std));
        Some(Self { ray: sighting.ray?, contact_noise })
    }
}

/// The oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Recent<const D: usize>(pub(super) Arc<VecDeque<Trial<D>>>);

impl<const D: usize> Recent<D> {
    pub(super) fn note(&mut self, new: &[Trial<D>]) {
        for &trial in new.iter().step_by(new.len().div_ceil(MAX_RECENT).max(1)) {
            let trials = Arc::make_mut(&mut self.0);
            if trials.len() >= MAX_RECENT {
                trials.pop_front();
            }
            trials.push_back(trial);
        }
    }
}
