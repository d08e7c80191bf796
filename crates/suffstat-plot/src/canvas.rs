//! A drawing as a list of marks, in pixels of the finished figure from its top left corner.

use image::RgbImage;
use plotters::style::RGBColor;

use crate::font;

pub(crate) type Point = [f64; 2];

#[derive(Clone, Copy)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub(crate) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.top + self.height
    }

    /// The abscissa at this share of the way from the left.
    pub(crate) fn x(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    /// The ordinate at this share of the way from the bottom.
    pub(crate) fn y(self, share: f64) -> f64 {
        self.bottom() - share * self.height
    }

    fn corners(self) -> [Point; 4] {
        let (right, bottom) = (self.right(), self.bottom());
        [[self.left, self.top], [right, self.top], [right, bottom], [self.left, bottom]]
    }
}

/// Which part of a text lies at its position. Across the line it is always centred.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that reads upward.
    Upright,
}

pub(crate) struct Text {
    pub content: String,
    pub at: Point,
    pub anchor: Anchor,
    /// The em, in pixels.
    pub size: f64,
}

pub(crate) enum Shape {
    Line { points: Vec<Point>, width: f64 },
    Polygon(Vec<Point>),
    Dot { centre: Point, radius: f64 },
    Text(Text),
}

pub(crate) struct Mark {
    pub shape: Shape,
    pub colour: RGBColor,
}

/// Pixels stretched over an area.
pub(crate) struct Picture {
    pub pixels: RgbImage,
    pub area: Rect,
}

/// Later marks cover earlier ones, and all marks cover the pictures.
pub(crate) struct Canvas {
    pub width: u32,
    pub height: u32,
    pub pictures: Vec<Picture>,
    pub marks: Vec<Mark>,
}

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        let (width, height) = (width.ceil() as u32, height.ceil() as u32);
        Self { width, height, pictures: Vec::new(), marks: Vec::new() }
    }

    pub(crate) fn picture(&mut self, pixels: RgbImage, area: Rect) {
        self.pictures.push(Picture { pixels, area });
    }

    pub(crate) fn line(&mut self, points: impl Into<Vec<Point>>, width: f64, colour: RGBColor) {
        self.marks.push(Mark { shape: Shape::Line { points: points.into(), width }, colour });
    }

    pub(crate) fn polygon(&mut self, points: impl Into<Vec<Point>>, colour: RGBColor) {
        self.marks.push(Mark { shape: Shape::Polygon(points.into()), colour });
    }

    pub(crate) fn dot(&mut self, centre: Point, radius: f64, colour: RGBColor) {
        self.marks.push(Mark { shape: Shape::Dot { centre, radius }, colour });
    }

    pub(crate) fn fill(&mut self, area: Rect, colour: RGBColor) {
        self.polygon(area.corners(), colour);
    }

    pub(crate) fn outline(&mut self, area: Rect, colour: RGBColor) {
        let [a, b, c, d] = area.corners();
        self.line([a, b, c, d, a], 1.0, colour);
    }

    /// Writes one line of text, shortened to `room` pixels.
    pub(crate) fn text(&mut self, text: &str, at: Point, style: TextStyle, room: f64) {
        let TextStyle { size, colour, anchor } = style;
        // XML cannot hold these two or most control characters, and a line has no use for the rest.
        let is_unfit =
            |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
        let content = font::shorten(&text.replace(is_unfit, " "), size, room);
        self.marks.push(Mark { shape: Shape::Text(Text { content, at, anchor, size }), colour });
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    pub size: f64,
    pub colour: RGBColor,
    pub anchor: Anchor,
}

impl TextStyle {
    pub(crate) const fn new(size: f64, colour: RGBColor) -> Self {
        Self { size, colour, anchor: Anchor::Start }
    }

    pub(crate) const fn anchored(self, anchor: Anchor) -> Self {
        Self { anchor, ..self }
    }
}
