//! The `suffstat` command, run as a user runs it. All inputs are simulated.

mod clouds;
mod damage;
mod depth;
mod extremes;
mod failing;
mod folder;
mod free_space;
mod images;
mod level_sets;
mod limits;
mod logs;
mod loss_plot;
mod maps;
mod poses;
mod rasters;
mod rays;
mod refusals;
mod regression;
mod released;
mod scenes;
mod signals;
mod stored;
mod surfaces;
mod tables;
mod trimming;
mod usage;
