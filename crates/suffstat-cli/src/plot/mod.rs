//! Figures: plain slices in, the bytes of a PNG or SVG file out.
//!
//! A figure lays out marks on a [`canvas::Canvas`], with the axes, legends and colour bars of
//! [`guides`]. Only [`encode`] knows the file formats.

mod axis;
mod camera;
mod canvas;
mod colour_scale;
mod contour_figure;
mod encode;
mod envelope;
mod fit_figure;
mod font;
mod frame;
mod guides;
mod image_figure;
mod loss_figure;
mod mesh_figure;
mod raster;
mod signal_figure;
mod std_scale;
mod theme;
mod z_buffer;

pub(crate) use contour_figure::{ContourFigure, ContourLine};
pub(crate) use encode::Format;
pub(crate) use fit_figure::{FitCurve, FitFigure};
pub(crate) use image_figure::{ImageFigure, Palette, Reconstruction};
pub(crate) use loss_figure::LossFigure;
pub(crate) use mesh_figure::MeshFigure;
pub(crate) use signal_figure::{SignalChannel, SignalFigure};
pub(crate) use std_scale::std_colours;
