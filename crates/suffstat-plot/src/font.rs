//! The one embedded font, so that a figure looks the same on every machine.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};

pub(crate) const BYTES: &[u8] = include_bytes!("font/DejaVuSans-subset.ttf");

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(BYTES).expect("the embedded font is valid"));

const UNITS_PER_EM: f64 = 2048.0;

/// From the lowest descender to the highest ascender, in ems.
pub(crate) fn line_height() -> f64 {
    f64::from(FONT.height_unscaled()) / UNITS_PER_EM
}

/// How far a letter moves the pen, in ems.
pub(crate) fn advance(letter: char) -> f64 {
    f64::from(FONT.h_advance_unscaled(FONT.glyph_id(letter))) / UNITS_PER_EM
}

/// From the pen to a letter's first ink, in ems.
pub(crate) fn bearing(letter: char) -> f64 {
    f64::from(FONT.h_side_bearing_unscaled(FONT.glyph_id(letter))) / UNITS_PER_EM
}

pub(crate) fn width(text: &str, size: f64) -> f64 {
    size * text.chars().map(advance).sum::<f64>()
}

/// `text`, ended early with an ellipsis if it is wider than `room`.
pub(crate) fn shorten(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let mut used = size * advance('…');
    let fitting = text.chars().take_while(|&letter| {
        used += size * advance(letter);
        used <= room
    });
    fitting.chain(['…']).collect()
}
