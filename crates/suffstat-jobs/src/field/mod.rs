//! The jobs for signals and images.

mod arrays;
mod channels;
mod draws;
mod figure;
mod fill_value;
mod footprint;
mod input;
mod kept;
mod model;
mod restore;
mod robust;
mod score;
mod select;
mod selection;
mod source;
mod thin;

pub use self::{
    arrays::{ArrayOptions, TimeColumn},
    draws::{DrawOptions, draw},
    input::{FileOptions, SampleInput},
    kept::Kept,
    model::FieldOptions,
    restore::{RestoreOptions, Restored, restore},
    score::{Positions, score},
    select::{Misfit, SelectOptions, select},
    selection::Selection,
    thin::{ThinOptions, thin},
};
pub(crate) use kept::KeptRecord;
