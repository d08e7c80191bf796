//! Refining the poses of groups of points against one another. [`align`] has the steps.

mod adjustment;
mod links;
mod steps;
mod system;
mod verdict;
mod view;

pub use self::{
    adjustment::PoseNoise,
    steps::{Alignment, align},
    view::Group,
};
