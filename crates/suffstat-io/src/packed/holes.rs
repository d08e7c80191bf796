//! Which pixels of a raster are holes, given those before them and the band before.

use super::coder::{CERTAIN, Coder};

/// Counts are halved when they reach this.
const MEMORY: u32 = 1 << 12;

/// Writes whether each of `count` pixels is a hole, or ignores `is_hole` and reads that. The chance of a hole is how
/// often there was one after the same pattern: of two pixels to the left, five in the row above, three in the row
/// above that, and the same pixel in the band before. Beyond the border there are none.
pub(super) fn code(
    coder: &mut Coder<'_>,
    [width, count]: [usize; 2],
    is_hole: impl Fn(usize) -> bool,
    was_hole: impl Fn(usize) -> bool,
) -> Option<Vec<bool>> {
    let (mut holes, mut counts) = (Vec::new(), vec![[0u32; 2]; 1 << 11]);
    for start in (0..count).step_by(width) {
        let above = |holes: &[bool], up: usize, column: usize| {
            usize::from(column < width && start >= up * width && holes[start - up * width + column])
        };
        let (mut left, mut near, mut far) =
            (0, 2 * above(&holes, 1, 0) + above(&holes, 1, 1), above(&holes, 2, 0));
        for column in 0..width {
            near = near << 1 & 31 | above(&holes, 1, column + 2);
            far = far << 1 & 7 | above(&holes, 2, column + 1);
            let seen = &mut counts
                [usize::from(was_hole(start + column)) << 10 | far << 7 | near << 2 | left];
            let chance = (4 * seen[1] + 1) * CERTAIN / (4 * (seen[0] + seen[1]) + 2);
            let hole = coder.bit(is_hole(start + column), chance.clamp(4, CERTAIN - 4));
            seen[usize::from(hole)] += 1;
            if seen[0] + seen[1] >= MEMORY {
                *seen = seen.map(|count| count / 2);
            }
            left = left << 1 & 3 | usize::from(hole);
            holes.push(hole);
            if coder.is_spent() {
                return None;
            }
        }
    }
    Some(holes)
}
