//! Where the windows of one sweep lie.

use suffstat_info::{ModelError, WindowVisitor};
use suffstat_numeric::parallel::try_tasks;

use super::{local, state::LatticeState};
use crate::data::{Grid, Rect};

/// About how many kept pixels a core holds.
const KEPT_IN_CORE: f64 = 10.0;
/// The least and the greatest side of a core. The work for each pixel grows with its cube.
const SIDES: [usize; 2] = [6, 20];
/// A margin grows until it holds this many kept pixels, which screen the core from the rest.
const KEPT_IN_MARGIN: usize = 14;
/// Successive sweeps shift the windows by these shares of their spacing, which covers the plane evenly.
const SHIFTS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

/// The side of a core; `None` if the lattice is too small for windows, or the subset too sparse.
fn side(grid: &Grid, kept: &[bool]) -> Option<usize> {
    let count = kept.iter().filter(|&&kept| kept).count();
    let wanted = (KEPT_IN_CORE * kept.len() as f64 / count as f64).sqrt() as usize;
    let side = wanted.clamp(SIDES[0], SIDES[1]);
    (wanted <= 2 * SIDES[1] && grid.width().max(grid.height()) > 3 * side).then_some(side)
}

/// The steps of `Search::work` that one sweep takes.
pub(crate) fn sweep_work(grid: &Grid, kept: &[bool]) -> Option<u64> {
    side(grid, kept).map(|side| ((1500 + side.pow(3)) * kept.len()) as u64)
}

impl LatticeState<'_> {
    /// Visits windows that lie apart, on threads. Returns the pixels that were left flipped.
    pub(crate) fn visit(
        &self,
        sweep: u64,
        visit: &WindowVisitor<'_>,
    ) -> Result<Vec<usize>, ModelError> {
        let _span = tracing::debug_span!("windows", sweep).entered();
        let grid = &self.data.grid;
        let Some(side) = side(grid, self.kept) else { return Ok(Vec::new()) };
        let spacing = side * 7 / 4;
        let ranges = |length: usize, shift: f64| {
            let lead = ((sweep as f64 * shift).fract() * spacing as f64) as usize;
            let ends = (lead..length + side).step_by(spacing);
            let ranges = ends.map(move |end| end.saturating_sub(side)..end.min(length));
            ranges.filter(|range| !range.is_empty())
        };
        let cores: Vec<Rect> = ranges(grid.height(), SHIFTS[0])
            .flat_map(|rows| {
                let across = ranges(grid.width(), SHIFTS[1]);
                across.map(move |columns| Rect { rows: rows.clone(), columns })
            })
            .collect();
        let flipped = try_tasks(cores.len(), &|place| {
            let core = &cores[place];
            local::search(self, core, &self.region(core, side), |window| {
                visit(place as u64, window)
            })
        });
        Ok(flipped?.concat())
    }

    /// A core with its margin, which is at most a side wide and so never spans the lattice.
    fn region(&self, core: &Rect, side: usize) -> Rect {
        let grid = &self.data.grid;
        let kept_in = |rect: &Rect| rect.pixels(grid.width()).filter(|&i| self.kept[i]).count();
        let enough = kept_in(core) + KEPT_IN_MARGIN;
        let mut regions = (side / 2..side).map(|margin| core.grown(margin, grid));
        regions.find(|region| kept_in(region) >= enough).unwrap_or_else(|| core.grown(side, grid))
    }
}
