//! The order in which a lattice is eliminated, which depends on its shape alone: nested
//! dissection along diagonals.
//!
//! A diagonal of pixels separates a 4-neighbour lattice with 1/√2 of the pixels per unit length that a
//! row needs, which saves more than half the arithmetic.

use std::sync::Mutex;

use suffstat_numeric::parallel::join;

/// Regions of at most this many pixels are eliminated as one dense block.
const LEAF_PIXELS: usize = 26;
/// Subtrees of fewer pixels are not worth a thread of their own.
const PARALLEL_PIXELS: usize = 2048;

/// An elimination order for one lattice shape, and the tree of dense fronts that it gives.
pub(crate) struct Dissection {
    /// The pixel at each position of the order.
    pub(crate) order: Vec<u32>,
    pub(crate) root: Front,
    /// Storage left by an earlier factor: mapping fresh pages costs as much as filling them.
    spare: Mutex<Vec<Vec<f64>>>,
}

/// A block of pixels that are eliminated together (its pivots), with the later pixels that they then
/// touch (its border). The front's rows are the pivots, then the border, both in elimination order.
pub(crate) struct Front {
    pub(crate) pivots: usize,
    pub(crate) border: usize,
    /// For each border pixel, its row in the parent's front.
    pub(crate) rows_in_parent: Vec<u32>,
    /// The couplings whose earlier end is a pivot here.
    pub(crate) links: Vec<Link>,
    pub(crate) children: Option<Box<[Front; 2]>>,
    /// Sizes of the whole subtree, whose storage lies in the order left, right, own.
    pub(crate) total: Extent,
}

/// A coupling's place in a front and in the list of strengths.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) row: u32,
    pub(crate) column: u32,
    pub(crate) slot: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(crate) pixels: usize,
    pub(crate) entries: usize,
    pub(crate) links: usize,
}

/// A subtree's storage, cut into that of each child and the front's own.
pub(crate) struct Parts<S> {
    pub(crate) children: [S; 2],
    pub(crate) own: S,
}

impl Front {
    pub(crate) fn size(&self) -> usize {
        self.pivots + self.border
    }

    /// The additions and multiplications that factor and invert the subtree, a symmetric product
    /// counting as half.
    fn flops(&self) -> u64 {
        let (pivots, border) = (self.pivots as u64, self.border as u64);
        let own = pivots.pow(3) + 3 * pivots * border * (pivots + border);
        own + self.children().iter().map(Self::flops).sum::<u64>()
    }

    fn child_lengths(&self, length: impl Fn(Extent) -> usize) -> [usize; 2] {
        self.children
            .as_deref()
            .map_or([0, 0], |[left, right]| [length(left.total), length(right.total)])
    }

    pub(crate) fn split<'a, T>(
        &self,
        list: &'a [T],
        length: impl Fn(Extent) -> usize,
    ) -> Parts<&'a [T]> {
        let [left, right] = self.child_lengths(length);
        Parts { children: [&list[..left], &list[left..left + right]], own: &list[left + right..] }
    }

    pub(crate) fn split_mut<'a, T>(
        &self,
        list: &'a mut [T],
        length: impl Fn(Extent) -> usize,
    ) -> Parts<&'a mut [T]> {
        let [left, right] = self.child_lengths(length);
        let (left, rest) = list.split_at_mut(left);
        let (right, own) = rest.split_at_mut(right);
        Parts { children: [left, right], own }
    }

    /// Runs `visit` on both children, each with its own argument; on two threads if they are large.
    pub(crate) fn descend<A: Send, R: Send>(
        &self,
        [a, b]: [A; 2],
        visit: impl Fn(&Front, A) -> R + Sync,
    ) -> Option<[R; 2]> {
        let [left, right] = self.children.as_deref()?;
        Some(both(self.total.pixels, || visit(left, a), || visit(right, b)))
    }

    pub(crate) fn children(&self) -> &[Front] {
        self.children.as_deref().map_or(&[], |children| children)
    }
}

fn both<R: Send>(
    pixels: usize,
    left: impl FnOnce() -> R + Send,
    right: impl FnOnce() -> R + Send,
) -> [R; 2] {
    if pixels >= PARALLEL_PIXELS { join(left, right).into() } else { [left(), right()] }
}

impl Dissection {
    pub(crate) fn new(width: usize, height: usize) -> Self {
        let _span = tracing::debug_span!("dissect", width, height).entered();
        let rows = 0..height as i32;
        let mut pixels: Vec<Site> = rows
            .flat_map(|row| (0..width as i32).map(move |column| Site { row, column }))
            .collect();
        let mut root = dissect(&mut pixels);
        let order: Vec<u32> =
            pixels.iter().map(|pixel| (pixel.row * width as i32 + pixel.column) as u32).collect();
        let mut positions = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&pixel, position)| positions[pixel as usize] = position);
        Linker { width, order: &order, positions: &positions }.link(&mut root, 0);
        tracing::debug!(lattice_flops = root.flops());
        Self { order, root, spare: Mutex::default() }
    }

    /// Room for one panel for each front, with any content.
    pub(crate) fn take_storage(&self) -> Vec<f64> {
        self.spare
            .lock()
            .ok()
            .and_then(|mut spare| spare.pop())
            .unwrap_or_else(|| vec![0.0; self.root.total.entries])
    }

    pub(crate) fn return_storage(&self, storage: Vec<f64>) {
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(storage);
        }
    }

    /// One value for each pixel, from one for each position of the order.
    pub(crate) fn by_pixel(&self, ordered: Vec<f64>) -> Vec<f64> {
        let mut values = vec![0.0; ordered.len()];
        self.order.iter().zip(ordered).for_each(|(&pixel, value)| values[pixel as usize] = value);
        values
    }
}

