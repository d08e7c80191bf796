//! Choosing a regression's kernel, transform and noise by the evidence.

mod blocks;
mod climb;
mod comparison;
mod evidence;
mod field;
mod loudness;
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

pub(super) use self::{
    blocks::{SAMPLE, recent_rows},
    search::{Chosen, Request},
    starts::Fixed,
    student::discounted,
};
pub use self::{comparison::Candidate, student::Tails};
