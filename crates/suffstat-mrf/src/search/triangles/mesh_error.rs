//! The error of a changing triangulation. A flip changes only the triangles around its pixel, so its
//! exact price is found by drawing those.

use std::{cell::RefCell, collections::BinaryHeap};

use suffstat_info::{Cost, Flip, ModelError, Observer, Scope, Search, Stale};
use suffstat_numeric::parallel::by_ranges;

use super::drawing::{Canvas, Penalty, TriangleError, Vertices};
use crate::{
    data::Samples,
    model::interpolation::delaunay::{Corners, Delaunay, Pixel, Retriangulation},
};

/// The flips that one task prices.
const RUN: usize = 256;
/// The work of planning and drawing one triangle, beside that of its pixels.
const TRIANGLE_WORK: u64 = 280;
/// The places, around a pixel that has been lifted, that are offered for it.
const MOVES: [Pixel; 13] = [
    [0, 0],
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
    [1, 1],
    [1, -1],
    [-1, 1],
    [-1, -1],
    [3, 0],
    [-3, 0],
    [0, 3],
    [0, -3],
];

thread_local! {
 static SCRATCH: RefCell<Retriangulation> = RefCell::default();
}

pub(super) struct MeshError {
    canvas: Canvas,
    mesh: Delaunay,
    misfits: Vec<TriangleError>,
    is_kept: Vec<bool>,
    count: usize,
    /// The price of dropping each kept pixel, or NaN if it is stale.
    drop_prices: Vec<f64>,
    change: Retriangulation,
    work: u64,
}

impl MeshError {
    /// From the image's corners and the `kept` pixels, which must be distinct.
    pub(super) fn new(
        samples: &Samples,
        vertices: &Vertices,
        kept: &[usize],
        penalty: Penalty,
    ) -> Self {
        let (grid, pixels) = (samples.grid(), samples.grid().sample_count());
        let (mesh, mut is_kept) =
            (Delaunay::of(grid.width(), grid.height(), kept), vec![false; pixels]);
        (Delaunay::corner_samples(grid.width(), grid.height()).iter().chain(kept))
            .for_each(|&pixel| is_kept[pixel] = samples.is_observed(pixel));
        let (count, drop_prices) =
            (is_kept.iter().filter(|&&kept| kept).count(), vec![f64::NAN; pixels]);
        let canvas = Canvas { samples: samples.clone(), vertices: vertices.clone(), penalty };
        let change = Retriangulation::default();
        let mut search = Self {
            canvas,
            mesh,
            misfits: Vec::new(),
            is_kept,
            count,
            drop_prices,
            change,
            work: 0,
        };
        let mut misfits = vec![TriangleError::default(); search.mesh.triangles.len()];
        search.mesh.live().for_each(|(id, corners)| misfits[id as usize] = search.misfit(corners));
        search.misfits = misfits;
        search
    }

    fn misfit(&self, corners: Corners) -> TriangleError {
        self.canvas.error(&self.mesh, corners)
    }

    fn is_on_seam(&self, [column, row]: Pixel) -> bool {
        let [first, end] = self.canvas.free_columns(&self.mesh, row);
        !(first..end).contains(&f64::from(column))
    }

    /// The greatest error of a pixel that could be added.
    pub(super) fn worst_error(&self) -> f64 {
        self.mesh.live().map(|(id, _)| self.misfits[id as usize].error).fold(0.0, f64::max)
    }

    fn is_corner(&self, sample: usize) -> bool {
        Delaunay::corner_samples(self.mesh.width, self.mesh.height).contains(&sample)
    }

    fn plan(&self, sample: usize, change: &mut Retriangulation) {
        match self.is_kept[sample] {
            true => self.mesh.plan_removal(self.mesh.pixel(sample), change),
            false => self.mesh.plan_addition(self.mesh.pixel(sample), change),
        }
    }

