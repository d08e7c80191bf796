//! Information estimated from paired draws.

mod draws;
mod estimate;
mod rank_tree;

mod collinear;
mod counts;
mod kraskov;
mod predictor;
mod serial;

mod information;

pub use self::{
    counts::{entropy_of_counts, information_of_labels, mutual_information_of_labels},
    draws::Draws,
    estimate::{Bound, Estimate},
    information::{Sufficiency, mutual_information, sufficiency},
    kraskov::kraskov_mutual_information,
};
