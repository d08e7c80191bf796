//! What a probe can reach, for suggestions.

use suffstat::gpis::Access;

use super::points::vectors;
use crate::{
    error::{Result, usage},
    message::Setting,
};

/// What the probe can reach. By default it can go anywhere, from any side.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AccessOptions {
    /// No approach rises in this direction.
    pub up: Option<Vec<f64>>,
    /// The box in which touches and their starts lie: its low corner, and then its high one.
    pub reachable: Option<Vec<f64>>,
}

impl AccessOptions {
    pub(super) fn checked<const D: usize>(&self) -> Result<Access<D>> {
        let mut access = Access::default();
        let is_finite = |numbers: &[f64]| numbers.iter().all(|x| x.is_finite());
        if let Some(given) = &self.up {
            access = match <[f64; D]>::try_from(&given[..]) {
                Ok(up) if is_finite(&up) && up != [0.0; D] => access.up(up),
                _ => {
                    return Err(usage![
                        Setting::Up,
                        format!(" takes {D} finite numbers, not all 0")
                    ]);
                }
            };
        }
        if let Some(given) = &self.reachable {
            let is_whole = given.len() == 2 * D && is_finite(given);
            access = match *vectors::<D>(given) {
                [low, high] if is_whole && (0..D).all(|axis| low[axis] < high[axis]) => {
                    access.reachable(low, high)
                }
                _ => {
                    let corners = format!(
                        " takes a box's low corner and then its high one, each of {D} finite numbers"
                    );
                    return Err(usage![Setting::Reachable, corners]);
                }
            };
        }
        Ok(access)
    }
}
