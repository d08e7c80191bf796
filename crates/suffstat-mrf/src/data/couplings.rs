//! The couplings between neighbours.

use std::sync::Arc;

use super::{
    grid::{Edge, Grid},
    standard::Standard,
};
use crate::numeric::{for_each_chunk, tabulate};

/// The weighted graph Laplacian of a prior: gᵢⱼ = 2 μᵢⱼ for each pair of neighbours.
#[derive(Clone, Debug)]
pub(crate) struct Couplings {
    pub(crate) grid: Grid,
    /// By `Edge::slot`; 0 in the slot at the end of each row.
    pub(crate) strengths: Arc<Vec<f64>>,
}

impl Couplings {
    pub(crate) fn new(grid: &Grid, mut strength: impl FnMut(Edge) -> f64) -> Self {
        let mut strengths = vec![0.0; grid.slot_count()];
        grid.for_each_edge(|edge| strengths[edge.slot] = strength(edge));
        Self { grid: grid.clone(), strengths: Arc::new(strengths) }
    }

    /// [`new`](Self::new) on all threads.
    fn tabulated(grid: &Grid, strength: impl Fn(Edge) -> f64 + Sync) -> Self {
        let strengths = tabulate(grid.slot_count(), |slot| grid.edge(slot).map_or(0.0, &strength));
        Self { grid: grid.clone(), strengths: Arc::new(strengths) }
    }

    /// gᵢⱼ = 2μ / (Δt + ρ (yᵢ − yⱼ)²), where a missing value counts as no difference.
    pub(crate) fn edge_preserving(
        grid: &Grid,
        guide: &Standard,
        smoothness: f64,
        edge_sensitivity: f64,
    ) -> Self {
        let (mut strengths, count) = (guide.squared_differences(), grid.sample_count());
        for_each_chunk(&mut strengths, &|first, squares| {
            let strength = |step: f64, square: f64| {
                2.0 * smoothness / (step + edge_sensitivity * square.max(0.0))
            };
            match grid.times() {
                None => squares.iter_mut().for_each(|own| *own = strength(1.0, *own)),
                Some(_) => (first..count - 1)
                    .zip(squares)
                    .for_each(|(slot, own)| *own = strength(grid.step(slot), *own)),
            }
        });
        strengths[..count]
            .iter_mut()
            .skip(grid.width() - 1)
            .step_by(grid.width())
            .for_each(|own| *own = 0.0);
        Self { grid: grid.clone(), strengths: Arc::new(strengths) }
    }

    /// On an image, with the couplings between holes and valid pixels all but cut. Otherwise a hole is a flat
    /// patch that draws the pixels around it together, and a selection spends samples on resisting that.
    pub(crate) fn weakened_around_holes(self, observed: &[bool]) -> Self {
        // Above 0, so that the field inside a hole stays determined.
        const WEAK: f64 = 1e-3;
        if self.grid.is_one_row() || !observed.contains(&false) {
            return self;
        }
        let share = |edge: Edge| if observed[edge.from] == observed[edge.to] { 1.0 } else { WEAK };
        Self::tabulated(&self.grid, |edge| share(edge) * self.strengths[edge.slot])
    }

    /// gᵢⱼ = 1 / Δt, which interpolates linearly along a chain and by Laplace's equation on a lattice.
    pub(crate) fn uniform(grid: &Grid) -> Self {
        Self::tabulated(grid, |edge| edge.step.recip())
    }

    /// Calls `visit` with both ends and the strength of each coupling.
    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let (count, width) = (self.grid.sample_count(), self.grid.width());
        let (along, down) = self.strengths.split_at(count);
        along[..count - 1].iter().enumerate().for_each(|(i, &strength)| visit(i, i + 1, strength));
        down.iter().enumerate().for_each(|(i, &strength)| visit(i, i + width, strength));
    }

    /// −L y for each channel: at each sample, the weighted sum of its neighbours' differences from it.
    pub(crate) fn negative_laplacian(&self, values: &[f64]) -> Vec<f64> {
        let count = self.grid.sample_count();
        let mut sums = vec![0.0; values.len()];
        for (y, sums) in values.chunks_exact(count).zip(sums.chunks_exact_mut(count)) {
            self.for_each(|i, j, strength| {
                let flux = strength * (y[j] - y[i]);
                sums[i] += flux;
                sums[j] -= flux;
            });
        }
        sums
    }

    /// Each neighbour of a sample, with the strength of the coupling to it.
    pub(crate) fn around(&self, sample: usize) -> impl Iterator<Item = (usize, f64)> {
        let (count, width) = (self.grid.sample_count(), self.grid.width());
        let ends = [
            sample.checked_sub(1).map(|left| (left, left)),
            (sample + 1 < count).then_some((sample + 1, sample)),
            sample.checked_sub(width).map(|above| (above, count + above)),
            (sample + width < count).then_some((sample + width, count + sample)),
        ];
        ends.into_iter().flatten().map(|(other, slot)| (other, self.strengths[slot]))
    }

    /// Where each sample of a chain lies on the axis along which interpolation is linear.
    pub(crate) fn places(&self) -> Vec<f64> {
        let mut next = 0.0;
        let place = |strength: &f64| {
            let place = next;
            // A step lost to rounding would put two samples in one place.
            next = (place + strength.recip()).max(place * (1.0 + f64::EPSILON));
            place
        };
        self.strengths.iter().map(place).collect()
    }

    /// The diagonal of the precision matrix: each sample's strengths summed, and its own `data`.
    pub(crate) fn diagonal(&self, data: &[f64]) -> Vec<f64> {
        let mut diagonal = vec![0.0; data.len()];
        self.for_each(|i, j, strength| {
            diagonal[i] += strength;
            diagonal[j] += strength;
        });
        diagonal.iter_mut().zip(data).for_each(|(entry, own)| *entry += own);
        diagonal
    }

    /// The energy of the field that misses `data` by `residuals`, where `precisions` holds wᵢ/σᵢ².
    pub(crate) fn energy(&self, data: &Standard, precisions: &[f64], residuals: &[f64]) -> f64 {
        let mut twice_energy = 0.0;
        for (y, d) in data.channels().zip(residuals.chunks_exact(precisions.len())) {
            twice_energy +=
                precisions.iter().zip(d).map(|(precision, d)| precision * d * d).sum::<f64>();
            self.for_each(|i, j, strength| {
                twice_energy += strength * ((y[i] - y[j]) + (d[i] - d[j])).powi(2);
            });
        }
        0.5 * twice_energy
    }
}
