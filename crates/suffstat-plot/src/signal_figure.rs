//! A signal, the samples kept from it and what they reconstruct, in stacked panels.

use plotters::style::RGBColor;

use crate::axis::Range;
use crate::canvas::{Anchor, Canvas, Point, Rect, TextStyle};
use crate::encode::Format;
use crate::envelope::{Column, stretches};
use crate::error::{Result, require};
use crate::guides::{Key, label_width};
use crate::theme;
use crate::theme::BAND_STDS;

/// More dots than this would bury the curves, so only the strip shows the kept samples.
const MOST_DOTS: usize = 1200;

const CAPTION_HEIGHT: f64 = 46.0;
const STRIP_HEIGHT: f64 = 22.0;

/// One channel. Each slice has a value for every sample, in the data's units; NaN is a gap.
#[derive(Default)]
pub struct SignalChannel<'a> {
    /// What it is called.
    pub name: &'a str,
    /// The input.
    pub data: &'a [f64],
    /// The posterior mean under the prior's couplings.
    pub with_prior: Option<&'a [f64]>,
    /// The standard deviation around that mean, or else around the restoration.
    pub std: Option<&'a [f64]>,
    /// The restoration from the kept samples alone.
    pub kept_only: &'a [f64],
    /// The samples to mark in its panels, if not all the figure's kept ones.
    pub marked: Option<&'a [usize]>,
}

/// A panel for each reconstruction of each channel, over a strip that marks the kept samples.
#[derive(Default)]
pub struct SignalFigure<'a> {
    /// The heading.
    pub title: &'a str,
    /// A line under the heading.
    pub subtitle: &'a str,
    /// What the times are called.
    pub time_label: &'a str,
    /// The increasing times of the samples.
    pub times: &'a [f64],
    /// The channels, of which the first eight are shown.
    pub channels: Vec<SignalChannel<'a>>,
    /// Indices of the kept samples.
    pub kept: &'a [usize],
    /// Times and their labels, such as round dates, to mark instead of round numbers.
    pub ticks: &'a [(f64, String)],
    /// What the curve and the marked samples are.
    pub subject: SignalSubject,
}

/// What a [`SignalFigure`] shows beside the data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SignalSubject {
    /// Kept samples, and what they restore.
    #[default]
    Kept,
    /// Features, and the segments between them.
    Segments,
    /// Holes, and what fills them.
    Filled,
}

/// What a subject's parts are called.
struct Words {
    caption: &'static str,
    curve: &'static str,
    dot: &'static str,
    strip: &'static str,
}

impl SignalSubject {
    fn words(self) -> Words {
        let [caption, curve, dot, strip] = match self {
            Self::Kept => {
                ["Restored from the kept samples alone", "restoration", "kept sample", "kept"]
            }
            Self::Segments => ["Trend and seasons", "trend", "feature", "found"],
            Self::Filled => ["Measured and filled", "filled", "", "holes"],
        };
        Words { caption, curve, dot, strip }
    }
}

struct Panel<'a> {
    channel: &'a SignalChannel<'a>,
    caption: &'static str,
    curve: &'a [f64],
    std: Option<&'a [f64]>,
    colour: RGBColor,
    range: Range,
}

impl SignalChannel<'_> {
    fn panels(&self, caption: &'static str) -> impl Iterator<Item = Panel<'_>> {
        let range = self.range();
        let restored = Panel {
            channel: self,
            caption,
            curve: self.kept_only,
            std: self.std.filter(|_| self.with_prior.is_none()),
            colour: theme::RESTORED,
            range,
        };
        let with_prior = self.with_prior.map(|curve| Panel {
            caption: "Reconstructed with the prior's couplings",
            curve,
            std: self.std,
            colour: theme::ESTIMATE,
            ..restored
        });
        with_prior.into_iter().chain([restored])
    }

    /// Holds the curves, and as much of the band as leaves them over half of the panel.
    fn range(&self) -> Range {
        let mean = self.with_prior.unwrap_or(self.kept_only);
        let curves = Range::of(self.data.iter().chain(self.kept_only).chain(mean).copied());
        let limit = curves.padded(0.3);
        let band = [-BAND_STDS, BAND_STDS]
            .into_iter()
            .flat_map(|stds| offset(mean, self.std.unwrap_or_default(), stds))
            .map(|edge| edge.clamp(limit.low, limit.high));
        Range::of(band.chain([curves.low, curves.high])).padded(0.05)
    }
}

