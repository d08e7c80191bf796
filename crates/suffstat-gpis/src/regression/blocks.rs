//! Parts of many points, whose summed evidence stands in for that of the whole.

use suffstat_numeric::median_split;

use super::data::Data;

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
    /// block for the long range.
    pub(super) fn divide(self, data: &Data) -> Vec<Vec<usize>> {
        let (mut order, mut leaves): (Vec<usize>, _) = ((0..data.count()).collect(), Vec::new());
        if data.count() <= self.whole {
            return vec![order];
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
