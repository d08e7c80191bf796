//! Rasters: rows of one length, of whole numbers and holes. They are coded in strips, each in a part of its own.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

use super::{
    coder::Coder,
    corrections, holes,
    lists::{Lists, has_room},
    pixels,
    strip::{Raster, Strip},
};
use crate::MAX_VALUES;

/// A strip has at most this many pixels, and the rest of a row. Each learns anew, which costs some tens of bytes.
const STRIP: usize = 1 << 20;
/// Longer rows are written as plain lists, so that a damaged strip sets little memory aside.
const WIDEST: usize = 1 << 20;
/// A raster of this many pixels has two strips or more, which are coded at once.
const LEAST_SPLIT: usize = 1 << 15;
/// The likeliest answer takes 1/11,000 of a bit, so a byte holds fewer pixels than this.
const PIXELS_PER_BYTE: usize = 1 << 17;

/// The latest rasters, of which those of one shape are bands that predict each other.
#[derive(Default)]
pub(super) struct Rasters {
    earlier: [Option<Arc<Raster>>; 2],
}

impl Raster {
    /// If these are rows of one length, of whole numbers and nulls.
    pub(super) fn of(rows: &[Value]) -> Option<Self> {
        let width =
            rows.first()?.as_array().map(Vec::len).filter(|width| (1..=WIDEST).contains(width))?;
        let mut pixels = Vec::new();
        for row in rows {
            for entry in row.as_array().filter(|row| row.len() == width)? {
                pixels.push(if entry.is_null() { None } else { Some(entry.as_i64()?) });
            }
        }
        Some(Self { width, pixels })
    }

    fn rows(&self) -> Value {
        self.pixels.chunks(self.width).map(|row| Value::from_iter(row.iter().copied())).collect()
    }
}

impl Rasters {
    /// The width; the rows of a strip; the strips.
    pub(super) fn write(&mut self, lists: &mut Lists<'_>, raster: Raster) {
        let (width, count) = (raster.width, raster.pixels.len());
        let strips = count.div_ceil(STRIP).max(1 + usize::from(count >= LEAST_SPLIT));
        let rows = (count / width).div_ceil(strips);
        [width, rows].into_iter().for_each(|number| _ = lists.number(number as i64));
        let raster = Arc::new(raster);
        for strip in self.strips(width, count / width, rows) {
            let raster = Arc::clone(&raster);
            lists.write_apart(move |coder| {
                code(&strip, coder, &raster.pixels[strip.places()]);
            });
        }
        self.remember(raster);
    }

    pub(super) fn read(&mut self, lists: &mut Lists<'_>, height: usize) -> Option<Value> {
        let [width, rows] = [(); 2].map(|()| usize::try_from(lists.number(0)).unwrap_or(0));
        let count = width.checked_mul(height).filter(|count| (1..=MAX_VALUES).contains(count))?;
        if !(1..=height).contains(&rows) || rows * width > STRIP + WIDEST {
            return None;
        }
        let with_part = |strip: Strip| {
            let holds = |part: &&[u8]| strip.rows.len() * width <= PIXELS_PER_BYTE * part.len();
            lists.next_part().filter(holds).map(|part| (strip, part))
        };
        let strips: Vec<_> =
            self.strips(width, height, rows).map(with_part).collect::<Option<_>>()?;
        has_room(count / 2)?;
        let read = |(strip, part): (Strip, _)| code(&strip, &mut Coder::reader(part), &[]);
        let strips: Vec<_> = strips.into_par_iter().map(read).collect::<Option<_>>()?;
        let raster = Arc::new(Raster { width, pixels: strips.concat() });
        self.remember(Arc::clone(&raster));
        Some(raster.rows())
    }

    fn strips(
        &self,
        width: usize,
        height: usize,
        rows: usize,
    ) -> impl Iterator<Item = Strip> + use<> {
        let is_alike = |own: &Arc<Raster>| own.width == width && own.pixels.len() == width * height;
        let bands = self.earlier.clone().map(|earlier| earlier.filter(is_alike));
        (0..height).step_by(rows).map(move |top| Strip {
            width,
            rows: top..height.min(top + rows),
            bands: bands.clone(),
        })
    }

    fn remember(&mut self, raster: Arc<Raster>) {
        self.earlier = [Some(raster), self.earlier[0].take()];
    }
}

/// Writes the `given` pixels, or reads some if there are none: whether there are holes, and which; whether the
/// numbers lie about 0; and the numbers.
fn code(strip: &Strip, coder: &mut Coder<'_>, given: &[Option<i64>]) -> Option<Vec<Option<i64>>> {
    let (first, count) = (strip.places().start, strip.places().len());
    let number = |place: usize| given.get(place).map_or(0, |own| own.unwrap_or(0));
    let mut pixels: Vec<Option<i64>> = if coder.raw(given.contains(&None).into(), 1) == 1 {
        let was_hole = |place: usize| {
            strip.bands[0].as_ref().is_some_and(|own| own.pixels[first + place].is_none())
        };
        let holes = holes::code(
            coder,
            [strip.width, count],
            |place| given.get(place) == Some(&None),
            was_hole,
        )?;
        holes.iter().enumerate().map(|(place, is_hole)| (!is_hole).then(|| number(place))).collect()
    } else {
        (0..count).map(|place| Some(number(place))).collect()
    };
    match coder.raw(lies_about_zero(given).into(), 1) {
        1 => corrections::code(strip, coder, &mut pixels)?,
        _ => pixels::code(strip, coder, &mut pixels)?,
    }
    Some(pixels)
}

/// Whether 0 is nearer to the numbers than the one before each is.
fn lies_about_zero(pixels: &[Option<i64>]) -> bool {
    let length = |number: i64| i64::from(64 - number.unsigned_abs().leading_zeros());
    let gain =
        |pair: &[Option<i64>]| Some(length(pair[1]?.wrapping_sub(pair[0]?)) - length(pair[1]?));
    pixels.windows(2).filter_map(gain).sum::<i64>() >= 0
}
