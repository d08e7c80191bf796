//! Files of every supported kind, read and written.

mod arrays;
mod clouds;
mod meshes;
mod messages;
mod outputs;
mod points;
mod tables;
