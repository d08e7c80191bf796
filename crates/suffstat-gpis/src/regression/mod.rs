//! Gaussian-process regression in any dimension.
//!
//! `builder` checks and screens the rows, `choice` picks a model for them, `process` solves it, and `held_out` sets
//! its intervals.

mod band;
mod builder;
mod calibrate;
mod choice;
mod compression;
mod coordinates;
mod data;
mod held_out;
mod model;
mod neighbours;
mod noise;
mod pooled;
mod predict;
mod process;
mod record;
mod rows;
mod screening;
mod transform;

pub use self::{
    band::Prediction,
    builder::RegressionBuilder,
    choice::{Candidate, Tails},
    coordinates::Coordinate,
    held_out::HeldOut,
    model::{Regression, Residual},
    noise::NoiseSource,
    rows::RegressionPosterior,
    transform::Transform,
};
