//! The colours and measures that all figures share. Lengths are in pixels of the finished figure.

use plotters::style::RGBColor;

pub(crate) const WIDTH: f64 = 1600.0;
pub(crate) const MARGIN: f64 = 40.0;
/// The height that the title, the subtitle and the legend take.
pub(crate) const HEADER: f64 = 140.0;

pub(crate) const TITLE_SIZE: f64 = 28.0;
pub(crate) const CAPTION_SIZE: f64 = 18.0;
pub(crate) const LABEL_SIZE: f64 = 16.0;
pub(crate) const TICK_SIZE: f64 = 14.0;

/// Standard deviations to either side of the mean that hold 95% of a Gaussian.
pub(crate) const BAND_STDS: f64 = 1.96;

pub(crate) const PAPER: RGBColor = RGBColor(255, 255, 255);
pub(crate) const INK: RGBColor = RGBColor(28, 33, 40);
pub(crate) const MUTED: RGBColor = RGBColor(87, 96, 106);
pub(crate) const RULE: RGBColor = RGBColor(175, 184, 193);
pub(crate) const GRID: RGBColor = RGBColor(234, 237, 241);

// Blue against vermilion stays distinct under the common colour blindnesses.
pub(crate) const DATA: RGBColor = RGBColor(160, 167, 176);
pub(crate) const ESTIMATE: RGBColor = RGBColor(0, 98, 170);
pub(crate) const BAND: RGBColor = RGBColor(184, 217, 243);
pub(crate) const RESTORED: RGBColor = RGBColor(222, 94, 10);
pub(crate) const SUGGESTION: RGBColor = RGBColor(207, 34, 46);
pub(crate) const OBSTACLE: RGBColor = RGBColor(214, 51, 160);
/// In none of the colour scales.
pub(crate) const HOLE: RGBColor = RGBColor(240, 190, 225);

// A map's space. The free is tinted so that its legend shows on the paper.
pub(crate) const FREE: RGBColor = RGBColor(254, 250, 236);
pub(crate) const UNSEEN: RGBColor = RGBColor(200, 205, 211);
pub(crate) const SOLID: RGBColor = RGBColor(166, 173, 182);
