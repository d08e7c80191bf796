//! What tells a reader how to read a figure: its title, legend, axes and colour bars.

use image::RgbImage;
use plotters::style::RGBColor;

use crate::axis::{Range, Tick};
use crate::canvas::{Anchor, Canvas, Point, Rect, TextStyle};
use crate::colour_scale::ColourScale;
use crate::frame::Frame;
use crate::{font, theme};

const LABEL: TextStyle = TextStyle::new(theme::LABEL_SIZE, theme::MUTED);
const TICK: TextStyle = TextStyle::new(theme::TICK_SIZE, theme::MUTED);
const TICK_LENGTH: f64 = 5.0;

enum Symbol {
    Line,
    Dot,
    Patch,
}

/// One entry of a legend.
pub(crate) struct Key {
    symbol: Symbol,
    colour: RGBColor,
    label: &'static str,
    is_shown: bool,
}

impl Key {
    pub(crate) fn line(colour: RGBColor, label: &'static str) -> Self {
        Self { symbol: Symbol::Line, colour, label, is_shown: true }
    }

    pub(crate) fn dot(colour: RGBColor, label: &'static str) -> Self {
        Self { symbol: Symbol::Dot, ..Self::line(colour, label) }
    }

    pub(crate) fn patch(colour: RGBColor, label: &'static str) -> Self {
        Self { symbol: Symbol::Patch, ..Self::line(colour, label) }
    }

    pub(crate) fn only_if(self, is_shown: bool) -> Self {
        Self { is_shown, ..self }
    }
}

/// The width of the widest label.
pub(crate) fn label_width(ticks: &[Tick]) -> f64 {
    ticks.iter().map(|tick| font::width(&tick.label, TICK.size)).fold(0.0, f64::max)
}

/// The width that the labels and title of a left axis over this range take.
pub(crate) fn gutter(up: Range) -> f64 {
    (theme::MARGIN + label_width(&up.ticks(12)) + 33.0).round()
}

impl Canvas {
    /// A page of the theme's width, with `body_height` pixels free below [`theme::HEADER`].
    pub(crate) fn titled(title: &str, subtitle: &str, body_height: f64) -> Self {
        let mut canvas = Self::new(theme::WIDTH, theme::HEADER + body_height);
        let room = theme::WIDTH - 2.0 * theme::MARGIN;
        let heading = TextStyle::new(theme::TITLE_SIZE, theme::INK);
        canvas.text(title, [theme::MARGIN, 46.0], heading, room);
        canvas.text(subtitle, [theme::MARGIN, 82.0], TextStyle { size: 17.0, ..LABEL }, room);
        canvas
    }

    /// One row of entries under the subtitle.
    pub(crate) fn legend(&mut self, keys: impl IntoIterator<Item = Key>) {
        let (mut x, y) = (theme::MARGIN, theme::HEADER - 22.0);
        for Key { symbol, colour, label, .. } in keys.into_iter().filter(|key| key.is_shown) {
            let patch = Rect { left: x, top: y - 7.0, width: 26.0, height: 14.0 };
            match symbol {
                Symbol::Line => self.line([[x, y], [patch.right(), y]], 3.0, colour),
                Symbol::Dot => self.dot([patch.x(0.7), y], 4.0, colour),
                Symbol::Patch => self.fill(patch, colour),
            }
            x = patch.right() + 9.0;
            self.text(label, [x, y], TextStyle { colour: theme::INK, ..LABEL }, f64::INFINITY);
            x += font::width(label, LABEL.size) + 30.0;
        }
    }

    /// A dot that stands out on any background.
    pub(crate) fn ringed_dot(&mut self, centre: Point, radius: f64, colour: RGBColor) {
        self.dot(centre, radius + 0.8, theme::PAPER);
        self.dot(centre, radius, colour);
    }

    /// Marks a suggestion with its rank, counted from 1.
    pub(crate) fn numbered_dot(&mut self, centre: Point, rank: usize) {
        self.ringed_dot(centre, 11.0, theme::SUGGESTION);
        let style = TextStyle::new(13.0, theme::PAPER).anchored(Anchor::Middle);
        self.text(&rank.to_string(), [centre[0], centre[1] + 1.0], style, f64::INFINITY);
    }

