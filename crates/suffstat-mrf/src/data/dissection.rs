//! The order in which a lattice is eliminated, which depends on its shape alone: the insides of its
//! diamonds, then their skeleton by nested dissection.

use std::sync::Mutex;

use suffstat_numeric::parallel::{join, tasks};

use super::diamond::{Diamond, Site};
use crate::numeric::{LANES, Lanes};

/// The least and the greatest side of a diamond. The entries of a batch of the greatest fit in a core's cache.
const SIDES: [usize; 2] = [4, 32];
/// So few pixels of the skeleton are one front, as are those between four diamonds.
const LEAF_PIXELS: usize = 16;
/// Subtrees of fewer pixels of the skeleton are not worth a thread of their own.
const PARALLEL_PIXELS: usize = 256;

/// Stands for a node of a diamond that lies outside the lattice.
pub(crate) const OUTSIDE: u32 = u32::MAX;

/// An elimination order for one lattice shape, and the tree of dense fronts that it gives.
pub(crate) struct Dissection {
    pub(crate) diamond: Diamond,
    /// The diamonds in the order of the fronts, eight to a batch: the pixels at each node.
    pub(crate) batches: Vec<Vec<[u32; LANES]>>,
    /// The pixel at each position of the skeleton's order.
    pub(crate) order: Vec<u32>,
    pub(crate) root: Front,
    /// Left by earlier factors: mapping fresh pages costs as much as filling them.
    spare: Mutex<Vec<Storage>>,
}

/// Room for the numbers of one factor, with any content.
#[derive(Default)]
pub(crate) struct Storage {
    /// A list for each batch.
    pub(crate) diamonds: Vec<Vec<Lanes>>,
    /// A panel for each front.
    pub(crate) panels: Vec<f64>,
}

/// A block of pixels that are eliminated together (its pivots), with the later pixels that they then
/// touch (its border). The front's rows are the pivots, then the border, both in elimination order.
#[derive(Default)]
pub(crate) struct Front {
    pub(crate) pivots: usize,
    pub(crate) border: usize,
    /// For each border pixel, its row in the parent's front.
    pub(crate) rows_in_parent: Vec<u32>,
    /// Only a front without children has any.
    pub(crate) rims: Vec<Rim>,
    pub(crate) children: Option<Box<[Front; 2]>>,
    /// Sizes of the whole subtree, whose storage lies in the order left, right, own.
    pub(crate) total: Extent,
}

/// Where a diamond's rim lies in a front.
pub(crate) struct Rim {
    pub(crate) diamond: usize,
    /// For each node of the rim, its row, or [`OUTSIDE`].
    pub(crate) rows: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(crate) pixels: usize,
    pub(crate) entries: usize,
    pub(crate) diamonds: usize,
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
    /// The lattice must have more than one pixel.
    pub(crate) fn new(width: usize, height: usize) -> Self {
        let _span = tracing::debug_span!("dissect", width, height).entered();
        // In a narrow lattice, most of a large diamond would lie outside.
        let side = 1 << (width.min(height) / 2).clamp(SIDES[0], SIDES[1]).ilog2();
        let plane = Plane { width: width as i32, height: height as i32, side };
        let (diamond, (mut root, corners, order)) = join(
            || Diamond::new(side),
            || {
                let (mut corners, mut skeleton) = (plane.corners(), plane.skeleton());
                let root = dissect(side, &mut corners, &mut skeleton);
                (
                    root,
                    corners,
                    skeleton.into_iter().map(|site| plane.pixel(site)).collect::<Vec<_>>(),
                )
            },
        );
        let batches = tasks(corners.chunks(LANES), |_, corners| {
            let pixels_at = |node: &Site| {
                let shifted =
                    |corner: &Site| Site([0, 1].map(|axis| corner.0[axis] + node.0[axis]));
                std::array::from_fn(|lane| {
                    corners.get(lane).map_or(OUTSIDE, |corner| plane.pixel(shifted(corner)))
                })
            };
            diamond.nodes.iter().map(pixels_at).collect::<Vec<_>>()
        });
        let mut positions = vec![0; width * height];
        order.iter().zip(0..).for_each(|(&pixel, position)| positions[pixel as usize] = position);
        let linker =
            Linker { batches: &batches, inner_count: diamond.inner_count, positions: &positions };
        linker.link(&mut root, Extent::default());
        tracing::debug!(lattice_flops = root.flops() + diamond.flops() * corners.len() as u64);
        Self { diamond, batches, order, root, spare: Mutex::default() }
    }

