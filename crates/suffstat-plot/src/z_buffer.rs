//! Which triangle is nearest at each pixel.

use crate::camera::Vector;

#[derive(Clone, Copy)]
pub(crate) struct Fragment {
    pub triangle: u32,
    /// Of the triangle's corners; they sum to 1.
    pub weights: [f32; 3],
    pub nearness: f32,
    /// Whether the triangle is wound clockwise as seen.
    pub back: bool,
}

pub(crate) struct ZBuffer {
    size: [u32; 2],
    fragments: Vec<Option<Fragment>>,
    /// Whether the back faces were left out.
    pub cutaway: bool,
}

impl ZBuffer {
    /// Leaves out the back faces if they would be most of the picture, as around a room.
    ///
    /// A vertex is its column, its row from the top and its nearness to the eye, all in pixels.
    pub(crate) fn new(size: [u32; 2], vertices: &[Vector], triangles: &[[u32; 3]]) -> Self {
        let draw = |cutaway| {
            let fragments = vec![None; (size[0] * size[1]) as usize];
            let mut buffer = Self { size, fragments, cutaway };
            for (index, corners) in (0..).zip(triangles) {
                buffer.fill(index, corners.map(|corner| vertices[corner as usize]));
            }
            buffer
        };
        let whole = draw(false);
        let covered = || whole.fragments.iter().flatten();
        if 2 * covered().filter(|seen| seen.back).count() > covered().count() {
            draw(true)
        } else {
            whole
        }
    }

    pub(crate) fn at(&self, column: u32, row: u32) -> Option<Fragment> {
        let [width, height] = self.size;
        if column < width && row < height {
            self.fragments[(row * width + column) as usize]
        } else {
            None
        }
    }

    fn fill(&mut self, triangle: u32, [a, b, c]: [Vector; 3]) {
        // Exactly antisymmetric in its first two points, so neighbours leave no crack between them.
        let area = |p: Vector, q: Vector, [x, y]: [f64; 2]| {
            (p[0] - x) * (q[1] - y) - (p[1] - y) * (q[0] - x)
        };
        let whole = area(a, b, [c[0], c[1]]);
        let back = whole > 0.0;
        if !whole.is_normal() || (back && self.cutaway) {
            return;
        }
        let [columns, rows] = [0, 1].map(|k| {
            let (low, high) = (a[k].min(b[k]).min(c[k]), a[k].max(b[k]).max(c[k]));
            (low + 0.499) as u32..((high + 0.501) as u32).min(self.size[k])
        });
        for row in rows {
            for column in columns.clone() {
                let centre = [f64::from(column) + 0.5, f64::from(row) + 0.5];
                let [u, v, w] = [
                    area(b, c, centre) / whole,
                    area(c, a, centre) / whole,
                    area(a, b, centre) / whole,
                ];
                if u < 0.0 || v < 0.0 || w < 0.0 {
                    continue;
                }
                let nearness = (u * a[2] + v * b[2] + w * c[2]) as f32;
                let slot = &mut self.fragments[(row * self.size[0] + column) as usize];
                if slot.is_none_or(|seen| seen.nearness < nearness) {
                    *slot = Some(Fragment {
                        triangle,
                        weights: [u as f32, v as f32, w as f32],
                        nearness,
                        back,
                    });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The triangle seen at one pixel when a near one of this size and winding covers a far one.
    fn seen(size: f64, near: [u32; 3]) -> u32 {
        let corners = |size, z| [[0.0, 0.0, z], [0.0, size, z], [size, 0.0, z]];
        let vertices = [corners(size, 1.0), corners(20.0, 0.0)].concat();
        ZBuffer::new([20, 20], &vertices, &[near, [3, 4, 5]]).at(1, 1).unwrap().triangle
    }

    #[test]
    fn back_faces_are_cut_away_only_when_they_fill_the_view() {
        assert_eq!(seen(20.0, [0, 1, 2]), 0);
        assert_eq!(seen(6.0, [0, 2, 1]), 0);
        assert_eq!(seen(20.0, [0, 2, 1]), 1);
    }
}
