//! Pictures of plain arrays: slices in, the bytes of a PNG or SVG file out.
//!
//! ```
//! use suffstat_plot::{Format, SignalChannel, SignalFigure};
//!
//! let (times, data, restored) = ([0.0, 1.0, 2.0], [0.0, 1.1, 2.0], [0.0, 1.0, 2.0]);
//! let level = SignalChannel { name: "level", data: &data, kept_only: &restored, ..Default::default() };
//! let figure = SignalFigure { times: &times, channels: vec![level], kept: &[0, 2], ..Default::default() };
//! assert!(figure.render(Format::Svg)?.starts_with(b"<svg"));
//! # Ok::<(), suffstat_plot::Error>(())
//! ```

mod axis;
mod camera;
mod canvas;
mod colour_scale;
mod contour_figure;
mod encode;
mod envelope;
mod error;
mod fit_figure;
mod font;
mod frame;
mod guides;
mod image_figure;
mod loss_figure;
mod map_figure;
mod mesh_figure;
mod raster;
mod signal_figure;
mod sketch_figure;
mod std_scale;
mod theme;
mod z_buffer;

pub use contour_figure::{ContourFigure, ContourLine};
pub use encode::Format;
pub use error::Error;
pub use fit_figure::{Estimate, FitCurve, FitFigure};
pub use image_figure::{ImageFigure, Palette};
pub use loss_figure::LossFigure;
pub use map_figure::{MapFigure, Occupancy};
pub use mesh_figure::MeshFigure;
pub use signal_figure::{SignalChannel, SignalFigure, SignalSubject};
pub use sketch_figure::{Mark, SketchFigure};
pub use std_scale::std_colours;
