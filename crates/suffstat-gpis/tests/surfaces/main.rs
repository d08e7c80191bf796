//! Clouds, surfaces and their queries, on simulated shapes.

mod clouds;
mod conformance;
mod creases;
mod frames;
mod locating;
mod maps;
mod planner;
mod poses;
mod rooms;
mod safety;
mod solids;
mod touch;
mod walls;
