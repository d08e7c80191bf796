//! Clouds, surfaces and their queries, on simulated shapes.

mod clouds;
mod conformance;
mod creases;
mod maps;
mod planner;
mod safety;
mod solids;
mod touch;
mod walls;
