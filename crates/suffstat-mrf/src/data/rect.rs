//! A rectangle of pixels, and the part of a lattice that lies in it.

use std::ops::Range;

use super::{couplings::Couplings, grid::Grid};

#[derive(Clone, Debug)]
pub(crate) struct Rect {
    pub(crate) rows: Range<usize>,
    pub(crate) columns: Range<usize>,
}

impl Rect {
    pub(crate) fn width(&self) -> usize {
        self.columns.len()
    }

    pub(crate) fn height(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn area(&self) -> usize {
        self.width() * self.height()
    }

    /// With a margin on each side, as far as the lattice goes.
    pub(crate) fn grown(&self, margin: usize, grid: &Grid) -> Self {
        let grow = |range: &Range<usize>, end| {
            range.start.saturating_sub(margin)..(range.end + margin).min(end)
        };
        Self { rows: grow(&self.rows, grid.height()), columns: grow(&self.columns, grid.width()) }
    }

    /// This rectangle, counted from the corner of one that holds it.
    pub(crate) fn within(&self, outer: &Self) -> Self {
        let shift = |range: &Range<usize>, by: usize| range.start - by..range.end - by;
        Self {
            rows: shift(&self.rows, outer.rows.start),
            columns: shift(&self.columns, outer.columns.start),
        }
    }

    /// The pixels of each row, in a lattice of this width.
    pub(crate) fn runs(&self, width: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let Range { start, end } = self.columns;
        self.rows.clone().map(move |row| row * width + start..row * width + end)
    }

    pub(crate) fn pixels(&self, width: usize) -> impl Iterator<Item = usize> + use<> {
        self.runs(width).flatten()
    }

    /// The part of each channel that lies here.
    pub(crate) fn crop<T: Copy>(&self, grid: &Grid, values: &[T]) -> Vec<T> {
        let channels = values.chunks_exact(grid.sample_count());
        let mut part = Vec::with_capacity(channels.len() * self.area());
        for channel in channels {
            self.runs(grid.width()).for_each(|run| part.extend_from_slice(&channel[run]));
        }
        part
    }

    /// The couplings inside, on a lattice of this `shape`. Each that leaves is added to `diagonal`,
    /// which holds the field outside still.
    pub(crate) fn cut(&self, whole: &Couplings, shape: &Grid, diagonal: &mut [f64]) -> Couplings {
        let (grid, width) = (&whole.grid, self.width());
        let (along, down) = whole.strengths.split_at(grid.sample_count());
        let mut strengths = self.crop(grid, along);
        for (row, run) in self.runs(grid.width()).enumerate() {
            let diagonal = &mut diagonal[row * width..][..width];
            if self.columns.start > 0 {
                diagonal[0] += along[run.start - 1];
            }
            diagonal[width - 1] += std::mem::take(&mut strengths[row * width + width - 1]);
            let mut hold = |cut: &[f64]| diagonal.iter_mut().zip(cut).for_each(|(d, g)| *d += g);
            if row == 0 && self.rows.start > 0 {
                hold(&down[run.start - grid.width()..]);
            }
            if row + 1 < self.height() {
                strengths.extend_from_slice(&down[run]);
            } else if self.rows.end < grid.height() {
                hold(&down[run]);
            }
        }
        Couplings { grid: shape.clone(), strengths: strengths.into() }
    }
}
