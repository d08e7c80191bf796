//! Files of every supported kind, read and written.

mod arrays;
mod cloud_columns;
mod cloud_formats;
mod clouds;
mod meshes;
mod messages;
mod outputs;
mod points;
mod tables;
