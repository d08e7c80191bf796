//! The odds of a raster of numbers about 0, such as the corrections of an interpolation from ever finer lattices.
//!
//! Nothing predicts such a number, but its size and its sign are like those of others on the same lattice.

use super::{
    coder::Coder,
    odds::{Expectation, Odds, class, hash},
    strip::Strip,
};

/// The lattices whose strides are the powers of two up to this one are told apart.
const COARSEST: u32 = 6;

/// Writes the strip's pixels, or reads their numbers into them. Its holes are known.
pub(super) fn code(strip: &Strip, coder: &mut Coder<'_>, pixels: &mut [Option<i64>]) -> Option<()> {
    let (width, first) = (strip.width, strip.places().start);
    let (mut odds, mut usual) =
        (Odds::new(pixels.len() / 8), [0.5f32; 4 * (COARSEST as usize + 1)]);
    // The numbers so far, cut to a byte.
    let mut seen = vec![0i8; pixels.len()];
    let places =
        (0..strip.rows.len()).flat_map(|down| (0..width).map(move |column| (down, column)));
    for (place, (down, column)) in places.enumerate() {
        let Some(given) = pixels[place] else { continue };
        let row = strip.rows.start + down;
        let level = (row | column | 1 << COARSEST).trailing_zeros();
        let kind = 4 * level + (column >> level & 1) as u32 + 2 * (row >> level & 1) as u32;
        // To the left, above, above left and above right.
        let ring = |reach: usize| {
            let [left, up, right] = [column >= reach, down >= reach, column + reach < width];
            let at = |is_inside: bool, back: usize| {
                if is_inside { i32::from(seen[place - back]) } else { 0 }
            };
            let above = reach * width;
            [
                at(left, reach),
                at(up, above),
                at(left && up, above + reach),
                at(right && up, above - reach),
            ]
        };
        let size = |ring: [i32; 4]| ring.iter().map(|own| own.abs()).sum::<i32>() as f32;
        let signs =
            |ring: [i32; 4]| ring.iter().fold(0, |all, own| 3 * all + (own.signum() + 1) as u32);
        let (near, alike) = (ring(1 << level), ring(2 << level));
        let finest =
            if level == 0 { size(near) + size(alike) } else { size(ring(1)) + size(ring(2)) };
        let before = strip.bands[0].as_ref().and_then(|band| band.pixels[first + place]);
        let scale = 0.04 + 0.3 * usual[kind as usize] + 0.06 * size(alike) + 0.03 * size(near);
        let coarse = kind.min(8 + kind % 4);
        let contexts = [
            hash(kind, class(finest)),
            hash(coarse, signs(near)),
            hash(coarse, signs(alike)),
            hash(kind << 8 | before.unwrap_or(0).clamp(-3, 3) as u8 as u32, class(8.0 * scale)),
        ];
        let number = odds.code(
            coder,
            given,
            &Expectation { centre: 0.0, sharpness: scale.recip(), contexts },
        );
        (pixels[place], seen[place]) = (Some(number), number.clamp(-99, 99) as i8);
        // The floor keeps it clear of subnormal numbers, which are slow.
        let own = (number.unsigned_abs().min(1 << 30) as f32).max(1e-3);
        usual[kind as usize] += 0.03 * (own - usual[kind as usize]);
        if coder.is_spent() {
            return None;
        }
    }
    Some(())
}
