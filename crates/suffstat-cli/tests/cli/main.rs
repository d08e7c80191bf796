//! The `suffstat` command, run as a user runs it. All inputs are simulated.

mod damage;
mod folder;
mod images;
mod limits;
mod refusals;
mod regression;
mod scenes;
mod signals;
mod stored;
mod surfaces;
mod usage;