    pub(crate) fn take_storage(&self) -> Storage {
        self.spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_else(|| Storage {
            diamonds: vec![Vec::new(); self.batches.len()],
            panels: vec![0.0; self.root.total.entries],
        })
    }

    pub(crate) fn return_storage(&self, storage: Storage) {
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(storage);
        }
    }

    /// One value for each position of the skeleton's order, from one for each pixel.
    pub(crate) fn on_skeleton(&self, values: &[f64]) -> Vec<f64> {
        self.order.iter().map(|&pixel| values[pixel as usize]).collect()
    }
}

/// A lattice, cut along the diagonals that are multiples of `side`.
struct Plane {
    width: i32,
    height: i32,
    side: i32,
}

impl Plane {
    fn pixel(&self, site: Site) -> u32 {
        let (row, column) = (site.row(), site.column());
        let is_inside = (0..self.height).contains(&row) && (0..self.width).contains(&column);
        if is_inside { (row * self.width + column) as u32 } else { OUTSIDE }
    }

    /// The top corner of each diamond whose inside holds a pixel.
    fn corners(&self) -> Vec<Site> {
        let half = self.side / 2;
        let beyond = |middle: i32, length: i32| (middle - (length - 1)).max(0);
        let mut corners = Vec::new();
        for row in (0..self.height + half).step_by(half as usize) {
            for column in ((row + half) % self.side..self.width + half).step_by(self.side as usize)
            {
                if beyond(row, self.height) + beyond(column, self.width) < half {
                    corners.push(Site::at(row - half, column));
                }
            }
        }
        corners
    }

    fn skeleton(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for row in 0..self.height {
            let mut firsts = vec![row % self.side, (-row).rem_euclid(self.side)];
            firsts.dedup();
            for first in firsts {
                let columns = (first..self.width).step_by(self.side as usize);
                sites.extend(columns.map(|column| Site::at(row, column)));
            }
        }
        sites
    }
}

/// Reorders the diamonds into left part and right part, the skeleton's `pixels` into those and the
/// separator, and so on within the parts.
fn dissect(side: i32, corners: &mut [Site], pixels: &mut [Site]) -> Front {
    let total = Extent { pixels: pixels.len(), diamonds: corners.len(), entries: 0 };
    if corners.len() <= 4 || pixels.len() <= LEAF_PIXELS {
        return Front { pivots: pixels.len(), total, ..Front::default() };
    }
    let Cut { axis, at } = best_cut(side, corners, pixels);
    let [before, _] = partition(corners, |corner| usize::from(corner.0[axis] >= at));
    let [left, right] = partition(pixels, |pixel| {
        usize::from(pixel.0[axis] > at) + 2 * usize::from(pixel.0[axis] == at)
    });
    let (left_corners, right_corners) = corners.split_at_mut(before);
    let (left, rest) = pixels.split_at_mut(left);
    let (right, separator) = rest.split_at_mut(right);
    let children = both(
        total.pixels,
        || dissect(side, left_corners, left),
        || dissect(side, right_corners, right),
    );
    Front { pivots: separator.len(), children: Some(Box::new(children)), total, ..Front::default() }
}

