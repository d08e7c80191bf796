//! Choosing sensors before measuring, from a history of what all of them read.

mod filler;
mod history;
mod modes;
mod search;
mod validation;

pub use self::{
    filler::{Filled, Filler},
    history::{History, Scale},
};
