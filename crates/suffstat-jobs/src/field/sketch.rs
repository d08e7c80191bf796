//! An image's posterior, in the units in which its edges are judged.

use suffstat::{
    info::Observer,
    mrf::{Samples, Sketch},
};
use suffstat_io::BitDepth;

use super::input::{Layout, SampleInput};
use crate::error::Result;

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

/// Three channels of whole numbers are a photograph, and are taken to CIELAB.
pub(super) fn sketch(input: &SampleInput, observer: &Observer) -> Result<Sketch> {
    let (samples, count) = (&input.samples, input.samples.grid().sample_count());
    let white = match &input.layout {
        Layout::Image(raster)
            if samples.channel_count() == 3 && raster.depth == BitDepth::Eight =>
        {
            255.0
        }
        Layout::Image(raster)
            if samples.channel_count() == 3 && raster.depth == BitDepth::Sixteen =>
        {
            65_535.0
        }
        _ => return input.name.blame(Sketch::new(samples, observer)),
    };
    let mut values = samples.values().to_vec();
    for pixel in 0..count {
        let converted = lab([0, 1, 2].map(|channel| values[channel * count + pixel] / white));
        (0..3).for_each(|channel| values[channel * count + pixel] = converted[channel]);
    }
    input.name.blame(Sketch::new(&Samples::new(samples.grid().clone(), values)?, observer))
}
