//! Parts of many points, whose summed evidence stands in for that of the whole.

use suffstat_numeric::median_split;

use crate::regression::data::Data;

/// The rows of a long series from which its model is chosen.
pub(in crate::regression) const SAMPLE: usize = 4096;
const GOLDEN: f64 = 0.618_033_988_749_895;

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

/// How finely the points are divided.
#[derive(Clone, Copy)]
pub(super) struct Blocking {
    /// Up to this many points are one block.
    pub(super) whole: usize,
    largest: usize,
}

impl Blocking {
    /// For comparing models.
    pub(super) const QUICK: Self = Self { whole: 600, largest: 400 };
    /// For the parameters of the one that is chosen.
    pub(super) const FINE: Self = Self { whole: 1500, largest: 750 };

    /// The points of compact blocks, which show the noise and the short range, and of one scattered
    /// block for the long range. Rows with a `date` are dealt out instead.
    pub(super) fn divide(self, data: &Data, date: Option<usize>) -> Vec<Vec<usize>> {
        let (mut order, mut leaves): (Vec<usize>, _) = ((0..data.count()).collect(), Vec::new());
        if data.count() <= self.whole {
            return vec![order];
        }
        if let Some(axis) = date {
            return self.deal(&data.order_along(axis));
        }
        self.halve(data, &mut order, &mut leaves);
        let (step, mut scattered) = (data.count().div_ceil(self.largest / 2), Vec::new());
        for leaf in &mut leaves {
            let mut places = 0..;
            scattered.extend(
                leaf.extract_if(.., |_| places.next().is_some_and(|place| place % step == 0)),
            );
        }
        leaves.push(scattered);
        leaves
    }

    /// Gives each block short runs from all through the time, so that it sees a season come round.
    fn deal(self, order: &[usize]) -> Vec<Vec<usize>> {
        const RUNS: usize = 16;
        let count = order.len().div_ceil(self.largest);
        let mut blocks = vec![Vec::new(); count];
        for (run, rows) in order.chunks(order.len().div_ceil(count * RUNS)).enumerate() {
            // Each round starts at another block, since a fixed stride would meet a season at one phase.
            let shift = ((run / count) as f64 * GOLDEN).fract() * count as f64;
            blocks[(run + shift as usize) % count].extend(rows);
        }
        blocks
    }

    /// Splits until the parts are small enough. Each is sorted along its last cut, so a stride spreads over it.
    fn halve(self, data: &Data, indices: &mut [usize], leaves: &mut Vec<Vec<usize>>) {
        let coordinate = |&index: &usize, axis| data.points[index * data.dimension + axis];
        let axis = median_split(indices, data.dimension, coordinate);
        let (low, high) = indices.split_at_mut(indices.len() / 2);
        for half in [low, high] {
            if half.len() > self.largest {
                self.halve(data, half, leaves);
            } else {
                half.sort_by(|a, b| coordinate(a, axis).total_cmp(&coordinate(b, axis)));
                leaves.push(half.to_vec());
            }
        }
    }
}
