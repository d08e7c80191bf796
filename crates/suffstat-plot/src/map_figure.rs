//! A floor plan: walls, and which space is free, solid or unseen.

use image::{Rgb, RgbImage};
use plotters::style::RGBColor;

use crate::axis::Range;
use crate::canvas::{Canvas, Point, Rect};
use crate::encode::Format;
use crate::error::{Result, require};
use crate::frame::{Frame, is_finite};
use crate::guides::{Key, gutter, label_width};
use crate::theme;

/// In pixels.
const MOST_HEIGHT: f64 = 1300.0;
const WALL_WIDTH: f64 = 1.8;
const MOST_SENSORS: usize = 1000;
const MOST_OBSTACLES: usize = 20_000;

/// What is known of one cell of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Occupancy {
    /// Seen, and outside every solid.
    Free,
    /// Seen, and just behind a wall.
    Solid,
    /// Nothing was measured near it.
    Unseen,
}

impl Occupancy {
    fn colour(self) -> RGBColor {
        match self {
            Self::Free => theme::FREE,
            Self::Solid => theme::SOLID,
            Self::Unseen => theme::UNSEEN,
        }
    }
}

/// One panel with equal scales on both axes, filled by a raster of [`Occupancy`].
#[derive(Default)]
pub struct MapFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// Across, and then up.
    pub axis_names: [&'a str; 2],
    /// The lower left, and the upper right.
    pub corners: [[f64; 2]; 2],
    /// The cells in a row.
    pub columns: usize,
    /// Row by row from the top.
    pub cells: &'a [Occupancy],
    /// The points along each wall.
    pub walls: &'a [&'a [[f64; 2]]],
    /// Where the rays began.
    pub sensors: &'a [[f64; 2]],
    /// Hits that the lines leave out.
    pub obstacles: &'a [[f64; 2]],
    /// Places to touch next, best first.
    pub suggestions: &'a [[f64; 2]],
}

impl MapFigure<'_> {
    /// The bytes of the figure's file. Fails unless the cells fill at least one whole row.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let (count, columns) = (self.cells.len(), self.columns);
        require(count > 0 && count.is_multiple_of(columns), "a map's cells must fill its rows")?;
        let frame = self.frame();
        let area = frame.area;
        let mut canvas = Canvas::titled(self.title, self.subtitle, area.height + 76.0);
        canvas.legend([
            Key::line(theme::INK, "wall"),
            Key::patch(theme::FREE, "free"),
            Key::patch(theme::SOLID, "solid"),
            Key::patch(theme::UNSEEN, "unseen"),
            Key::dot(theme::ESTIMATE, "sensor").only_if(!self.sensors.is_empty()),
            Key::dot(theme::OBSTACLE, "point obstacle").only_if(!self.obstacles.is_empty()),
            Key::dot(theme::SUGGESTION, "suggested next").only_if(!self.suggestions.is_empty()),
        ]);
        let pixel = |column: u32, row: u32| {
            let cell = self.cells[row as usize * columns + column as usize];
            let RGBColor(red, green, blue) = cell.colour();
            Rgb([red, green, blue])
        };
        canvas.picture(RgbImage::from_fn(columns as u32, (count / columns) as u32, pixel), area);

        // No grid: its lines would be taken for walls.
        let up = frame.up.ticks((area.height / 70.0) as usize);
        let across = frame.across.ticks((area.width / 90.0) as usize);
        canvas.outline(area, theme::RULE);
        canvas.bottom_axis(area, &across, self.axis_names[0]);
        canvas.left_axis(area, &up, self.axis_names[1], label_width(&up));

        for wall in self.walls {
            canvas.line(path(wall, frame), WALL_WIDTH, theme::INK);
        }
        for dot in frame.scatter(self.obstacles.iter().copied(), MOST_OBSTACLES) {
            canvas.dot(dot, 1.8, theme::OBSTACLE);
        }
        for dot in frame.scatter(self.sensors.iter().copied(), MOST_SENSORS) {
            canvas.dot(dot, 2.2, theme::ESTIMATE);
        }
        for (index, &point) in self.suggestions.iter().enumerate().rev() {
            canvas.numbered_dot(frame.at(point), index + 1);
        }
        canvas.encode(format)
    }

    fn frame(&self) -> Frame {
        let [across, up] = [0, 1].map(|axis| Range::of(self.corners.map(|corner| corner[axis])));
        let aspect = (up.high - up.low) / (across.high - across.low);
        let left = gutter(up) + 10.0;
        let room = theme::WIDTH - theme::MARGIN - left;
        let [width, height] = [room.min(MOST_HEIGHT / aspect), MOST_HEIGHT.min(room * aspect)]
            .map(|side| side.round().max(1.0));
        let left = left + ((room - width) / 2.0).floor();
        Frame { area: Rect { left, top: theme::HEADER + 6.0, width, height }, across, up }
    }
}

/// A wall in pixels, less the points that lie within one of the point before.
fn path(wall: &[[f64; 2]], frame: Frame) -> Vec<Point> {
    let mut path: Vec<_> = wall.iter().copied().filter(is_finite).map(|at| frame.at(at)).collect();
    let end = path.pop();
    path.dedup_by(|next, last| (next[0] - last[0]).hypot(next[1] - last[1]) < 1.0);
    path.extend(end);
    path
}

#[cfg(test)]
mod tests {
    use super::{Occupancy::*, *};

    const CORNERS: [[f64; 2]; 2] = [[5e5, 4e6], [5e5 + 8.0, 4e6 + 2.0]];

    fn map(columns: usize, cells: &[Occupancy]) -> MapFigure<'_> {
        MapFigure { corners: CORNERS, columns, cells, ..Default::default() }
    }

    #[test]
    fn both_axes_have_one_scale() {
        let Rect { width, height, .. } = map(1, &[Free]).frame().area;
        assert!(width > 1000.0 && (width - 4.0 * height).abs() <= 3.0);
    }

    #[test]
    fn degenerate_walls_are_drawn_and_ragged_cells_refused() {
        let walls = [&[][..], &CORNERS[..1], &[[f64::NAN; 2]], &CORNERS];
        let figure = |columns| MapFigure { walls: &walls, ..map(columns, &[Free, Solid, Unseen]) };
        assert!(figure(3).render(Format::Svg).unwrap().starts_with(b"<svg"));
        assert!([0, 2].iter().all(|&columns| figure(columns).render(Format::Svg).is_err()));
    }
}
