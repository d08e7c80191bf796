//! Each `suffstat` command as a function: options and arrays in, a result with its report out.
//!
//! ```
//! use suffstat_jobs::{Array, ArrayOptions, Observer, SampleInput, ThinOptions};
//!
//! let wave = (0..1000).map(|i| (i as f64 / 50.0).sin()).collect();
//! let input = SampleInput::of_array(Array::new(vec![1000], wave)?, ArrayOptions::default())?;
//! let mut options = ThinOptions::default();
//! options.max_error = "0.5%".parse()?;
//!
//! let thinned = suffstat_jobs::thin(&input, &options, &Observer::default())?;
//! assert!(thinned.indices().len() < 100);
//! println!("{}", thinned.report());
//! # Ok::<(), suffstat_jobs::Error>(())
//! ```
//!
//! | Job | Takes | Gives |
//! |---|---|---|
//! | [`select()`], [`thin()`], [`score()`] | [`SampleInput`] | [`Selection`] |
//! | [`restore()`] | [`Kept`] | [`Restored`] |
//! | [`fill()`] | [`SampleInput`] | [`Filled`] |
//! | [`features()`] | [`SampleInput`] | [`Features`] |
//! | [`sufficiency()`] | three [`Variable`]s | [`Report`] |
//! | [`fit()`] | [`Table`] | [`FittedRegression`] |
//! | [`place()`] | [`Readings`] | [`Placement`] |
//! | [`surface()`] | [`PointInput`] | [`FittedSurface`] |
//! | [`LiveModel::insert`] | [`PointInput`] | [`Inserted`] |
//! | [`locate()`] | [`Map`], [`PointInput`] | [`Located`] |
//! | [`query()`] | [`Model`], [`Places`] | [`Answers`] |
//! | [`load`] | any stored file | [`Stored`] |
//!
//! Inputs are read from files or built from arrays. Results are written through [`Files`], in the
//! format of the path's extension. Errors and notes are [`Message`]s, in which the caller spells
//! each [`Setting`]. An [`Observer`] sees a job's progress and can stop it.

mod answers;
mod array;
mod checks;
mod coordinate;
mod error;
mod field;
mod files;
mod given;
pub mod information;
mod kernel;
mod memory;
mod message;
mod names;
mod origin;
mod placement;
mod query;
mod regression;
mod report;
mod solver;
mod stored;
mod sufficiency;
mod surface;

pub use suffstat::{
    Effort,
    gpis::{Contour, KernelKind, Mesh, Orientation, Scale, Transform, geometry::CloudFrame},
    info::{Observer, Progress},
    mrf::{Settled, StreamThinner},
};
pub use suffstat_io::{
    BitDepth, Cells, DecimalMark, Dialect, Missing, PointOptions, ReadOption, RepeatedTimes, Role,
    SampleOptions, Signal, Table, Ticks,
};
pub use suffstat_plot::Format;

pub use crate::{
    answers::{Answers, Places},
    array::{Array, Columns},
    error::{Error, ErrorKind},
    field::{
        ArrayOptions, Bound, Couplings, Curve, DrawOptions, FeatureOptions, Features, FieldOptions,
        FillOptions, Filled, Interpolate, Kept, Misfit, PerColumn, Positions, RestoreOptions,
        Restored, RestoredColumn, SampleInput, SelectOptions, Selection, ThinOptions, Weight, draw,
        features, fill, restore, score, select, thin, thin_stream,
    },
    files::{Files, extension},
    kernel::KernelOptions,
    message::{Message, Setting},
    names::Named,
    placement::{PlaceOptions, Placement, PlacementModel, Readings, place},
    query::query,
    regression::{FitOptions, FittedRegression, RegressionModel, fit},
    report::Report,
    solver::{Keep, Method, SearchOptions},
    stored::{Model, Stored, load},
    sufficiency::{Variable, sufficiency},
    surface::{
        AccessOptions, DepthCamera, DepthInput, FittedSurface, Inserted, LiveModel, LiveOptions,
        LocateOptions, Located, Map, PointInput, Poses, ScanOptions, Shape, Suggestion,
        SurfaceModel, SurfaceOptions, TraceOptions, locate, surface,
    },
};
