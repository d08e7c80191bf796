//! A panel with a range along each side: from data to pixels.

use std::collections::HashSet;

use crate::axis::Range;
use crate::canvas::{Point, Rect};

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub area: Rect,
    pub across: Range,
    pub up: Range,
}

impl Frame {
    /// Where a point lies, in pixels. One outside the ranges lies on the border.
    pub(crate) fn at(self, [x, y]: [f64; 2]) -> Point {
        [self.area.x(self.across.share(x)), self.area.y(self.up.share(y))]
    }

    /// The finite points in pixels, less those that would hide each other: at most `most`.
    pub(crate) fn scatter(self, points: impl Iterator<Item = [f64; 2]>, most: usize) -> Vec<Point> {
        let mut dots: Vec<Point> = points.filter(is_finite).map(|point| self.at(point)).collect();
        let mut cell = 1.0;
        loop {
            let mut taken = HashSet::new();
            dots.retain(|dot| taken.insert(dot.map(|pixels| (pixels / cell) as i32)));
            if dots.len() <= most.max(1) {
                return dots;
            }
            cell *= 1.5;
        }
    }
}

pub(crate) fn is_finite<const N: usize>(point: &[f64; N]) -> bool {
    point.iter().all(|coordinate| coordinate.is_finite())
}

/// The part of a polygon that lies in an area.
pub(crate) fn clip(mut polygon: Vec<Point>, area: Rect) -> Vec<Point> {
    let sides = [
        (0, area.left, 1.0),
        (0, area.right(), -1.0),
        (1, area.top, 1.0),
        (1, area.bottom(), -1.0),
    ];
    for (axis, border, inward) in sides {
        let mut inside = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|point| inward * (point[axis] - border));
            if start >= 0.0 {
                inside.push(from);
            }
            if start * end < 0.0 {
                inside.push([0, 1].map(|k| from[k] + (to[k] - from[k]) * start / (start - end)));
            }
        }
        polygon = inside;
    }
    polygon
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_the_slope_of_an_edge() {
        let area = Rect { left: 0.0, top: 0.0, width: 4.0, height: 9.0 };
        let clipped = clip(vec![[0.0, 0.0], [8.0, 0.0], [0.0, 8.0]], area);
        assert_eq!(clipped, [[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 8.0]]);
    }
}
