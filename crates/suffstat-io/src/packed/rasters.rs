//! Rasters: rows of one length, of whole numbers and holes. They are coded in strips, each in a part of its own.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use serde_json::Value;

use super::{
    coder::{CERTAIN, Coder},
    lists::{Lists, has_room},
    odds::Odds,
    pixels::{BESIDE, NEIGHBOURS, Predictor, Surroundings, rise},
};
use crate::MAX_VALUES;

/// A strip has at most this many pixels, unless it is one row. Each learns anew, which costs some tens of bytes.
const STRIP: usize = 1 << 20;
/// A raster of this many pixels has two strips or more, which are coded at once.
const LEAST_SPLIT: usize = 1 << 15;
/// The likeliest answer takes 1/11,000 of a bit, so a byte holds fewer pixels than this.
const PIXELS_PER_BYTE: usize = 1 << 17;
/// How far the neighbours reach to the left, to the right and up.
const REACH: usize = 2;

pub(super) struct Raster {
    width: usize,
    /// Row by row.
    pixels: Vec<Option<i64>>,
}

/// The latest rasters, of which those of one shape are bands that predict each other.
#[derive(Default)]
pub(super) struct Rasters {
    earlier: [Option<Arc<Raster>>; 2],
}

impl Raster {
    /// If these are rows of one length, of whole numbers and nulls.
    pub(super) fn of(rows: &[Value]) -> Option<Self> {
        let width = rows.first()?.as_array().map(Vec::len).filter(|&width| width > 0)?;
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

    /// From the pixels to the left, above, and above left; 0 at a hole or the border.
    #[inline]
    fn rises(&self, row: usize, column: usize) -> [f32; 3] {
        if row == 0 || column == 0 {
            return [0.0; 3];
        }
        let place = row * self.width + column;
        [1, self.width, self.width + 1].map(|back| {
            let ends = self.pixels[place - back].zip(self.pixels[place]);
            ends.map_or(0.0, |(from, to)| rise(from, to))
        })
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
                strip.code(coder, &raster.pixels[strip.rows.start * width..strip.rows.end * width]);
            });
        }
        self.remember(raster);
    }

    pub(super) fn read(&mut self, lists: &mut Lists<'_>, height: usize) -> Option<Value> {
        let [width, rows] = [(); 2].map(|()| usize::try_from(lists.number(0)).unwrap_or(0));
        let count = width.checked_mul(height).filter(|count| (1..=MAX_VALUES).contains(count))?;
        if !(1..=height).contains(&rows) {
            return None;
        }
        let with_part = |strip: Strip| {
            let holds = |part: &&[u8]| strip.rows.len() * width <= PIXELS_PER_BYTE * part.len();
            lists.next_part().filter(holds).map(|part| (strip, part))
        };
        let strips: Vec<_> =
            self.strips(width, height, rows).map(with_part).collect::<Option<_>>()?;
        has_room(count / 2)?;
        let read = |(strip, part): (Strip, _)| strip.code(&mut Coder::reader(part), &[]);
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

struct Strip {
    width: usize,
    rows: Range<usize>,
    /// The band before, and the one before that.
    bands: [Option<Arc<Raster>>; 2],
}

/// A pixel, as its later neighbours see it. A hole has a neighbour's number.
#[derive(Clone, Copy, Default)]
struct Seen {
    number: i64,
    error: f32,
    is_hole: bool,
}

impl Strip {
    /// Writes the `given` pixels, or reads some if there are none: whether there are holes, and then for each pixel
    /// whether it is one, and its number.
    fn code(&self, coder: &mut Coder<'_>, given: &[Option<i64>]) -> Option<Vec<Option<i64>>> {
        let mut holes = (coder.raw(given.contains(&None).into(), 1) == 1).then(Holes::new);
        let (mut predictor, mut odds) = (Predictor::new(), Odds::new(self.rows.len() * self.width));
        // The last rows and this one, each with a margin on both sides.
        let stride = self.width + 2 * REACH;
        let (mut seen, mut read) = (vec![Seen::default(); (REACH + 1) * stride], Vec::new());
        let backs = NEIGHBOURS.map(|[right, up]| (up * stride as isize - right) as usize);
        let (first, mut given) = (REACH * stride + REACH, given.iter());
        for row in self.rows.clone() {
            let above = seen[first - stride];
            seen[first - REACH..first].fill(above);
            for (column, place) in (first..first + self.width).enumerate() {
                if row == self.rows.start {
                    // Above the first row lies its last number.
                    let last = seen[place - 1];
                    backs
                        .iter()
                        .filter(|&&back| back > REACH)
                        .for_each(|back| seen[place - back] = last);
                }
                let (around, pixel) = (backs.map(|back| seen[place - back]), given.next());
                let is_hole = holes.as_mut().is_some_and(|holes| {
                    let before = self.bands[0].as_ref();
                    let was =
                        before.is_some_and(|own| own.pixels[row * own.width + column].is_none());
                    holes.code(coder, pixel == Some(&None), &around, was)
                });
                seen[place] = if is_hole {
                    let nearest = around[..4].iter().find(|other| !other.is_hole);
                    Seen { is_hole, ..*nearest.unwrap_or(&around[0]) }
                } else {
                    let predicted = predictor.predict(&Surroundings {
                        numbers: around.map(|other| other.number),
                        errors: around.map(|other| other.error),
                        beside: self.beside(row, column),
                    });
                    let step = pixel.copied().flatten().unwrap_or(0).wrapping_sub(predicted.base);
                    let number =
                        predicted.base.wrapping_add(odds.code(coder, step, &predicted.law));
                    Seen { number, error: predictor.learn(&predicted, number), is_hole }
                };
                if pixel.is_none() {
                    read.push(Some(seen[place].number).filter(|_| !is_hole));
                }
                if coder.is_spent() {
                    return None;
                }
            }
            let last = seen[first + self.width - 1];
            seen[first + self.width..].fill(last);
            seen.copy_within(stride.., 0);
        }
        Some(read)
    }

    #[inline]
    fn beside(&self, row: usize, column: usize) -> [f32; BESIDE] {
        let rises = |band: &Option<Arc<Raster>>| {
            band.as_ref().map_or([0.0; 3], |own| own.rises(row, column))
        };
        let [[left, above, corner], earlier] = self.bands.each_ref().map(rises);
        [left, above, corner, earlier[0] + earlier[1]]
    }
}

/// How often a pixel was no hole, and was one: for each pattern of holes among its neighbours and in the band before.
struct Holes(Vec<[u32; 2]>);

impl Holes {
    const NEIGHBOURS: usize = 10;
    /// Counts are halved when they reach this.
    const MEMORY: u32 = 1 << 12;

    fn new() -> Self {
        Self(vec![[0; 2]; 2 << Self::NEIGHBOURS])
    }

    #[inline]
    fn code(&mut self, coder: &mut Coder<'_>, is_hole: bool, around: &[Seen], was: bool) -> bool {
        let pattern = (around[..Self::NEIGHBOURS].iter())
            .fold(usize::from(was), |pattern, other| pattern << 1 | usize::from(other.is_hole));
        let counts = &mut self.0[pattern];
        let chance = (4 * counts[1] + 1) * CERTAIN / (4 * (counts[0] + counts[1]) + 2);
        let is_hole = coder.bit(is_hole, chance.clamp(4, CERTAIN - 4));
        counts[usize::from(is_hole)] += 1;
        if counts[0] + counts[1] >= Self::MEMORY {
            *counts = counts.map(|count| count / 2);
        }
        is_hole
    }
}
