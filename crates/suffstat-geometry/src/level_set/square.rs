//! Cutting a square: a cell of the plane, or a face of a cube.

use super::wavefront::Edge;

/// Four of a cell's corners, anticlockwise.
#[derive(Clone, Copy)]
pub(super) struct Square(pub(super) [usize; 4]);

impl Square {
    /// Whether the signs alternate and the bilinear interpolant joins the two inside corners. The
    /// cubes on either side of a face compare the same products, so they always agree.
    pub(super) fn joins_inside(self, values: &[f64; 8]) -> bool {
        let [a, b, c, d] = self.0.map(|corner| values[corner]);
        match [a, b, c, d].map(|value| value < 0.0) {
            [true, false, true, false] => a * c > b * d,
            [false, true, false, true] => b * d > a * c,
            _ => false,
        }
    }

    /// The segments across it, from edge to edge with the inside on the left.
    pub(super) fn segments(self, inside: u8, joined: bool) -> impl Iterator<Item = [Edge; 2]> {
        let is_inside = move |k: usize| (inside >> self.0[k % 4]) & 1 == 1;
        let edge = move |k: usize| Edge::between(self.0[k % 4], self.0[(k + 1) % 4]);
        let turns = if joined { [1, 2, 3] } else { [3, 2, 1] };
        (0..4).filter(move |&k| is_inside(k) && !is_inside(k + 1)).filter_map(move |exit| {
            let mut sides = turns.into_iter().map(|turn| exit + turn);
            let entry = sides.find(|&k| !is_inside(k) && is_inside(k + 1))?;
            Some([edge(exit), edge(entry)])
        })
    }
}
