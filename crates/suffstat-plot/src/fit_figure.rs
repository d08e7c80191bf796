//! A regression: its curve, if it has one coordinate, and its predictions of held-out values.

use crate::axis::Range;
use crate::canvas::{Canvas, Point, Rect};
use crate::encode::Format;
use crate::error::{Result, require};
use crate::frame::{Frame, is_finite};
use crate::guides::{Key, gutter};
use crate::theme;

const MOST_DOTS: usize = 20_000;

/// A mean, and the 95% interval for a reading.
#[derive(Clone, Copy)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The interval's lower end.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
}

/// The fit along its only coordinate.
#[derive(Default)]
pub struct FitCurve<'a> {
    /// The coordinate's name.
    pub x_name: &'a str,
    /// Where the observations lie.
    pub xs: &'a [f64],
    /// The observations.
    pub ys: &'a [f64],
    /// The increasing places at which the fit was evaluated.
    pub grid: &'a [f64],
    /// What it expects there.
    pub fitted: &'a [Estimate],
    /// Places and their labels, such as dates, to mark instead of round numbers.
    pub ticks: &'a [(f64, String)],
}

/// The curve, if there is one, beside a panel of prediction against observation.
#[derive(Default)]
pub struct FitFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// What was observed.
    pub value_name: &'a str,
    /// The fit along its only coordinate.
    pub curve: Option<FitCurve<'a>>,
    /// How the predictions were made.
    pub caption: &'a str,
    /// The observations that were held out.
    pub observed: &'a [f64],
    /// The prediction of each.
    pub predicted: &'a [Estimate],
}

impl FitFigure<'_> {
    /// The bytes of the figure's file. Fails if the slices disagree in length.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        require(
            self.predicted.len() == self.observed.len(),
            "each observation needs one prediction",
        )?;

        let side = if self.curve.is_some() { 500.0 } else { 720.0 };
        let mut canvas = Canvas::titled(self.title, self.subtitle, side + 120.0);
        canvas.legend([
            Key::dot(theme::INK, "data").only_if(self.curve.is_some()),
            Key::line(theme::ESTIMATE, "mean").only_if(self.curve.is_some()),
            Key::patch(theme::BAND, "95% interval for a reading"),
            Key::dot(theme::ESTIMATE, "prediction"),
            Key::line(theme::RESTORED, "prediction = observation"),
        ]);
        let range = Range::of(
            self.observed.iter().copied().chain(self.predicted.iter().map(|one| one.mean)),
        )
        .padded(0.07);
        let free = theme::WIDTH - side;
        let left = if self.curve.is_some() { free - theme::MARGIN } else { free / 2.0 };
        let area = Rect { left, top: theme::HEADER + 40.0, width: side, height: side };
        self.draw_predictions(&mut canvas, Frame { area, across: range, up: range });
        if let Some(curve) = &self.curve {
            let room = Rect { left: 0.0, width: left - gutter(range), ..area };
            self.draw_curve(&mut canvas, curve, room)?;
        }
        canvas.encode(format)
    }

    fn draw_predictions(&self, canvas: &mut Canvas, frame: Frame) {
        let Frame { area, .. } = frame;
        let titles = ["observed", "predicted"].map(|kind| format!("{kind} {}", self.value_name));
        canvas.axes(frame, [&titles[0], &titles[1]], &[]);
        canvas.caption(area, self.caption, area.width);
        let pairs = || self.observed.iter().zip(self.predicted).map(|(&x, y)| [x, y.mean]);
        let mut drawn = std::collections::HashSet::new();
        for (&x, one) in self.observed.iter().zip(self.predicted) {
            let bar =
                [one.lower, one.upper].map(|y| frame.at([x, y.clamp(frame.up.low, frame.up.high)]));
            // Of many bars with nearly the same ends, one shows as much as all.
            let cell = [bar[0][0], bar[0][1] / 6.0, bar[1][1] / 6.0].map(|pixels| pixels as i32);
            if bar.iter().all(is_finite) && drawn.insert(cell) {
                canvas.line(bar, 2.0, theme::BAND);
            }
        }
        for dot in frame.scatter(pairs(), MOST_DOTS) {
            canvas.dot(dot, dot_radius(self.observed.len()), theme::ESTIMATE);
        }
        canvas.line([[area.left, area.bottom()], [area.right(), area.top]], 1.5, theme::RESTORED);
    }

    /// Fills `room` with the panel and its left axis.
    fn draw_curve(&self, canvas: &mut Canvas, curve: &FitCurve, room: Rect) -> Result<()> {
        let FitCurve { x_name, xs, ys, grid, fitted, ticks } = *curve;
        require(xs.len() == ys.len(), "each observation needs one coordinate")?;
        require(
            fitted.len() == grid.len(),
            "the curve needs an estimate at each point of its grid",
        )?;
        let trace = |part: fn(&Estimate) -> f64| {
            grid.iter().zip(fitted).map(move |(&x, one)| [x, part(one)]).filter(is_finite)
        };
        let band = || trace(|one| one.upper).chain(trace(|one| one.lower).rev());

        // As much of the band as leaves the data over half of the panel.
        let data = Range::of(ys.iter().copied().chain(fitted.iter().map(|one| one.mean)));
        let limit = data.padded(0.3);
        let edges = band().map(|[_, edge]| edge.clamp(limit.low, limit.high));
        let up = Range::of(edges.chain([data.low, data.high])).padded(0.05);
        let across = Range::of(xs.iter().chain(grid).copied()).padded(0.012);
        let area = Rect { left: gutter(up), width: room.width - gutter(up), ..room };
        let frame = Frame { area, across, up };

        canvas.axes(frame, [x_name, self.value_name], ticks);
        canvas.caption(area, "Fit", area.width);
        canvas.polygon(
            band().map(|[x, y]| frame.at([x, y.clamp(up.low, up.high)])).collect::<Vec<_>>(),
            theme::BAND,
        );
        let data = xs.iter().zip(ys).map(|(&x, &y)| [x, y]);
        for dot in frame.scatter(data, MOST_DOTS) {
            canvas.dot(dot, dot_radius(xs.len()), theme::INK);
        }
        let line: Vec<Point> = trace(|one| one.mean).map(|point| frame.at(point)).collect();
        canvas.line(line, dot_radius(xs.len()).min(2.4), theme::ESTIMATE);
        Ok(())
    }
}

fn dot_radius(count: usize) -> f64 {
    (12.0 / (count as f64).powf(0.28)).clamp(1.1, 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(observed: &[f64], xs: Option<&[f64]>) -> Result<String> {
        let predicted =
            &Vec::from_iter(observed.iter().map(|&mean| Estimate { mean, lower: 0.0, upper: 3.0 }));
        let curve = xs.map(|xs| FitCurve {
            x_name: "depth",
            xs,
            ys: observed,
            grid: observed,
            fitted: predicted,
            ticks: &[],
        });
        let (title, subtitle, value_name) = ("title", "subtitle", "flow");

        let figure =
            FitFigure { title, subtitle, value_name, curve, caption: "", observed, predicted };
        Ok(String::from_utf8(figure.render(Format::Svg)?).unwrap())
    }

    #[test]
    fn the_curve_is_optional_and_must_match_the_observations() {
        let alone = svg(&[1.0, 2.0], None).unwrap();
        assert!(alone.contains("predicted flow") && !alone.contains("\ndepth\n"));
        assert!(svg(&[1.0, 2.0], Some(&[0.0, 1.0])).unwrap().contains("\ndepth\n"));
        assert!(svg(&[1.0, 2.0], Some(&[0.0])).is_err());
    }
}
