//! An image, the pixels kept from it and what they reconstruct, in a grid of panels.

use image::RgbImage;

use crate::axis::{Range, Tick};
use crate::canvas::{Canvas, Point, Rect};
use crate::colour_scale::{ColourScale, Ramp};
use crate::encode::Format;
use crate::error::{Result, require};
use crate::guides::{Key, label_width};
use crate::raster::Cells;
use crate::theme;

/// Up to this many kept pixels are drawn as dots where a pixel would be too small to see.
const MOST_DOTS: usize = 3000;
const DOT_RADIUS: f64 = 1.5;
/// A thinner image is stretched to this many pixels.
const THINNEST: f64 = 48.0;
const TALLEST: f64 = 560.0;
const CAPTION_HEIGHT: f64 = 40.0;
/// Under a panel, for its axis and its colour bar.
const FOOT_HEIGHT: f64 = 132.0;

/// How an image's values become colours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Palette {
    /// Black at 0 and white at this value: grey for one channel, RGB for three.
    Photograph(f64),
    /// Over the data's own range: a perceptual map for one channel, RGB for three.
    #[default]
    Perceptual,
}

/// Panels for the input, any kept pixels, each reconstruction and the uncertainty.
///
/// With two reconstructions, the last one's error completes the grid. Of an image with neither one
/// nor three channels, the first is shown.
#[derive(Default)]
pub struct ImageFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// The number of planes.
    pub channels: usize,
    /// One row-major plane for each channel, with NaN for a hole.
    pub data: &'a [f64],
    /// The values' name or unit.
    pub value_label: &'a str,
    /// The colours.
    pub palette: Palette,
    /// Row-major indices of the kept pixels.
    pub kept: &'a [usize],
    /// Estimates of the image, laid out like its data, each after the words above its panel.
    pub reconstructions: Vec<(&'a str, &'a [f64])>,
    /// Posterior standard deviations: one plane, or one for each channel.
    pub std: &'a [f64],
    /// Whether a last panel has the error of the last reconstruction.
    pub shows_error: bool,
}

struct Panel {
    caption: String,
    pixels: RgbImage,
    bar: Option<Bar>,
    /// As shares of the panel's width and height, from its bottom left corner.
    dots: Vec<Point>,
}

struct Bar {
    scale: ColourScale,
    title: String,
}