    fn price(&self, sample: usize, change: &mut Retriangulation) -> Flip {
        if self.is_corner(sample) {
            return Flip { sample, price: f64::INFINITY };
        }
        self.plan(sample, change);
        let old: f64 = change.old.iter().map(|&id| self.misfits[id as usize].cost).sum();
        Flip { sample, price: self.canvas.cost(&self.mesh, &change.new) - old }
    }

    fn price_all(&mut self, samples: &[usize]) -> Vec<Flip> {
        self.work += samples.len() as u64 * self.work_per_flip();
        let of_run = |run: std::ops::Range<usize>| -> Vec<Flip> {
            SCRATCH.with_borrow_mut(|change| {
                samples[run].iter().map(|&sample| self.price(sample, change)).collect()
            })
        };
        if samples.len() <= RUN {
            of_run(0..samples.len())
        } else {
            by_ranges(samples.len(), RUN, &of_run).flatten().collect()
        }
    }

    fn work_per_flip(&self) -> u64 {
        5 * TRIANGLE_WORK + (3 * self.canvas.samples.values().len() / self.count.max(3)) as u64
    }

    /// Afterwards `self.change.old` lists the new triangles. Returns the change in the cost.
    fn toggle(&mut self, sample: usize) -> f64 {
        let mut change = std::mem::take(&mut self.change);
        self.plan(sample, &mut change);
        let mut price = -change.old.iter().map(|&id| self.misfits[id as usize].cost).sum::<f64>();
        self.mesh.apply(&mut change);
        self.is_kept[sample] ^= true;
        self.count = if self.is_kept[sample] { self.count + 1 } else { self.count - 1 };
        self.misfits.resize(self.mesh.triangles.len(), TriangleError::default());
        for (&id, &corners) in change.old.iter().zip(&change.new) {
            self.misfits[id as usize] = self.misfit(corners);
            price += self.misfits[id as usize].cost;
            corners
                .into_iter()
                .for_each(|corner| self.drop_prices[self.mesh.sample(corner)] = f64::NAN);
        }
        (self.change, self.work) = (change, self.work + self.work_per_flip());
        price
    }

    fn total(&self) -> f64 {
        self.mesh.live().map(|(id, _)| self.misfits[id as usize].cost).sum()
    }

    /// Inserts the worst pixel again and again (Garland and Heckbert, 1995), until `progress` of the count,
    /// the cost and the worst error reaches 1. If no error is left, it adds the first pixels that are free.
    pub(super) fn grow(
        &mut self,
        observer: &Observer,
        progress: impl Fn(usize, f64, f64) -> f64,
    ) -> Result<(), ModelError> {
        let entry = |misfits: &[TriangleError], id: u32| {
            (misfits[id as usize].error.to_bits(), misfits[id as usize].worst, id)
        };
        let (mut queue, mut cost): (BinaryHeap<_>, _) =
            (self.mesh.live().map(|(id, _)| entry(&self.misfits, id)).collect(), self.total());
        while let Some(top @ (error, worst, id)) = queue.pop().filter(|top| top.0 > 0) {
            if entry(&self.misfits, id) != top || self.is_kept[worst] {
                continue;
            }
            let done = progress(self.count, cost, f64::from_bits(error));
            if done >= 1.0 {
                break;
            }
            if self.count.is_multiple_of(4096) {
                observer.report("inserting", done.max(0.0))?;
            }
            cost += self.toggle(worst);
            queue.extend(self.change.old.iter().map(|&id| entry(&self.misfits, id)));
        }
        for sample in 0..self.is_kept.len() {
            if self.count > 0 && progress(self.count, 0.0, 0.0) >= 1.0 {
                break;
            }
            if self.is_free(sample) {
                self.toggle(sample);
            }
        }
        Ok(())
    }

    pub(super) fn is_free(&self, sample: usize) -> bool {
        !self.is_kept[sample]
            && self.canvas.samples.is_observed(sample)
            && !self.is_on_seam(self.mesh.pixel(sample))
    }

