//! The commands for signals and images.

mod features;
mod fill;
mod input_flags;
mod model_flags;
mod output_flags;
mod restore;
mod score;
mod select;
mod thin;

pub(crate) use self::{
    features::Features, fill::Fill, restore::Restore, score::Score, select::Select, thin::Thin,
};
