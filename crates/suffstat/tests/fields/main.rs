//! Signals and images from end to end, against dense twins and exhaustive search.
#![cfg(feature = "mrf")]

mod dense;
mod estimates;
mod loss;
mod methods;
mod solver;
mod storage;
mod thin;
