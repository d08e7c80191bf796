//! Contours in the plane, their uncertainty and the points they were fitted to.

use plotters::style::RGBColor;

use crate::axis::Range;
use crate::canvas::{Canvas, Point, Rect};
use crate::colour_scale::Ramp;
use crate::encode::Format;
use crate::error::{Result, require};
use crate::frame::{Frame, clip, is_finite};
use crate::guides::{Key, gutter};
use crate::std_scale::StdScale;
use crate::theme;

const MOST_DOTS: usize = 20_000;
/// More input points than this would bury the band, so they go under it.
const SPARSE: usize = 1500;
const NORMAL_LENGTH: f64 = 16.0;

/// One contour; a closed one ends on its first point. Each slice has a value for every point.
pub struct ContourLine<'a> {
    /// In their order along it.
    pub points: &'a [[f64; 2]],
    /// They set its colour.
    pub stds: &'a [f64],
    /// Of its 95% band, along the normal.
    pub half_widths: &'a [f64],
}

/// One panel with equal scales on both axes.
#[derive(Default)]
pub struct ContourFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// Across, and then up.
    pub axis_names: [&'a str; 2],
    /// The curves.
    pub contours: Vec<ContourLine<'a>>,
    /// All of the input.
    pub points: &'a [[f64; 2]],
    /// The points that the contours rest on.
    pub kept: &'a [[f64; 2]],
    /// None, or one for each kept point; zero or NaN where it has none.
    pub kept_normals: &'a [[f64; 2]],
    /// Hits that the lines leave out.
    pub obstacles: &'a [[f64; 2]],
    /// Places to touch next, best first.
    pub suggestions: &'a [[f64; 2]],
}

/// A point of a contour, in pixels.
struct Station {
    at: Point,
    half_width: f64,
    std: f64,
}

impl ContourFigure<'_> {
    /// The bytes of the figure's file. Fails if the slices disagree in length.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        for ContourLine { points, stds, half_widths } in &self.contours {
            let matched = stds.len() == points.len() && half_widths.len() == points.len();
            require(matched, "a contour needs a std and a half width at each point")?;
        }
        let normals = self.kept_normals.len();
        require([0, self.kept.len()].contains(&normals), "each kept point needs one normal")?;

        let frame = self.frame();
        let area = frame.area;
        let mut canvas = Canvas::titled(self.title, self.subtitle, area.height + 168.0);
        canvas.legend(self.legend());
        canvas.axes(frame, self.axis_names, &[]);

        let lines: Vec<_> = self.contours.iter().map(|line| line.stations(frame)).collect();
        let input = frame.scatter(self.points.iter().copied(), MOST_DOTS);
        let (under, over) = input.split_at(if input.len() > SPARSE { input.len() } else { 0 });
        under.iter().for_each(|&dot| canvas.dot(dot, 1.2, theme::RULE));
        lines.iter().for_each(|line| draw_band(&mut canvas, line, area));
        over.iter().for_each(|&dot| canvas.dot(dot, 2.2, theme::DATA));

        let stds: Vec<f64> = self.contours.iter().flat_map(|line| line.stds).copied().collect();
        let scale = StdScale::new(Ramp::Curve, &stds);
        lines.iter().for_each(|line| draw_curve(&mut canvas, line, scale));
        self.draw_markers(&mut canvas, frame);
        if stds.is_empty() {
            canvas.notice(area, "There is no contour to show.");
        } else {
            scale.draw(&mut canvas, area.x(0.5), area.bottom() + 76.0);
        }
        canvas.encode(format)
    }

    fn frame(&self) -> Frame {
        let [across, up] = [0, 1].map(|axis| {
            let curves = self.contours.iter().flat_map(|line| line.points);
            let all = curves
                .chain(self.points)
                .chain(self.kept)
                .chain(self.obstacles)
                .chain(self.suggestions);
            Range::of(all.map(|point| point[axis]))
        });
        let length = |range: Range| range.high - range.low;
        // Room for the band, but not so much that a wild one shrinks the contour to nothing.
        let size = length(across).max(length(up));
        let widths = self.contours.iter().flat_map(|line| line.half_widths).copied();
        let margin = widths.fold(0.0, f64::max).min(0.08 * size) + 0.04 * size;
        let [wide, high] = [across, up].map(|range| length(range) + 2.0 * margin);
        let around = |range: Range, length: f64| {
            Range::of([-0.5, 0.5].map(|side| range.low.midpoint(range.high) + side * length))
        };
        let left = gutter(around(up, high)) + 10.0;
        let width = theme::WIDTH - theme::MARGIN - left;
        let height = (width * high / wide).clamp(320.0, 860.0).round();
        let pixel = (wide / width).max(high / height);
        Frame {
            area: Rect { left, top: theme::HEADER + 6.0, width, height },
            across: around(across, pixel * width),
            up: around(up, pixel * height),
        }
    }

    fn legend(&self) -> [Key; 7] {
        let [red, green, blue] = Ramp::Curve.at(0.35).0;
        [
            Key::line(RGBColor(red, green, blue), "contour").only_if(!self.contours.is_empty()),
            Key::patch(theme::BAND, "95% interval").only_if(!self.contours.is_empty()),
            Key::dot(theme::DATA, "input").only_if(!self.points.is_empty()),
            Key::dot(theme::INK, "kept").only_if(!self.kept.is_empty()),
            Key::line(theme::MUTED, "normal").only_if(!self.kept_normals.is_empty()),
            Key::dot(theme::OBSTACLE, "point obstacle").only_if(!self.obstacles.is_empty()),
            Key::dot(theme::SUGGESTION, "suggested next").only_if(!self.suggestions.is_empty()),
        ]
    }

    fn draw_markers(&self, canvas: &mut Canvas, frame: Frame) {
        for (&point, &[dx, dy]) in self.kept.iter().zip(self.kept_normals) {
            let ([x, y], stretch) = (frame.at(point), NORMAL_LENGTH / dx.hypot(dy));
            let tip = [x + stretch * dx, y - stretch * dy];
            if is_finite(&tip) {
                canvas.line([[x, y], tip], 1.4, theme::MUTED);
            }
        }
        for dot in frame.scatter(self.kept.iter().copied(), MOST_DOTS) {
            if self.kept.len() > 150 {
                canvas.dot(dot, 1.4, theme::INK);
            } else {
                canvas.ringed_dot(dot, 4.0, theme::INK);
            }
        }
        for dot in frame.scatter(self.obstacles.iter().copied(), MOST_DOTS) {
            canvas.dot(dot, 3.0, theme::OBSTACLE);
        }
        for (index, &point) in self.suggestions.iter().enumerate().rev() {
            canvas.numbered_dot(frame.at(point), index + 1);
        }
    }
}

