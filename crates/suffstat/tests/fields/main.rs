//! Signals, images and contacts from end to end, against dense twins and exhaustive search.
#![cfg(feature = "mrf")]

mod changes;
#[cfg(feature = "gpis")]
mod contacts;
mod dense;
mod estimates;
#[cfg(feature = "gpis")]
mod filling;
mod keypoints;
mod layout;
mod loss;
mod matrix;
mod methods;
mod solver;
mod storage;
mod thin;
