//! The rows that stand for many while a model is chosen.

use std::sync::Arc;

use crate::{
    Kernel,
    regression::{
        data::Data,
        neighbours::{Block, Counts, Levels, Space, shuffled},
    },
};

/// The rows of a long series from which its model is chosen.
pub(in crate::regression) const SAMPLE: usize = 4096;
const GOLDEN: f64 = 0.618_033_988_749_895;
/// The rows of one cluster in a table's sample.
const CLUSTER: usize = 24;
/// The anchors of dated rows. A season comes round far beyond any neighbours, so they need some.
const ANCHORS: usize = 42;
/// Up to so many dated rows, the residuals of all are found as finely as the parameters.
const DATED_ROWS: usize = 65_536;

/// At most `count` rows of a series, by time: the latest, and a quarter that are spread over the earlier ones.
pub(in crate::regression) fn recent_rows(data: &Data, axis: usize, count: usize) -> Vec<usize> {
    let order = data.order_along(axis);
    if order.len() <= count {
        return order;
    }
    let spread = count / 4;
    let (earlier, latest) = order.split_at(order.len() - (count - spread));
    // One from each stretch, at a place that shifts, since a fixed stride would meet a season at one phase.
    let pick = |stretch: usize| {
        let [start, end] = [stretch, stretch + 1].map(|edge| edge * earlier.len() / spread);
        earlier[start + ((stretch as f64 * GOLDEN).fract() * (end - start) as f64) as usize]
    };
    (0..spread).map(pick).chain(latest.iter().copied()).collect()
}

/// The blocks whose densities, given their neighbours, make up the evidence. Without any it is exact.
pub(super) type Blocks = Option<Arc<[Block]>>;

/// How much work one evaluation of a table's evidence may take.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Up to so many rows, it is exact.
    pub(super) exact: usize,
    /// The most rows.
    pub(super) rows: usize,
    counts: Counts,
    /// The rows from all over that every block is conditioned on besides.
    anchors: usize,
}

impl Effort {
    /// For comparing models.
    pub(super) const QUICK: Self =
        Self { exact: 600, anchors: 0, rows: 3072, counts: Counts { nearest: 64, per_level: 12 } };
    /// For the parameters of the one that is chosen.
    pub(super) const FINE: Self = Self {
        exact: 1500,
        anchors: 0,
        rows: 12_288,
        counts: Counts { nearest: 96, per_level: 16 },
    };

    /// For the residuals of all rows, which are found several times over.
    pub(super) fn of_all(rows: usize, is_dated: bool) -> Self {
        let counts = match is_dated && rows <= DATED_ROWS {
            true => Self::FINE.counts,
            false => Counts { nearest: 48, per_level: 4 },
        };
        Self { rows, counts, ..Self::FINE.for_dates(is_dated) }
    }

    pub(super) fn for_dates(self, is_dated: bool) -> Self {
        Self { anchors: if is_dated { ANCHORS } else { 0 }, ..self }
    }

    /// Clusters of rows, which show the noise and the short range, and as many rows that are scattered over all.
    pub(super) fn sample(self, data: &Data, kernel: &impl Kernel) -> Vec<usize> {
        if data.count() <= self.rows {
            return (0..data.count()).collect();
        }
        let (levels, scattered) =
            (Levels::new(data, Space::of(data, kernel)), shuffled(data.count(), self.rows));
        let cluster =
            |&row: &usize| levels.near(data.point(row), Counts { nearest: CLUSTER, per_level: 0 });
        let clusters = scattered[..self.rows / (2 * CLUSTER)].iter().flat_map(cluster);
        let mut rows = std::collections::BTreeSet::from_iter(clusters);
        for row in scattered {
            if rows.len() < self.rows {
                rows.insert(row);
            }
        }
        rows.into_iter().collect()
    }

    /// With neighbours as this kernel sees them. They serve other kernels too, so that those can be compared.
    pub(super) fn blocks(self, data: &Data, kernel: &impl Kernel) -> Blocks {
        (data.count() > self.exact).then(|| {
            Levels::new(data, Space::of(data, kernel)).blocks(self.counts, self.anchors).into()
        })
    }
}
