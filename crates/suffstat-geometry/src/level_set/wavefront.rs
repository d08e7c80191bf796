//! Following a level set from cell to cell, in any dimension up to three.

use std::array::from_fn;

use rustc_hash::FxHashMap;
use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::lattice::{Corner, Lattice};
use crate::{bounds::HIGH_CORNERS, field::ImplicitField, tuning::SLIVER};

const NO_VERTEX: u32 = u32::MAX;

/// A cell's edge, by its lower corner and its direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edge {
    pub(super) corner: usize,
    pub(super) axis: usize,
}

impl Edge {
    pub(super) fn between(a: usize, b: usize) -> Self {
        Self { corner: a & b, axis: (a ^ b).trailing_zeros() as usize }
    }
}

/// A cell whose corners have been evaluated.
pub(super) struct Cell {
    key: Corner,
    /// Indices into [`Crossings::values`]; the first 2ᴰ are used.
    corners: [u32; 8],
}

/// The cells that a level set crosses, and the vertices made so far on their edges.
pub(super) struct Crossings<const D: usize> {
    values: Vec<f64>,
    /// For each corner, the vertices on the edges that rise from it.
    edge_vertices: Vec<[u32; D]>,
    /// The vertices, in cells from the lattice's lowest corner.
    pub(super) places: Vec<[f64; D]>,
    /// Whether the level set passes through the lattice's bounds.
    pub(super) is_open: bool,
}

impl<const D: usize> Crossings<D> {
    pub(super) fn values(&self, cell: &Cell) -> [f64; 8] {
        cell.corners.map(|corner| self.values[corner as usize])
    }

    /// The vertex on an edge whose ends differ in sign: the same one for every cell around it.
    pub(super) fn vertex(&mut self, cell: &Cell, Edge { corner, axis }: Edge) -> u32 {
        let [low, high] = [corner, corner | 1 << axis].map(|end| cell.corners[end] as usize);
        let vertex = &mut self.edge_vertices[low][axis];
        if *vertex == NO_VERTEX {
            *vertex = self.places.len() as u32;
            let share = self.values[low] / (self.values[low] - self.values[high]);
            let share = if share.is_nan() { 0.5 } else { share };
            let mut place = cell.key.corner(corner).place();
            // Without the slivers, the vertices around a corner where the field is zero would coincide.
            place[axis] += share.clamp(SLIVER, 1.0 - SLIVER);
            self.places.push(place);
        }
        *vertex
    }
}

/// Bit `corner` is set where the value is inside.
pub(super) fn inside_bits(values: &[f64]) -> u8 {
    values.iter().rev().fold(0, |bits, &value| bits << 1 | u8::from(value < 0.0))
}

/// Every crossed cell that is joined to a seed's, in an order that does not depend on the seeds.
pub(super) fn follow<const D: usize>(
    field: &dyn ImplicitField<D>,
    lattice: &Lattice<D>,
    seeds: &[[f64; D]],
    observer: &Observer,
) -> Result<(Vec<Cell>, Crossings<D>), ModelError> {
    let mut front = Wavefront {
        lattice,
        corners: FxHashMap::default(),
        values: Vec::new(),
        visits: FxHashMap::default(),
        queue: Vec::new(),
        crossed: Vec::new(),
        is_open: false,
    };
    seeds.iter().filter_map(|&seed| lattice.cell_of(seed)).for_each(|cell| front.enqueue(cell));
    let mut stranded = front.queue.clone();
    front.spread(field, observer)?;
    let is_crossed = |cell| front.visits.get(&cell) == Some(&true);
    stranded.retain(|&cell| !lattice.around(cell).any(is_crossed));
    stranded.into_iter().flat_map(|cell| lattice.around(cell)).for_each(|cell| front.enqueue(cell));
    front.spread(field, observer)?;

    let Wavefront { values, mut crossed, is_open, .. } = front;
    crossed.sort_unstable_by_key(|cell| cell.key.block_order());
    let edge_vertices = vec![[NO_VERTEX; D]; values.len()];
    Ok((crossed, Crossings { values, edge_vertices, places: Vec::new(), is_open }))
}

struct Wavefront<'a, const D: usize> {
    lattice: &'a Lattice<D>,
    /// Where each corner's value is.
    corners: FxHashMap<Corner, u32>,
    values: Vec<f64>,
    /// Every cell ever queued, and whether it proved to be crossed.
    visits: FxHashMap<Corner, bool>,
    queue: Vec<Corner>,
    crossed: Vec<Cell>,
    is_open: bool,
}

impl<const D: usize> Wavefront<'_, D> {
    fn enqueue(&mut self, cell: Corner) {
        self.visits.entry(cell).or_insert_with(|| {
            self.queue.push(cell);
            false
        });
    }

    fn spread(
        &mut self,
        field: &dyn ImplicitField<D>,
        observer: &Observer,
    ) -> Result<(), ModelError> {
        while !self.queue.is_empty() {
            // The whole is not known until the end, so this is the share of the cells met so far.
            observer.report("tracing", 1.0 - self.queue.len() as f64 / self.visits.len() as f64)?;
            for cell in self.evaluate_queue(field) {
                self.visit(cell);
            }
        }
        Ok(())
    }

    /// Empties the queue, with one call for all the corners that are new.
    fn evaluate_queue(&mut self, field: &dyn ImplicitField<D>) -> Vec<Cell> {
        self.queue.sort_unstable_by_key(|cell| cell.block_order());
        let mut points = Vec::new();
        let mut index_of = |corner: Corner| {
            *self.corners.entry(corner).or_insert_with(|| {
                points.push(self.lattice.point(corner.place()));
                (self.values.len() + points.len() - 1) as u32
            })
        };
        let cell = |key: Corner| Cell {
            key,
            corners: from_fn(|i| if i < 1 << D { index_of(key.corner(i)) } else { 0 }),
        };
        let wave = self.queue.drain(..).map(cell).collect();
        if !points.is_empty() {
            self.values.extend(parallel::map(&points, |&point| field.value(point)));
        }
        wave
    }

    /// Queues the neighbours across the faces that the level set passes through.
    fn visit(&mut self, cell: Cell) {
        let all = u8::MAX >> (8 - (1 << D));
        let values = cell.corners.map(|corner| self.values[corner as usize]);
        let inside = inside_bits(&values);
        let is_mixed = |corners: u8| inside & corners != 0 && !inside & corners != 0;
        if !is_mixed(all) || values[..1 << D].iter().any(|value| value.is_nan()) {
            return;
        }
        for (axis, high) in HIGH_CORNERS.into_iter().enumerate().take(D) {
            for (face, shift) in [(all & !high, -1), (all & high, 1)] {
                if is_mixed(face) {
                    match self.lattice.shifted(cell.key, axis, shift) {
                        Some(neighbour) => self.enqueue(neighbour),
                        None => self.is_open = true,
                    }
                }
            }
        }
        self.visits.insert(cell.key, true);
        self.crossed.push(cell);
    }
}
