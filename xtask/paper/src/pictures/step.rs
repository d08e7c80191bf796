//! The paper's Figure 1: a step, its effective variances and the continuation's weights.

use anyhow::Result;
use plotters::{prelude::*, style::text_anchor::HPos};

use super::sheet::{self, GREY, GRID, INK, MARGIN, MUTED, Sheet, VERMILION, lettering};
use crate::scenes::{
    self, EDGE_SENSITIVITY, LAMBDA, NOISE_STD, SMOOTHNESS, STEP_FEATURES, STEP_LENGTH,
};

const ADDED_STDS: [f64; 3] = [0.0, 0.01, 0.03];
const PANEL_WIDTH: i32 = 440;
const PANEL_HEIGHT: i32 = 170;

pub(crate) fn draw() -> Result<String> {
    let mut rows: [Vec<Vec<f64>>; 3] = Default::default();
    for added_std in ADDED_STDS {
        let samples = scenes::step(added_std, 0)?;
        let field = scenes::field(&samples)?;
        rows[0].push(samples.values().to_vec());
        rows[1].push(field.effective_variances()?.iter().map(|v| 1e3 * v).collect());
        rows[2].push(scenes::relaxed_weights(&field)?);
    }
    let variance_top = 2.0 * (rows[1].iter().flatten().copied().fold(0.0, f64::max) / 2.0).ceil();
    let scales = [
        Scale { name: "Data", top: 1.0, stems: false },
        Scale { name: "Effective variance × 1000", top: variance_top, stems: true },
        Scale { name: "Continuation's weight w = 1 − s", top: 1.0, stems: true },
    ];
    let subtitle = format!(
        "Orange: the two borders and the two edge samples. Simulated; σ = {NOISE_STD}, \
         μ = {SMOOTHNESS}, ρ = {EDGE_SENSITIVITY}, λ = {LAMBDA}."
    );
    let title = "Edges and borders lead, until noise looks like edges";
    sheet::render(950, title, &subtitle, |sheet| {
        for (column, added_std) in ADDED_STDS.into_iter().enumerate() {
            let left = MARGIN + 44 + 518 * column as i32;
            let heading = match added_std {
                0.0 => "Clean step".to_owned(),
                _ => format!("With noise of std {added_std}"),
            };
            sheet.draw_text(&heading, &lettering(31, &INK, HPos::Left), (left, 156))?;
            for (row, (scale, panels)) in scales.iter().zip(&rows).enumerate() {
                scale.draw(sheet, (left, 230 + 245 * row as i32), &panels[column])?;
            }
        }
        Ok(())
    })
}

/// The vertical axis, from 0 to `top`, that a row of panels shares.
struct Scale {
    name: &'static str,
    top: f64,
    stems: bool,
}

impl Scale {
    fn draw(&self, sheet: &Sheet, (left, top): (i32, i32), values: &[f64]) -> Result<()> {
        let x = |i: usize| left + 8 + (PANEL_WIDTH - 16) * i as i32 / (STEP_LENGTH as i32 - 1);
        let y =
            |value: f64| top + (f64::from(PANEL_HEIGHT) * (1.0 - value / self.top)).round() as i32;
        sheet.draw_text(self.name, &lettering(24, &MUTED, HPos::Left), (left, top - 26))?;
        for tick in [0.0, 0.5 * self.top, self.top] {
            sheet
                .draw(&PathElement::new([(left, y(tick)), (left + PANEL_WIDTH, y(tick))], GRID))?;
            let style = lettering(21, &MUTED, HPos::Right);
            sheet.draw_text(&tick.to_string(), &style, (left - 10, y(tick)))?;
        }
        let points: Vec<_> =
            values.iter().enumerate().map(|(i, &value)| (x(i), y(value))).collect();
        if !self.stems {
            sheet.draw(&PathElement::new(points.clone(), GREY.stroke_width(2)))?;
        }
        for (i, &point) in points.iter().enumerate() {
            let (colour, radius) =
                if STEP_FEATURES.contains(&i) { (VERMILION, 6) } else { (GREY, 4) };
            if self.stems {
                sheet.draw(&PathElement::new([(x(i), y(0.0)), point], colour.stroke_width(3)))?;
            }
            sheet.draw(&Circle::new(point, radius, colour.filled()))?;
        }
        Ok(())
    }
}
