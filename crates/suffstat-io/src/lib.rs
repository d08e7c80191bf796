//! Files to plain arrays and back: tables, NPY arrays, images, points and meshes, as people save them.
//!
//! ```
//! use suffstat_io::{Column, Outputs, SampleOptions, SampleFile, read_samples};
//! # let folder = tempfile::tempdir()?;
//! # let (input, output) = (folder.path().join("tank.csv"), folder.path().join("clean.csv"));
//! std::fs::write(&input, "Date;Level\n2024-03-01;2,5\n2024-02-28;NA\n2024-02-27;1,25\n")?;
//! let SampleFile::Signal(signal) = read_samples(&input, &SampleOptions::default())? else {
//!     unreachable!("a table is a signal");
//! };
//! let days = signal.time().expect("the dates are the time").offsets();
//!
//! let mut outputs = Outputs::new();
//! outputs.table(&output, &[Column::numbers("day", days), Column::numbers("level", signal.values())])?;
//! outputs.commit()?;
//! assert_eq!(std::fs::read_to_string(&output)?, "day,level\n0,1.25\n1,\n3,2.5\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To read | Call |
//! |---|---|
//! | a signal or an image | [`read_samples`] |
//! | a signal, as its rows arrive | [`SignalStream`] |
//! | points, with any normals and rays | [`read_points`] |
//! | a sensor's poses | [`read_poses`] |
//! | any columns of a table | [`Table::read`] |
//! | a stored model | [`read_json`] |
//!
//! [`Outputs`] writes tables, arrays, images, meshes and JSON. Holes are NaN throughout. A file past
//! [`MAX_FILE_BYTES`], or a header that claims more than [`MAX_VALUES`], is refused before memory is
//! set aside for it.

mod cells;
mod cloud;
mod column;
mod depth;
mod dialect;
mod error;
mod faces;

mod marker;
mod memory;
mod mesh;
mod message;
mod npy;
mod number;
mod outputs;
mod packed;
mod parquet;
mod point_options;
mod point_roles;
mod points;
mod poses;
mod raster;

mod sample_options;
mod samples;
mod signal;

mod source;
mod table;

mod time;
mod time_column;
mod unnamed_columns;
mod vector_names;

pub use crate::cells::{Cells, Ticks};
pub use crate::column::{Column, RowWriter};
pub use crate::depth::BitDepth;
pub use crate::dialect::{Dialect, Missing};
pub use crate::error::{Cause, Error};
pub use crate::faces::{Faces, read_faces};
pub use crate::memory::check_memory;
pub use crate::mesh::MeshData;
pub use crate::message::{Message, ReadOption};
pub use crate::npy::read_array;
pub use crate::number::DecimalMark;
pub use crate::outputs::Outputs;
pub use crate::packed::{pack, read_packed};
pub use crate::point_options::PointOptions;
pub use crate::points::{Points, read_points};
pub use crate::poses::{WrittenPose, read_numbers, read_poses};
pub use crate::raster::{
    Georeference, Image, PixelMap, Profile, Scaling, sidecars::overriding_sidecars,
};

pub use crate::sample_options::{RepeatedTimes, SampleOptions};
pub use crate::samples::{SampleFile, read_samples};
pub use crate::signal::{Role, Signal, SignalStream, TextColumn};
pub use crate::source::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_VALUES, read_json};
pub use crate::table::Table;
pub use crate::time_column::{DayScale, Days, Located, Place, TimeAxis, TimeCells, Timeline};