/// Sorts stably into parts 0, 1 and 2, and returns the sizes of the first two.
fn partition(sites: &mut [Site], part_of: impl Fn(Site) -> usize) -> [usize; 2] {
    let mut parts = [const { Vec::new() }; 3];
    sites.iter().for_each(|&site| parts[part_of(site)].push(site));
    sites.copy_from_slice(&parts.concat());
    [parts[0].len(), parts[1].len()]
}

#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    at: i32,
}

/// The diagonal with the fewest pixels for the pairs of diamonds that it separates.
fn best_cut(side: i32, corners: &[Site], pixels: &[Site]) -> Cut {
    let mut best = (f64::INFINITY, Cut { axis: 0, at: 0 });
    for axis in 0..2 {
        let (low, high) = corners.iter().fold((i32::MAX, i32::MIN), |(low, high), corner| {
            (low.min(corner.0[axis]), high.max(corner.0[axis]))
        });
        let counts = |sites: &[Site]| {
            let mut counts = vec![0.0; (high + side - low + 1) as usize];
            sites.iter().for_each(|site| counts[(site.0[axis] - low) as usize] += 1.0);
            counts
        };
        let (starting, on, mut before) = (counts(corners), counts(pixels), 0.0f64);
        for place in (0..=(high - low) as usize).step_by(side as usize) {
            // Squaring the balance keeps cuts from merely clipping corners.
            let ratio = (1.0 + on[place]) / (before * (corners.len() as f64 - before)).powi(2);
            if ratio < best.0 {
                best = (ratio, Cut { axis, at: low + place as i32 });
            }
            before += starting[place];
        }
    }
    best.1
}

/// Finds each front's border and rims, once the order is known.
struct Linker<'a> {
    batches: &'a [Vec<[u32; LANES]>],
    inner_count: usize,
    positions: &'a [u32],
}

impl Linker<'_> {
    /// Returns the positions of the border of the subtree that has so much `before` it.
    fn link(&self, front: &mut Front, before: Extent) -> Vec<u32> {
        let end = (before.pixels + front.total.pixels) as u32;
        let first = end - front.pivots as u32;
        let below = front.children.as_deref_mut().map(|[left, right]| {
            let (pixels, diamonds) =
                (before.pixels + left.total.pixels, before.diamonds + left.total.diamonds);
            let middle = Extent { pixels, diamonds, entries: 0 };
            both(front.total.pixels, || self.link(left, before), || self.link(right, middle))
        });
        let own_diamonds = if below.is_some() { 0 } else { front.total.diamonds };
        let mut rims: Vec<Rim> =
            (0..own_diamonds).map(|own| self.rim(before.diamonds + own)).collect();
        let touched = below.iter().flatten().chain(rims.iter().map(|rim| &rim.rows)).flatten();
        let mut border: Vec<u32> =
            touched.copied().filter(|at| (end..OUTSIDE).contains(at)).collect();
        border.sort();
        border.dedup();

        let row_of = |at: u32| match at {
            OUTSIDE => OUTSIDE,
            _ if at < end => at - first,
            _ => end - first + border.partition_point(|&other| other < at) as u32,
        };
        rims.iter_mut().flat_map(|rim| &mut rim.rows).for_each(|at| *at = row_of(*at));
        (front.rims, front.border) = (rims, border.len());
        front.total.entries = front.size() * front.pivots;
        let children = front.children.iter_mut().flat_map(|pair| pair.iter_mut());
        for (child, positions) in children.zip(below.into_iter().flatten()) {
            child.rows_in_parent = positions.into_iter().map(row_of).collect();
            front.total.entries += child.total.entries;
        }
        border
    }

    /// A rim whose `rows` are for now positions in the order.
    fn rim(&self, diamond: usize) -> Rim {
        let nodes = &self.batches[diamond / LANES][self.inner_count..];
        let position = |pixel: u32| self.positions.get(pixel as usize).copied().unwrap_or(OUTSIDE);
        Rim {
            diamond,
            rows: nodes.iter().map(|pixels| position(pixels[diamond % LANES])).collect(),
        }
    }
}
