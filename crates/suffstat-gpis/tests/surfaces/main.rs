//! Clouds, surfaces and their queries, on simulated shapes.

mod clouds;
mod conformance;
mod creases;
mod planner;
mod solids;
mod walls;
