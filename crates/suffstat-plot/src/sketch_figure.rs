//! An image beside its edges, with its keypoints.

use image::{Rgb, RgbImage};

use crate::axis::Range;
use crate::canvas::{Canvas, Rect};
use crate::encode::Format;
use crate::error::{Result, require};
use crate::guides::Key;
use crate::theme;

/// The strongest are drawn, up to this many.
const MOST_DOTS: usize = 200;
const TALLEST: f64 = 900.0;

/// A keypoint to draw.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// In pixels, from 0 at the centre of the first.
    pub row: f64,
    /// Likewise.
    pub column: f64,
    /// Its place among the figure's `kinds`.
    pub kind: usize,
}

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
    /// What the kinds of mark are called.
    pub kinds: [&'static str; 3],
    /// The strongest first.
    pub marks: &'a [Mark],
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
        require(
            self.marks.iter().all(|mark| mark.kind < self.kinds.len()),
            "a mark is of no known kind",
        )?;
        let marks = &self.marks[..self.marks.len().min(MOST_DOTS)];
        let subtitle =
            format!("The {} keypoint(s) that tell most about their own position.", marks.len());
        let mut canvas = Canvas::titled(self.title, &subtitle, height + 70.0);
        let colours = [theme::RESTORED, theme::ESTIMATE, theme::MUTED];
        canvas.legend([0, 1, 2].map(|kind| Key::dot(colours[kind], self.kinds[kind])));

        let grey: Vec<f64> =
            (0..count).map(|pixel| self.data[pixel..].iter().step_by(count).sum()).collect();
        let (range, strongest) = (bulk(&grey), Range::of(self.edges.iter().copied().chain([0.0])));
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
            for mark in marks.iter().rev() {
                let [x, y] = [(mark.column, self.width), (mark.row, rows)]
                    .map(|(place, side)| (place + 0.5) / side as f64);
                canvas.ringed_dot([area.x(x), area.y(1.0 - y)], 4.0, colours[mark.kind]);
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

/// The range of all but the darkest and brightest thousandth, so that a hot pixel does not black out the rest.
fn bulk(values: &[f64]) -> Range {
    let mut valid: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    valid.sort_unstable_by(f64::total_cmp);
    let inner = &valid[valid.len() / 1000..valid.len() - valid.len() / 1000];
    Range::of(if inner.first() < inner.last() { inner } else { &valid }.iter().copied())
}
