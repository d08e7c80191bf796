//! From a canvas to the bytes of a file.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};
use plotters::prelude::{BitMapBackend, Color, DrawingBackend, IntoFont, RGBColor, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontStyle, FontTransform, register_font};

use crate::canvas::{Anchor, Canvas, Mark, Picture, Point, Rect, Shape, Text};
use crate::error::{self, encoding};
use crate::{font, theme};

/// Each backend has an error type of its own.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Device units to a pixel. The backends take whole numbers, so this is both the supersampling
/// of a PNG and the precision of an SVG.
const FINE: u32 = 3;
const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// The file format of a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Pixels.
    Png,
    /// Vectors, with the font embedded.
    Svg,
}

impl Canvas {
    pub(crate) fn encode(&self, format: Format) -> error::Result<Vec<u8>> {
        let bytes = match format {
            Format::Png => self.rasterise().and_then(|pixels| png(&pixels)),
            Format::Svg => self.svg().map(String::into_bytes),
        };
        bytes.map_err(encoding)
    }

    fn rasterise(&self) -> Result<RgbImage> {
        register_font(FAMILY, FontStyle::Normal, font::BYTES)
            .map_err(|_| "the embedded font is damaged")?;
        let size = (self.width * FINE, self.height * FINE);
        let RGBColor(red, green, blue) = theme::PAPER;
        let mut fine = RgbImage::from_pixel(size.0, size.1, Rgb([red, green, blue]));
        for picture in &self.pictures {
            stretch(picture, &mut fine);
        }
        let mut backend = BitMapBackend::with_buffer(&mut fine, size);
        for Mark { shape, colour } in &self.marks {
            match shape {
                Shape::Line { points, width } => stroke(&mut backend, points, *width, colour)?,
                Shape::Polygon(points) => backend.fill_polygon(path(points), colour)?,
                Shape::Dot { centre, radius } => disc(&mut backend, *centre, *radius, colour)?,
                Shape::Text(text) => letter(&mut backend, text, colour)?,
            }
        }
        drop(backend);
        Ok(image::imageops::thumbnail(&fine, self.width, self.height))
    }

    fn svg(&self) -> Result<String> {
        let Self { width, height, .. } = *self;
        let (fine_width, fine_height) = (width * FINE, height * FINE);
        let font = BASE64_STANDARD.encode(font::BYTES);
        let RGBColor(red, green, blue) = theme::PAPER;
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
             viewBox='0 0 {fine_width} {fine_height}' stroke-linejoin='round' \
             stroke-linecap='round'>\n\
             <style>@font-face{{font-family:'DejaVu Sans';\
             src:url(data:font/ttf;base64,{font})}}</style>\n\
             <rect width='100%' height='100%' fill='rgb({red},{green},{blue})'/>\n"
        );
        for Picture { pixels, area } in &self.pictures {
            let enlarged = area.width >= 2.0 * f64::from(pixels.width());
            let rendering = if enlarged { "pixelated" } else { "auto" };
            let [x, y, width, height] = device_rect(*area);
            writeln!(
                svg,
                "<image x='{x}' y='{y}' width='{width}' height='{height}' \
                 preserveAspectRatio='none' style='image-rendering:{rendering}' \
                 href='data:image/png;base64,{}'/>",
                BASE64_STANDARD.encode(png(pixels)?)
            )?;
        }
        // The backend appends its marks as a nested `svg` element.
        let mut backend = SVGBackend::with_string(&mut svg, (fine_width, fine_height));
        for Mark { shape, colour } in &self.marks {
            match shape {
                Shape::Line { points, width } => {
                    backend.draw_path(path(points), &colour.stroke_width(length(*width)))?;
                }
                Shape::Polygon(points) => backend.fill_polygon(path(points), colour)?,
                Shape::Dot { centre, radius } => disc(&mut backend, *centre, *radius, colour)?,
                Shape::Text(text) => text_element(&mut backend, text, colour)?,
            }
        }
        backend.present()?;
        drop(backend);
        Ok(svg + "</svg>\n")
    }
}

fn png(pixels: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let (compression, filter) = (CompressionType::Default, FilterType::Adaptive);
    pixels.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, compression, filter))?;
    Ok(bytes)
}

fn length(pixels: f64) -> u32 {
    (pixels * f64::from(FINE)).round() as u32
}

fn device(point: Point) -> (i32, i32) {
    point.map(|pixels| (pixels * f64::from(FINE)).round() as i32).into()
}

fn device_rect(area: Rect) -> [u32; 4] {
    [area.left, area.top, area.width, area.height].map(length)
}

fn path(points: &[Point]) -> impl Iterator<Item = (i32, i32)> {
    points.iter().copied().map(device)
}

