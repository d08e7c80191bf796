//! `suffstat._native`: the jobs of `suffstat-jobs`, taking and giving NumPy arrays.
//!
//! The Python half turns pandas objects and lists into arrays, and owns the public names.

mod arrays;
mod errors;
mod features;
mod field;
mod fill;
mod information;
mod keywords;
mod live;
mod load;
mod locate;
mod placement;
mod points;
mod regression;
mod results;
mod runner;
mod surface;
mod table;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        features::{Features, Stream, find_features},
        field::{Column, Kept, Restored, Samples, Selection, draw, score, select, thin},
        fill::{Filled, fill_holes},
        information::{
            entropy, entropy_of_counts, mutual_information, mutual_information_of_labels,
            sufficiency, sufficiency_score,
        },
        live::LiveMap,
        load::{from_json, load},
        locate::Map,
        placement::{Placement, place},
        points::Points,
        regression::{Regression, fit},
        results::Report,
        surface::{Shape, Surface, fit_surface},
        table::{Cells, Table},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `suffstat` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| suffstat_cli::run(arguments))
    }
}
