//! Two vectors and a symmetric matrix over a system's states, and the steps that a Kalman filter and its
//! smoother take with them.

use std::ops::Range;

use suffstat_numeric::{dense::dot, with_simd};

use super::system::{Move, System};

/// Going forward, the states' means and covariance. Going back, the slopes of the later rows' evidence by
/// those means, and their curvature. The first vector belongs to the values, and the second to a column of
/// ones, from which the prior mean follows.
#[derive(Clone, Debug)]
pub(super) struct Belief {
    pub(super) vectors: [Vec<f64>; 2],
    /// Row by row.
    pub(super) matrix: Vec<f64>,
}

impl Belief {
    pub(super) fn zero(size: usize) -> Self {
        Self { vectors: [vec![0.0; size], vec![0.0; size]], matrix: vec![0.0; size * size] }
    }

    fn size(&self) -> usize {
        self.vectors[0].len()
    }

    pub(super) fn entry(&self, row: usize, column: usize) -> f64 {
        self.matrix[row * self.size() + column]
    }

    /// Each vector's product with `weights`.
    pub(super) fn read(&self, weights: &[f64]) -> [f64; 2] {
        [dot(&self.vectors[0], weights), dot(&self.vectors[1], weights)]
    }

    /// Sets `product` to the matrix times `vector`.
    pub(super) fn times(&self, vector: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        with_simd(
            #[inline(always)]
            || {
                for (row, &x) in self.matrix.chunks_exact(vector.len()).zip(vector) {
                    product.iter_mut().zip(row).for_each(|(sum, entry)| *sum += x * entry);
                }
            },
        );
    }

    /// Adds multiples of `direction` to the vectors.
    pub(super) fn shift(&mut self, direction: &[f64], amounts: [f64; 2]) {
        for (vector, amount) in self.vectors.iter_mut().zip(amounts) {
            vector.iter_mut().zip(direction).for_each(|(entry, x)| *entry += amount * x);
        }
    }

    /// Takes a aᵀ from the matrix.
    pub(super) fn subtract_square(&mut self, a: &[f64]) {
        with_simd(
            #[inline(always)]
            || {
                for (row, &x) in self.matrix.chunks_exact_mut(a.len()).zip(a) {
                    row.iter_mut().zip(a).for_each(|(entry, y)| *entry -= x * y);
                }
            },
        );
    }

    /// Takes a bᵀ + b aᵀ from the matrix.
    pub(super) fn subtract_pair(&mut self, a: &[f64], b: &[f64]) {
        with_simd(
            #[inline(always)]
            || {
                for ((row, &x), &y) in self.matrix.chunks_exact_mut(a.len()).zip(a).zip(b) {
                    for ((entry, a), b) in row.iter_mut().zip(a).zip(b) {
                        *entry -= x * b + y * a;
                    }
                }
            },
        );
    }

    /// Carries means and a covariance forward in time.
    pub(super) fn advance(&mut self, system: &System, from: f64, to: f64) {
        let size = self.size();
        for block in &system.blocks {
            let states = block.states.clone();
            match block.moved(from, to) {
                Move::Apart { keep, gain, .. } => {
                    self.scale(states.clone(), keep);
                    states.for_each(|i| self.matrix[i * size + i] += gain * system.variances[i]);
                }
                Move::Together { turn, gain } => {
                    self.turn(states.clone(), turn);
                    for (i, gains) in states.clone().zip(gain) {
                        let row = &mut self.matrix[i * size..][states.clone()];
                        for (entry, gain) in row.iter_mut().zip(gains) {
                            *entry += gain * system.variances[i];
                        }
                    }
                }
            }
        }
    }

    /// Carries slopes and a curvature back through one block's move.
    pub(super) fn retreat(&mut self, states: Range<usize>, moved: Move) {
        match moved {
            Move::Apart { keep, .. } => self.scale(states, keep),
            Move::Together { turn, .. } => {
                self.turn(states, std::array::from_fn(|i| turn.map(|row| row[i])));
            }
        }
    }

    fn scale(&mut self, states: Range<usize>, factor: f64) {
        if factor == 1.0 {
            return;
        }
        let size = self.size();
        let scale = |entries: &mut [f64]| entries.iter_mut().for_each(|entry| *entry *= factor);
        let vectors = self.vectors.iter_mut().map(Vec::as_mut_slice);
        vectors
            .chain(self.matrix.chunks_exact_mut(size))
            .for_each(|row| scale(&mut row[states.clone()]));
        scale(&mut self.matrix[states.start * size..states.end * size]);
    }

    fn turn(&mut self, states: Range<usize>, turn: [[f64; 3]; 3]) {
        let (size, order) = (self.size(), states.len());
        let apply = |entries: &mut [f64], first: usize, stride: usize| {
            let old = [0, 1, 2].map(|k| if k < order { entries[first + k * stride] } else { 0.0 });
            for (k, row) in turn.iter().enumerate().take(order) {
                entries[first + k * stride] = row[0] * old[0] + row[1] * old[1] + row[2] * old[2];
            }
        };
        self.vectors.iter_mut().for_each(|vector| apply(vector, states.start, 1));
        (0..size).for_each(|row| apply(&mut self.matrix, row * size + states.start, 1));
        (0..size).for_each(|column| apply(&mut self.matrix, states.start * size + column, size));
        // Rounding leaves the block a little lopsided, which later steps could enlarge.
        for i in states.clone() {
            (states.start..i).for_each(|j| self.matrix[i * size + j] = self.matrix[j * size + i]);
        }
    }
}
