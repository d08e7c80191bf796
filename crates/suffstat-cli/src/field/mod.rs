//! The commands for signals and images.

mod figure;
mod input;
mod model;
mod outcome;
mod restore;
mod score;
mod select;
mod source;
mod thin;

pub(crate) use self::{restore::Restore, score::Score, select::Select, thin::Thin};
