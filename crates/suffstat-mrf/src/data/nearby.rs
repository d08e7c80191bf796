//! Which samples a flip disturbs: those up to the kept samples that screen it.

use suffstat_info::Stale;

use super::grid::Grid;

/// On a lattice, about this many kept pixels surround a pixel and screen it from the rest.
const SCREENING_PIXELS: usize = 5;

/// Lists the samples around `sample` that are kept if it is, or dropped if it is.
pub(crate) fn nearby(
    grid: &Grid,
    sample: usize,
    is_kept: impl Fn(usize) -> bool,
    stale: &mut Vec<usize>,
) -> Stale {
    if sample >= grid.sample_count() {
        return Stale::All;
    }
    let dropping = is_kept(sample);
    let mut visit = |other: usize| {
        let kept = is_kept(other);
        if kept == dropping {
            stale.push(other);
        }
        kept
    };
    if grid.is_one_row() {
        (0..sample).rev().any(&mut visit);
        (sample + 1..grid.width()).any(&mut visit);
        return Stale::Listed;
    }

    let (width, height) = (grid.width() as isize, grid.height() as isize);
    let (row, column) = (sample as isize / width, sample as isize % width);
    let mut found = 0;
    for radius in 1..width.max(height) {
        for r in (row - radius).max(0)..=(row + radius).min(height - 1) {
            let mut visit_column = |c: isize| found += usize::from(visit((r * width + c) as usize));
            match (r - row).abs() == radius {
                true => ((column - radius).max(0)..=(column + radius).min(width - 1))
                    .for_each(visit_column),
                false => [column - radius, column + radius]
                    .into_iter()
                    .filter(|c| (0..width).contains(c))
                    .for_each(&mut visit_column),
            }
        }
        if found >= SCREENING_PIXELS {
            break;
        }
    }
    Stale::Listed
}
