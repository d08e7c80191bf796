//! A photograph in CIELAB, where distances follow the differences that the eye sees.

use super::samples::Samples;
use crate::error::Error;

/// Linear sRGB to CIE XYZ, each row over the D65 white.
const TO_XYZ: [[f64; 3]; 3] = [
    [0.433_95, 0.376_21, 0.189_84],
    [0.212_67, 0.715_15, 0.072_18],
    [0.017_76, 0.109_47, 0.872_77],
];

/// CIELAB, from sRGB between 0 and 1.
fn lab(colour: [f64; 3]) -> [f64; 3] {
    let linear = colour.map(|level| {
        if level > 0.04045 { ((level + 0.055) / 1.055).powf(2.4) } else { level / 12.92 }
    });
    let [x, y, z] = TO_XYZ.map(|row| {
        let share: f64 = row.iter().zip(linear).map(|(weight, level)| weight * level).sum();
        if share > 216.0 / 24_389.0 { share.cbrt() } else { share * 841.0 / 108.0 + 4.0 / 29.0 }
    });
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

impl Samples {
    /// The samples in CIELAB if they are [sRGB](Self::srgb), and otherwise as they are.
    ///
    /// # Errors
    /// A level so large that its colour is beyond ±10¹⁰⁰.
    pub fn perceptual(&self) -> Result<Self, Error> {
        let Some(white) = self.white else { return Ok(self.clone()) };
        let (values, count) = (self.values(), self.grid().sample_count());
        let colour = |pixel| lab([0, 1, 2].map(|channel| values[channel * count + pixel] / white));
        Self::from_rows(self.grid().clone(), (0..count).map(colour))
    }
}
