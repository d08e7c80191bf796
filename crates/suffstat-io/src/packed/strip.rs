//! Some rows of a raster, which are coded together.

use std::{ops::Range, sync::Arc};

pub(super) struct Raster {
    pub(super) width: usize,
    /// Row by row.
    pub(super) pixels: Vec<Option<i64>>,
}

pub(super) struct Strip {
    pub(super) width: usize,
    pub(super) rows: Range<usize>,
    /// The band before, and the one before that.
    pub(super) bands: [Option<Arc<Raster>>; 2],
}

impl Strip {
    /// The places of its pixels in the raster.
    pub(super) fn places(&self) -> Range<usize> {
        self.rows.start * self.width..self.rows.end * self.width
    }
}