impl ContourLine<'_> {
    /// The ends, and the points between that are far enough apart to give a direction.
    fn stations(&self, frame: Frame) -> Vec<Station> {
        let pixel = (frame.across.high - frame.across.low) / frame.area.width;
        let mut stations: Vec<Station> = Vec::new();
        for (index, point) in self.points.iter().enumerate().filter(|(_, p)| is_finite(p)) {
            let at = frame.at(*point);
            let apart = |last: &Station| (at[0] - last.at[0]).hypot(at[1] - last.at[1]) >= 1.5;
            if stations.last().is_none_or(apart) || index + 1 == self.points.len() {
                let half_width = (self.half_widths[index] / pixel).min(theme::WIDTH);
                stations.push(Station { at, half_width, std: self.stds[index] });
            }
        }
        stations
    }
}

/// In short overlapping pieces: one outline would cross itself at tight bends, and pieces that
/// only touch show seams.
fn draw_band(canvas: &mut Canvas, line: &[Station], area: Rect) {
    let [first, .., last] = line else { return };
    let (closed, end) = (first.at == last.at, line.len() - 1);
    let edges = line.iter().enumerate().map(|(index, &Station { at: [x, y], half_width, .. })| {
        let (before, after) = if closed && index % end == 0 {
            (line[end - 1].at, line[1].at)
        } else {
            (line[index.saturating_sub(1)].at, line[end.min(index + 1)].at)
        };
        let (dx, dy) = (after[0] - before[0], after[1] - before[1]);
        let stretch = half_width / dx.hypot(dy);
        [stretch, -stretch].map(|stretch| [x - stretch * dy, y + stretch * dx])
    });
    let mut edges: Vec<[Point; 2]> = edges.filter(|[left, _]| is_finite(left)).collect();
    edges.extend(edges.get(1).copied().filter(|_| closed));
    for piece in edges.windows(edges.len().clamp(2, 3)) {
        let outline =
            piece.iter().map(|edge| edge[0]).chain(piece.iter().rev().map(|edge| edge[1]));
        canvas.polygon(clip(outline.collect(), area), theme::BAND);
    }
}

/// One path for each run of segments of the same colour.
fn draw_curve(canvas: &mut Canvas, line: &[Station], scale: StdScale) {
    let colour = |[from, to]: &[Station; 2]| scale.colour(from.std.midpoint(to.std));
    let segments: Vec<&[Station; 2]> = line.array_windows().collect();
    for run in segments.chunk_by(|a, b| colour(a) == colour(b)) {
        let path = [run[0][0].at].into_iter().chain(run.iter().map(|[_, to]| to.at));
        let [red, green, blue] = colour(run[0]);
        canvas.line(path.collect::<Vec<_>>(), 3.0, RGBColor(red, green, blue));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figure<'a>(points: &'a [[f64; 2]], stds: &'a [f64]) -> ContourFigure<'a> {
        let contours = vec![ContourLine { points, stds, half_widths: stds }];
        ContourFigure {
            axis_names: ["x", "y"],
            contours,
            points,
            kept: points,
            ..Default::default()
        }
    }

    #[test]
    fn a_square_far_from_the_origin_is_a_square_vector_path() {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
        let corners = corners.map(|[x, y]| [x + 5e5, y + 4e6]);
        let figure = figure(&corners, &[0.01; 5]);
        let [a, b, c, ..] = corners.map(|corner| figure.frame().at(corner));
        assert!(b[0] - a[0] > 500.0 && ((b[0] - a[0]) - (b[1] - c[1])).abs() < 1e-3);
        let svg = String::from_utf8(figure.render(Format::Svg).unwrap()).unwrap();
        assert!(svg.lines().any(|l| l.starts_with("<polyline") && l.matches(',').count() == 5));
    }

    #[test]
    fn degenerate_contours_are_drawn_and_ragged_ones_refused() {
        for points in [&[][..], &[[1.0, 1.0]], &[[0.0, 0.0]; 2], &[[0.0, 0.0], [1.0, 0.0]]] {
            for std in [0.0, f64::INFINITY, f64::NAN] {
                figure(points, &vec![std; points.len()]).render(Format::Svg).unwrap();
            }
        }
        assert!(figure(&[[0.0, 0.0]], &[]).render(Format::Svg).is_err());
    }
}
