//! A white SVG sheet with a heading, in the colours of the command's own plots.

use anyhow::Result;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

pub(super) const INK: RGBColor = RGBColor(28, 33, 40);
pub(super) const MUTED: RGBColor = RGBColor(87, 96, 106);
pub(super) const GRID: RGBColor = RGBColor(226, 230, 235);
pub(super) const GREY: RGBColor = RGBColor(160, 167, 176);
pub(super) const VERMILION: RGBColor = RGBColor(222, 94, 10);

pub(super) const WIDTH: i32 = 1600;
pub(super) const MARGIN: i32 = 40;

pub(super) type Sheet<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// The SVG text of whatever `draw` puts under the heading, which ends 110 pixels down.
pub(super) fn render(
    height: u32,
    title: &str,
    subtitle: &str,
    draw: impl FnOnce(&Sheet) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let sheet = SVGBackend::with_string(&mut svg, (WIDTH as u32, height)).into_drawing_area();
        sheet.fill(&WHITE)?;
        sheet.draw_text(title, &lettering(40, &INK, HPos::Left), (MARGIN, 46))?;
        sheet.draw_text(subtitle, &lettering(26, &MUTED, HPos::Left), (MARGIN, 90))?;
        draw(&sheet)?;
        sheet.present()?;
    }
    Ok(svg)
}

/// Text that is centred vertically on its position.
pub(super) fn lettering(size: u32, colour: &RGBColor, side: HPos) -> TextStyle<'_> {
    TextStyle::from(("sans-serif", size)).color(colour).pos(Pos::new(side, VPos::Center))
}