    /// Says why a panel is empty.
    pub(crate) fn notice(&mut self, panel: Rect, text: &str) {
        let style = TextStyle::new(theme::CAPTION_SIZE, theme::MUTED).anchored(Anchor::Middle);
        self.text(text, [panel.x(0.5), panel.y(0.5)], style, f64::INFINITY);
    }

    /// Draws a grid in a panel, and labelled axes below and left of it. Any `labels` are marked along
    /// the bottom instead of round numbers.
    pub(crate) fn axes(&mut self, frame: Frame, titles: [&str; 2], labels: &[(f64, String)]) {
        let Frame { area, across, up } = frame;
        let across = match labels {
            [] => across.ticks((area.width / 90.0) as usize),
            _ => across.ticks_at(labels),
        };
        let up = up.ticks((area.height / 70.0) as usize);
        self.grid(area, &across, &up);
        self.outline(area, theme::RULE);
        self.bottom_axis(area, &across, titles[0]);
        self.left_axis(area, &up, titles[1], label_width(&up));
    }

    /// Names a panel, above it.
    pub(crate) fn caption(&mut self, panel: Rect, text: &str, room: f64) {
        let style = TextStyle::new(theme::CAPTION_SIZE, theme::INK);
        self.text(text, [panel.left, panel.top - 17.0], style, room);
    }

    pub(crate) fn grid(&mut self, panel: Rect, across: &[Tick], up: &[Tick]) {
        for x in across.iter().map(|tick| panel.x(tick.share)) {
            self.line([[x, panel.top], [x, panel.bottom()]], 1.0, theme::GRID);
        }
        for y in up.iter().map(|tick| panel.y(tick.share)) {
            self.line([[panel.left, y], [panel.right(), y]], 1.0, theme::GRID);
        }
    }

    /// Ticks and a title under a panel. A label that would touch the one before it is left out.
    pub(crate) fn bottom_axis(&mut self, panel: Rect, ticks: &[Tick], title: &str) {
        let (y, mut free_from) = (panel.bottom(), 0.0);
        for Tick { share, label } in ticks {
            let (x, half) = (panel.x(*share), font::width(label, TICK.size) / 2.0);
            self.line([[x, y], [x, y + TICK_LENGTH]], 1.0, theme::RULE);
            if x - half >= free_from && x + half <= f64::from(self.width) {
                self.text(label, [x, y + 17.0], TICK.anchored(Anchor::Middle), f64::INFINITY);
                free_from = x + half + 10.0;
            }
        }
        let room = panel.width.max(120.0);
        self.text(title, [panel.x(0.5), y + 39.0], LABEL.anchored(Anchor::Middle), room);
    }

    /// Ticks left of a panel, and a title beyond the `label_width` pixels left for their labels.
    pub(crate) fn left_axis(&mut self, panel: Rect, ticks: &[Tick], title: &str, label_width: f64) {
        let x = panel.left;
        for Tick { share, label } in ticks {
            let y = panel.y(*share);
            self.line([[x - TICK_LENGTH, y], [x, y]], 1.0, theme::RULE);
            self.text(label, [x - 9.0, y], TICK.anchored(Anchor::End), f64::INFINITY);
        }
        let at = [x - label_width - 25.0, panel.y(0.5)];
        self.text(title, at, LABEL.anchored(Anchor::Upright), panel.height + 30.0);
    }

    /// A level colour bar, labelled below. It ends in a point if values go beyond it.
    pub(crate) fn colour_bar(
        &mut self,
        mut bar: Rect,
        scale: ColourScale,
        ticks: &[Tick],
        title: &str,
    ) {
        if scale.saturates {
            let tip = [bar.right(), bar.y(0.5)];
            bar.width -= bar.height;
            let [red, green, blue] = scale.ramp.at(1.0).0;
            let point = [[bar.right(), bar.top], tip, [bar.right(), bar.bottom()]];
            self.polygon(point, RGBColor(red, green, blue));
            self.line(point, 1.0, theme::RULE);
        }
        self.picture(RgbImage::from_fn(256, 1, |x, _| scale.ramp.at(f64::from(x) / 255.0)), bar);
        self.outline(bar, theme::RULE);
        self.bottom_axis(bar, ticks, title);
    }
}