fn offset(mean: &[f64], std: &[f64], stds: f64) -> impl Iterator<Item = f64> {
    mean.iter().zip(std).map(move |(mean, std)| mean + stds * std)
}

impl SignalFigure<'_> {
    /// No more are shown.
    pub const MOST_CHANNELS: usize = 8;

    /// The bytes of the figure's file. Fails if the slices disagree in length.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        self.check()?;
        let shown = &self.channels[..self.channels.len().min(Self::MOST_CHANNELS)];
        let panels: Vec<Panel> =
            shown.iter().flat_map(|channel| channel.panels(self.subject.words().caption)).collect();
        let height = (600.0 / panels.len() as f64).clamp(170.0, 460.0).round();
        let body = panels.len() as f64 * (height + CAPTION_HEIGHT) + STRIP_HEIGHT + 84.0;
        let mut canvas = Canvas::titled(self.title, self.subtitle, body);
        canvas.legend(self.legend(&panels));
        if shown.len() < self.channels.len() {
            let note = format!("{} of {} channels", shown.len(), self.channels.len());
            let style = TextStyle::new(theme::LABEL_SIZE, theme::MUTED).anchored(Anchor::End);
            canvas.text(&note, [theme::WIDTH - theme::MARGIN, theme::HEADER - 22.0], style, 400.0);
        }

        let value_ticks = |panel: &Panel| panel.range.ticks(if height > 200.0 { 7 } else { 5 });
        let labels = panels.iter().map(|p| label_width(&value_ticks(p))).fold(0.0, f64::max);
        let left = (theme::MARGIN + labels + 33.0).round();
        let width = theme::WIDTH - theme::MARGIN - left;
        let mut area = Rect { left, top: theme::HEADER - height, width, height };
        let span = Range::of(self.times.iter().copied()).padded(0.008);
        let xs: Vec<f64> = self.times.iter().map(|&time| area.x(span.share(time))).collect();
        let time_ticks = match self.ticks {
            [] if self.times.iter().all(|time| time.fract() == 0.0) => span.whole_ticks(12),
            [] => span.ticks(12),
            labels => span.ticks_at(labels),
        };

        for panel in &panels {
            area.top += height + CAPTION_HEIGHT;
            let ticks = value_ticks(panel);
            canvas.grid(area, &time_ticks, &ticks);
            panel.draw(&mut canvas, area, &xs, self.dots(panel.channel));
            canvas.outline(area, theme::RULE);
            canvas.caption(area, panel.caption, width);
            canvas.left_axis(area, &ticks, panel.channel.name, labels);
        }
        let strip = Rect { top: area.bottom() + 12.0, height: STRIP_HEIGHT, ..area };
        self.draw_strip(&mut canvas, strip, &xs);
        canvas.bottom_axis(strip, &time_ticks, self.time_label);
        canvas.encode(format)
    }

    fn check(&self) -> Result<()> {
        let samples = self.times.len();
        require(samples > 0 && !self.channels.is_empty(), "there is no signal to plot")?;
        require(self.kept.iter().all(|&i| i < samples), "a kept sample lies outside the signal")?;
        for SignalChannel { name, data, with_prior, std, kept_only, marked } in &self.channels {
            require(
                marked.unwrap_or_default().iter().all(|&i| i < samples),
                "a marked sample lies outside the signal",
            )?;
            let series = [Some(*data), *with_prior, *std, Some(*kept_only)];
            let complete = series.into_iter().flatten().all(|values| values.len() == samples);
            require(complete, &format!("channel {name} does not have {samples} samples to plot"))?;
        }
        Ok(())
    }

    fn dots<'a>(&'a self, channel: &SignalChannel<'a>) -> &'a [usize] {
        let dots = channel.marked.unwrap_or(self.kept);
        if dots.len() <= MOST_DOTS && self.subject != SignalSubject::Filled { dots } else { &[] }
    }

    fn legend(&self, panels: &[Panel]) -> [Key; 5] {
        let with_prior = panels.iter().any(|panel| panel.channel.with_prior.is_some());
        let with_band = panels.iter().any(|panel| panel.std.is_some());
        [
            Key::line(theme::DATA, "data"),
            Key::dot(theme::INK, self.subject.words().dot)
                .only_if(panels.iter().any(|panel| !self.dots(panel.channel).is_empty())),
            Key::line(theme::ESTIMATE, "reconstruction").only_if(with_prior),
            Key::patch(theme::BAND, "95% interval").only_if(with_band),
            Key::line(theme::RESTORED, self.subject.words().curve),
        ]
    }

    /// A histogram of the kept samples with one bin to a column of pixels.
    fn draw_strip(&self, canvas: &mut Canvas, strip: Rect, xs: &[f64]) {
        let mut counts = vec![0u32; canvas.width as usize];
        for &sample in self.kept {
            counts[xs[sample] as usize] += 1;
        }
        let most = counts.iter().copied().max().unwrap_or(1);
        for (column, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let (x, share) = (column as f64 + 0.5, f64::from(count) / f64::from(most));
            canvas.line([[x, strip.bottom()], [x, strip.y(share)]], 1.0, theme::INK);
        }
        let base = [[strip.left, strip.bottom()], [strip.right(), strip.bottom()]];
        canvas.line(base, 1.0, theme::RULE);
        let style = TextStyle::new(theme::TICK_SIZE, theme::MUTED).anchored(Anchor::End);
        let label = self.subject.words().strip;
        canvas.text(label, [strip.left - 9.0, strip.y(0.4)], style, strip.left);
    }
}