    fn worst_of(&self, triangles: impl Iterator<Item = u32>) -> impl Iterator<Item = usize> {
        triangles
            .map(|id| self.misfits[id as usize])
            .filter(|misfit| misfit.error > 0.0)
            .map(|misfit| misfit.worst)
    }

    fn near(&self, sample: usize) -> Vec<usize> {
        let [column, row] = self.mesh.pixel(sample);
        let moved = MOVES.iter().map(|step| [column + step[0], row + step[1]]);
        let inside = moved.filter(|&[column, row]| {
            (0..self.mesh.width as i32).contains(&column)
                && (0..self.mesh.height as i32).contains(&row)
        });
        let mut near = Vec::with_capacity(2 * MOVES.len());
        near.extend(inside.map(|pixel| self.mesh.sample(pixel)));
        SCRATCH.with_borrow_mut(|change| {
            self.plan(sample, change);
            near.extend(self.worst_of(change.old.iter().copied()));
        });
        near
    }
}

impl Search for MeshError {
    fn sample_count(&self) -> usize {
        self.is_kept.len()
    }

    fn observed_count(&self) -> usize {
        self.canvas.samples.observed_count()
    }

    fn kept(&self) -> Vec<usize> {
        (0..self.is_kept.len()).filter(|&sample| self.is_kept[sample]).collect()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        Ok(Cost::exact(self.total()))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let mut offered = match scope {
            Scope::Drops => {
                let kept = self.kept();
                let stale: Vec<usize> = kept
                    .iter()
                    .copied()
                    .filter(|&sample| self.drop_prices[sample].is_nan())
                    .collect();
                self.price_all(&stale)
                    .into_iter()
                    .for_each(|flip| self.drop_prices[flip.sample] = flip.price);
                let price = |sample: usize| {
                    if self.count > 1 { self.drop_prices[sample] } else { f64::INFINITY }
                };
                flips.extend(kept.into_iter().map(|sample| Flip { sample, price: price(sample) }));
                return Ok(());
            }
            Scope::Adds => self.worst_of(self.mesh.live().map(|(id, _)| id)).collect(),
            Scope::AddsNear(sample) if sample >= self.is_kept.len() => {
                return Err(ModelError::NoSuchSample { sample, count: self.is_kept.len() });
            }
            Scope::AddsNear(sample) if self.is_corner(sample) => Vec::new(),
            Scope::AddsNear(sample) => self.near(sample),
        };
        // A vertex on a seam that was lifted must be put back.
        let is_lifted = |sample: usize| scope == Scope::AddsNear(sample) && !self.is_kept[sample];
        offered.retain(|&sample| {
            self.is_free(sample) || is_lifted(sample) && self.canvas.samples.is_observed(sample)
        });
        offered.sort_unstable();
        offered.dedup();
        flips.extend(self.price_all(&offered));
        Ok(())
    }

    /// The image's corners stay, whatever is asked.
    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        for &sample in samples {
            match self.is_kept.len() {
                count if sample >= count => return Err(ModelError::NoSuchSample { sample, count }),
                _ if !self.canvas.samples.is_observed(sample) => {
                    return Err(ModelError::MissingSample { sample });
                }
                _ if self.is_corner(sample) => {}
                _ => _ = self.toggle(sample),
            }
        }
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        if sample >= self.is_kept.len() || self.is_corner(sample) {
            return Stale::Listed;
        }
        SCRATCH.with_borrow_mut(|change| {
            match self.is_kept[sample] {
                true => self.mesh.gather_star(self.mesh.pixel(sample), change),
                false => self.plan(sample, change),
            }
            let around = change.old.iter().flat_map(|&id| self.mesh.triangles[id as usize].corners);
            stale.extend(
                around.map(|corner| self.mesh.sample(corner)).filter(|&other| other != sample),
            );
            stale.extend(self.worst_of(change.old.iter().copied()));
        });
        Stale::Listed
    }

    fn flips_are_local(&self) -> bool {
        true
    }

    fn work(&self) -> u64 {
        self.work
    }
}
