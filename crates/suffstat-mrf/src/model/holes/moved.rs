//! Moving a channel's holes onto its measured samples.

use std::ops::Range;

use suffstat_numeric::scramble;

use super::distance::distances;
use crate::data::Grid;

/// A round hides at most this share of what was measured, so that the rest is much as it was.
const HIDDEN_SHARE: f64 = 0.12;
/// The most holes of a round, and the most of their samples that are asked about.
const HOLES: usize = 3000;
const ASKED: usize = 30_000;
const WAYS: [[isize; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// The channel with more holes.
pub(super) struct Round {
    pub(super) values: Vec<f64>,
    /// Samples that were hidden, in ascending order.
    pub(super) asked: Vec<usize>,
    pub(super) holes: usize,
}

pub(super) struct Mover<'a> {
    grid: &'a Grid,
    values: &'a [f64],
    measured: Vec<u32>,
    /// The samples of each connected hole in turn, and where each hole starts among them.
    samples: Vec<u32>,
    starts: Vec<u32>,
    /// From each sample to the nearest that was measured.
    depths: Vec<f32>,
    draws: u64,
}

impl<'a> Mover<'a> {
    pub(super) fn new(grid: &'a Grid, values: &'a [f64]) -> Self {
        let mut is_new: Vec<bool> = values.iter().map(|value| value.is_nan()).collect();
        let measured =
            (0..values.len() as u32).filter(|&sample| !is_new[sample as usize]).collect();
        let (depths, width) = (distances(grid, |sample| !is_new[sample]), grid.width());
        let (mut samples, mut starts) = (Vec::new(), Vec::new());
        for first in 0..values.len() {
            if !std::mem::take(&mut is_new[first]) {
                continue;
            }
            let mut next = samples.len();
            starts.push(next as u32);
            samples.push(first as u32);
            while let Some(sample) = samples.get(next).map(|&sample| sample as usize) {
                let (left, right) =
                    (usize::from(sample % width > 0), usize::from(sample % width + 1 < width));
                for other in
                    [sample - left, sample + right, sample.wrapping_sub(width), sample + width]
                {
                    if is_new.get_mut(other).is_some_and(std::mem::take) {
                        samples.push(other as u32);
                    }
                }
                next += 1;
            }
        }
        starts.push(samples.len() as u32);
        Self { grid, values, measured, samples, starts, depths, draws: 0 }
    }

    fn draw(&mut self, range: Range<usize>) -> usize {
        self.draws += 1;
        range.start + (scramble(self.draws) % range.len() as u64) as usize
    }

    /// The hole that one of the `samples` belongs to.
    fn hole_at(&self, place: usize) -> Range<usize> {
        self.hole(self.starts.partition_point(|&start| start as usize <= place) - 1)
    }

    /// The sample at an offset from another, if it was measured.
    fn measured_at(&self, sample: usize, [x, y]: [isize; 2]) -> Option<usize> {
        let width = self.grid.width();
        let column = (sample % width).checked_add_signed(x).filter(|&column| column < width)?;
        let row = (sample / width).checked_add_signed(y).filter(|&row| row < self.grid.height())?;
        Some(row * width + column).filter(|&sample| !self.values[sample].is_nan())
    }

    /// A hole of more than `most` samples may have values on one side only, as a margin has. No disc is like that, so it is
    /// also slid a little way over them. These are the samples that it then covers, if it was drawn by its size.
    fn slid(&mut self, most: usize) -> Vec<usize> {
        let place = self.draw(0..self.samples.len());
        let (hole, first) = (self.hole_at(place), self.draw(0..WAYS.len()));
        let (hole, mover) = (&self.samples[hole], &*self);
        let covered = |[x, y]: [isize; 2], length: usize| {
            hole.iter().filter_map(move |&sample| {
                mover.measured_at(sample as usize, [x * length as isize, y * length as isize])
            })
        };
        let deepest =
            hole.iter().map(|&sample| self.depths[sample as usize]).fold(0.0, f32::max) as usize;
        let mut ways = WAYS.into_iter().cycle().skip(first).take(if hole.len() > most {
            WAYS.len()
        } else {
            0
        });
        let found = ways.find_map(|way| Some((way, most.checked_div(covered(way, 1).count())?)));
        found.map_or(Vec::new(), |(way, length)| covered(way, length.min(deepest)).collect())
    }

    fn hole(&self, hole: usize) -> Range<usize> {
        self.starts[hole] as usize..self.starts[hole + 1] as usize
    }

    /// A hole, as offsets from one of its samples. Every other one is drawn by its size, so that both the many small
    /// holes and the few large ones are tried. For one of more than `most` samples, a disc stands in: that which is empty
    /// around the sample.
    fn shape(&mut self, is_by_size: bool, most: usize) -> Vec<[isize; 2]> {
        let hole = self.draw(0..self.starts.len() - 1);
        let place = self.draw(if is_by_size { 0..self.samples.len() } else { self.hole(hole) });
        let hole = self.hole_at(place);
        let (anchor, width) = (self.samples[place] as isize, self.grid.width() as isize);
        if hole.len() <= most {
            let offset = |&sample: &u32| {
                [sample as isize % width - anchor % width, sample as isize / width - anchor / width]
            };
            return self.samples[hole].iter().map(offset).collect();
        }
        // Where samples are scattered, a disc covers few of them, and leaving one out already opens a gap.
        let sparsity = self.values.len() as f32 / self.measured.len() as f32;
        let room = (most as f32 * sparsity).min(self.values.len() as f32 / 8.0);
        let side = |area: f32| if self.grid.is_one_row() { area } else { area.sqrt() };
        let radius = (self.depths[anchor as usize] + 1.0 - side(sparsity))
            .clamp(0.0, 0.5 * side(room)) as isize;
        let (across, down) = (radius.min(width), radius.min(self.grid.height() as isize - 1));
        let square = (-down..=down).flat_map(|y| (-across..=across).map(move |x| [x, y]));
        square.filter(|[x, y]| x * x + y * y < (radius * radius).max(1)).collect()
    }

    /// `None` if too few samples were measured.
    pub(super) fn next_round(&mut self) -> Option<Round> {
        let count = Some(self.measured.len()).filter(|&count| count > 2)?;
        let budget = ((HIDDEN_SHARE * count as f64) as usize).max(1);
        let (mut values, mut hidden) = (self.values.to_vec(), self.slid(budget));
        hidden.truncate(count / 2);
        hidden.iter().for_each(|&sample| values[sample] = f64::NAN);
        let (enough, mut holes) =
            ((hidden.len() + budget).min(count / 2), usize::from(!hidden.is_empty()));
        while hidden.len() < enough && holes < HOLES {
            let (shape, centre) = (self.shape(holes % 2 == 0, budget), self.draw(0..count));
            for sample in shape
                .into_iter()
                .filter_map(|offset| self.measured_at(self.measured[centre] as usize, offset))
            {
                if hidden.len() < count / 2
                    && !std::mem::replace(&mut values[sample], f64::NAN).is_nan()
                {
                    hidden.push(sample);
                }
            }
            holes += 1;
        }
        let stride = hidden.len().div_ceil(ASKED) as u64;
        hidden.retain(|&sample| scramble(sample as u64).is_multiple_of(stride));
        hidden.sort_unstable();
        (!hidden.is_empty()).then_some(Round { values, asked: hidden, holes })
    }
}