/// Copies a picture by nearest neighbour, so that large pixels stay square.
fn stretch(Picture { pixels, area }: &Picture, fine: &mut RgbImage) {
    let [left, top, width, height] = device_rect(*area);
    let stretched = RgbImage::from_fn(width, height, |x, y| {
        pixels[(x * pixels.width() / width, y * pixels.height() / height)]
    });
    image::imageops::replace(fine, &stretched, left.into(), top.into());
}

fn disc<B>(backend: &mut B, centre: Point, radius: f64, colour: &RGBColor) -> Result<()>
where
    B: DrawingBackend<ErrorType: 'static>,
{
    Ok(backend.draw_circle(device(centre), length(radius), colour, true)?)
}

/// Draws a line with round joins: the backend's mitres overshoot at the spikes of noisy data.
fn stroke(bitmap: &mut BitMapBackend, line: &[Point], width: f64, colour: &RGBColor) -> Result<()> {
    // A filled polygon includes its boundary, which adds one device unit.
    let radius = (width - 1.0 / f64::from(FINE)) / 2.0;
    for &[[x0, y0], [x1, y1]] in line.array_windows() {
        let span = (x1 - x0).hypot(y1 - y0);
        if span > 0.0 {
            let (dx, dy) = (radius * (y0 - y1) / span, radius * (x1 - x0) / span);
            let sides =
                [[x0 + dx, y0 + dy], [x1 + dx, y1 + dy], [x1 - dx, y1 - dy], [x0 - dx, y0 - dy]];
            bitmap.fill_polygon(path(&sides), colour)?;
        }
    }
    line.iter().try_for_each(|&joint| disc(bitmap, joint, radius, colour))
}

/// Sets a text letter by letter, because the backend drops each letter's side bearing.
fn letter(bitmap: &mut BitMapBackend, text: &Text, colour: &RGBColor) -> Result<()> {
    const HALF_X_HEIGHT: f64 = 0.273;
    let line_height = text.size * font::line_height();
    let mut style = (FAMILY, line_height * f64::from(FINE)).into_font().color(colour);
    if text.anchor == Anchor::Upright {
        style = style.transform(FontTransform::Rotate270);
    }
    // The backend puts the baseline half a line below the position it is given.
    let across = HALF_X_HEIGHT * text.size - line_height / 2.0;
    let mut pen = match text.anchor {
        Anchor::Start => 0.0,
        Anchor::Middle | Anchor::Upright => -font::width(&text.content, text.size) / 2.0,
        Anchor::End => -font::width(&text.content, text.size),
    };
    let [x, y] = text.at;
    for letter in text.content.chars() {
        let along = pen + text.size * font::bearing(letter);
        let at = match text.anchor {
            Anchor::Upright => [x + across, y - along],
            _ => [x + along, y + across],
        };
        bitmap.draw_text(letter.encode_utf8(&mut [0; 4]), &style, device(at))?;
        pen += text.size * font::advance(letter);
    }
    Ok(())
}

fn text_element(svg: &mut SVGBackend, text: &Text, colour: &RGBColor) -> Result<()> {
    /// The backend divides a size by this to get the em.
    const SIZE_PER_EM: f64 = 1.24;
    let (side, turn) = match text.anchor {
        Anchor::Start => (HPos::Left, FontTransform::None),
        Anchor::Middle => (HPos::Center, FontTransform::None),
        Anchor::End => (HPos::Right, FontTransform::None),
        Anchor::Upright => (HPos::Center, FontTransform::Rotate270),
    };
    let font = (FAMILY, text.size * SIZE_PER_EM * f64::from(FINE)).into_font().transform(turn);
    let style = font.color(colour).pos(Pos::new(side, VPos::Center));
    Ok(svg.draw_text(&text.content, &style, device(text.at))?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::TextStyle;

    #[test]
    fn markup_in_a_text_stays_text() {
        let mut canvas = Canvas::new(400.0, 40.0);
        canvas.text("<b>R&D\u{1}温度", [0.0, 20.0], TextStyle::new(14.0, theme::INK), 400.0);
        assert!(canvas.svg().unwrap().contains("&lt;b&gt;R&amp;D 温度"));
    }

    #[test]
    fn marks_cover_pictures_and_have_soft_edges() {
        let mut canvas = Canvas::new(40.0, 40.0);
        let area = Rect { left: 0.0, top: 0.0, width: 40.0, height: 40.0 };
        canvas.line([[0.0, 0.0], [40.0, 40.0]], 3.0, RGBColor(0, 0, 0));
        canvas.picture(RgbImage::from_pixel(1, 1, Rgb([200, 0, 0])), area);
        let pixels = canvas.rasterise().unwrap();
        assert_eq!((pixels[(20, 20)], pixels[(35, 5)]), (Rgb([0, 0, 0]), Rgb([200, 0, 0])));
        assert!(pixels.pixels().any(|pixel| (40..160).contains(&pixel[0])));
    }
}
