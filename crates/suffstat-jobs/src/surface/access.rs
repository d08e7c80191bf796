//! What a probe can reach, for suggestions.

use suffstat::gpis::{Access, Floor};

use super::points::vectors;
use crate::{
    checks::{Range, in_range},
    error::{Result, usage},
    given::set_given,
    message::Setting,
};

/// What the probe can reach. By default it can go anywhere, from any side.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AccessOptions {
    /// No approach rises in this direction, and without a floor no touch is lower than every contact.
    pub up: Option<Vec<f64>>,
    /// Nothing lies below this height along `up`, which is then the last axis unless it is given.
    pub floor: Option<f64>,
    /// Of the ball that an approach must have room for.
    pub radius: Option<f64>,
    /// The box in which touches and their starts lie: its low corner, and then its high one.
    pub reachable: Option<Vec<f64>>,
}

impl AccessOptions {
    fn up<const D: usize>(&self) -> Result<Option<[f64; D]>> {
        let checked = |given: &Vec<f64>| match <[f64; D]>::try_from(&given[..]) {
            Ok(up) if is_finite(&up) && up != [0.0; D] => Ok(up),
            _ => Err(usage![Setting::Up, format!(" takes {D} finite numbers, not all 0")]),
        };
        self.up.as_ref().map(checked).transpose()
    }

    pub(super) fn floor<const D: usize>(&self) -> Result<Option<Floor<D>>> {
        in_range(&[(Setting::Floor, self.floor, Range::Finite)])?;
        let up = self.up()?.unwrap_or(std::array::from_fn(|axis| f64::from(axis == D - 1)));
        Ok(self.floor.map(|height| Floor::new(up, height)).transpose()?)
    }

    pub(super) fn checked<const D: usize>(&self) -> Result<Access<D>> {
        in_range(&[(Setting::Radius, self.radius, Range::NonNegative)])?;
        let mut access = Access::default();
        set_given!(access: up(self.up()?), floor(self.floor()?), radius(self.radius));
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

fn is_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|x| x.is_finite())
}
