//! A regression: its curve, if it has one coordinate, and its leave-one-out predictions.

use crate::axis::Range;
use crate::canvas::{Canvas, Point, Rect};
use crate::encode::Format;
use crate::error::{Result, require};
use crate::frame::{Frame, is_finite};
use crate::guides::{LegendEntry, Symbol, gutter};
use crate::theme;
use crate::theme::BAND_STDS;

const MOST_DOTS: usize = 20_000;

/// The fit along its only coordinate.
#[must_use]
pub struct FitCurve<'a> {
    x_name: &'a str,
    xs: &'a [f64],
    grid: &'a [f64],
    mean: &'a [f64],
    std: &'a [f64],
    ticks: &'a [(f64, String)],
}

impl<'a> FitCurve<'a> {
    /// The observations lie at `xs`; `mean` and `std` were evaluated on the increasing `grid`.
    pub fn new(
        x_name: &'a str,
        xs: &'a [f64],
        grid: &'a [f64],
        mean: &'a [f64],
        std: &'a [f64],
    ) -> Self {
        Self { x_name, xs, grid, mean, std, ticks: &[] }
    }

    /// Places and their labels, such as dates, to mark instead of round numbers.
    pub fn ticks(self, ticks: &'a [(f64, String)]) -> Self {
        Self { ticks, ..self }
    }
}

/// The curve, if there is one, beside a panel of prediction against observation.
#[must_use]
pub struct FitFigure<'a> {
    title: &'a str,
    subtitle: &'a str,
    value_name: &'a str,
    curve: Option<FitCurve<'a>>,
    observed: &'a [f64],
    predicted: &'a [f64],
    predicted_std: &'a [f64],
}

impl<'a> FitFigure<'a> {
    /// A figure of each observation against its prediction from all the others.
    pub fn new(
        value_name: &'a str,
        observed: &'a [f64],
        predicted: &'a [f64],
        predicted_std: &'a [f64],
    ) -> Self {
        Self {
            title: "",
            subtitle: "",
            value_name,
            curve: None,
            observed,
            predicted,
            predicted_std,
        }
    }

    /// The heading.
    pub fn title(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    /// A line under the heading.
    pub fn subtitle(self, subtitle: &'a str) -> Self {
        Self { subtitle, ..self }
    }

    /// The fit along its only coordinate.
    pub fn curve(self, curve: Option<FitCurve<'a>>) -> Self {
        Self { curve, ..self }
    }

    /// The bytes of the figure's file. Fails if the slices disagree in length.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let count = self.observed.len();
        let matched = self.predicted.len() == count && self.predicted_std.len() == count;
        require(matched, "each observation needs one prediction and one std")?;

        let side = if self.curve.is_some() { 500.0 } else { 720.0 };
        let mut canvas = Canvas::titled(self.title, self.subtitle, side + 120.0);
        canvas.legend(self.legend());
        let range = Range::of(self.observed.iter().chain(self.predicted).copied()).padded(0.07);
        let free = theme::WIDTH - side;
        let left = if self.curve.is_some() { free - theme::MARGIN } else { free / 2.0 };
        let area = Rect { left, top: theme::HEADER + 40.0, width: side, height: side };
        self.draw_predictions(&mut canvas, Frame { area, across: range, up: range });
        if let Some(curve) = &self.curve {
            self.draw_curve(
                &mut canvas,
                curve,
                Rect { left: 0.0, width: left - gutter(range), ..area },
            )?;
        }
        canvas.encode(format)
    }

    fn legend(&self) -> impl Iterator<Item = LegendEntry> {
        let entry = |symbol, colour, label| LegendEntry { symbol, colour, label };
        let curve =
            [entry(Symbol::Dot, theme::INK, "data"), entry(Symbol::Line, theme::ESTIMATE, "mean")];
        self.curve.is_some().then_some(curve).into_iter().flatten().chain([
            entry(Symbol::Patch, theme::BAND, "95% interval"),
            entry(Symbol::Dot, theme::ESTIMATE, "prediction"),
            entry(Symbol::Line, theme::RESTORED, "prediction = observation"),
        ])
    }

