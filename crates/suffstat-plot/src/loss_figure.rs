//! Cost against the number of samples kept, from which to choose a budget.

use crate::axis::{Range, Tick};
use crate::canvas::{Canvas, Point, Rect};
use crate::encode::Format;
use crate::error::Result;
use crate::frame::{Frame, is_finite};
use crate::guides::{Key, gutter, label_width};
use crate::theme;

const PANEL_HEIGHT: f64 = 640.0;

/// Each point is a number of samples kept and a cost; they may come in any order.
#[derive(Default)]
pub struct LossFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// What is counted.
    pub count_label: &'a str,
    /// The cost's name and unit.
    pub cost_label: &'a str,
    /// The costs of subsets.
    pub curve: &'a [[f64; 2]],
    /// A lower bound, against the sum of relaxed weights.
    pub relaxed: &'a [[f64; 2]],
    /// The subset to mark.
    pub chosen: [f64; 2],
}

impl LossFigure<'_> {
    /// The bytes of the figure's file. Points that keep less than one sample are left out.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let [curve, relaxed, chosen] = [self.curve, self.relaxed, &[self.chosen]].map(in_decades);
        let all = || curve.iter().chain(&relaxed).chain(&chosen);
        let across = Range::of(all().map(|point| point[0])).padded(0.02);
        let up = Range::of(all().map(|point| point[1]).chain([0.0])).padded(0.03);
        let (left, top) = (gutter(up), theme::HEADER + 10.0);
        let area =
            Rect { left, top, width: theme::WIDTH - theme::MARGIN - left, height: PANEL_HEIGHT };
        let frame = Frame { area, across, up };
        let pixels =
            |points: &[Point]| points.iter().map(|&point| frame.at(point)).collect::<Vec<_>>();

        let mut canvas = Canvas::titled(self.title, self.subtitle, PANEL_HEIGHT + 90.0);
        canvas.legend([
            Key::line(theme::ESTIMATE, "subsets").only_if(!curve.is_empty()),
            Key::line(theme::DATA, "lower bound from relaxed weights").only_if(!relaxed.is_empty()),
            Key::dot(theme::RESTORED, "chosen").only_if(!chosen.is_empty()),
        ]);
        let (counts, costs) = (count_ticks(across), up.ticks(9));
        canvas.grid(area, &counts, &costs);
        canvas.outline(area, theme::RULE);
        canvas.bottom_axis(area, &counts, &format!("{} (logarithmic)", self.count_label));
        canvas.left_axis(area, &costs, self.cost_label, label_width(&costs));

        for (points, colour) in [(&relaxed, theme::DATA), (&curve, theme::ESTIMATE)] {
            if points.len() > 1 {
                canvas.line(pixels(points), 2.4, colour);
            }
        }
        for dot in frame.scatter(curve.iter().copied(), 200) {
            canvas.dot(dot, 3.2, theme::ESTIMATE);
        }
        for [x, y] in pixels(&chosen) {
            canvas.line([[area.left, y], [x, y], [x, area.bottom()]], 1.0, theme::RESTORED);
            canvas.ringed_dot([x, y], 7.0, theme::RESTORED);
        }
        canvas.encode(format)
    }
}

/// The points that can be drawn, by ascending log₁₀ of the count.
fn in_decades(points: &[[f64; 2]]) -> Vec<Point> {
    let logged = points.iter().map(|&[kept, cost]| [kept.log10(), cost]);
    let mut points: Vec<Point> =
        logged.filter(|point| is_finite(point) && point[0] >= 0.0).collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    points
}

/// Ticks at 1, 2 and 5 times the powers of ten; under one decade, at evenly spaced counts.
fn count_ticks(decades: Range) -> Vec<Tick> {
    let [low, high] = [decades.low, decades.high].map(|end| 10f64.powf(end));
    let counts: Vec<f64> = if high < 10.0 * low {
        let ticks = Range { low, high }.whole_ticks(10);
        ticks.iter().map(|tick| (low + tick.share * (high - low)).round()).collect()
    } else {
        let powers = 0..=decades.high as i32;
        powers.flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power))).collect()
    };
    let tick = |count: f64| Tick { share: decades.share(count.log10()), label: count.to_string() };
    counts.into_iter().filter(|count| (low..=high).contains(count)).map(tick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn count_labels_tell_their_position() {
        for ends in [[1.0, 4050.0], [81.0, 108_000.0], [210.0, 480.0], [2.0, 3.0f64]] {
            let decades = Range::of(ends.map(f64::log10)).padded(0.02);
            let ticks = count_ticks(decades);
            assert!(ticks.len() >= 2, "{ends:?}");
            for Tick { share, label } in ticks {
                let count = f64::from(label.parse::<u32>().unwrap());
                assert!((decades.share(count.log10()) - share).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn the_bound_is_named_only_if_it_is_drawn() {
        let svg = |curve, relaxed| {
            let figure = LossFigure { curve, relaxed, chosen: [1.0, 0.0], ..Default::default() };
            String::from_utf8(figure.render(Format::Svg).unwrap()).unwrap()
        };
        assert!(svg(&[[9.0, 0.0], [2.0, 5.0]], &[[8.5, 0.0], [1.5, 3.0]]).contains("lower bound"));
        assert!(!svg(&[], &[[0.0, 1.0], [2.0, f64::NAN]]).contains("lower bound"));
    }
}
