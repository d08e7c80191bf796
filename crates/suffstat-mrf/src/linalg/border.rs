//! Moving blocks between a front and its parent, or its diamonds.

use std::ops::Range;

use suffstat_numeric::with_simd;

use super::underflow::flushed;
use crate::{
    data::{Front, OUTSIDE, Rim},
    numeric::{LANES, Lanes},
};

/// The columns that are mirrored together: one cache line.
const STRIP: usize = 8;

/// Border rows that are consecutive in the parent too.
struct Run {
    rows: Range<usize>,
    first_in_parent: usize,
}

fn runs(front: &Front) -> Vec<Run> {
    let mut end = 0;
    let run = |rows: &[u32]| {
        end += rows.len();
        Run { rows: end - rows.len()..end, first_in_parent: rows[0] as usize }
    };
    front.rows_in_parent.chunk_by(|row, next| row + 1 == *next).map(run).collect()
}

/// The runs, cut to the lower triangle of this column.
#[inline(always)]
fn below(runs: &[Run], column: usize) -> impl Iterator<Item = Run> {
    runs.iter().filter(move |run| run.rows.end > column).map(move |run| {
        let skipped = column.saturating_sub(run.rows.start);
        Run {
            rows: run.rows.start + skipped..run.rows.end,
            first_in_parent: run.first_in_parent + skipped,
        }
    })
}

/// Adds the lower triangle of a child's border block to its parent's front.
pub(super) fn add_border(child: &Front, entries: &[f64], parent: &mut [f64], parent_size: usize) {
    let (rows, size, pivots) = (&child.rows_in_parent, child.size(), child.pivots);
    let source = |j: usize| &entries[(pivots + j) * size..][pivots..size];
    let runs = runs(child);
    with_simd(
        #[inline(always)]
        || {
            for (j, &column) in rows.iter().enumerate() {
                let target = &mut parent[column as usize * parent_size..][..parent_size];
                for run in below(&runs, j) {
                    let pairs = target[run.first_in_parent..].iter_mut().zip(&source(j)[run.rows]);
                    for (entry, &value) in pairs {
                        *entry += flushed(value);
                    }
                }
            }
        },
    );
}

/// A front's matrix with only its border block filled, from the lower triangle of the parent's.
pub(super) fn inherit_border(front: &Front, parent: &[f64], parent_size: usize) -> Vec<f64> {
    let (size, pivots, rows) = (front.size(), front.pivots, &front.rows_in_parent);
    let source = |j: usize| &parent[rows[j] as usize * parent_size..][..parent_size];
    let mut entries = vec![0.0; size * size];
    let runs = runs(front);
    for (j, column) in entries.chunks_exact_mut(size).skip(pivots).enumerate() {
        for Run { rows, first_in_parent } in below(&runs, j) {
            let values = &source(j)[first_in_parent..][..rows.len()];
            column[pivots..][rows].copy_from_slice(values);
        }
    }
    for first in (pivots..size).step_by(STRIP) {
        for row in first + 1..size {
            let (earlier, mirror) = entries.split_at_mut(row * size);
            let strip = earlier[first * size + row..].iter().step_by(size);
            mirror[first..row.min(first + STRIP)].iter_mut().zip(strip).for_each(|(a, b)| *a = *b);
        }
    }
    entries
}

/// Visits the place in a rim's lower triangle of each pair of its pixels, and that in the front's.
#[inline(always)]
fn for_each_pair(rim: &Rim, size: usize, mut visit: impl FnMut(usize, usize)) {
    let mut start = 0;
    for (j, &column) in rim.rows.iter().enumerate() {
        if column != OUTSIDE {
            for (place, &row) in (start..).zip(&rim.rows[j..]) {
                if row != OUTSIDE {
                    visit(place, row.min(column) as usize * size + row.max(column) as usize);
                }
            }
        }
        start += rim.rows.len() - j;
    }
}

/// Adds a diamond's lane of the `batches` of lower triangles to its front.
pub(super) fn add_rim(rim: &Rim, batches: &[&[Lanes]], front: &mut [f64], size: usize) {
    let (block, lane) = (batches[rim.diamond / LANES], rim.diamond % LANES);
    for_each_pair(rim, size, |from, to| front[to] += flushed(block[from].0[lane]));
}

/// The lower triangle on a rim, from that of its front.
pub(super) fn rim_block(rim: &Rim, front: &[f64], size: usize) -> Vec<f64> {
    let mut block = vec![0.0; rim.rows.len() * (rim.rows.len() + 1) / 2];
    for_each_pair(rim, size, |to, from| block[to] = front[from]);
    block
}