    fn dot_radius(&self) -> f64 {
        (12.0 / (self.observed.len() as f64).powf(0.28)).clamp(1.1, 4.0)
    }

    fn draw_predictions(&self, canvas: &mut Canvas, frame: Frame) {
        let Frame { area, .. } = frame;
        let titles = ["observed", "predicted"].map(|kind| format!("{kind} {}", self.value_name));
        canvas.axes(frame, [&titles[0], &titles[1]]);
        canvas.caption(area, "Each value predicted from the others (leave-one-out)", area.width);
        let pairs = || self.observed.iter().zip(self.predicted).map(|(&x, &y)| [x, y]);
        let mut drawn = std::collections::HashSet::new();
        for ([x, y], std) in pairs().zip(self.predicted_std) {
            let bar = [-BAND_STDS, BAND_STDS].map(|stds| frame.at([x, y + stds * std]));
            // Of many bars with nearly the same ends, one shows as much as all.
            let cell = [bar[0][0], bar[0][1] / 6.0, bar[1][1] / 6.0].map(|pixels| pixels as i32);
            if bar.iter().all(is_finite) && drawn.insert(cell) {
                canvas.line(bar, 2.0, theme::BAND);
            }
        }
        for dot in frame.scatter(pairs(), MOST_DOTS) {
            canvas.dot(dot, self.dot_radius(), theme::ESTIMATE);
        }
        canvas.line([[area.left, area.bottom()], [area.right(), area.top]], 1.5, theme::RESTORED);
    }

    /// Fills `room` with the panel and its left axis.
    fn draw_curve(&self, canvas: &mut Canvas, curve: &FitCurve, room: Rect) -> Result<()> {
        let FitCurve { x_name, xs, grid, mean, std, ticks } = *curve;
        require(xs.len() == self.observed.len(), "each observation needs one coordinate")?;
        let matched = mean.len() == grid.len() && std.len() == grid.len();
        require(matched, "the curve needs a mean and a std at each point of its grid")?;
        let offset = |stds: f64| {
            (0..grid.len()).map(move |k| [grid[k], mean[k] + stds * std[k]]).filter(is_finite)
        };
        let band = || offset(BAND_STDS).chain(offset(-BAND_STDS).rev());

        // As much of the band as leaves the data over half of the panel.
        let data = Range::of(self.observed.iter().chain(mean).copied());
        let limit = data.padded(0.3);
        let edges = band().map(|[_, edge]| edge.clamp(limit.low, limit.high));
        let up = Range::of(edges.chain([data.low, data.high])).padded(0.05);
        let across = Range::of(xs.iter().chain(grid).copied()).padded(0.012);
        let area = Rect { left: gutter(up), width: room.width - gutter(up), ..room };
        let frame = Frame { area, across, up };

        canvas.labelled_axes(frame, [x_name, self.value_name], ticks);
        canvas.caption(area, "Fit", area.width);
        canvas.polygon(band().map(|edge| frame.at(edge)).collect::<Vec<_>>(), theme::BAND);
        let data = xs.iter().zip(self.observed).map(|(&x, &y)| [x, y]);
        for dot in frame.scatter(data, MOST_DOTS) {
            canvas.dot(dot, self.dot_radius(), theme::INK);
        }
        let line: Vec<Point> = offset(0.0).map(|point| frame.at(point)).collect();
        canvas.line(line, 2.4, theme::ESTIMATE);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(observed: &[f64], xs: Option<&[f64]>) -> Result<String> {
        let curve =
            xs.map(|xs| FitCurve { x_name: "depth", xs, grid: xs, mean: xs, std: xs, ticks: &[] });
        let (title, subtitle, value_name) = ("title", "subtitle", "flow");
        let (predicted, predicted_std) = (observed, observed);
        let figure =
            FitFigure { title, subtitle, value_name, curve, observed, predicted, predicted_std };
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
