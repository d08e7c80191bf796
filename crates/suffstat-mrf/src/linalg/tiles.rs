//! A lattice too large to factor whole, solved approximately on overlapping tiles.
//!
//! Influence fades exponentially with distance, so a tile whose margin spans several such lengths gives
//! its core nearly what the whole lattice would. The log determinant follows by inclusion and
//! exclusion: the tiles, less the strips where two overlap, plus the corners where four do.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use suffstat_info::ModelError;
use suffstat_numeric::parallel::try_tasks;

use super::factor::Factor;
use crate::{
    data::{Couplings, Grid, Rect},
    numeric::Report,
};

/// The margin, in lengths over which influence fades by a factor of e.
const FADING_LENGTHS: f64 = 5.0;
/// The least and the greatest margin, in pixels.
const MARGINS: [usize; 2] = [8, 256];
/// The side of a core, in margins, and its least and greatest value in pixels.
const SIDE_IN_MARGINS: usize = 16;
const SIDES: [usize; 2] = [256, 1024];

pub(crate) struct Tiling<'a> {
    couplings: &'a Couplings,
    data: &'a [f64],
    margin: usize,
    rows: Vec<Range<usize>>,
    columns: Vec<Range<usize>>,
    /// Tiles of one shape share their analysis.
    shapes: Mutex<Vec<Grid>>,
}

/// One tile with its margin. The field outside it is held still.
pub(crate) struct Tile<'a> {
    whole: &'a Grid,
    rect: Rect,
    pub(crate) couplings: Couplings,
    pub(crate) factor: Factor,
    /// The data's precisions, plus the couplings that leave the tile.
    pub(crate) diagonal: Vec<f64>,
}

/// Gives `N` layers of values for a tile.
type TileJob<'a, const N: usize> =
    dyn Fn(&Tile<'_>) -> Result<[Vec<f64>; N], ModelError> + Sync + 'a;

/// What the cores of all tiles gave.
pub(crate) struct TiledSolution<const N: usize> {
    pub(crate) layers: [Vec<f64>; N],
    tiles_log_det: f64,
}

impl Tile<'_> {
    pub(crate) fn crop<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.rect.crop(self.whole, values)
    }
}

impl<'a> Tiling<'a> {
    /// `None` if the grid is small enough to factor whole.
    pub(crate) fn if_large(couplings: &'a Couplings, data: &'a [f64]) -> Option<Self> {
        couplings.grid.is_tiled().then(|| {
            let coupling = couplings.strengths.iter().sum::<f64>() / (2 * data.len()) as f64;
            // However precise a sample is, it holds the field only through its couplings.
            let hold: f64 = data.iter().map(|own| own * coupling / (own + coupling)).sum();
            let fading_length = (coupling * data.len() as f64 / hold).sqrt();
            let margin = ((FADING_LENGTHS * fading_length) as usize).clamp(MARGINS[0], MARGINS[1]);
            Self::new(couplings, data, (SIDE_IN_MARGINS * margin).clamp(SIDES[0], SIDES[1]), margin)
        })
    }

    /// The side must be at least four margins, so that only neighbours overlap.
    pub(crate) fn new(
        couplings: &'a Couplings,
        data: &'a [f64],
        side: usize,
        margin: usize,
    ) -> Self {
        let cores = |length: usize| {
            let count = length.div_ceil(side);
            let step = length.div_ceil(count);
            (0..count).map(|i| i * step..((i + 1) * step).min(length)).collect()
        };
        let (rows, columns) = (cores(couplings.grid.height()), cores(couplings.grid.width()));
        Self { couplings, data, margin, rows, columns, shapes: Mutex::default() }
    }

    fn shape_of(&self, rect: &Rect) -> Grid {
        let shape = Grid::part(rect.width(), rect.height());
        let mut known = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().find(|other| **other == shape).cloned().unwrap_or_else(|| {
            known.push(shape.clone());
            shape
        })
    }

    fn tile(&self, rect: Rect) -> Result<Tile<'_>, ModelError> {
        let whole = &self.couplings.grid;
        let shape = self.shape_of(&rect);
        let mut diagonal = rect.crop(whole, self.data);
        let couplings = rect.cut(self.couplings, &shape, &mut diagonal);
        let factor = Factor::new(&couplings, &diagonal)?;
        Ok(Tile { whole, rect, couplings, factor, diagonal })
    }

    /// Runs `job` on each tile, and joins what it gives for the cores. A layer may hold several channels.
    pub(crate) fn solve<const N: usize>(
        &self,
        job: &TileJob<'_, N>,
        report: Report<'_>,
    ) -> Result<TiledSolution<N>, ModelError> {
        let _span = tracing::debug_span!("tiles", margin = self.margin).entered();
        let grid = &self.couplings.grid;
        let joined = Mutex::new([const { Vec::new() }; N]);
        let (done, count) = (Mutex::new(0), self.rows.len() * self.columns.len());
        let solve_one = |core: Rect| {
            let tile = self.tile(core.grown(self.margin, grid))?;
            let (layers, inner, area) = (job(&tile)?, core.within(&tile.rect), tile.rect.area());
            let mut joined = joined.lock().unwrap_or_else(PoisonError::into_inner);
            for (whole, part) in joined.iter_mut().zip(layers) {
                if whole.is_empty() {
                    *whole = vec![0.0; part.len() / area * grid.sample_count()];
                }
                let channels = whole.chunks_exact_mut(grid.sample_count());
                for (whole, part) in channels.zip(part.chunks_exact(area)) {
                    for (to, from) in core.runs(grid.width()).zip(inner.runs(tile.rect.width())) {
                        whole[to].copy_from_slice(&part[from]);
                    }
                }
            }
            // Held while reporting, so that the shares arrive in order.
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            report(f64::from(*done) / count as f64)?;
            Ok(tile.factor.log_det())
        };
        let tiles_log_det = sum_over(&self.rows, &self.columns, &solve_one)?;
        let layers = joined.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(TiledSolution { layers, tiles_log_det })
    }

    pub(crate) fn log_det<const N: usize>(
        &self,
        tiled: &TiledSolution<N>,
    ) -> Result<f64, ModelError> {
        let seams = |cores: &[Range<usize>]| -> Vec<Range<usize>> {
            cores[1..].iter().map(|core| core.start..core.start).collect()
        };
        let (seam_rows, seam_columns) = (seams(&self.rows), seams(&self.columns));
        let log_det = |core: Rect| {
            Ok(self.tile(core.grown(self.margin, &self.couplings.grid))?.factor.log_det())
        };
        Ok(tiled.tiles_log_det
            - sum_over(&seam_rows, &self.columns, &log_det)?
            - sum_over(&self.rows, &seam_columns, &log_det)?
            + sum_over(&seam_rows, &seam_columns, &log_det)?)
    }
}

/// The terms are found on threads, and added in order.
fn sum_over(
    rows: &[Range<usize>],
    columns: &[Range<usize>],
    term: &(dyn Fn(Rect) -> Result<f64, ModelError> + Sync),
) -> Result<f64, ModelError> {
    let terms = try_tasks(rows.len() * columns.len(), &|place| {
        let (row, column) = (place / columns.len(), place % columns.len());
        term(Rect { rows: rows[row].clone(), columns: columns[column].clone() })
    });
    Ok(terms?.iter().sum())
}
