//! Choosing a regression's kernel, transform and noise by the evidence.

mod climb;
mod comparison;
mod evidence;
mod extension;
mod field;
mod levels;
mod loudness;
mod sample;
mod scales;
mod search;
mod seasons;
mod series;
mod spacing;
mod spectrum;
mod starts;
mod steps;
mod student;
mod wild;

pub use self::{comparison::Candidate, student::Tails};
pub(super) use self::{
    sample::{SAMPLE, recent_rows},
    search::{Chosen, Request},
    starts::Fixed,
    student::discounted,
};