impl Panel<'_> {
    fn draw(&self, canvas: &mut Canvas, area: Rect, xs: &[f64], dots: &[usize]) {
        let at = |x: f64, value: f64| [x, area.y(self.range.share(value))];
        if let Some(std) = self.std {
            let [lower, upper] =
                [-BAND_STDS, BAND_STDS].map(|stds| stretches(xs, offset(self.curve, std, stds)));
            for (lower, upper) in lower.iter().zip(&upper) {
                let out = upper.iter().map(|column| at(column.x, column.high));
                let back = lower.iter().rev().map(|column| at(column.x, column.low));
                canvas.polygon(out.chain(back).collect::<Vec<_>>(), theme::BAND);
            }
        }
        let crowded = xs.len() as f64 > 8.0 * area.width;
        let curve_width = if crowded { 1.0 } else { 2.2 };
        let curves =
            [(self.channel.data, 1.0, theme::DATA), (self.curve, curve_width, self.colour)];
        for (values, width, colour) in curves {
            for stretch in stretches(xs, values.iter().copied()) {
                let outline = stretch.iter().flat_map(Column::outline);
                let mut points: Vec<Point> = outline.map(|[x, value]| at(x, value)).collect();
                points.dedup();
                match points[..] {
                    [lone] => canvas.dot(lone, width + 0.5, colour),
                    _ => canvas.line(points, width, colour),
                }
            }
        }
        let radius = (40.0 / (dots.len() as f64).sqrt()).clamp(1.6, 4.0);
        for &sample in dots.iter().filter(|&&sample| self.channel.data[sample].is_finite()) {
            canvas.dot(at(xs[sample], self.channel.data[sample]), radius, theme::INK);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(data: &[f64], kept: &[usize]) -> Result<String> {
        let times: Vec<f64> = (0..data.len()).map(|sample| sample as f64).collect();
        let (with_prior, std) = (Some(data), Some(data));
        let channels = vec![SignalChannel {
            name: "flow",
            data,
            with_prior,
            std,
            kept_only: data,
            marked: None,
        }];
        let ticks = &[(times[data.len() - 1], "last day".into())];
        let figure = SignalFigure { times: &times, channels, kept, ticks, ..Default::default() };
        Ok(String::from_utf8(figure.render(Format::Svg)?).unwrap())
    }

    #[test]
    fn degenerate_signals_are_drawn() {
        for data in [&[0.0][..], &[3.0, 3.0], &[f64::NAN, f64::NAN], &[f64::MIN, f64::MAX]] {
            let svg = svg(data, &[0]).unwrap();
            assert!(svg.contains("last day"), "{data:?}");
        }
    }

    #[test]
    fn a_long_signal_makes_a_small_file() {
        let data: Vec<f64> = (0..200_000).map(|sample| f64::from(sample).sin()).collect();
        let kept: Vec<usize> = (0..data.len()).step_by(20).collect();
        assert!(svg(&data, &kept).unwrap().len() < 600_000);
    }

    #[test]
    fn a_kept_sample_outside_the_signal_is_refused() {
        assert!(svg(&[1.0, 2.0], &[2]).is_err());
    }
}