impl ImageFigure<'_> {
    /// The bytes of the figure's file. Fails if the slices disagree with the image's size.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        self.check()?;
        let count = 1
            + self.reconstructions.len()
            + usize::from(!self.kept.is_empty())
            + usize::from(!self.std.is_empty())
            + usize::from(self.shows_error);
        let columns = if count == 4 || count == 2 { 2 } else { 3 };
        let slot_width = ((theme::WIDTH - 2.0 * theme::MARGIN + 24.0) / columns as f64).floor();
        let labels = label_width(&pixel_ticks(self.height, TALLEST)).ceil();
        let gutter = labels + 33.0;
        let room = slot_width - gutter - 24.0;
        let zoom = (room / self.width as f64).min(TALLEST / self.height as f64);
        let [width, height] =
            [self.width, self.height].map(|side| (side as f64 * zoom).round().max(THINNEST));
        let most_cells = [width, height].map(|side| (1.6 * side) as usize);
        let measured = self.data.iter().filter(|value| value.is_finite()).count() as f64
            / self.data.len() as f64;
        let panels = self
            .panels(Cells::new(self.width, self.height, most_cells).with_values_in(measured), zoom);

        let slot_height = CAPTION_HEIGHT + height + FOOT_HEIGHT;
        let body = panels.len().div_ceil(columns) as f64 * slot_height + 10.0;
        let mut canvas = Canvas::titled(self.title, self.subtitle, body);
        let has_holes = self.data.iter().any(|value| !value.is_finite());
        let hole = Key::patch(theme::HOLE, "hole (no value)").only_if(has_holes);
        canvas.legend([Key::dot(theme::INK, "kept pixel").only_if(!self.kept.is_empty()), hole]);
        let across = pixel_ticks(self.width, width);
        let mut down = pixel_ticks(self.height, height);
        down.iter_mut().for_each(|tick| tick.share = 1.0 - tick.share);
        for (slot, panel) in panels.into_iter().enumerate() {
            let left = theme::MARGIN + (slot % columns) as f64 * slot_width + gutter;
            let top = theme::HEADER + (slot / columns) as f64 * slot_height + CAPTION_HEIGHT;
            let area = Rect { left, top, width, height };
            canvas.picture(panel.pixels, area);
            for [x, y] in panel.dots {
                canvas.dot([area.x(x), area.y(y)], DOT_RADIUS, theme::INK);
            }
            canvas.outline(area, theme::RULE);
            canvas.caption(area, &panel.caption, room + gutter);
            canvas.bottom_axis(area, &across, "column");
            canvas.left_axis(area, &down, "row", labels);
            if let Some(Bar { scale, title }) = panel.bar {
                let (top, width) = (area.bottom() + 58.0, width.max(400.0));
                let bar = Rect { left, top, width, height: 12.0 };
                canvas.colour_bar(bar, scale, &scale.range.ticks(6), &title);
            }
        }
        canvas.encode(format)
    }

    fn pixels(&self) -> usize {
        self.width * self.height
    }

    fn check(&self) -> Result<()> {
        let (pixels, values) = (self.pixels(), self.pixels() * self.channels);
        require(values > 0, "there is no image to plot")?;
        require(self.kept.iter().all(|&i| i < pixels), "a kept pixel lies outside the image")?;
        let complete = self.data.len() == values
            && self.reconstructions.iter().all(|(_, estimate)| estimate.len() == values)
            && [0, pixels, values].contains(&self.std.len());
        require(complete, &format!("a panel does not have the image's {values} values to plot"))?;
        Ok(())
    }

    fn panels(&self, cells: Cells, zoom: f64) -> Vec<Panel> {
        let scale = self.value_scale(cells);
        let picture = |caption, values| self.picture(caption, values, cells, scale);
        let mut panels = vec![picture("Input", self.data)];
        panels.extend(self.reconstructions.iter().map(|&(name, values)| picture(name, values)));
        // The input and two reconstructions fill a row, where they are easiest to compare.
        let kept_slot = if panels.len() == 2 { 1 } else { panels.len() };
        if !self.kept.is_empty() {
            panels.insert(kept_slot, self.kept_panel(cells, zoom));
        }
        if !self.std.is_empty() {
            let std = self.channel_means(cells, self.std.len(), |value| self.std[value]);
            panels.push(self.spread("Uncertainty", "standard deviation", cells, &std));
        }
        if let Some((caption, last)) = self.reconstructions.last().filter(|_| self.shows_error) {
            let error = |value: usize| (last[value] - self.data[value]).abs();
            let errors = self.channel_means(cells, self.data.len(), error);
            let caption = format!("{caption}: error");
            panels.push(self.spread(&caption, "absolute error", cells, &errors));
        }
        panels
    }

    fn value_scale(&self, cells: Cells) -> ColourScale {
        let of = |values: &[f64]| Range::of(values.iter().copied());
        match (self.palette, self.channels) {
            (Palette::Photograph(white), _) => ColourScale::new(Ramp::Grey, of(&[0.0, white])),
            (Palette::Perceptual, 3) => ColourScale::new(Ramp::Grey, of(self.data)),
            (Palette::Perceptual, _) => {
                ColourScale::robust(Ramp::Value, &cells.means(|pixel| self.data[pixel]))
            }
        }
    }

    fn picture(&self, caption: &str, values: &[f64], cells: Cells, scale: ColourScale) -> Panel {
        let plane = |channel: usize| cells.means(|pixel| values[channel * self.pixels() + pixel]);
        let title = match self.channels {
            1 => self.value_label.to_owned(),
            3 => format!("{}, in each of R, G and B", self.value_label),
            channels => format!("{}, first of {channels} channels", self.value_label),
        };
        let pixels = match self.channels {
            3 => cells.mix(&[0, 1, 2].map(plane), scale),
            _ => cells.paint(&plane(0), scale),
        };
        let bar = Some(Bar { scale, title });
        Panel { caption: caption.to_owned(), pixels, bar, dots: Vec::new() }
    }

    /// Each cell's mean over those planes of `count` values that have no hole there.
    fn channel_means(&self, cells: Cells, count: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
        cells.means(|pixel| {
            let values =
                (pixel..count).step_by(self.pixels()).map(&value).filter(|own| !own.is_nan());
            let (sum, planes) =
                values.fold((0.0, 0.0), |(sum, planes), own| (sum + own, planes + 1.0));
            sum / planes
        })
    }

    fn spread(&self, caption: &str, quantity: &str, cells: Cells, values: &[f64]) -> Panel {
        let scale = ColourScale::robust(Ramp::Uncertainty, values);
        let title = format!("{quantity} ({})", self.value_label);
        let (pixels, bar) = (cells.paint(values, scale), Some(Bar { scale, title }));
        Panel { caption: caption.to_owned(), pixels, bar, dots: Vec::new() }
    }

    /// The mask itself, or dots if it is sparse, or its density if the image is cut down.
    fn kept_panel(&self, cells: Cells, zoom: f64) -> Panel {
        let mut marked = vec![false; self.pixels()];
        let mut dots = Vec::new();
        let dotted = self.kept.len() <= MOST_DOTS && zoom < 2.0 * DOT_RADIUS;
        for &pixel in self.kept {
            if dotted {
                let (row, column) = ((pixel / self.width) as f64, (pixel % self.width) as f64);
                let x = (column + 0.5) / self.width as f64;
                dots.push([x, 1.0 - (row + 0.5) / self.height as f64]);
            } else {
                marked[pixel] = true;
            }
        }
        let percent = cells.means(|pixel| match marked[pixel] {
            true => 100.0,
            false if self.data[pixel].is_finite() => 0.0,
            false => f64::NAN,
        });
        let as_density = !dotted && !cells.are_pixels();
        let scale = match as_density {
            true => ColourScale::robust(Ramp::Ink, &percent),
            false => ColourScale::new(Ramp::Ink, Range::of([0.0, 100.0])),
        };
        let bar = as_density.then(|| Bar { scale, title: "pixels kept (%)".to_owned() });
        Panel { caption: "Kept pixels".to_owned(), pixels: cells.paint(&percent, scale), bar, dots }
    }
}