#[derive(Clone, Copy)]
struct Site {
    row: i32,
    column: i32,
}

impl Site {
    /// Which diagonal (`axis` 0) or antidiagonal (`axis` 1) the pixel is on.
    fn along(self, axis: usize) -> i32 {
        if axis == 0 { self.row + self.column } else { self.row - self.column }
    }
}

/// Reorders `pixels` into left part, right part, separator, and so on within the parts.
fn dissect(pixels: &mut [Site]) -> Front {
    let total = Extent { pixels: pixels.len(), ..Extent::default() };
    let front = |pivots, children| Front {
        pivots,
        border: 0,
        rows_in_parent: Vec::new(),
        links: Vec::new(),
        children,
        total,
    };
    let Some(cut) = (pixels.len() > LEAF_PIXELS).then(|| best_cut(pixels)).flatten() else {
        // Odd pixels touch only even ones, so taking them first leaves zeros to skip.
        pixels.sort_by_key(|pixel| pixel.along(0) & 1 == 0);
        return front(pixels.len(), None);
    };
    let mut next = [0, cut.before, cut.before + cut.after];
    let unsorted = pixels.to_vec();
    for pixel in unsorted {
        let along = pixel.along(cut.axis);
        let part = usize::from(along > cut.at) + 2 * usize::from(along == cut.at);
        pixels[next[part]] = pixel;
        next[part] += 1;
    }
    let (left, rest) = pixels.split_at_mut(cut.before);
    let (right, separator) = rest.split_at_mut(cut.after);
    front(separator.len(), Some(Box::new(both(total.pixels, || dissect(left), || dissect(right)))))
}

struct Cut {
    axis: usize,
    at: i32,
    before: usize,
    after: usize,
}

/// The even diagonal with the fewest pixels for the pairs that it separates.
fn best_cut(pixels: &[Site]) -> Option<Cut> {
    let mut best: Option<(f64, Cut)> = None;
    for axis in 0..2 {
        let (low, high) = pixels.iter().fold((i32::MAX, i32::MIN), |(low, high), p| {
            (low.min(p.along(axis)), high.max(p.along(axis)))
        });
        let mut counts = vec![0usize; (high - low + 1) as usize];
        pixels.iter().for_each(|pixel| counts[(pixel.along(axis) - low) as usize] += 1);
        let mut before = 0;
        for (at, &on) in (low..).zip(&counts) {
            let after = pixels.len() - before - on;
            if at & 1 == 0 && before > 0 && after > 0 {
                // Squaring the balance keeps cuts from merely clipping corners.
                let ratio = on as f64 / (before as f64 * after as f64).powi(2);
                if best.as_ref().is_none_or(|(least, _)| ratio < *least) {
                    best = Some((ratio, Cut { axis, at, before, after }));
                }
            }
            before += on;
        }
    }
    best.map(|(_, cut)| cut)
}

/// Finds each front's border and links, once the order is known.
struct Linker<'a> {
    width: usize,
    order: &'a [u32],
    positions: &'a [u32],
}

impl Linker<'_> {
    /// Returns the positions of the border of the subtree that starts at position `start`.
    fn link(&self, front: &mut Front, start: usize) -> Vec<u32> {
        let end = (start + front.total.pixels) as u32;
        let first = end - front.pivots as u32;
        let below = front.children.as_deref_mut().map(|[left, right]| {
            let middle = start + left.total.pixels;
            both(end as usize - start, || self.link(left, start), || self.link(right, middle))
        });
        let mut links = self.links_from(first, end);
        let mut border: Vec<u32> = below
            .iter()
            .flatten()
            .flatten()
            .copied()
            .chain(links.iter().map(|link| link.row))
            .filter(|&at| at >= end)
            .collect();
        border.sort();
        border.dedup();

        let row_of = |at: u32| {
            if at < end {
                at - first
            } else {
                end - first + border.partition_point(|&other| other < at) as u32
            }
        };
        links.iter_mut().for_each(|link| link.row = row_of(link.row));
        front.border = border.len();
        front.total.entries = front.size() * front.pivots;
        front.total.links = links.len();
        front.links = links;
        for (child, positions) in front
            .children
            .iter_mut()
            .flat_map(|pair| pair.iter_mut())
            .zip(below.into_iter().flatten())
        {
            child.rows_in_parent = positions.into_iter().map(row_of).collect();
            front.total.entries += child.total.entries;
            front.total.links += child.total.links;
        }
        border
    }

    /// The couplings from the positions `first..end` to later ones, whose `row` is for now that position.
    fn links_from(&self, first: u32, end: u32) -> Vec<Link> {
        let (count, width) = (self.order.len(), self.width);
        let mut links = Vec::new();
        for position in first..end {
            let pixel = self.order[position as usize] as usize;
            let neighbours = [
                (!pixel.is_multiple_of(width)).then(|| (pixel - 1, pixel - 1)),
                (pixel % width + 1 < width).then_some((pixel + 1, pixel)),
                (pixel >= width).then(|| (pixel - width, count + pixel - width)),
                (pixel + width < count).then(|| (pixel + width, count + pixel)),
            ];
            for (neighbour, slot) in neighbours.into_iter().flatten() {
                let row = self.positions[neighbour];
                if row > position {
                    links.push(Link { row, column: position - first, slot: slot as u32 });
                }
            }
        }
        links
    }
}
