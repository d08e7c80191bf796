//! Samples, the grids that they lie on, and the couplings between them.

mod cielab;
mod couplings;
mod diamond;
mod dissection;
mod grid;
mod guide;
mod nearby;
mod rect;
mod samples;
mod spikes;
mod standard;

pub(crate) use self::{
    couplings::Couplings,
    diamond::{Diamond, Link},
    dissection::{Dissection, Front, OUTSIDE, Rim, Storage},
    guide::{Guide, GuideMark, standard_guide},
    nearby::nearby,
    rect::Rect,
    samples::range_of,
    spikes::without_spikes,
    standard::{Standard, per_channel},
};
pub use self::{grid::Grid, samples::Samples};
