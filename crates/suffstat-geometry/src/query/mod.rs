//! Questions about the places where a field is zero. Each is written once, for every field.

mod cast;
mod clear;
mod nearest;
mod project;
#[cfg(test)]
mod tests;
mod zero_set;

pub use self::{
    cast::march, clear::Capsule, nearest::Nearest, project::project, zero_set::ZeroSet,
};