/// Ticks at the centres of pixels, for a side of `pixels` shown `length` long.
fn pixel_ticks(pixels: usize, length: f64) -> Vec<Tick> {
    Range::of([-0.5, pixels as f64 - 0.5]).whole_ticks((length / 60.0) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figure(width: usize, height: usize, data: &[f64]) -> ImageFigure<'_> {
        ImageFigure {
            width,
            height,
            channels: data.len() / (width * height),
            data,
            palette: Palette::Photograph(255.0),
            kept: &[0],
            reconstructions: vec![("estimate", data)],
            ..Default::default()
        }
    }

    #[test]
    fn a_hole_in_one_band_hides_no_other() {
        let data = [1.0, 2.0, f64::NAN, 4.0];
        let means = figure(2, 1, &data).channel_means(Cells::new(2, 1, [2, 1]), 4, |at| data[at]);
        assert_eq!(means, [1.0, 3.0]);
    }

    #[test]
    fn planes_become_colours_and_holes_stand_out() {
        let data = [250.0, f64::NAN, 120.0, f64::NAN, 7.0, f64::NAN];
        let png = figure(2, 1, &data).render(Format::Png).unwrap();
        let pixels = image::load_from_memory(&png).unwrap().into_rgb8();
        assert_eq!(pixels.width(), 1600);
        for colour in [[250, 120, 7], [theme::HOLE.0, theme::HOLE.1, theme::HOLE.2]] {
            assert!(pixels.pixels().filter(|pixel| pixel.0 == colour).count() > 50_000);
        }
    }

    #[test]
    fn any_shape_embeds_its_panels_and_bars_as_pictures() {
        for (width, height) in [(1, 1), (5000, 1), (1, 5000), (90, 70)] {
            let data = vec![1.0; width * height];
            let svg = figure(width, height, &data).render(Format::Svg).unwrap();
            assert_eq!(String::from_utf8(svg).unwrap().matches("data:image/png").count(), 5);
        }
    }
}
