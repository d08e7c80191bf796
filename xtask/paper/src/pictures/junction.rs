//! Section 4.2 of the paper: an image and its effective variances, with four features measured.

use anyhow::Result;
use plotters::{prelude::*, style::text_anchor::HPos};

use super::sheet::{self, INK, MARGIN, MUTED, Sheet, VERMILION, WIDTH, lettering};
use crate::scenes::{
    self, EDGE_SENSITIVITY, Feature, JUNCTION_FEATURES, JUNCTION_HEIGHT, JUNCTION_WIDTH, NOISE_STD,
    SMOOTHNESS,
};

const PIXEL: i32 = 18;
const TOP: i32 = 170;
const PANEL_WIDTH: i32 = PIXEL * JUNCTION_WIDTH as i32;
const BOTTOM: i32 = TOP + PIXEL * JUNCTION_HEIGHT as i32;

pub(crate) fn draw() -> Result<String> {
    let image = scenes::junction()?;
    let variances = scenes::field(&image)?.effective_variances()?;
    let variances: Vec<f64> = variances.iter().map(|variance| 1e3 * variance).collect();
    let subtitle = format!(
        "Each figure is the sum over the 2×2 pixels in its box. Simulated; σ = {NOISE_STD}, \
         μ = {SMOOTHNESS}, ρ = {EDGE_SENSITIVITY}."
    );
    sheet::render(830, "T-junction > corner > edge > flat", &subtitle, |sheet| {
        let left = Panel { left: MARGIN, name: "Image", colours: colorous::GREYS };
        left.draw(sheet, image.values())?;
        let name = "Effective variance × 1000";
        let right = Panel { left: WIDTH - MARGIN - PANEL_WIDTH, name, colours: colorous::BLUES };
        right.draw(sheet, &variances)?;
        for feature in &JUNCTION_FEATURES {
            left.mark(sheet, feature, feature.name)?;
            right.mark(
                sheet,
                feature,
                &format!("{} {:.2}", feature.name, feature.sum(&variances)),
            )?;
        }
        Ok(())
    })
}

struct Panel {
    left: i32,
    name: &'static str,
    colours: colorous::Gradient,
}

impl Panel {
    fn draw(&self, sheet: &Sheet, values: &[f64]) -> Result<()> {
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(low, f64::max);
        // The palest part of the scale would vanish into the sheet, and the darkest would hide a box.
        let colour = |share: f64| {
            let colour = self.colours.eval_continuous(0.08 + 0.8 * share);
            RGBColor(colour.r, colour.g, colour.b).filled()
        };
        sheet.draw_text(self.name, &lettering(29, &INK, HPos::Left), (self.left, TOP - 24))?;
        for (row, values) in values.chunks(JUNCTION_WIDTH).enumerate() {
            // Each run of pixels is painted over the spill of those before, so that no seam shows at any zoom.
            let (mut column, bottom) = (0, BOTTOM.min(self.corner(row + 2, 0).1));
            for run in values.chunk_by(|a, b| a == b) {
                let corners = [self.corner(row, column), (self.left + PANEL_WIDTH, bottom)];
                sheet.draw(&Rectangle::new(corners, colour((run[0] - low) / (high - low))))?;
                column += run.len();
            }
        }
        let (start, end, middle) = (self.left + 220, self.left + 500, BOTTOM + 38);
        for x in (start..end).step_by(4) {
            let share = f64::from(x - start) / f64::from(end - start);
            sheet.draw(&Rectangle::new([(x, middle - 8), (end, middle + 8)], colour(share)))?;
        }
        for (value, x, side) in [(low, start - 10, HPos::Right), (high, end + 10, HPos::Left)] {
            sheet.draw_text(&format!("{value:.2}"), &lettering(23, &MUTED, side), (x, middle))?;
        }
        Ok(())
    }

    /// Boxes a feature, and labels it in the ground above or below the rectangles.
    fn mark(&self, sheet: &Sheet, feature: &Feature, label: &str) -> Result<()> {
        let (x, y) = self.corner(feature.row, feature.column);
        // A path, because the SVG backend ignores the stroke width of a rectangle.
        let outline = [(0, -1), (1, -1), (1, 1), (-1, 1), (-1, -1), (0, -1)];
        let outline = outline.map(|(right, down)| (x + right * PIXEL, y + down * PIXEL));
        sheet.draw(&PathElement::new(outline, VERMILION.stroke_width(3)))?;
        let (leader, anchor) = if feature.row < JUNCTION_HEIGHT / 2 {
            ([(x, y - PIXEL), (x, TOP + 86)], (x, TOP + 66))
        } else {
            // Slanted, to stay off an edge that runs down the image.
            let foot = x + if feature.column < JUNCTION_WIDTH / 4 { -50 } else { 50 };
            ([(x, y + PIXEL), (foot, BOTTOM - 86)], (foot, BOTTOM - 66))
        };
        sheet.draw(&PathElement::new(leader, VERMILION.stroke_width(2)))?;
        Ok(sheet.draw_text(label, &lettering(28, &INK, HPos::Center), anchor)?)
    }

    fn corner(&self, row: usize, column: usize) -> (i32, i32) {
        (self.left + PIXEL * column as i32, TOP + PIXEL * row as i32)
    }
}
