//! Figures: plain slices in, the bytes of a PNG or SVG file out.
//!
//! A figure lays out marks on a [`canvas::Canvas`], with the axes, legends and colour bars of
//! [`guides`]. Only [`encode`] knows the file formats.

mod axis;
mod canvas;
mod colour_scale;
mod encode;
mod envelope;
mod font;
mod guides;
mod image_figure;
mod raster;
mod signal_figure;
mod theme;

pub(crate) use encode::Format;
pub(crate) use image_figure::{ImageFigure, Palette, Reconstruction};
pub(crate) use signal_figure::{SignalChannel, SignalFigure};
