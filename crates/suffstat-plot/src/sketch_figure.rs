//! An image beside its edges, with its junctions and corners.

use image::{Rgb, RgbImage};

use crate::axis::Range;
use crate::canvas::{Canvas, Rect};
use crate::encode::Format;
use crate::error::{Result, require};
use crate::guides::Key;
use crate::theme;

/// Of each kind, the strongest are drawn, up to this many.
const MOST_DOTS: usize = 150;
const TALLEST: f64 = 900.0;

/// The image in grey, and its edges.
#[derive(Default)]
pub struct SketchFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// In pixels.
    pub width: usize,
    /// Channel after channel, row by row.
    pub data: &'a [f64],
    /// A strength for each pixel.
    pub edges: &'a [f64],
    /// The pixels to mark as junctions, the strongest first.
    pub junctions: &'a [usize],
    /// Those to mark as corners.
    pub corners: &'a [usize],
}

impl SketchFigure<'_> {
    /// The bytes of the figure's file. Fails if the slices do not make one image.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let count = self.edges.len();
        let fits = count > 0
            && count.is_multiple_of(self.width)
            && !self.data.is_empty()
            && self.data.len().is_multiple_of(count);
        require(fits, "the edges do not have the image's shape")?;
        let (rows, room) = (count / self.width, theme::WIDTH / 2.0 - theme::MARGIN - 12.0);
        let zoom = (room / self.width as f64).min(TALLEST / rows as f64);
        let [width, height] = [self.width, rows].map(|side| (side as f64 * zoom).round().max(8.0));
        let subtitle = "The strongest junctions and corners, by effective variance.";
        let mut canvas = Canvas::titled(self.title, subtitle, height + 70.0);
        let kinds = [
            (self.corners, theme::ESTIMATE, "corner"),
            (self.junctions, theme::RESTORED, "junction"),
        ];
        canvas.legend(kinds.map(|(_, colour, label)| Key::dot(colour, label)));

        let grey: Vec<f64> =
            (0..count).map(|pixel| self.data[pixel..].iter().step_by(count).sum()).collect();
        let (range, strongest) =
            (Range::of(grey.iter().copied()), Range::of(self.edges.iter().copied().chain([0.0])));
        let edge = |pixel: usize| match self.edges[pixel] > 0.0 {
            true => 1.0 - (3.0 * strongest.share(self.edges[pixel])).min(1.0),
            false => 1.0,
        };
        let panels: [(_, &dyn Fn(usize) -> f64); 2] =
            [("Image", &|pixel| range.share(grey[pixel])), ("Edges", &edge)];
        for (slot, (caption, lightness)) in panels.into_iter().enumerate() {
            let left = theme::MARGIN + slot as f64 * (room + 24.0);
            let area = Rect { left, top: theme::HEADER + 40.0, width, height };
            canvas.picture(self.picture(rows, zoom, lightness), area);
            canvas.outline(area, theme::RULE);
            canvas.caption(area, caption, room);
            for (pixels, colour, _) in kinds {
                for pixel in pixels.iter().take(MOST_DOTS) {
                    let [x, y] = [(pixel % self.width, self.width), (pixel / self.width, rows)]
                        .map(|(place, side)| (place as f64 + 0.5) / side as f64);
                    canvas.ringed_dot([area.x(x), area.y(1.0 - y)], 4.0, colour);
                }
            }
        }
        canvas.encode(format)
    }

    /// Where pixels must be merged, the darkest stands for them, so that thin lines survive.
    fn picture(&self, rows: usize, zoom: f64, lightness: &dyn Fn(usize) -> f64) -> RgbImage {
        let side = (zoom.recip() as usize).max(1);
        RgbImage::from_fn(self.width.div_ceil(side) as u32, rows.div_ceil(side) as u32, |x, y| {
            let span = |start: u32, end: usize| {
                start as usize * side..end.min((start as usize + 1) * side)
            };
            let pixels = span(y, rows)
                .flat_map(|row| span(x, self.width).map(move |column| row * self.width + column));
            Rgb([(255.0 * pixels.map(lightness).fold(1.0, f64::min)) as u8; 3])
        })
    }
}
