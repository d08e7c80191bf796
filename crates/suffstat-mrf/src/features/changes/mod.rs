//! The steps, kinks, spikes and changes of spread in a signal.
//!
//! Each channel is a level, a slope and seasons, in a [`noise`] with memory and a tail. A robust Kalman
//! [`filter`] gives the nats that its samples cost under any [`history`] of cuts. [`viterbi`] finds the cheapest
//! history, and [`training`] the noise that goes with it.

mod account;
mod bank;
mod channel;
mod events;
mod filter;
mod history;
mod holds;
mod noise;
mod outliers;
mod season;
mod segments;
mod series;
#[cfg(test)]
mod tests;
mod training;
mod view;
mod viterbi;

pub use events::ChangeKind;
pub use segments::{Change, Segments};
