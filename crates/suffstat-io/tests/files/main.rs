//! Files of every supported kind, read and written.

mod arrays;
mod cloud_columns;
mod cloud_formats;
mod clouds;
mod loggers;
mod meshes;
mod messages;
mod outputs;
mod points;
mod rasters;
mod scratch;
mod tables;
